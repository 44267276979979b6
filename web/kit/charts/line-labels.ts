import { nothing, svg } from "lit";
import { SWATCH_WIDTH, sample, shorten, textWidth, wrapText } from "./drawing.ts";
import { spreadLabels } from "./labels.ts";
import { MARGINS, type Plane } from "./plot.ts";
import { FONT_SIZE, type Frame, type SeriesStyle } from "./theme.ts";

const LINE_HEIGHT = 14;
const GAP = 10;
/** With more lines than this, colours repeat. The chart then grows to hold its labels, and ties each to its line. */
const CROWD = 10;
const CROWDED_GAP = 26;

interface Labelled {
  label: string;
  style: SeriesStyle;
  /** The last point that can be drawn, if there is one. */
  end: { x?: number; y: number } | undefined;
  isLine: boolean;
  rank?: number;
}

/** Samples and labels in rows from (0, 0), wrapped to `width`. */
function legendRows(entries: readonly Labelled[], width: number) {
  const rowHeight = 18;
  let [x, y] = [0, rowHeight / 2];
  const content = entries.map(({ label, style }) => {
    const indent = SWATCH_WIDTH + 5;
    const entryWidth = indent + textWidth(label);
    const lines = entryWidth > width ? wrapText(label, width - indent, FONT_SIZE) : [label];
    if (x > 0 && x + entryWidth > width) [x, y] = [0, y + rowHeight];
    const texts = lines.map((line, row) => svg`<text x=${indent} y=${row * LINE_HEIGHT} dy="0.34em">${line}</text>`);
    const entry = svg`<g transform="translate(${x} ${y})">${sample(style)}${texts}</g>`;
    y += (lines.length - 1) * LINE_HEIGHT;
    x += entryWidth + 14;
    return entry;
  });
  return { content, height: entries.length ? y + rowHeight / 2 : 0 };
}

/** Labels beside the lines' ends. Where a few would crowd the chart, they become a legend under it. */
export function directLabels(frame: Frame, entries: readonly Labelled[]) {
  const weightOf = ({ isLine }: Labelled) => (isLine ? 600 : 400);
  const isCrowd = entries.filter(({ isLine }) => isLine).length > CROWD;
  const room = Math.min(frame.width * (isCrowd ? 0.36 : 0.24), 130);
  const blocks = entries.map((entry) => {
    const wrapped = wrapText(entry.label, room, FONT_SIZE, weightOf(entry));
    const lines = isCrowd ? wrapped.map((line) => shorten(line, room, weightOf(entry))) : wrapped;
    const width = Math.max(...lines.map((line) => textWidth(line, FONT_SIZE, weightOf(entry))));
    return { entry, lines, width, size: lines.length * LINE_HEIGHT + 2 };
  });
  const widest = Math.max(0, ...blocks.map(({ width }) => width));
  const stacked = blocks.reduce((sum, { size }) => sum + size, 0);
  const height = Math.max(frame.height, isCrowd ? stacked + MARGINS.marginTop + MARGINS.marginBottom : 0);
  const bottom = height - MARGINS.marginBottom;
  const ragged = blocks.some(({ lines }) => lines.length > 2);

  if (!isCrowd && (ragged || widest > Math.max(room, 72) || stacked > bottom - MARGINS.marginTop + 16)) {
    const legend = legendRows(entries, frame.width);
    return {
      height: frame.height + legend.height + 4,
      margins: { marginBottom: MARGINS.marginBottom + legend.height + 4 },
      draw: () => svg`<g data-mark="labels" transform="translate(0 ${frame.height + 4})">${legend.content}</g>`,
    };
  }

  const gap = isCrowd ? CROWDED_GAP : GAP;
  const marginRight = Math.max(MARGINS.marginRight, Math.ceil(widest) + gap + 4);
  const left = frame.width - marginRight + gap;
  const draw = ({ toX, toY }: Plane) => {
    const wishes = blocks.map(({ entry: { end, rank }, size }) => ({
      size,
      rank,
      // Rounded, so that labels which end together keep their order.
      target: Math.round(Math.max(MARGINS.marginTop, Math.min(end ? toY(end.y) : bottom, bottom))),
    }));
    const centres = spreadLabels(wishes, MARGINS.marginTop - 10, bottom + 6);
    const texts = blocks.map(({ entry, lines }, index) => {
      const rows = lines.map((line, row) => {
        const y = (centres[index] ?? 0) + (row - (lines.length - 1) / 2) * LINE_HEIGHT;
        const words = row < lines.length - 1 ? `${line} ` : line;
        return svg`<tspan x=${left} y=${y} dy="0.34em">${words}</tspan>`;
      });
      const { end, style } = entry;
      const tie =
        isCrowd && end?.x !== undefined
          ? svg`<path d="M${toX(end.x) + 3} ${wishes[index]?.target}L${left - 3} ${centres[index]}" stroke=${style.colour} stroke-width="0.6" />`
          : nothing;
      return svg`${tie}<text fill=${style.colour} font-weight=${weightOf(entry)}>${rows}</text>`;
    });
    return svg`<g data-mark="labels">${texts}</g>`;
  };
  return { height, margins: { marginRight }, draw };
}
