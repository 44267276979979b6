import { html, nothing } from "lit";
import { areSame, Cards } from "../../kit/checkpoints/cards.ts";
import type { OpenModel } from "../../kit/checkpoints/open-model.ts";
import { MODEL_KEYS, type ModelKey } from "../../kit/checkpoints/options.ts";
import type { Controller, ViewHost } from "../../kit/index.ts";
import { analysisRows } from "./analysis-rows.ts";
import { chartPicker } from "./chart-picker.ts";
import { Measurements, overview } from "./measurements.ts";
import { FOCUS_KEYS, options, PROGRAM_KEYS, type Settings } from "./options.ts";
import type { Result } from "./result.ts";
import { Rewirer } from "./rewirer.ts";

const introduction = html`<div class="introduction">
  <p>Load one model or two, and see what each does with your sentence:</p>
  <ul>
    <li>what it guesses after each word, and what is left of that once you rewire it;</li>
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

const FOCUS = Object.fromEntries(
  Object.values(FOCUS_KEYS).flatMap(({ block, head }) => [
    [block, null],
    [head, null],
  ]),
);

/** Another head, or fewer measurements, must not take away a result that no model is there to replace. */
const withoutViewpoint = (settings: Settings): Settings => ({ ...settings, ...FOCUS, twin: true, skips: true });

/** What the view has of a loaded model. */
interface Subject {
  original: Measurements;
  rewired: Measurements;
  rewirer: Rewirer;
}

const measurementsOf = ({ original, rewired, rewirer }: Subject) =>
  rewirer.isRewired ? [original, rewired] : [original];

export class CheckpointController implements Controller<Result> {
  readonly #cards: Cards;
  /** Also of the models that have been set aside. */
  readonly #subjects = new Map<OpenModel, Subject>();
  /** A result that no loaded model is giving. It stays on show for as long as the same models are loaded. */
  #saved: { result: Result; chosen: Subject[] } | undefined;
  /** The results that were measured here, and not read from a file. */
  readonly #own = new WeakSet<Result>();
  #result: Result | null = null;
  #paused = true;

  constructor(private readonly host: ViewHost<Settings, Result>) {
    host.signal.addEventListener("abort", () => this.stop());
    this.#cards = new Cards(host, options, () => this.#follow());
  }

  /** Of the models that are chosen and loaded. */
  get #chosen(): Subject[] {
    return MODEL_KEYS.flatMap((card) => this.#subjectOn(card) ?? []);
  }

  update(kept: Result | null): void {
    this.#paused = true;
    this.#cards.update();
    const chosen = this.#chosen;
    for (const measurements of chosen.flatMap(measurementsOf)) if (measurements.failure) measurements.stop();
    const fromFile = kept && !this.#own.has(kept) ? kept : null;
    const result = chosen.length > 0 ? fromFile : (kept ?? this.host.earlier(withoutViewpoint));
    this.#saved = result ? { result, chosen } : undefined;
    this.#paused = false;
    this.#follow();
  }

  stop(): void {
    this.#paused = true;
    for (const { original, rewired } of this.#subjects.values()) for (const each of [original, rewired]) each.stop();
  }

  readonly keptOnReset = () => this.#cards.keptOnReset();
  readonly openTensors = (file: File) => this.#cards.openTensors(file);

  above() {
    const [shown, chosen] = [this.#saved?.result ?? this.#result, this.#chosen];
    const workOn = (card: ModelKey) => {
      const subject = this.#subjectOn(card);
      const waits = this.host.settings[PROGRAM_KEYS[card]] && !shown?.models.some((model) => model.card === card);
      if (subject) return measurementsOf(subject).map(analysisRows);
      return waits
        ? html`<p class="note">It comes with a rewiring, which is shown once the model has loaded.</p>`
        : nothing;
    };
    return html`${this.#cards.render(workOn)} ${chosen.length === 0 && !this.host.result ? introduction : nothing}
      ${MODEL_KEYS.map((card) => {
        const subject = this.#subjectOn(card);
        return subject?.rewirer.render(subject.original.result, subject === chosen[0]) ?? nothing;
      })}
      ${
        shown
          ? chartPicker(
              this.host,
              shown,
              chosen.map(({ original }) => original),
            )
          : nothing
      }`;
  }

  #subjectOn(card: ModelKey): Subject | undefined {
    const model = this.#cards.model(card);
    if (!model || this.#subjects.has(model)) return model && this.#subjects.get(model);
    const measure = (isRewired: boolean) => {
      const measurements = new Measurements(model, card, () => this.#follow(), undefined, isRewired);
      model.closed.addEventListener("abort", () => measurements.stop());
      return measurements;
    };
    model.closed.addEventListener("abort", () => this.#subjects.delete(model));
    const subject = { original: measure(false), rewired: measure(true), rewirer: new Rewirer(model, card, this.host) };
    this.#subjects.set(model, subject);
    return subject;
  }

  /** Has the chosen models measured, and tells the host where that stands. */
  #follow(): void {
    // A twin has a worker of its own.
    for (const { model, failure } of [...this.#subjects.values()].flatMap(measurementsOf))
      if (failure && failure.analysis !== "twin") this.#cards.noticeLoss(model, failure.error);
    if (!this.#paused) {
      const chosen = this.#chosen;
      if (!areSame(chosen, this.#saved?.chosen ?? [])) this.#saved = undefined;
      const measured = this.#saved ? [] : chosen.flatMap(measurementsOf);
      for (const { rewired } of chosen) if (!measured.includes(rewired)) rewired.stop();
      for (const measurements of measured) measurements.follow(this.host.settings);
      this.#report(overview(measured));
    }
    this.host.refresh();
  }

  #report({ models, fraction, failure }: ReturnType<typeof overview>): void {
    if (!areSame(models, this.#result?.models ?? [])) this.#result = models.length > 0 ? { models } : null;
    if (this.#result) this.#own.add(this.#result);
    this.#cards.report({ result: this.#saved?.result ?? this.#result, fraction, failure });
  }
}
