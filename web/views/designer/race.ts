import { html, nothing, type TemplateResult } from "lit";
import { askedFor, formatPlacement, kebabCase, type OptionTable, type ViewHost } from "../../kit/index.ts";
import { contenders, pytorch, type Result } from "./compute.ts";
import { options, raceOptions, type Settings } from "./options.ts";

const { design, rivals, seeds, block, ...others } = options;

/** The designer's options that the train view has too. */
const SHARED: OptionTable = others;

type Widget = HTMLElementTagNameMap["norm-lab"];

/** A `train` widget that races the design against its rivals, on the same model and text. */
function raceWidget(settings: Settings & { exact?: boolean }, baseUrl: string | null): Widget {
  const widget = document.createElement("norm-lab");
  widget.setAttribute("view", "train");
  widget.setAttribute("runs", contenders(settings).map(formatPlacement).join("; "));
  for (const [key, option] of Object.entries(SHARED))
    widget.setAttribute(kebabCase(key), option.format(settings[key as keyof typeof settings]));
  widget.setAttribute("exact", String(settings.exact));
  widget.setAttribute("controls", Object.keys(raceOptions).map(kebabCase).join(","));
  widget.setAttribute("heat-map", "none");
  widget.setAttribute("autoplay", "true");
  if (baseUrl !== null) widget.setAttribute("base-url", baseUrl);
  // The reader has asked for it, so it starts even if it is long, or lands below the fold.
  Object.assign(widget, { [askedFor]: true });
  void widget.settled();
  return widget;
}

/** The design's race and its script. What the reader sets in the race becomes a setting of the designer. */
export class Race {
  #widget: Widget | undefined;

  constructor(private readonly host: ViewHost<Settings, Result>) {}

  close(): void {
    this.#widget = undefined;
  }

  #keepSettings(): void {
    const texts = this.#widget?.settings ?? {};
    const changes = Object.entries(raceOptions).flatMap(([key, option]) => {
      const text = texts[kebabCase(key)];
      const value = text === undefined ? null : option.parse(text, key);
      return value === null || value === this.host.settings[key as keyof Settings] ? [] : [[key, value]];
    });
    if (changes.length > 0) this.host.change(Object.fromEntries(changes));
  }

  #toggle(click: Event): void {
    const { host: outer } = (click.currentTarget as Element).getRootNode() as ShadowRoot;
    this.#keepSettings();
    this.#widget = this.#widget ? undefined : raceWidget(this.host.settings, outer.getAttribute("base-url"));
    this.host.refresh();
  }

  #showScript(): void {
    this.#keepSettings();
    const { host } = this;
    try {
      const { scripts, text } = pytorch(host.settings, host.lab);
      host.downloads.showScript("This design in PyTorch", scripts.join(), text);
    } catch (error) {
      host.fail(error);
    }
  }

  buttons(): TemplateResult {
    return html`<div class="row">
      <button type="button" class="primary" @click=${(event: Event) => this.#toggle(event)}
        >${this.#widget ? "Close the race" : "Race it"}</button>
      <button type="button" @click=${() => this.#showScript()}>PyTorch script</button>
    </div>`;
  }

  render() {
    // A widget announces results, not settings, so they are read after whatever may have changed them.
    const keep = { capture: true, handleEvent: () => setTimeout(() => this.#keepSettings()) };
    return this.#widget
      ? html`<div class="race" @input=${keep} @keyup=${keep} @click=${keep} @focusout=${keep} @normlab-result=${keep}
          >${this.#widget}</div>`
      : nothing;
  }
}
