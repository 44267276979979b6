// The program's text: a plain textarea, over a copy of its lines that carries their numbers, light and underline.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { NormlabError } from "normlab";
import { inputOf, programProblem } from "../../kit/index.ts";

export interface Editor {
  text: string;
  mistake: NormlabError | null;
  litLine: number | null;
  light(line: number | null): void;
  /** Left out where the page's author has fixed the design. */
  type?(text: string): void;
}

const WORDS = [
  ["x", "the stream: first the embeddings, last what the head reads"],
  ["F(h)", "attention, and then the feed-forward"],
  [
    "attention(h), ffn(h)",
    "one of them. Both take gain= and inner_norm=, and attention qk_norm=, v_norm=, qk_gain= and sliding=",
  ],
  ["norm(h)", "the model's norm"],
  ["learned(0.1), learned(1, d)", "a learned number, or one for each channel"],
  ["linear(h), linear(h, 1)", "a matrix, to d channels or to one"],
  ["tanh, sigmoid, relu, detach", "of any value. No gradient passes detach"],
  ["L, l, d", "the number of blocks, this block from 0, and the width"],
  ["sqrt, log, min, max, **, //, %", "of constants, which alone may divide"],
  ["if l < L // 4:", "with elif and else, on constants"],
  ["for l in range(L):", "the loop over blocks. Write it to put something before or after them"],
  ["for F in attention, ffn:", "the loop over sublayers, which F needs inside “for l”"],
];

export const words = html`<details class="words">
  <summary>The language</summary>
  <dl>${WORDS.map(([code, meaning]) => html`<dt><code>${code}</code></dt><dd>${meaning}</dd>`)}</dl>
</details>`;

/** Underlines the word at the column, or the space after the line's end. */
function underlined(line: string, column: number): TemplateResult {
  const characters = [...line];
  const rest = characters.slice(column - 1).join("");
  const word = /^(\w+|.)/u.exec(rest)?.[0] ?? " ";
  return html`${characters.slice(0, column - 1).join("")}<mark>${word}</mark>${rest.slice(word.length)}`;
}

export function editor({ text, mistake, litLine, light, type }: Editor): TemplateResult {
  const lines = text.split("\n");
  const underlay = lines.map((line, index) => {
    const content = mistake?.line === index + 1 ? underlined(line, mistake.column ?? 1) : line;
    return html`<div class="line ${litLine === index + 1 ? "lit" : ""}">${content}</div>`;
  });
  const lightCaret = (event: Event) => {
    const { value, selectionStart } = inputOf(event);
    light(value.slice(0, selectionStart ?? 0).split("\n").length);
  };
  const lightPointed = (event: PointerEvent) => {
    const rows = [...(inputOf(event).previousElementSibling?.children ?? [])];
    light(rows.findIndex((row) => row.getBoundingClientRect().bottom > event.clientY) + 1 || null);
  };
  return html`<div class="code ${mistake ? "wrong" : ""}">
      <div class="underlay" aria-hidden="true">${underlay}</div>
      <textarea id="design-program" aria-label="Program" aria-invalid=${mistake !== null} aria-describedby="design-mistake"
        rows="1" spellcheck="false" autocapitalize="off" autocomplete="off" autocorrect="off" data-figure-undo
        ?readonly=${!type} .value=${live(text)} @input=${(event: Event) => type?.(inputOf(event).value)}
        @keyup=${lightCaret} @click=${lightCaret} @blur=${() => light(null)}
        @pointermove=${lightPointed} @pointerleave=${() => light(null)}></textarea>
    </div>
    <p id="design-mistake" class="mistake" role="status">${mistake ? programProblem(mistake) : nothing}</p>`;
}
