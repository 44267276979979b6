// What is drawn on a chart's plane. A value that its scale has no place for leaves a gap.
import { area, line } from "d3-shape";
import { nothing, svg } from "lit";
import type { Marks, Plane } from "./plot.ts";
import { colours, type SeriesStyle } from "./theme.ts";

type Point = { x: number; y: number };
type Pixels = [number, number];

const pixelsOf = ({ toX, toY }: Plane, points: readonly Point[]) => points.map(({ x, y }): Pixels => [toX(x), toY(y)]);
const isPlaced = (pixels: number[]) => pixels.every(Number.isFinite);

export function lineMark(plane: Plane, points: readonly Point[], { colour, width = 2, dash, opacity }: SeriesStyle) {
  const path = line().defined(isPlaced)(pixelsOf(plane, points));
  return svg`<g data-mark="line" fill="none" stroke=${colour} stroke-width=${width} stroke-dasharray=${dash ?? nothing}
    stroke-linejoin="round" stroke-linecap="round" opacity=${opacity ?? nothing}><path d=${path ?? ""} /></g>`;
}

export function bandMark(
  { toX, toY }: Plane,
  points: readonly { x: number; low: number; high: number }[],
  colour: string,
  opacity: number,
): Marks {
  type Span = [x: number, low: number, high: number];
  const outline = area<Span>(
    ([x]) => x,
    ([, low]) => low,
    ([, , high]) => high,
  ).defined(isPlaced);
  const path = outline(points.map(({ x, low, high }): Span => [toX(x), toY(low), toY(high)]));
  return svg`<path data-mark="band" d=${path ?? ""} fill=${colour} fill-opacity=${opacity} />`;
}

export function dotMarks(plane: Plane, points: readonly Point[], { colour, opacity }: SeriesStyle): Marks {
  const dots = pixelsOf(plane, points)
    .filter(isPlaced)
    .map(([x, y]) => svg`<circle cx=${x} cy=${y} r="3" />`);
  return svg`<g data-mark="dot" fill=${colour} opacity=${opacity ?? nothing}>${dots}</g>`;
}

/** Bars from `from` to `to`, each between its `left` and `right`, in the axes' values. */
export function barMarks(
  { toX, toY }: Plane,
  bars: readonly { left: number; right: number; from: number; to: number; colour: string }[],
): Marks {
  const rectangles = bars.map(({ left, right, from, to, colour }) => {
    const [x, y] = [toX(left), toY(Math.max(from, to))];
    const [width, height] = [toX(right) - x, toY(Math.min(from, to)) - y];
    return isPlaced([width, height])
      ? svg`<rect x=${x} y=${y} width=${width} height=${height} fill=${colour} />`
      : null;
  });
  return svg`<g data-mark="rect">${rectangles}</g>`;
}

export function ruleMark({ toY, left, right }: Plane, y: number, opacity = 1): Marks {
  return svg`<path data-mark="rule" d="M${left} ${toY(y)}H${right}" stroke=${colours.muted} stroke-opacity=${opacity} />`;
}

export interface Lettering {
  colour?: string;
  anchor?: "start" | "middle" | "end";
  weight?: number;
}

/** One line of text, with its middle at a height in pixels. */
export function textMark(text: string, x: number, y: number, { colour, anchor, weight }: Lettering): Marks {
  if (!isPlaced([x, y])) return null;
  return svg`<text x=${x} y=${y} dy="0.32em" fill=${colour ?? nothing} text-anchor=${anchor ?? nothing}
    font-weight=${weight ?? nothing}>${text}</text>`;
}

/** An outline in the background's colour keeps text legible over lines. */
export function withHalo(texts: Marks): Marks {
  return svg`<g stroke=${colours.background} stroke-width="4" stroke-linejoin="round" paint-order="stroke">${texts}</g>`;
}
