// The pictures of the chains task: a sequence with its links, and how many links a model can follow.
import { groups, range } from "d3-array";
import { svg } from "lit";
import type { Guesses, LinkAccuracy } from "normlab";
import {
  colours,
  drawing,
  type Frame,
  formatList,
  type Look,
  lineChart,
  plural,
  SWATCH_WIDTH,
  sample,
  seriesStyle,
  wrapText,
} from "../charts/index.ts";
import { is, type Panel } from "../index.ts";
import type { Field } from "../result-field.ts";
import { type Guesser, guessesPanel, guessMark, score, symbol } from "./guesses.ts";

export const linksShape = is.list(is.object(is.each(is.number, "links", "accuracy", "positions")));

/** An accuracy over fewer held-out positions than this is mostly luck. */
const FEWEST_POSITIONS = 20;
const FOLLOWED = 0.9;
const [NARROWEST, WIDEST, LINE, TALLEST_ARC] = [12, 34, 17, 56];

const measured = (byLinks: readonly LinkAccuracy[]) => byLinks.filter(({ positions }) => positions >= FEWEST_POSITIONS);

/** In words: up to how many links the accuracy stays over 90%. */
export function reach(byLinks: readonly LinkAccuracy[]): string {
  const all = measured(byLinks);
  const followed = all.findIndex(({ accuracy }) => !(accuracy > FOLLOWED));
  return followed < 0 && all.length > 0 ? `${all.length} links or more` : plural(Math.max(followed, 0), "link");
}

export function reachPanel(runs: readonly (Look & { byLinks: Field<LinkAccuracy[]> })[], step: number): Panel {
  const series = runs.map(({ label, style, byLinks }) => {
    const points = measured(byLinks.value ?? []);
    const fieldAt = (at: number) =>
      byLinks
        .at(at)
        .at("accuracy")
        .placed({ name: "Links", at: at + 1 });
    return {
      label,
      style,
      dots: true,
      x: points.map(({ links }) => links),
      y: points.map(({ accuracy }) => accuracy),
      fieldAt,
    };
  });
  const reaches = runs.map(({ label, byLinks }) => `${label} ${reach(byLinks.value ?? [])}`);
  return {
    title: `Accuracy by the number of links, at step ${step}`,
    summary: `Followed with over 90% accuracy: ${formatList(reaches)}.`,
    height: 240,
    holdsAxis: false,
    draw: (frame) =>
      lineChart(frame, {
        x: { label: "Links from the root", integer: true, min: 1 },
        y: { label: "Held-out accuracy", min: 0, max: 1.02 },
        series,
      }),
  };
}

/** An id below the sequence's length is a position, and the rest are values. */
const letterOf = (id: number, length: number) => (id < length ? "?" : symbol(id - length));

/** The positions on a line at y = 0, under the arcs of their links and above their answers. */
function sequence({ inputs, targets }: Guesses, shown: number, xOf: (position: number) => number) {
  const styleOf = (position: number) => seriesStyle(targets.indexOf(targets[position] as number));
  return range(shown).map((position) => {
    const [link = 0, x, { colour }] = [inputs[position], xOf(position), styleOf(position)];
    const isRoot = link >= inputs.length;
    const rise = Math.min(TALLEST_ARC, 6 + (x - xOf(link)) / 3);
    return svg`${isRoot ? null : svg`<path data-mark="link" d="M${x} 0A${(x - xOf(link)) / 2} ${rise} 0 0 0 ${xOf(link)} 0" fill="none" stroke=${colour} stroke-width="1.5" />`}
      <circle cx=${x} r=${isRoot ? 5 : 3} fill=${colour} />
      <text x=${x} y=${LINE + 2} fill=${colour} font-weight=${isRoot ? 700 : 400}
        >${letterOf(targets[position] as number, inputs.length)}</text>`;
  });
}

const KEY =
  "Each position points back along its arc, and its answer, beneath it, is the letter at the root where its arcs lead. A model sees only the arcs and the roots' letters.";

function draw(frame: Frame, guessers: readonly Guesser[]) {
  let top = 0;
  const note = (text: string, left: number, fill: string) =>
    wrapText(text, frame.width - left).map((line) => {
      top += LINE;
      return svg`<text x=${left} y=${top - 4} fill=${fill}>${line}</text>`;
    });
  const key = note(KEY, 0, colours.muted);
  // Runs with contexts of their own have other sequences.
  const sequences = groups(guessers, ({ guesses }) => String(guesses.inputs)).map(([, own]) => {
    const first = (own[0] as Guesser).guesses;
    // Links point backwards, so the start of a sequence stands alone.
    const shown = Math.min(first.inputs.length, Math.floor(frame.width / NARROWEST));
    const xOf = (position: number) => (position + 0.5) * Math.min(WIDEST, frame.width / shown);
    top += TALLEST_ARC + 6;
    const arcs = svg`<g transform="translate(0 ${top})" text-anchor="middle">${sequence(first, shown, xOf)}</g>`;
    top += LINE + 6;
    const rows = own.map(({ label, style, guesses }) => {
      top += 6;
      const swatch = svg`<g transform="translate(0 ${top + 9})">${sample(style)}</g>`;
      const title = note(`${label}: ${score(guesses)}`, SWATCH_WIDTH + 6, colours.text);
      top += LINE;
      const marks = range(shown).map((at) => {
        const letter = letterOf(guesses.guesses[at] as number, first.inputs.length);
        return svg`<g transform="translate(${xOf(at)} ${top - 4})">${guessMark(guesses, at, letter)}</g>`;
      });
      return svg`${swatch}${title}<g text-anchor="middle">${marks}</g>`;
    });
    return svg`${arcs}${rows}`;
  });
  return drawing({ width: frame.width, height: top + 2 }, [...key, ...sequences]);
}

/** The guesses of some runs on either task. */
export function taskPanel(task: string, guessers: readonly Guesser[], step: number): Panel {
  const panel = guessesPanel(guessers, step);
  return task === "chains" ? { ...panel, draw: (frame) => draw(frame, guessers) } : panel;
}
