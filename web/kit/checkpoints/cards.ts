import { html } from "lit";
import { NormlabError } from "normlab";
import { formatBytes } from "../charts/index.ts";
import type { ViewHost } from "../index.ts";
import { Card } from "./card.ts";
import { HubLoad } from "./hub-load.ts";
import type { Load } from "./load.ts";
import { cachedBytes, clearCache } from "./model-cache.ts";
import type { OpenModel } from "./open-model.ts";
import {
  MODEL_KEYS,
  type ModelKey,
  type SourceOptions,
  type SourceSettings,
  settingsFor,
  sourceOf,
} from "./options.ts";
import { Slot } from "./slot.ts";

export const areSame = (a: readonly unknown[], b: readonly unknown[]) =>
  a.length === b.length && a.every((item, index) => item === b[index]);

/** Where the measurements of a figure's models stand. `fraction` is null once none is running. */
export interface Standing {
  result: unknown;
  fraction: number | null;
  failure?: { error: unknown };
}

/** The two cards of a figure, from which the reader loads its models. */
export class Cards {
  readonly #cards: Card[];
  /** What the host was last told, since each report of a result or an error is an event for the page. */
  #reported: unknown[] = [];
  #exact: unknown;
  #cachedBytes = 0;

  /** `changed` is called whenever a model has come or gone, or is further on its way. */
  constructor(
    private readonly host: ViewHost<SourceSettings, unknown>,
    options: SourceOptions,
    changed: () => void,
  ) {
    const listeners = { tools: host, changed, cacheChanged: () => void this.#lookInCache() };
    this.#cards = MODEL_KEYS.map((key) => {
      const slot = new Slot({ ...listeners, chose: (source) => host.change(settingsFor(source, key)) });
      return new Card(key, slot, host, options);
    });
    host.signal.addEventListener("abort", () => {
      for (const load of this.#loads) load.unload();
    });
  }

  get #loads(): Load[] {
    return this.#cards.flatMap(({ slot }) => slot.loads);
  }

  /** The model that the settings name, once it has loaded. */
  model(key: ModelKey): OpenModel | undefined {
    return this.#cards.find((card) => card.key === key)?.slot.chosen.model;
  }

  /** Turns to the models of the current settings. */
  update(): void {
    for (const { key, slot } of this.#cards) slot.choose(sourceOf(this.host.settings, key));
    // A worker keeps its engine, so a change of the widget's `exact` means reading the models again.
    const { exact } = this.host.settings as { exact?: unknown };
    if (exact !== this.#exact) for (const load of this.#loads) if (load.isHeld && load.files.length > 0) load.start();
    this.#exact = exact;
    this.#reported = [];
    void this.#lookInCache();
  }

  /**
   * A crash of its worker takes a model with it, and so does a fault in the files that it is streamed from. Its card
   * then says so, and offers to try again.
   */
  noticeLoss(model: OpenModel, error: unknown): void {
    const isLost = !(error instanceof NormlabError) || (error.code === "format" && model.summary.isStreamed);
    if (isLost) this.#loads.find((load) => load.model === model)?.fail(error);
  }

  keptOnReset() {
    const held = this.#cards.filter(({ slot }) => slot.chosen.isHeld);
    return Object.assign({}, ...held.map(({ key, slot }) => settingsFor(slot.chosen.source, key)));
  }

  /** Weights that are dropped beside the cards go to the first that is free. */
  openTensors(file: File): void {
    const offered = this.#cards.filter(({ key }) => this.host.offers(key));
    (offered.find(({ slot }) => !slot.chosen.isHeld) ?? offered.at(-1))?.slot.addFiles([file]);
  }

  /** `workOn` gives the rows of a card that show its model's measurements. */
  render(workOn: (key: ModelKey) => unknown) {
    const clear = () => clearCache().then(() => this.#lookInCache());
    return html`<div class="models">${this.#cards.map((card) => card.render(workOn(card.key)))}</div>
      <p class="cache note" ?hidden=${this.#cachedBytes === 0}>
        This browser keeps ${formatBytes(this.#cachedBytes)} of downloaded models.
        <button type="button" class="quiet" @click=${clear}>Clear the cache</button>
      </p>`;
  }

  /** Tells the host. The figure is not ready while a model is on its way. */
  report({ result, fraction, failure }: Standing): void {
    const { host } = this;
    const isLoading = this.#cards.some(({ slot }) => slot.chosen.isBusy || slot.candidate?.isBusy);
    const report = failure ? [failure.error] : [result, fraction, isLoading];
    if (areSame(report, this.#reported)) return;
    this.#reported = report;
    if (failure) host.fail(failure.error);
    else if (fraction !== null) host.running(fraction, result ?? undefined);
    else {
      // Only `ready` takes an older figure away.
      if (!isLoading || !result) host.ready(result);
      if (isLoading) host.running(null, result ?? undefined);
    }
  }

  async #lookInCache(): Promise<void> {
    const looks = this.#loads.map((load) => load instanceof HubLoad && load.lookInCache());
    [this.#cachedBytes] = await Promise.all([cachedBytes(), ...looks]);
    this.host.refresh();
  }
}
