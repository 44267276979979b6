import { type Lab, NormlabError } from "normlab";
import { formatList } from "../../kit/charts/index.ts";
import { problemText, type Work } from "../../kit/index.ts";
import type { Quote } from "./hub.ts";
import { Measurements } from "./measurements.ts";
import { type ModelFiles, mergeFiles, sortFiles } from "./model-files.ts";
import { type Identity, OpenModel } from "./open-model.ts";
import type { ModelKey, Settings } from "./options.ts";
import type { Source } from "./source.ts";

export type LoadState =
  | { step: "waiting"; missing?: string[] }
  | { step: "checking" }
  | { step: "quoted"; quote: Quote }
  | { step: "downloading"; quote: Quote; loaded: number }
  | { step: "reading"; fraction: number }
  | { step: "loaded"; model: OpenModel; measurements: Measurements }
  | { step: "failed"; message: string };

export interface Owner {
  readonly tools: { lab: Lab; work: Work; settings: Settings };
  readonly key: ModelKey;
  changed(): void;
  loaded(load: Load): void;
  cacheChanged(): void;
}

/** The way of one model from its files into memory. */
export abstract class Load {
  state: LoadState = { step: "waiting" };
  /** All that is at hand, so that a second try need not fetch or ask for it again. */
  files: File[] = [];
  /** What came of the last tokenizer that was picked for it. */
  tokenizerNews: { text: string; isRefusal: boolean } | undefined;
  #attempt = new AbortController();
  #queue: Promise<void> = Promise.resolve();

  constructor(
    readonly source: Source,
    protected readonly owner: Owner,
  ) {}

  get loaded() {
    return this.state.step === "loaded" ? this.state : undefined;
  }

  get isBusy(): boolean {
    return ["checking", "downloading", "reading"].includes(this.state.step);
  }

  /** Whether the reader has waited for it, or is waiting. */
  get isHeld(): boolean {
    return this.isBusy || this.loaded !== undefined;
  }

  /** `agreedBytes` is the size of a download that the reader has seen. */
  start(agreedBytes = 0): void {
    const signal = this.#restart({ step: "checking" });
    this.#queue = this.obtain(signal, agreedBytes).catch((error) => {
      if (!signal.aborted) this.fail(error);
    });
  }

  cancel(): void {
    this.#restart({ step: "waiting" });
  }

  unload(): void {
    this.files = [];
    this.cancel();
  }

  fail(error: unknown): void {
    this.#restart({ step: "failed", message: problemText(error) });
  }

  /** A crash of its worker takes the model with it. A twin has a worker of its own. */
  noticeCrash(): void {
    const failure = this.loaded?.measurements.failure;
    if (failure && failure.analysis !== "twin" && !(failure.error instanceof NormlabError)) this.fail(failure.error);
  }

  /** The weights stay as they are. A model that is still on its way gets the files when it has arrived. */
  replaceTokenizer(added: readonly File[]): void {
    const { signal } = this.#attempt;
    const names = formatList(added.map(({ name }) => name));
    const tell = (text: string, isRefusal = false) => {
      if (!signal.aborted) this.tokenizerNews = { text, isRefusal };
      this.owner.changed();
    };
    if (this.isBusy) tell(`It will use your ${names}.`);
    this.#queue = this.#queue.then(async () => {
      if (signal.aborted || !this.loaded) return;
      try {
        await this.loaded.model.replaceTokenizer(added);
        this.files = await mergeFiles(this.files, added);
        tell(`It uses your ${names}.`);
      } catch (error) {
        tell(`${problemText(error).replace(/[^.?]$/, "$&.")} The model keeps its tokenizer.`, true);
      }
    });
  }

  protected abstract obtain(signal: AbortSignal, agreedBytes: number): Promise<void>;

  protected async open(files: ModelFiles, identity: Identity, signal: AbortSignal): Promise<void> {
    const onUpdate = (fraction: number) => this.advance({ step: "reading", fraction }, signal);
    onUpdate(0);
    const model = await OpenModel.open(files, identity, this.owner.tools.work, { signal, onUpdate });
    const measurements = new Measurements(model, this.owner.key, () => this.owner.changed());
    if (signal.aborted) return model.close();
    signal.addEventListener("abort", () => {
      measurements.stop();
      model.close();
    });
    this.state = { step: "loaded", model, measurements };
    this.owner.loaded(this);
  }

  protected advance(state: LoadState, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.state = state;
    this.owner.changed();
  }

  #restart(state: LoadState): AbortSignal {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    this.tokenizerNews = undefined;
    this.advance(state, this.#attempt.signal);
    return this.#attempt.signal;
  }
}

/** The reader's own files. While they are incomplete or refused, further ones complete or correct them. */
export class FilesLoad extends Load {
  async add(added: readonly File[]): Promise<void> {
    this.files = await mergeFiles(this.files, added);
    this.start();
  }

  protected async obtain(signal: AbortSignal): Promise<void> {
    const sorted = await sortFiles(this.files);
    if ("missing" in sorted) this.advance({ step: "waiting", ...sorted }, signal);
    else await this.open(sorted, {}, signal);
  }
}
