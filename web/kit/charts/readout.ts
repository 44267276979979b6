import { render, type SVGTemplateResult, svg } from "lit";
import type { Field } from "../result-field.ts";
import { pointerPosition, textWidth } from "./drawing.ts";
import { colours, FONT_SIZE } from "./theme.ts";

const LINE_HEIGHT = 17;
const PADDING = 8;

/** A number that was clicked: the detail of "normlab-pointed", which serves the builder of assignments and is not public. */
export interface Pointed {
  value: number;
  /** What the figure calls it. */
  label: string;
  /** Missing for a number that is only drawn, such as a smoothed loss. */
  field?: Field<number>;
}

export interface Readout {
  /** The point that it is about, in the chart's coordinates. */
  x: number;
  y: number;
  title: string;
  rows: { label: string; value: string; colour?: string }[];
  /** Drawn under the box, to mark the point. */
  marker?: SVGTemplateResult;
  /** The one number that a click here means. */
  pointed?: Pointed;
}

/** A new group on top of a chart, which lets the pointer through. */
export function overlay(chart: SVGSVGElement): SVGGElement {
  const group = chart.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "g"));
  group.setAttribute("pointer-events", "none");
  group.setAttribute("text-anchor", "start");
  return group;
}

function box({ x, y, title, rows, marker }: Readout, view: DOMRect): SVGTemplateResult {
  const rowWidths = rows.map(({ label, value }) => textWidth(label) + textWidth(value, FONT_SIZE, 600) + 16);
  const width = Math.max(textWidth(title), ...rowWidths) + 2 * PADDING;
  const height = (rows.length + 1) * LINE_HEIGHT + PADDING + 2;
  const left = x + 12 + width < view.width ? x + 12 : Math.max(1, x - 12 - width);
  const top = Math.max(1, Math.min(y - height / 2, view.height - height - 1));
  const lines = rows.map(
    ({ label, value, colour }, index) => svg`<g transform="translate(0 ${(index + 2) * LINE_HEIGHT})">
      <text x=${PADDING} fill=${colour ?? colours.text}>${label}</text>
      <text x=${width - PADDING} text-anchor="end" font-weight="600" fill=${colours.text}>${value}</text>
    </g>`,
  );
  return svg`${marker}<g data-mark="readout" transform="translate(${left} ${top})">
    <rect width=${width} height=${height} rx="6" fill=${colours.background} stroke=${colours.border} />
    <text x=${PADDING} y=${LINE_HEIGHT} fill=${colours.muted}>${title}</text>${lines}
  </g>`;
}

/** Shows the values under a mouse or finger. `read` gets a position in the chart's coordinates. */
export function addReadout(chart: SVGSVGElement, read: (x: number, y: number) => Readout | null): void {
  const layer = overlay(chart);
  const show = (event: PointerEvent) => {
    const { x, y } = pointerPosition(event, chart);
    const readout = read(x, y);
    render(readout && box(readout, chart.viewBox.baseVal), layer);
  };
  chart.addEventListener("pointermove", show);
  chart.addEventListener("pointerdown", show);
  const point = (event: PointerEvent) => {
    const { x, y } = pointerPosition(event, chart);
    const detail = read(x, y)?.pointed;
    if (detail) chart.dispatchEvent(new CustomEvent("normlab-pointed", { detail, bubbles: true, composed: true }));
  };
  // A press moves a race's cursor, which draws the chart again before any click. A finger's press may begin a scroll.
  chart.addEventListener("pointerdown", (event) => event.pointerType !== "touch" && event.button === 0 && point(event));
  chart.addEventListener("pointerup", (event) => event.pointerType === "touch" && point(event));
  chart.addEventListener("pointerleave", (event) => event.pointerType === "touch" || render(null, layer));
}
