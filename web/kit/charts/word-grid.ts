// A column for each token of a text, and in each row a model's guess at the token that follows it.
import { max, range } from "d3-array";
import { render, svg } from "lit";
import { drawing, shorten, textWidth } from "./drawing.ts";
import { addReadout, type Readout } from "./readout.ts";
import { colours, type Frame } from "./theme.ts";

export interface WordCell {
  label: string;
  probability: number;
  /** The text goes on with this token. */
  isRight: boolean;
}

export interface WordGrid {
  /** From the top. */
  rows: readonly string[];
  tokens: readonly string[];
  cellAt(row: number, token: number): WordCell | undefined;
  readoutAt(row: number, token: number): Pick<Readout, "title" | "rows" | "pointed">;
  /** The tokens wrap like a text, into at most so many bands. */
  bands: number;
  /** The first token, from 0. Unless given, the grid ends with the last. */
  from?: number;
}

const ROW = 19;
const GAP = 12;
const WIDEST = 76;
const KEY = "Stronger colour is likelier. A frame marks a right guess.";

/** The tokens that fit, each with its band and its place in that. */
function arrange({ rows, tokens, cellAt, bands, from }: WordGrid, room: number) {
  const widthOf = (token: number) => {
    const labels = [tokens[token], ...rows.map((_, row) => cellAt(row, token)?.label)];
    return Math.min(WIDEST, Math.max(16, 9 + (max(labels, (label = "") => textWidth(label, undefined, 600)) ?? 0)));
  };
  const widths = tokens.map((_, token) => widthOf(token));
  const flow = (first: number) => {
    let [band, x] = [0, 0];
    return range(first, tokens.length).map((token) => {
      const width = widths[token] as number;
      if (x > 0 && x + width > room) [band, x] = [band + 1, 0];
      x += width;
      return { token, band, x: x - width, width };
    });
  };
  const fits = ({ band }: { band: number }) => band < bands;
  const earliest = range(tokens.length).find((first) => flow(first).every(fits)) ?? 0;
  return flow(Math.min(from ?? earliest, tokens.length - 1)).filter(fits);
}

export function wordGrid(frame: Frame, grid: WordGrid): SVGSVGElement {
  const { rows, tokens } = grid;
  const left = Math.ceil(max(["Reads", ...rows], (label) => textWidth(label)) ?? 0) + 8;
  const columns = arrange(grid, frame.width - left - 1);
  const bandHeight = (rows.length + 1) * ROW + GAP;
  const bands = range((columns.at(-1)?.band ?? 0) + 1);
  const topOf = (band: number, row: number) => band * bandHeight + (row + 1) * ROW;
  const word = (label: string, x: number, y: number, width: number, weight: number) =>
    svg`<text x=${left + x + width / 2} y=${y + ROW / 2} dy="0.35em" text-anchor="middle"
      font-weight=${weight}>${shorten(label, width - 6, weight)}</text>`;
  const cells = columns.map(({ token, band, x, width }) => [
    word(tokens[token] ?? "", x, topOf(band, -1), width, 600),
    rows.map((_, row) => {
      const cell = grid.cellAt(row, token);
      const y = topOf(band, row);
      if (!cell) return null;
      return svg`<rect x=${left + x + 1} y=${y + 1} width=${width - 2} height=${ROW - 2} rx="2" fill=${colours.accent}
          fill-opacity=${0.04 + 0.42 * (cell.probability || 0)} stroke=${cell.isRight ? colours.text : "none"} />
        ${word(cell.label, x, y, width, 400)}`;
    }),
  ]);
  const names = bands.map((band) =>
    ["Reads", ...rows].map(
      (label, row) => svg`<text x=${left - 8} y=${topOf(band, row - 1) + ROW / 2} dy="0.35em">${label}</text>`,
    ),
  );
  const [first, last] = [columns[0]?.token ?? 0, columns.at(-1)?.token ?? 0];
  const part = columns.length < tokens.length ? `Tokens ${first + 1} to ${last + 1} of ${tokens.length}.` : "";
  const oneLine = `${KEY} ${part}`.trim();
  const notes = textWidth(oneLine) <= frame.width ? [oneLine] : [...KEY.split(/(?<=\.) /), part].filter(Boolean);
  const bottom = bands.length * bandHeight;
  const holder = document.createElement("div");
  render(
    drawing(
      { width: frame.width, height: bottom + notes.length * 16 },
      svg`<g data-mark="words">${cells}</g>
        <g fill=${colours.muted} text-anchor="end">${names}</g>
        <g fill=${colours.muted}>${notes.map((note, line) => svg`<text y=${bottom + 16 * line + 10}>${note}</text>`)}</g>`,
    ),
    holder,
  );
  const chart = holder.firstElementChild as SVGSVGElement;
  addReadout(chart, (x, y) => {
    const band = Math.floor(y / bandHeight);
    const row = Math.floor((y - topOf(band, 0)) / ROW);
    const column = columns.find((each) => each.band === band && x - left >= each.x && x - left < each.x + each.width);
    if (!column || row < 0 || row >= rows.length || !grid.cellAt(row, column.token)) return null;
    return { x, y, ...grid.readoutAt(row, column.token) };
  });
  return chart;
}
