import type { OpenModel } from "../../kit/checkpoints/open-model.ts";
import type { ModelKey } from "../../kit/checkpoints/options.ts";
import { TRAINED } from "../../kit/checkpoints/source.ts";
import { Runner, type Turn, UNASKED_SECONDS, type ViewHost } from "../../kit/index.ts";
import { measureLoaded, measureTrained, secondsFor } from "./compute.ts";
import { runOptions, type Settings } from "./options.ts";
import type { Measured, Result } from "./result.ts";

/** What a measurement follows from: its settings, as text, and the files of its model. */
type Inputs = { settings: string; files?: object };

/** A return to one of so many models and passages measures nothing again. */
const MOST_KNOWN = 12;

const areAlike = (a: Inputs, b?: Inputs) => a.settings === b?.settings && a.files === b.files;

/** One of the two models. It has a runner of its own, so that a change to the other does not interrupt its training. */
export class Side {
  readonly runner: Runner;
  model: OpenModel | undefined;
  /** The newest first. */
  #known: (Inputs & { measured: Measured })[] = [];
  #inputs: Inputs | undefined;
  readonly #measuredHere = new WeakSet<Measured>();

  constructor(
    readonly card: ModelKey,
    private readonly host: ViewHost<Settings, Result>,
    changed: () => void,
  ) {
    // A moment later, since the listener may follow new settings, and so come back here.
    this.runner = new Runner(() => queueMicrotask(changed), UNASKED_SECONDS / 2);
  }

  get isTrained(): boolean {
    return this.host.settings[this.card] === TRAINED;
  }

  get seconds(): number {
    return secondsFor(this.card, this.host.settings, this.host.lab);
  }

  get measured(): Measured | undefined {
    return this.#known.find((known) => areAlike(known, this.#inputs))?.measured;
  }

  /** Measures what the settings call for and is not known yet. `kept` is of an earlier or a saved result for them. */
  follow(model: OpenModel | undefined, kept?: Measured): void {
    const { card, host, isTrained } = this;
    const { settings, work } = host;
    const { passage, tokens, text, chains, exact } = settings as Settings & { exact?: boolean };
    const read = isTrained ? runOptions(settings, card) : [settings[card], passage, tokens, text, chains];
    const inputs = { settings: JSON.stringify([read, exact]), files: model?.files };
    const isSame = areAlike(inputs, this.#inputs);
    [this.model, this.#inputs] = [model, inputs];
    // What was measured here may be of files that have since been replaced.
    if (kept && !(model && this.#measuredHere.has(kept))) this.#learn(inputs, kept);
    if (this.measured || !(model || isTrained)) this.runner.clear();
    else if (!isSame) {
      const measure = ({ signal, progress }: Turn) => {
        const watch = { signal, onUpdate: (fraction: number) => progress(fraction) };
        return model ? measureLoaded(card, model, settings, work, watch) : measureTrained(card, settings, work, watch);
      };
      const done = (measured: Measured) => {
        this.#measuredHere.add(measured);
        this.#learn(inputs, measured);
      };
      this.runner.run({ seconds: this.seconds, work: measure, done });
    }
  }

  /** The next `follow` begins interrupted or failed work again. */
  stop(): void {
    this.runner.clear();
    this.#inputs = undefined;
  }

  #learn(inputs: Inputs, measured: Measured): void {
    const others = this.#known.filter((known) => !areAlike(known, inputs));
    this.#known = [{ ...inputs, measured }, ...others].slice(0, MOST_KNOWN);
  }
}
