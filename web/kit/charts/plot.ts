// A chart's two axes in the house style, and the rectangle between them on which its marks are drawn.
import { html, nothing, render, type SVGTemplateResult, svg } from "lit";
import { type ResolvedAxis, type Scale, scaleOf } from "./axes.ts";
import { textWidth } from "./drawing.ts";
import { colours, FONT_SIZE, type Frame } from "./theme.ts";

/** The left margin is as wide as the labels of y's ticks need. */
export const MARGINS = { marginTop: 28, marginRight: 16, marginBottom: 42 };

/** The scales from values to pixels, and the edges in pixels. */
export interface Plane {
  toX: Scale;
  toY: Scale;
  left: number;
  right: number;
  top: number;
  bottom: number;
  /** Cuts marks off at the edges. */
  clipped(marks: Marks): Marks;
}

export type Marks = SVGTemplateResult | null | readonly Marks[];

export type Chart = SVGSVGElement & { plane: Plane };

function axisMarks(x: ResolvedAxis, y: ResolvedAxis, { toX, toY, left, right, top, bottom }: Plane, hasGrid: boolean) {
  const grid = y.ticks.map((tick) => `M${left} ${toY(tick)}H${right}`).join("");
  const ticks = x.ticks.map((tick) => `M${toX(tick)} ${bottom}v4`).join("");
  const xLabels = x.ticks.map((tick) => svg`<text x=${toX(tick)} y=${bottom + 9} dy="0.71em">${x.format(tick)}</text>`);
  const yLabels = y.ticks.map((tick) => svg`<text x=${left - 8} y=${toY(tick)} dy="0.32em">${y.format(tick)}</text>`);
  return svg`${hasGrid ? svg`<path d=${grid} stroke=${colours.grid} />` : nothing}
    <path d="M${left - 0.5} ${bottom}H${right + 0.5}${ticks}" stroke=${colours.border} />
    <g font-variant="tabular-nums">${xLabels}<g text-anchor="end">${yLabels}</g></g>
    <text x=${(left + right) / 2} y=${bottom + 26} dy="0.71em">${x.label}</text>
    <text y=${top - 24} dy="0.71em" text-anchor="start">${y.log ? `${y.label} (log scale)` : y.label}</text>`;
}

let clipsDrawn = 0;

function clipTo(x: number, y: number, width: number, height: number, marks: Marks): Marks {
  // The count starts anew for each file that Node exports, and a page may hold several of those.
  const id = `normlab-clip-${++clipsDrawn}-${x}-${y}-${width}-${height}`;
  return svg`<clipPath id=${id}><rect x=${x} y=${y} width=${width} height=${height} /></clipPath>
    <g clip-path="url(#${id})">${marks}</g>`;
}

export interface Plot extends Partial<typeof MARGINS> {
  x: ResolvedAxis;
  y: ResolvedAxis;
  /** True unless given. */
  hasGrid?: boolean;
  marks?(plane: Plane): Marks;
}

/** Titles and legends belong to the Panel and the Figure. */
export function plot({ width, height }: Frame, { x, y, hasGrid = true, marks, ...given }: Plot): Chart {
  const { marginTop: top, marginRight, marginBottom } = { ...MARGINS, ...given };
  const left = Math.ceil(Math.max(16, ...y.ticks.map((tick) => textWidth(y.format(tick))))) + 12;
  const [right, bottom] = [width - marginRight, height - marginBottom];
  const clipped = (inside: Marks) => clipTo(left, top, Math.max(0, right - left), Math.max(0, bottom - top), inside);
  const plane = { toX: scaleOf(x, left, right), toY: scaleOf(y, bottom, top), left, right, top, bottom, clipped };
  // Half a pixel puts a thin line on one row of pixels.
  const content = svg`<g transform="translate(0.5 0.5)">${axisMarks(x, y, plane, hasGrid)}${marks?.(plane)}</g>`;
  const holder = document.createElement("div");
  render(
    html`<svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" font-size=${FONT_SIZE}
      text-anchor="middle" fill=${colours.muted}>${content}</svg>`,
    holder,
  );
  return Object.assign(holder.firstElementChild as SVGSVGElement, { plane });
}
