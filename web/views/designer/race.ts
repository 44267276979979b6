import { html, type TemplateResult } from "lit";
import { formatPlacement, kebabCase, type Option, programOf, type ViewHost } from "../../kit/index.ts";
import { pytorch, type Result } from "./compute.ts";
import { options, raceOptions, type Settings } from "./options.ts";

/** The designer's options that the train view has too. */
const { design, rivals, seeds, block, race, ...shared } = options;

/** The attributes of a `train` figure that races the design against its rivals, on the same model and text. */
export function raceAttributes(settings: Settings): Record<string, string> | null {
  if (!settings.race) return null;
  // By its program, so that naming a preset does not add that preset to the race.
  const others = settings.rivals.filter((rival) => programOf(rival) !== programOf(settings.design));
  const texts = Object.entries<Option<unknown>>(shared).map(([key, { format }]) => [
    kebabCase(key),
    format(settings[key as keyof Settings]),
  ]);
  return {
    view: "train",
    runs: [settings.design, ...others].map(formatPlacement).join("; "),
    ...Object.fromEntries(texts),
    controls: Object.keys(raceOptions).map(kebabCase).join(","),
    "heat-map": "none",
  };
}

export function raceButtons(host: ViewHost<Settings, Result>): TemplateResult {
  const start = () => {
    host.change({ race: true });
    host.startInner();
  };
  const close = (click: Event) => {
    // The button is about to go, and focus must not go with it.
    ((click.currentTarget as Element).previousElementSibling as HTMLElement).focus();
    host.change({ race: false });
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
    <button type="button" class="primary" @click=${start}>Race it</button>
    <button type="button" ?hidden=${!host.settings.race} @click=${close}>Close the race</button>
    <button type="button" @click=${showScript}>PyTorch script</button>
  </div>`;
}
