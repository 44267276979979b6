import { render, type SVGTemplateResult, svg } from "lit";
import { colours, FONT_SIZE, wrapText } from "../../kit/charts/index.ts";
import { chooseCaption } from "../settings/common.ts";
import { layOut, PANEL_GAP, type Slot } from "../ui/layout.ts";
import { type ComputedFigure, provenance, settingsLine } from "./computed-figure.ts";

const MARGIN = 20;

/** An image's content, and its size in CSS pixels. */
export interface Composition {
  content: SVGTemplateResult[];
  width: number;
  height: number;
}

/** Stacks text and charts from the top of an image. */
class Column {
  readonly parts: SVGTemplateResult[] = [];
  bottom = MARGIN - 4;

  constructor(readonly width: number) {}

  text(content: string, size: number, colour: string): void {
    if (content) this.bottom = this.#write(content, MARGIN, this.width, size, colour, 400) + 8;
  }

  row(slots: readonly Slot[]): void {
    const lefts = slots.map((_, index) =>
      slots.slice(0, index).reduce((x, { frame }) => x + frame.width + PANEL_GAP, MARGIN),
    );
    const titles = slots.map(({ panel, frame }, index) =>
      this.#write(panel.title, lefts[index] ?? 0, frame.width, 14, colours.text, 600),
    );
    const top = Math.max(...titles) + 6;
    for (const [index, { panel, frame }] of slots.entries()) {
      const holder = document.createElement("div");
      render(panel.draw(frame), holder);
      const chart = holder.querySelector("svg");
      if (!chart) continue;
      const view = chart.viewBox.baseVal;
      const scale = Math.min(1, frame.width / view.width);
      const box = { x: lefts[index], y: top, width: view.width * scale, height: view.height * scale };
      for (const [name, value] of Object.entries(box)) chart.setAttribute(name, String(value));
      chart.setAttribute("overflow", "visible");
      this.parts.push(svg`<g><desc>${panel.summary}</desc>${chart}</g>`);
      this.bottom = Math.max(this.bottom, top + box.height + 10);
    }
  }

  #write(content: string, x: number, width: number, size: number, colour: string, weight: number): number {
    const lineHeight = size * 1.4;
    const lines = content ? wrapText(content, width, size, weight) : [];
    const texts = lines.map((line, row) => svg`<text x=${x} y=${this.bottom + size + row * lineHeight}>${line}</text>`);
    this.parts.push(svg`<g font-size=${size} font-weight=${weight} fill=${colour}>${texts}</g>`);
    return this.bottom + lines.length * lineHeight;
  }
}

/** Shares the whole width among a row's panels, and makes them as tall as one beside them that cannot shrink. */
function fillRow(row: readonly Slot[], width: number, chartHeight: number | undefined): Slot[] {
  const share = Math.floor((width - (row.length - 1) * PANEL_GAP) / row.length);
  const tallest = Math.max(0, ...row.map(({ panel, frame }) => (panel.fixedHeight ? frame.height : 0)));
  return row.map(({ panel, frame }) => ({
    panel,
    frame: { ...frame, width: share, height: Math.max(tallest, chartHeight ?? frame.height) },
  }));
}

export function rowsAt({ figure, settings }: ComputedFigure, width: number): Slot[][] {
  return layOut(figure.panels, width - 2 * MARGIN, settings);
}

/** The charts, with the facts and settings under them. A slide has no caption, and sets the charts' height. */
export function compose(computed: ComputedFigure, width: number, slide?: { chartHeight: number }): Composition {
  const { figure, settings } = computed;
  const column = new Column(width - 2 * MARGIN);
  for (const row of rowsAt(computed, width)) column.row(fillRow(row, column.width, slide?.chartHeight));
  const facts = (figure.facts ?? []).map(({ label, value }) => `${label}: ${value}`);
  column.text(facts.join("  ·  "), FONT_SIZE, colours.text);
  if (!slide) column.text(chooseCaption(settings.caption, figure.caption), 13, colours.text);
  column.text(`${provenance(computed)}: ${settingsLine(computed)}`, slide ? 7 : 10, colours.muted);
  return { content: column.parts, width, height: Math.ceil(column.bottom + MARGIN - 16) };
}

/** The charts alone, for a paper or a report. */
export function composeBare(computed: ComputedFigure, width: number): Composition {
  const column = new Column(width - 2 * MARGIN);
  for (const row of rowsAt(computed, width)) column.row(fillRow(row, column.width, undefined));
  return { content: column.parts, width, height: Math.ceil(column.bottom + MARGIN - 16) };
}
