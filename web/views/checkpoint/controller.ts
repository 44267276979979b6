import { html } from "lit";
import { formatBytes } from "../../kit/charts/index.ts";
import type { Controller, ViewHost } from "../../kit/index.ts";
import { Card } from "./card.ts";
import { chartPicker } from "./chart-picker.ts";
import { HubLoad } from "./hub-load.ts";
import type { Load } from "./load.ts";
import { type Measurements, overview } from "./measurements.ts";
import { cachedBytes, clearCache } from "./model-cache.ts";
import { FOCUS_KEYS, MODEL_KEYS, type Settings, settingsFor, sourceOf } from "./options.ts";
import type { Result } from "./result.ts";
import { Slot } from "./slot.ts";

const introduction = html`<div class="introduction">
  <p>Load one model or two, and see what each does with your sentence:</p>
  <ul>
    <li>how large the residual stream is at each layer, and at each token;</li>
    <li>how much attention and feed-forward add to it, and how far each block turns it;</li>
    <li>how much gradient reaches each layer, and what happens when a block is skipped;</li>
    <li>which channels are far larger than the rest, where attention goes, and what the norms have learned;</li>
    <li>much of that again with random weights, to show what training changed.</li>
  </ul>
  <p class="note">
    Nothing is downloaded until you ask, and your sentence never leaves the browser. A model takes up to twice its
    download in memory, and its random twin as much again for a moment. One that is too large for that is streamed.
  </p>
</div>`;

const areSame = (a: readonly unknown[], b: readonly unknown[]) =>
  a.length === b.length && a.every((item, index) => item === b[index]);

const FOCUS = Object.fromEntries(
  Object.values(FOCUS_KEYS).flatMap(({ block, head }) => [
    [block, null],
    [head, null],
  ]),
);

/** Another head, or fewer measurements, must not take away a result that no model is there to replace. */
const withoutViewpoint = (settings: Settings): Settings => ({ ...settings, ...FOCUS, twin: true, skips: true });

export class CheckpointController implements Controller<Result> {
  readonly #cards: Card[];
  /** A result that no loaded model is giving. It stays on show for as long as the same models are loaded. */
  #saved: { result: Result; measured: Measurements[] } | undefined;
  /** The results that were measured here, and not read from a file. */
  readonly #own = new WeakSet<Result>();
  #result: Result | null = null;
  /** What the host was last told, since each report of a result or an error is an event for the page. */
  #reported: unknown[] = [];
  #exact: unknown;
  #cachedBytes = 0;
  #paused = true;

  constructor(private readonly host: ViewHost<Settings, Result>) {
    const listeners = { tools: host, changed: () => this.#follow(), cacheChanged: () => void this.#lookInCache() };
    this.#cards = MODEL_KEYS.map((key) => {
      const slot = new Slot({ ...listeners, key, chose: (source) => host.change(settingsFor(source, key)) });
      return new Card(key, slot, host);
    });
    host.signal.addEventListener("abort", () => {
      this.stop();
      for (const load of this.#loads) load.unload();
    });
  }

  get #loads(): Load[] {
    return this.#cards.flatMap(({ slot }) => slot.loads);
  }

  /** Of the models that are chosen and loaded. */
  get #measured(): Measurements[] {
    return this.#cards.flatMap(({ slot }) => slot.chosen.loaded?.measurements ?? []);
  }

  update(kept: Result | null): void {
    this.#paused = true;
    for (const { key, slot } of this.#cards) slot.choose(sourceOf(this.host.settings, key));
    // A worker keeps its engine, so a change of the widget's `exact` means reading the models again.
    const { exact } = this.host.settings as { exact?: unknown };
    if (exact !== this.#exact) for (const load of this.#loads) if (load.isHeld && load.files.length > 0) load.start();
    this.#exact = exact;
    for (const measurements of this.#measured) if (measurements.failure) measurements.stop();
    const measured = this.#measured;
    const fromFile = kept && !this.#own.has(kept) ? kept : null;
    const result = measured.length > 0 ? fromFile : (kept ?? this.host.earlier(withoutViewpoint));
    this.#saved = result ? { result, measured } : undefined;
    this.#reported = [];
    this.#paused = false;
    void this.#lookInCache();
    this.#follow();
  }

  stop(): void {
    this.#paused = true;
    for (const { loaded } of this.#loads) loaded?.measurements.stop();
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

  above() {
    const shown = this.#saved?.result ?? this.#result;
    const clear = () => clearCache().then(() => this.#lookInCache());
    return html`<div class="models">${this.#cards.map((card) => card.render())}</div>
      <p class="cache note" ?hidden=${this.#cachedBytes === 0}>
        This browser keeps ${formatBytes(this.#cachedBytes)} of downloaded models.
        <button type="button" class="quiet" @click=${clear}>Clear the cache</button>
      </p>
      ${this.#measured.length === 0 && !this.host.result ? introduction : ""}
      ${shown ? chartPicker(this.host, shown, this.#measured) : ""}`;
  }

  async #lookInCache(): Promise<void> {
    const looks = this.#loads.map((load) => load instanceof HubLoad && load.lookInCache());
    [this.#cachedBytes] = await Promise.all([cachedBytes(), ...looks]);
    this.host.refresh();
  }

  /** Has the chosen models measured, and tells the host where that stands. */
  #follow(): void {
    for (const load of this.#loads) load.noticeCrash();
    if (!this.#paused) {
      const measured = this.#measured;
      if (!areSame(measured, this.#saved?.measured ?? [])) this.#saved = undefined;
      if (!this.#saved) for (const measurements of measured) measurements.follow(this.host.settings);
      this.#report(overview(this.#saved ? [] : measured));
    }
    this.host.refresh();
  }

  #report({ models, fraction, failure }: ReturnType<typeof overview>): void {
    const { host } = this;
    if (!areSame(models, this.#result?.models ?? [])) this.#result = models.length > 0 ? { models } : null;
    if (this.#result) this.#own.add(this.#result);
    const result = this.#saved?.result ?? this.#result;
    const isLoading = this.#cards.some(({ slot }) => slot.chosen.isBusy || slot.candidate?.isBusy);
    const report = failure ? [failure] : [result, fraction, isLoading];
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
}
