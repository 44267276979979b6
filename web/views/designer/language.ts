// The help under the editor. Its functions and their keywords come from the core's table.
import { group } from "d3-array";
import { html, type TemplateResult } from "lit";
import type { FunctionClass, LanguageFunction } from "normlab";

const SYNTAX = [
  ["x", "The stream: first the embeddings, last what the head reads."],
  ["F(h)", "Attention, and then the feed-forward."],
  ["L, l, d", "The number of blocks, this block from 0, and the width."],
  ["+ - * / **", "Arithmetic, as in NumPy. Constants take // and % too."],
  ["for l in range(L):", "The loop over blocks. Write it to put something before or after them."],
  ["for F in attention, ffn:", "The loop over sublayers, which F needs inside “for l”."],
  ["if l < L // 4:", "With elif and else, on constants."],
  ["[x] * 4, xs[-1], [f(s) for s in xs]", "Lists, as in Python."],
];

const MEANINGS: Partial<Record<FunctionClass, string>> = {
  norm: "The model's norm, on a value of any width.",
  sublayer: "One sublayer.",
  matrix: "A learned matrix, to d channels or to n.",
  numbers: "Learned or fixed numbers, the same for every token.",
  curve: "Applied to each number, or to each token's numbers together.",
  detach: "The same value, with no gradient back through it.",
  channels: "Average, join or divide the channels.",
  sum: "Add up a list of values, each times its channel of w if that is given.",
  building: "Worked out while the model is built.",
};

export function languageHelp(functions: readonly LanguageFunction[]): TemplateResult {
  const classes = group(
    functions.filter(({ usage }) => usage),
    (each) => each.class,
  );
  const keywordsOf = ({ name, keywords }: LanguageFunction) =>
    keywords.length > 0 ? ` ${name} takes ${keywords.map((keyword) => `${keyword}=`).join(", ")}.` : "";
  const rows = [...classes].map(([kind, members]) => [
    members.map(({ usage }) => usage).join(", "),
    `${MEANINGS[kind] ?? ""}${members.map(keywordsOf).join("")}`,
  ]);
  return html`<details class="words">
    <summary>The language</summary>
    <dl>${[...SYNTAX, ...rows].map(([code, meaning]) => html`<dt><code>${code}</code></dt><dd>${meaning}</dd>`)}</dl>
  </details>`;
}
