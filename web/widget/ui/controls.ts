import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { repeat } from "lit/directives/repeat.js";
import { type ControlProps, kebabCase, type Option } from "../../kit/index.ts";
import type { Host } from "../host.ts";
import { controlsOf } from "../settings/settings.ts";

/** The controls of one view. */
export class Controls {
  readonly #kept = new Map<string, unknown>();

  constructor(private readonly redraw: () => void) {}

  /** `menu` stands at the end of the first row. */
  render(host: Host, menu: TemplateResult): TemplateResult {
    const { inSight, more } = controlsOf(host.schema, host.settings);
    const all = [...inSight, ...more];
    // On a phone, the menu shares a row only with one small control.
    const crowded = all.length > 1 || all.some(([, option]) => option.wide);
    const toggle = () => {
      host.isMoreOpen = !host.isMoreOpen;
      this.redraw();
    };
    return html`<div class="toolbar ${all.length === 0 ? "bare" : crowded ? "crowded" : ""}">
        <div class="fields primary">${this.#fields(host, inSight)}</div>
        <div class="actions">
          <button type="button" class="quiet more" aria-expanded=${host.isMoreOpen} ?hidden=${!more.length}
            @click=${toggle}>More</button>
          <button type="button" class="quiet undo" aria-label="Undo" title="Undo" ?hidden=${all.length === 0}
            aria-disabled=${!host.can("undo")} @click=${() => host.move("undo")}>
            <svg width="16" height="16" viewBox="0 0 16 16" fill="none" stroke="currentColor" stroke-width="1.5"
              stroke-linecap="round" stroke-linejoin="round" aria-hidden="true">
              <path d="M5.5 2.5 2 6l3.5 3.5M2 6h8a3.75 3.75 0 0 1 0 7.5H7" />
            </svg>
          </button>
          ${menu}
        </div>
      </div>
      ${host.isMoreOpen && more.length ? html`<div class="fields card secondary">${this.#fields(host, more)}</div>` : nothing}`;
  }

  #fields(host: Host, entries: [key: string, option: Option<unknown>][]) {
    const field = ([key, option]: (typeof entries)[number]) =>
      html`<div class="field ${option.wide ? "wide" : ""}" data-option=${kebabCase(key)} title=${option.help}>
        ${option.control?.(this.#props(host, key, option))}
      </div>`;
    return keyed(
      this,
      repeat(entries, ([key]) => key, field),
    );
  }

  #props(host: Host, key: string, { label, parse }: Option<unknown>): ControlProps<unknown> {
    const { settings, work, drafts } = host;
    const change = (value: unknown) => host.change({ [key]: value });
    const keep = <State>(create: (redraw: () => void) => State) => {
      if (!this.#kept.has(key)) this.#kept.set(key, create(this.redraw));
      return this.#kept.get(key) as State;
    };
    const enter = (text: string) => change(parse(text, label));
    return { id: kebabCase(key), label, value: settings[key], settings, work, drafts, change, enter, keep };
  }
}
