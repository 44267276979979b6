import { svg } from "lit";
import type { Guesses } from "normlab";
import { colours, drawing, type Frame, type Look, SWATCH_WIDTH, sample, wrapText } from "../charts/index.ts";
import { is, type Panel } from "../index.ts";

export type Guesser = Look & { guesses: Guesses };

export const guessesShape = { ...is.each(is.numbers, "inputs", "targets", "guesses"), counted: is.list(is.boolean()) };

/** Enough for the longest cycle to come round six times. */
const SHOWN = 64;
const [NARROWEST, WIDEST, LINE] = [18, 26, 17];

export const symbol = (id: number) => (id < 26 ? String.fromCharCode(65 + id) : String(id));

export function score({ targets, guesses, counted }: Guesses): string {
  const right = targets.filter((target, at) => counted[at] && guesses[at] === target);
  return `${right.length} of ${counted.filter(Boolean).length} right`;
}

/** The guess at a position, written as `letter`. A wrong one is struck through. */
export function guessMark({ targets, guesses, counted }: Guesses, at: number, letter: string) {
  const outcome = !counted[at] ? "uncounted" : guesses[at] === targets[at] ? "right" : "wrong";
  const fill = { uncounted: colours.muted, right: colours.good, wrong: colours.error }[outcome];
  return svg`<text data-guess=${outcome} fill=${fill} font-weight=${outcome === "right" ? 700 : 400}>${letter}</text>
    ${outcome === "wrong" ? svg`<path d="M-6 1l12 -11" stroke=${fill} />` : null}`;
}

/** A symbol of the sequence, above what the model guessed that it would be. */
function column(sequence: Guesses, position: number) {
  const at = position - 1;
  const [actual = 0, guess] = at < 0 ? [sequence.inputs[0]] : [sequence.targets[at], sequence.guesses[at]];
  return svg`<text>${symbol(actual)}</text>
    <g transform="translate(0 ${LINE})">${guessMark(sequence, at, guess === undefined ? "" : symbol(guess))}</g>`;
}

function draw(frame: Frame, guessers: readonly Guesser[]) {
  let top = 0;
  const note = (text: string, left: number, fill: string) =>
    wrapText(text, frame.width - left).map((line) => {
      top += LINE;
      return svg`<text x=${left} y=${top - 4} fill=${fill}>${line}</text>`;
    });
  const key = note(
    "Under each symbol is the guess at it. Grey guesses count towards the loss, but not accuracy: the pattern had not yet come round.",
    0,
    colours.muted,
  );
  const rows = guessers.map(({ label, style, guesses }) => {
    top += 8;
    const swatch = svg`<g transform="translate(0 ${top + 9})">${sample(style)}</g>`;
    const title = note(`${label}: ${score(guesses)}`, SWATCH_WIDTH + 6, colours.text);
    const length = Math.min(guesses.targets.length, SHOWN) + 1;
    const lines = Math.ceil(length / Math.max(1, Math.floor(frame.width / NARROWEST)));
    const perLine = Math.ceil(length / lines);
    const [width, height] = [Math.min(WIDEST, frame.width / perLine), 2 * LINE + 8];
    const columns = Array.from({ length }, (_, at) => {
      const [x, y] = [((at % perLine) + 0.5) * width, top + LINE + Math.floor(at / perLine) * height];
      return svg`<g transform="translate(${x} ${y})">${column(guesses, at)}</g>`;
    });
    top += lines * height;
    return svg`${swatch}${title}<g text-anchor="middle">${columns}</g>`;
  });
  return drawing({ width: frame.width, height: top }, [...key, ...rows]);
}

export function guessesPanel(guessers: readonly Guesser[], step: number): Panel {
  return {
    title: `Guesses on a fresh sequence, at step ${step}`,
    summary: `${guessers.map(({ label, guesses }) => `${label}: ${score(guesses)}`).join("; ")}.`,
    holdsAxis: false,
    draw: (frame) => draw(frame, guessers),
  };
}
