import { ANALYSES, type Analysis, secondsOf } from "./analyses.ts";
import { blockOf, focusOf, sharesIn } from "./focus.ts";
import type { Pass } from "./measurer.ts";
import type { OpenModel } from "./open-model.ts";
import type { ModelKey, Settings } from "./options.ts";
import { paced, type Run } from "./progress.ts";
import type { Focus, Measurement, ModelResult } from "./result.ts";

/** Skips or a twin that would take longer wait for a click. */
const UNASKED_SECONDS = 30;
/** These follow one another. A map is quick as a rule, and does not wait behind them. */
const QUEUE: readonly Analysis[] = ["profile", "skips", "twin"];

type Watch = { signal: AbortSignal; onUpdate(fraction: number): void };

/** Each has an option of its name, which turns it off. */
const isExtra = (analysis: Analysis) => analysis === "skips" || analysis === "twin";
const isAt = (focus: Focus, other?: Focus | null) => focus.block === other?.block && focus.head === other.head;

/** Without the measurements that have been turned off since they were taken. */
function askedFor(known: ModelResult, { twin, skips }: Settings): ModelResult {
  const trimmed = (measurement: Measurement) => (skips ? measurement : { ...measurement, skips: null });
  return { ...known, trained: trimmed(known.trained), twin: twin && known.twin ? trimmed(known.twin) : null };
}

/** The measurements of one model on the latest settings. What is finished or under way is not begun again. */
export class Survey {
  /** All that is known so far. It is a new object only when it has changed. */
  result: ModelResult | undefined;
  readonly runs = new Map<Analysis, Run & { abort: AbortController }>();
  failure: { analysis: Analysis; error: unknown } | undefined;
  #settings!: Settings;
  /** What the tokens and the random weights follow from. */
  #inputs: unknown[] = [];
  /** The latest measurements, which are of those inputs only while there is a `result`. */
  #known: { result: ModelResult; seed: number; seconds: number } | undefined;
  /** The analyses that the reader has asked for (true) or cancelled (false). */
  readonly #decided = new Map<Analysis, boolean>();

  constructor(
    private readonly model: OpenModel,
    private readonly card: ModelKey,
    private readonly changed: () => void,
    private readonly unaskedSeconds = UNASKED_SECONDS,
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

  /** Of the analyses that are done, or go ahead without a click. */
  get fraction(): number {
    const queue = QUEUE.filter((analysis) => !isExtra(analysis) || this.#settings[analysis]);
    const index = queue.findIndex((analysis) => this.runs.has(analysis));
    if (index < 0) return this.runs.get("map")?.fraction ?? 1;
    const analyses = this.model.summary.isStreamed ? index + 1 : queue.length;
    return (index + (this.runs.get(queue[index] as Analysis)?.fraction ?? 0)) / analyses;
  }

  secondsFor(analysis: Analysis): number | undefined {
    return this.#known && secondsOf(askedFor(this.#known.result, this.#settings), this.#known.seconds)[analysis];
  }

  isWanted(analysis: Analysis): boolean {
    return (
      this.#decided.get(analysis) ?? (!isExtra(analysis) || (this.secondsFor(analysis) ?? 0) <= this.unaskedSeconds)
    );
  }

  /** Whether the reader should have a say in this analysis, or has had. */
  isLong(analysis: Analysis): boolean {
    const run = this.runs.get(analysis);
    const isSlow = run && (run.secondsLeft !== null || (analysis !== "map" && this.model.summary.isStreamed));
    return isSlow || this.#decided.has(analysis) || !this.isWanted(analysis);
  }

  /** Measures what these settings call for and is not known yet. */
  follow(settings: Settings): void {
    const inputs = [settings.text, settings.tokens, settings.seed, this.model.files];
    const isSame = inputs.every((input, index) => input === this.#inputs[index]);
    const [{ focus }, before] = [this, this.#settings];
    [this.#settings, this.#inputs] = [settings, inputs];
    if (!isSame) {
      this.stop();
      this.#decided.clear();
      this.result = undefined;
    } else if (this.result && (settings.twin !== before.twin || settings.skips !== before.skips)) this.#learn({});
    if (focus && !isAt(focus, this.focus)) this.#forget("map");
    if (!settings.skips) this.#forget("skips");
    // A twin that is under way may be skipping its blocks.
    if (!settings.twin || (before?.skips && !settings.skips)) this.#forget("twin");
    this.#advance();
  }

  decide(analysis: Analysis, isWanted: boolean): void {
    if (isWanted) this.failure = undefined;
    else this.#forget(analysis);
    this.#decided.set(analysis, isWanted);
    this.#advance();
    this.changed();
  }

  /** The next `follow` begins the interrupted or failed analyses again. */
  stop(): void {
    for (const { abort } of this.runs.values()) abort.abort();
    this.runs.clear();
    this.failure = undefined;
  }

  #forget(analysis: Analysis): void {
    this.runs.get(analysis)?.abort.abort();
    this.runs.delete(analysis);
    this.#decided.delete(analysis);
  }

  #advance(): void {
    for (const analysis of this.pending) {
      const isFree = (analysis === "map" ? [analysis] : QUEUE).every((other) => !this.runs.has(other));
      if (isFree && this.isWanted(analysis) && !this.failure) void this.#perform(analysis);
    }
  }

  async #perform(analysis: Analysis): Promise<void> {
    const run: Run & { abort: AbortController } = { fraction: 0, secondsLeft: null, abort: new AbortController() };
    const { signal } = run.abort;
    const onUpdate = paced((progress) => {
      Object.assign(run, progress);
      this.changed();
    });
    this.runs.set(analysis, run);
    const work = { profile: this.#profile, map: this.#map, skips: this.#skip, twin: this.#measureTwin }[analysis];
    try {
      await work.call(this, { signal, onUpdate });
    } catch (error) {
      if (!signal.aborted) this.failure = { analysis, error };
    }
    if (signal.aborted) return;
    this.#decided.delete(analysis);
    this.runs.delete(analysis);
    this.#advance();
    this.changed();
  }

  #pass(ids: number[]): Pass {
    const block = blockOf(this.#settings, this.card, this.model.summary.config.layers);
    return { ids, seed: this.#settings.seed, block };
  }

  async #profile(watch: Watch): Promise<void> {
    const { model, card } = this;
    const { text, tokens: limit, seed } = this.#settings;
    const tokens = await model.session.call("tokenize", { text, limit }, { signal: watch.signal });
    // Another limit, or another tokenizer_config.json, often gives the same tokens.
    if (this.#known?.seed !== seed || String(this.#known.result.tokens.ids) !== String(tokens.ids)) {
      const started = performance.now();
      const { profile, normGains } = await model.profile(this.#pass(tokens.ids), watch);
      const measured = { objective: profile.objective, trained: { profile, skips: null }, normGains };
      const result = { ...model.facts, card, tokens, ...measured, attention: null, twin: null };
      this.#known = { result, seed, seconds: (performance.now() - started) / 1000 };
    }
    watch.signal.throwIfAborted();
    this.#learn({ ...model.facts, tokens });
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

/** Where several surveys stand together. `fraction` is null once none is running. */
export function overview(surveys: readonly Survey[]) {
  const sum = surveys.reduce((total, { fraction }) => total + fraction, 0);
  return {
    models: surveys.flatMap(({ result }) => result ?? []),
    fraction: surveys.some(({ runs }) => runs.size > 0) ? sum / surveys.length : null,
    failure: surveys.find(({ failure }) => failure)?.failure,
  };
}
