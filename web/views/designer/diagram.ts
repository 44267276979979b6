import { html, nothing, type TemplateResult } from "lit";
import { describeCircuit } from "../../kit/circuit/describe.ts";
import { drawCircuit, type Paint } from "../../kit/circuit/draw.ts";
import { type Layout, layOut } from "../../kit/circuit/layout.ts";
import { NORM_NAMES } from "../../kit/circuit/parts.ts";
import type { Schematic } from "../../kit/circuit/schematic.ts";
import { field, inputOf } from "../../kit/index.ts";
import type { Settings } from "./options.ts";

const WIRES_NOTE =
  "Each wire carries its magnitude in the first seed's untrained model, as it reads the start of the text.";

/** From 0. A middle block shows the streams once they have parted. */
export const shownBlock = ({ block, layers }: Settings) => Math.min(block ?? Math.ceil(layers / 2), layers) - 1;

const latest = new WeakMap<Schematic, { block: number; layout: Layout }>();

/** Pointing at a line draws the diagram again, so a schematic keeps its last layout. */
export function layoutOf(schematic: Schematic, program: string, settings: Settings): Layout {
  const [block, kept] = [shownBlock(settings), latest.get(schematic)];
  if (kept?.block === block) return kept.layout;
  const layout = layOut({ schematic, block, program, normName: NORM_NAMES[settings.norm].full });
  latest.set(schematic, { block, layout });
  return layout;
}

export interface Diagram extends Paint {
  layout: Layout;
  settings: Settings;
  /** Whether its numbers are still those of earlier settings. */
  isStale: boolean;
  light(line: number | null): void;
  /** From 1. */
  showBlock(block: number): void;
}

export function diagram(spec: Diagram): TemplateResult {
  const { layout, settings, light } = spec;
  const { width, height } = layout;
  const block = shownBlock(settings) + 1;
  const point = ({ target }: Event) =>
    light(Number((target as Element).closest("[data-line]")?.getAttribute("data-line")) || null);
  const slider = html`<input id="design-block" type="range" min="1" max=${settings.layers} .value=${String(block)}
    @input=${(event: Event) => spec.showBlock(inputOf(event).valueAsNumber)} />`;
  const learns = layout.cells.some(({ part }) => part?.parameter !== undefined);
  return html`<div class="picture">
    <div class="block-picker" ?hidden=${settings.layers === 1}>
      ${field({ id: "design-block", label: `Block ${block} of ${settings.layers}` }, slider)}
    </div>
    <svg class="diagram ${spec.isStale ? "measuring" : ""}" part="chart" width=${width} viewBox="0 0 ${width} ${height}"
      aria-hidden="true" @pointerover=${point} @pointerleave=${() => light(null)}>${drawCircuit(layout, spec)}</svg>
    <ul class="unseen" aria-label="The diagram, step by step">
      ${describeCircuit(layout, spec).map((step) => html`<li>${step}</li>`)}
    </ul>
    <p class="note">${WIRES_NOTE} ${learns ? "A rounded, outlined factor is learned, and shows its start." : nothing}</p>
  </div>`;
}
