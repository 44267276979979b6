import { html, type TemplateResult } from "lit";
import { formatPlacement, kebabCase, type Option, programOf, type ViewHost } from "../../kit/index.ts";
import { pytorch } from "./compute.ts";
import { options, raceOptions, type Settings } from "./options.ts";
import type { Result } from "./result.ts";

/** The designer's options that the train view has too. */
const { design, rivals, seeds, block, race, studying, ...shared } = options;

/** The most seeds that the stability view takes. */
const MOST_SEEDS = 16;

/** The attributes of a figure that races or studies the design against its rivals, on the same model and text. */
export function raceAttributes(settings: Settings): Record<string, string> | null {
  if (!settings.race && !settings.studying) return null;
  // By its program, so that naming a preset does not add that preset to the race.
  const others = settings.rivals.filter((rival) => programOf(rival) !== programOf(settings.design));
  const texts = Object.entries<Option<unknown>>(shared).map(([key, { format }]) => [
    kebabCase(key),
    format(settings[key as keyof Settings]),
  ]);
  if (settings.studying) {
    const baselines = others.length > 0 ? others : [programOf(settings.design) === programOf("pre") ? "post" : "pre"];
    return {
      view: "stability",
      mode: "study",
      placements: [...baselines, settings.design].map(formatPlacement).join(","),
      depths: String(settings.layers),
      seeds: String(Math.max(2, Math.min(settings.seeds, MOST_SEEDS))),
      ...Object.fromEntries(texts.filter(([name]) => name !== "layers")),
      controls: [...Object.keys(raceOptions).map(kebabCase), "depths", "seeds"].join(","),
    };
  }
  return {
    view: "train",
    runs: [settings.design, ...others].map(formatPlacement).join("; "),
    ...Object.fromEntries(texts),
    controls: [...Object.keys(raceOptions).map(kebabCase), "at-step"].join(","),
    "heat-map": "wiring",
  };
}

export function raceButtons(host: ViewHost<Settings, Result>): TemplateResult {
  const { race: isRacing, studying: isStudying } = host.settings;
  const start = (studying: boolean) => {
    host.change({ race: !studying, studying });
    host.startInner();
  };
  const close = (click: Event) => {
    // The button is about to go, and focus must not go with it.
    (click.currentTarget as Element).parentElement?.querySelectorAll("button")[isStudying ? 1 : 0]?.focus();
    host.change({ race: false, studying: false });
  };
  const showScript = () => {
    try {
      const { scripts, text } = pytorch(host.settings, host.lab);
      host.downloads.showScript("This design in PyTorch", scripts.join(), text);
    } catch (error) {
      host.fail(error);
    }
  };
  return html`<div class="row">
    <button type="button" class="primary" @click=${() => start(false)}>Race it</button>
    <button type="button" @click=${() => start(true)}>Study it</button>
    <button type="button" ?hidden=${!isRacing && !isStudying} @click=${close}>Close the ${isStudying ? "study" : "race"}</button>
    <button type="button" @click=${showScript}>PyTorch script</button>
  </div>`;
}
