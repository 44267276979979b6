import { max, mean } from "d3-array";
import { css, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { areSame, Cards } from "../../kit/checkpoints/cards.ts";
import { MODEL_KEYS, type ModelKey } from "../../kit/checkpoints/options.ts";
import { needsRow, workRow } from "../../kit/checkpoints/work-row.ts";
import { type Controller, inputOf, type ViewHost } from "../../kit/index.ts";
import { options, type Settings } from "./options.ts";
import type { Result } from "./result.ts";
import { Side } from "./side.ts";

const introduction = html`<p class="introduction">
  Train or load a model to see how much of its depth it uses: the loss without each block, how far each block turns the
  stream and changes the later ones, and what the model would guess if it stopped at each layer.
</p>`;

export const controllerStyles = css`
  .lens-from { display: flex; align-items: center; gap: 12px; max-width: 30rem; white-space: nowrap; }
`;

export class DepthController implements Controller<Result> {
  readonly #cards: Cards;
  readonly #sides: Side[];
  #result: Result | null = null;
  #paused = true;

  constructor(private readonly host: ViewHost<Settings, Result>) {
    this.#sides = MODEL_KEYS.map((card) => new Side(card, host, () => this.#follow()));
    host.signal.addEventListener("abort", () => this.stop());
    this.#cards = new Cards(host, options, () => this.#follow());
  }

  update(kept: Result | null): void {
    this.#paused = true;
    this.#cards.update();
    for (const side of this.#sides) {
      if (side.runner.state.is === "failed") side.stop();
      side.follow(
        this.#cards.model(side.card),
        kept?.models.find(({ card }) => card === side.card),
      );
    }
    // The same object, by which the host knows a result that was read from a file.
    this.#result = kept;
    this.#paused = false;
    this.#follow();
  }

  stop(): void {
    this.#paused = true;
    for (const side of this.#sides) side.stop();
  }

  readonly keptOnReset = () => this.#cards.keptOnReset();
  readonly openTensors = (file: File) => this.#cards.openTensors(file);

  above() {
    const isEmpty = !this.host.result && !this.host.progress;
    return html`${this.#cards.render((card) => this.#workOn(card))} ${isEmpty ? introduction : nothing}`;
  }

  below() {
    const { host } = this;
    const count = max(host.result?.models ?? [], ({ guesses }) => guesses.at(-1)?.length) ?? 0;
    if (count < 2 || !host.offers("lensFrom")) return html``;
    const move = (event: Event) => host.change({ lensFrom: inputOf(event).valueAsNumber });
    return html`<label class="lens-from note">${options.lensFrom.label}
      <input type="range" min="1" max=${count} .value=${live(String(host.settings.lensFrom ?? 1))} @input=${move} />
    </label>`;
  }

  #workOn(card: ModelKey) {
    const side = this.#sides.find((each) => each.card === card) as Side;
    const { runner, isTrained, model } = side;
    if (!needsRow(runner) && !(runner.progress && model?.summary.isStreamed)) return nothing;
    const words: [string, string] = isTrained
      ? ["Train", "Training"]
      : ["Measure", "Silencing and swapping each block"];
    return workRow("depth", runner, words, runner.progress ? undefined : side.seconds);
  }

  #follow(): void {
    for (const { model, runner } of this.#sides)
      if (model && runner.state.is === "failed") this.#cards.noticeLoss(model, runner.state.error);
    if (!this.#paused) {
      for (const side of this.#sides) side.follow(this.#cards.model(side.card));
      this.#report();
    }
    this.host.refresh();
  }

  #report(): void {
    const models = this.#sides.flatMap(({ measured }) => measured ?? []);
    if (!areSame(models, this.#result?.models ?? [])) this.#result = models.length > 0 ? { models } : null;
    const states = this.#sides.map(({ runner }) => runner.state);
    const fraction = mean(states, (state) => (state.is === "running" ? (state.fraction ?? 0) : undefined)) ?? null;
    this.#cards.report({ result: this.#result, fraction, failure: states.find((state) => state.is === "failed") });
  }
}
