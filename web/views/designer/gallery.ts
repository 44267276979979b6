import { groups } from "d3-array";
import { html, nothing, type TemplateResult } from "lit";
import type { CatalogueEntry, Lab } from "normlab";
import { placementStyle, presets } from "../../kit/charts/index.ts";
import { drawCircuit } from "../../kit/circuit/draw.ts";
import { layOut } from "../../kit/circuit/layout.ts";
import { schematicOf } from "../../kit/circuit/schematic.ts";

/** Every preset, with the outline of a block. It is drawn when it is first opened. */
export class Gallery {
  #outlines: Map<string, TemplateResult> | undefined;

  constructor(
    private readonly lab: Lab,
    private readonly redraw: () => void,
  ) {}

  #outlineOf({ name }: CatalogueEntry): TemplateResult {
    const schematic = schematicOf(this.lab, { placement: name, layers: 3, vocab: 1, context: 1, width: 32, heads: 1 });
    const layout = layOut({ schematic, block: 1, normName: "norm", blockOnly: true });
    return html`<svg viewBox="0 0 ${layout.width} ${layout.height}" aria-hidden="true"
      >${drawCircuit(layout, { colour: placementStyle(name).colour })}</svg>`;
  }

  readonly #open = () => {
    this.#outlines ??= new Map(presets().map((preset) => [preset.name, this.#outlineOf(preset)]));
    this.redraw();
  };

  render(current: string | undefined, choose: (name: string, from: Element) => void): TemplateResult {
    const card = ({ name, label, description, source, url }: CatalogueEntry) => html`<li>
      ${this.#outlines?.get(name)}
      <div>
        <button type="button" aria-pressed=${name === current}
          @click=${(event: Event) => choose(name, event.currentTarget as Element)}>${label}</button>
        <p class="note">${description}</p>
        <a href=${url} target="_blank" rel="noreferrer">${source}</a>
      </div>
    </li>`;
    const section = ([heading, members]: [string, CatalogueEntry[]]) =>
      html`<p class="group">${heading}</p><ul aria-label=${heading}>${members.map(card)}</ul>`;
    return html`<details class="gallery" @toggle=${this.#open}>
      <summary>The catalogue: ${presets().length} wirings to start from</summary>
      ${this.#outlines ? groups(presets(), (preset) => preset.group).map(section) : nothing}
    </details>`;
  }
}
