import { html, type SVGTemplateResult, svg, type TemplateResult } from "lit";
import { colours, FONT_FAMILY, FONT_SIZE, type Frame, type SeriesStyle } from "./theme.ts";

/** The `<svg>` around a diagram that is written with Lit's `svg` templates. */
export function drawing({ width, height }: Frame, content: SVGTemplateResult | SVGTemplateResult[]): TemplateResult {
  return html`<svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" font-size=${FONT_SIZE}
    fill=${colours.text}>${content}</svg>`;
}

/** A picture of a fixed size, shrunk to fit its frame. */
export function fitted(frame: Frame, width: number, height: number, picture: SVGTemplateResult) {
  const scale = Math.min(1, frame.width / width, frame.height / height);
  return drawing(frame, svg`<g transform="scale(${scale})">${picture}</g>`);
}

export const SWATCH_WIDTH = 22;

/** A sample of a line, centred on y = 0, for use inside an `<svg>`. */
export function sample(style: SeriesStyle): SVGTemplateResult {
  return svg`<path d="M1 0H${SWATCH_WIDTH - 1}" stroke=${style.colour} stroke-width=${style.width ?? 2}
    stroke-dasharray=${style.dash ?? "none"} stroke-linecap="round" opacity=${style.opacity ?? 1} />`;
}

/** The same sample, for use in HTML beside a label. */
export function swatch(style: SeriesStyle): TemplateResult {
  return html`<svg class="swatch" width=${SWATCH_WIDTH} height="12" viewBox="0 -6 ${SWATCH_WIDTH} 12"
    aria-hidden="true">${sample(style)}</svg>`;
}

/** Where a pointer is, in a chart's own coordinates, however the page has scaled or zoomed it. */
export function pointerPosition(event: MouseEvent, chart: SVGSVGElement): { x: number; y: number } {
  const box = chart.getBoundingClientRect();
  const view = chart.viewBox.baseVal;
  return {
    x: view.x + ((event.clientX - box.left) / box.width) * view.width,
    y: view.y + ((event.clientY - box.top) / box.height) * view.height,
  };
}

let ruler: CanvasRenderingContext2D | null | undefined;

/** Measured on a canvas, so that it needs no layout and works on a hidden slide. */
export function textWidth(text: string, size = FONT_SIZE, weight = 400): number {
  ruler ??= document.createElement("canvas").getContext("2d");
  if (!ruler) return text.length * size * 0.6;
  ruler.font = `${weight} ${size}px ${FONT_FAMILY}`;
  return ruler.measureText(text).width;
}

/** Breaks text into lines no wider than `width`, except where one word is. */
export function wrapText(text: string, width: number, size = FONT_SIZE, weight = 400): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && textWidth(longer, size, weight) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** The text, cut short with an ellipsis if it is wider than `width`. */
export function shorten(text: string, width: number, weight = 400): string {
  if (textWidth(text, FONT_SIZE, weight) <= width) return text;
  const characters = [...text];
  while (characters.length > 1 && textWidth(`${characters.join("")}…`, FONT_SIZE, weight) > width) characters.pop();
  return `${characters.join("")}…`;
}
