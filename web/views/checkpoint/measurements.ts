import type { Pass } from "../../kit/checkpoints/measurer.ts";
import type { OpenModel } from "../../kit/checkpoints/open-model.ts";
import type { ModelKey } from "../../kit/checkpoints/options.ts";
import { queued, Runner, type Turn } from "../../kit/index.ts";
import { ANALYSES, type Analysis, secondsOf } from "./analyses.ts";
import { blockOf, focusOf, sharesIn } from "./focus.ts";
import { PROGRAM_KEYS, type Settings } from "./options.ts";
import { askedFor, type Focus, type ModelResult } from "./result.ts";

/** These follow one another. A map is quick as a rule, and does not wait behind them. */
const QUEUE: readonly Analysis[] = ["profile", "skips", "twin"];
/** A return to one of so many sentences and seeds measures nothing again. */
const MOST_KNOWN = 8;

type Watch = { signal: AbortSignal; onUpdate(fraction: number): void };

/** Each has an option of its name, which turns it off, and waits for a click if it is long. */
const isExtra = (analysis: Analysis) => analysis === "skips" || analysis === "twin";
const isAt = (focus: Focus, other?: Focus | null) => focus.block === other?.block && focus.head === other.head;

/** The measurements of one model, as it was trained or as it is rewired, on the latest settings. What is finished or under way is not begun again. */
export class Measurements {
  /** All that is known so far. It is a new object only when it has changed. */
  result: ModelResult | undefined;
  /** Of the analyses that are running, offered or have failed. */
  readonly runners = new Map<Analysis, Runner>();
  #settings!: Settings;
  /** What the tokens and the random weights follow from. */
  #inputs: unknown[] = [];
  /** The newest first. The first is of those inputs while there is a `result`. */
  #history: { result: ModelResult; seed: number; files: object; seconds: number }[] = [];
  readonly #inTurn = queued((work: () => Promise<void>) => work());

  constructor(
    readonly model: OpenModel,
    readonly card: ModelKey,
    private readonly changed: () => void,
    private readonly unaskedSeconds?: number,
    readonly isRewired = false,
  ) {}

  /** The analyses that are still to be done, now or after a click. */
  get pending(): Analysis[] {
    const { result, focus } = this;
    if (!result || !focus) return ["profile"];
    const { trained, twin, attention } = result;
    const lacks = {
      profile: false,
      map: !isAt(focus, attention),
      skips: this.#settings.skips && !trained.skips,
      twin: this.#settings.twin && (!twin || (trained.skips && !twin.skips)),
    };
    return ANALYSES.filter((analysis) => lacks[analysis]);
  }

  get focus(): Focus | undefined {
    return this.result && focusOf(this.#settings, this.card, this.result);
  }

  get isStreamed(): boolean {
    return this.model.summary.isStreamed === true;
  }

  get failure(): { analysis: Analysis; error: unknown } | undefined {
    for (const [analysis, { state }] of this.runners)
      if (state.is === "failed") return { analysis, error: state.error };
    return undefined;
  }

  /** Of the analyses that are done, or go ahead without a click. Null once none is running. */
  get fraction(): number | null {
    const queue = QUEUE.filter((analysis) => !isExtra(analysis) || this.#settings[analysis]);
    // One that has just ended counts until those that follow it have begun.
    const isBusy = (analysis: Analysis) => ["running", "idle"].includes(this.runners.get(analysis)?.state.is ?? "");
    const running = [...queue, "map" as const].find(isBusy);
    if (!running) return null;
    const [index, own] = [queue.indexOf(running), this.runners.get(running)?.progress?.fraction ?? 0];
    return index < 0 ? own : (index + own) / (this.isStreamed ? index + 1 : queue.length);
  }

  get #known() {
    return this.#history[0];
  }

  secondsFor(analysis: Analysis): number | undefined {
    return this.#known && secondsOf(askedFor(this.#known.result, this.#settings), this.#known.seconds)[analysis];
  }

  /** Measures what these settings call for and is not known yet. */
  follow(given: Settings): void {
    const settings = this.isRewired ? { ...given, twin: false } : given;
    const inputs = [settings.text, settings.tokens, settings.seed, this.model.files, this.#programIn(settings)];
    const isSame = inputs.every((input, index) => input === this.#inputs[index]);
    const [{ focus }, before] = [this, this.#settings];
    [this.#settings, this.#inputs] = [settings, inputs];
    if (!isSame) {
      this.stop();
      this.result = undefined;
    } else if (this.result && (settings.twin !== before.twin || settings.skips !== before.skips)) this.#learn({});
    if (focus && !isAt(focus, this.focus)) this.#forget("map");
    if (!settings.skips) this.#forget("skips");
    // A twin that is under way may be skipping its blocks.
    if (!settings.twin || (before?.skips && !settings.skips)) this.#forget("twin");
    this.#advance();
  }

  /** The next `follow` begins the interrupted or failed analyses again. */
  stop(): void {
    for (const analysis of ANALYSES) this.#forget(analysis);
  }

  #forget(analysis: Analysis): void {
    this.runners.get(analysis)?.clear();
    this.runners.delete(analysis);
  }

  #advance(): void {
    for (const analysis of this.pending) {
      // What the twin costs depends on whether the blocks have been skipped.
      const waits = analysis === "twin" && this.runners.get("skips")?.progress;
      if (!waits && !this.runners.has(analysis) && !this.failure) this.#run(analysis);
    }
  }

  #run(analysis: Analysis): void {
    const measure = { profile: this.#profile, map: this.#map, skips: this.#skip, twin: this.#measureTwin }[analysis];
    const work = async ({ signal, progress }: Turn) => {
      signal.throwIfAborted();
      progress(0);
      await measure.call(this, { signal, onUpdate: (fraction) => progress(fraction) });
    };
    // A moment later, since the listener may follow new settings, and so come back here.
    const runner = new Runner(() => queueMicrotask(() => this.#report(analysis, runner)), this.unaskedSeconds);
    this.runners.set(analysis, runner);
    runner.run({
      seconds: isExtra(analysis) ? this.secondsFor(analysis) : 0,
      work: (turn) => (analysis === "map" ? work(turn) : this.#inTurn(() => work(turn))),
    });
  }

  #report(analysis: Analysis, runner: Runner): void {
    if (this.runners.get(analysis) !== runner) return;
    if (runner.state.is === "idle") this.runners.delete(analysis);
    this.#advance();
    this.changed();
  }

  #programIn(settings: Settings): string | undefined {
    return this.isRewired ? settings[PROGRAM_KEYS[this.card]] : undefined;
  }

  #pass(ids: number[]): Pass {
    const block = blockOf(this.#settings, this.card, this.model.summary.config.layers);
    return { ids, seed: this.#settings.seed, block, program: this.#programIn(this.#settings) };
  }

  async #profile(watch: Watch): Promise<void> {
    const { model, card } = this;
    const { text, tokens: limit, seed } = this.#settings;
    const tokens = await model.session.call("tokenize", { text, limit }, { signal: watch.signal });
    const pass = this.#pass(tokens.ids);
    const facts = () => (this.isRewired ? { ...model.facts, wiring: undefined, rewiring: pass.program } : model.facts);
    // Another limit often gives the same tokens.
    let known = this.#history.find(
      ({ result, files, ...each }) =>
        each.seed === seed &&
        files === model.files &&
        result.rewiring === pass.program &&
        String(result.tokens.ids) === String(tokens.ids),
    );
    if (!known) {
      const started = performance.now();
      const { profile, ...measured } = await model.profile(pass, watch);
      const result = {
        ...facts(),
        card,
        tokens,
        trained: { profile, skips: null },
        ...measured,
        attention: null,
        twin: null,
      };
      known = { result, seed, files: model.files, seconds: (performance.now() - started) / 1000 };
    }
    watch.signal.throwIfAborted();
    this.#history = [...new Set([known, ...this.#history])].slice(0, MOST_KNOWN);
    this.#learn({ ...facts(), tokens });
  }

  async #map(watch: Watch): Promise<void> {
    const [result, focus] = [this.result as ModelResult, this.focus as Focus];
    const pass = { ...this.#pass(result.tokens.ids), ...focus };
    const hasAttention = sharesIn(result, focus.block).length > 0;
    const weights = await (hasAttention ? this.model.session.call("attend", pass, watch) : []);
    watch.signal.throwIfAborted();
    this.#learn({ attention: { ...focus, weights } });
  }

  async #skip(watch: Watch): Promise<void> {
    const { tokens, trained } = this.result as ModelResult;
    this.#learn({
      trained: { ...trained, skips: await this.model.session.call("skip", this.#pass(tokens.ids), watch) },
    });
  }

  async #measureTwin({ signal, onUpdate }: Watch): Promise<void> {
    const result = this.result as ModelResult;
    const pass = this.#pass(result.tokens.ids);
    const seconds = secondsOf(result, this.#known?.seconds ?? 0);
    const share = result.twin ? 0 : seconds.twinProfile / seconds.twin;
    const part = (from: number, size: number) => ({ signal, onUpdate: (done: number) => onUpdate(from + done * size) });
    await this.model.withTwin({ seed: pass.seed, objective: result.objective }, signal, async (session) => {
      const { profile } = result.twin ?? (await session.call("profile", pass, part(0, share)));
      if (!result.twin) this.#learn({ twin: { profile, skips: null } });
      if (result.trained.skips)
        this.#learn({ twin: { profile, skips: await session.call("skip", pass, part(share, 1 - share)) } });
    });
  }

  #learn(news: Partial<ModelResult>): void {
    if (!this.#known) return;
    this.#known.result = { ...this.#known.result, ...news };
    this.result = askedFor(this.#known.result, this.#settings);
  }
}

/** Where the measurements of several models stand together. `fraction` is null once none is running. */
export function overview(measured: readonly Measurements[]) {
  const sum = measured.reduce((total, { fraction }) => total + (fraction ?? 1), 0);
  return {
    models: measured.flatMap(({ result }) => result ?? []),
    fraction: measured.some(({ fraction }) => fraction !== null) ? sum / measured.length : null,
    failure: measured.find(({ failure }) => failure)?.failure,
  };
}
