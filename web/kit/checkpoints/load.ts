import type { Lab } from "normlab";
import { formatList } from "../charts/index.ts";
import { problemText, Runner, type Work } from "../index.ts";
import type { Quote } from "./hub.ts";
import type { Doubt } from "./jobs.ts";
import { type ModelFiles, mergeFiles, sortFiles } from "./model-files.ts";
import { type Identity, OpenModel } from "./open-model.ts";
import type { Source } from "./source.ts";

export type LoadState =
  | { step: "waiting"; missing?: string[] }
  | { step: "checking" }
  | { step: "quoted"; quote: Quote }
  | { step: "downloading"; quote: Quote; loaded: number }
  | { step: "reading"; fraction: number }
  | { step: "loaded"; model: OpenModel }
  | { step: "failed"; message: string };

export interface Owner {
  readonly tools: { lab: Lab; work: Work };
  changed(): void;
  loaded(load: Load): void;
  cacheChanged(): void;
}

const namesOf = (files: readonly File[]) => formatList(files.map(({ name }) => name));

/** The way of one model from its files into memory. */
export abstract class Load {
  state: LoadState = { step: "waiting" };
  /** All that is at hand, so that a second try need not fetch or ask for it again. */
  files: File[] = [];
  /** What came of the last tokenizer that was picked for it. */
  tokenizerNews: { text: string; isRefusal: boolean } | undefined;
  /** A tokenizer's files that seem to be another model's. They wait for the reader's yes, or for the rest of that model. */
  doubted: (Doubt & { files: File[] }) | undefined;
  /** The files that it was loaded from, once the reader has given it another tokenizer. */
  originalFiles: File[] | undefined;
  readonly #runner: Runner = new Runner(
    () => this.#runner.state.is === "failed" && this.fail(this.#runner.state.error),
  );
  /** Ends once the model has arrived, and has been given every tokenizer that was picked so far. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly source: Source,
    protected readonly owner: Owner,
  ) {}

  get model(): OpenModel | undefined {
    return this.state.step === "loaded" ? this.state.model : undefined;
  }

  get isBusy(): boolean {
    return ["checking", "downloading", "reading"].includes(this.state.step);
  }

  /** Whether the reader has waited for it, or is waiting. */
  get isHeld(): boolean {
    return this.isBusy || this.model !== undefined;
  }

  /** `agreedBytes` is the size of a download that the reader has seen. */
  start(agreedBytes = 0): void {
    this.#restart({ step: "checking" });
    this.#runner.run({
      work: ({ signal }) => {
        const arrival = this.obtain(signal, agreedBytes);
        this.#queue = Promise.allSettled([arrival]);
        return arrival;
      },
    });
  }

  cancel(): void {
    this.#restart({ step: "waiting" });
  }

  unload(): void {
    this.files = [];
    this.originalFiles = undefined;
    this.cancel();
  }

  fail(error: unknown): void {
    this.#restart({ step: "failed", message: problemText(error) });
  }

  /** The weights stay as they are. A model that is still on its way gets the files when it has arrived. */
  replaceTokenizer(added: readonly File[], despiteDoubt = false): void {
    if (this.isBusy) this.#tell(`It will use your ${namesOf(added)}.`);
    this.#withModel(async (model) => {
      const picked = await mergeFiles(this.doubted?.files ?? [], added);
      const files = await mergeFiles(this.files, picked);
      const doubt = await model.replaceTokenizer(files, despiteDoubt);
      if (model !== this.model) return;
      this.doubted = doubt ? { ...doubt, files: picked } : undefined;
      if (!doubt) [this.originalFiles, this.files] = [this.originalFiles ?? this.files, files];
      this.#tell(doubt ? "" : `It uses your ${namesOf(picked)}.`);
    });
  }

  restoreTokenizer(): void {
    this.#withModel(async (model) => {
      const files = this.originalFiles ?? this.files;
      await model.replaceTokenizer(files, true);
      if (model === this.model) [this.originalFiles, this.files] = [undefined, files];
      this.#tell("");
    });
  }

  async takeDoubted(): Promise<File[]> {
    if (this.model) await this.#queue;
    const files = this.doubted?.files ?? [];
    this.doubted = undefined;
    this.owner.changed();
    return files;
  }

  protected abstract obtain(signal: AbortSignal, agreedBytes: number): Promise<void>;

  protected async open(files: ModelFiles, identity: Identity, signal: AbortSignal): Promise<void> {
    const onUpdate = (fraction: number) => this.advance({ step: "reading", fraction }, signal);
    onUpdate(0);
    const model = await OpenModel.open(files, identity, this.owner.tools.work, { signal, onUpdate });
    if (signal.aborted) return model.close();
    this.state = { step: "loaded", model };
    this.owner.loaded(this);
  }

  protected advance(state: LoadState, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.state = state;
    this.owner.changed();
  }

  #withModel(change: (model: OpenModel) => Promise<void>): void {
    this.#queue = this.#queue
      .then(() => this.model && change(this.model))
      .catch(
        (error) =>
          this.model &&
          this.#tell(`${problemText(error).replace(/[^.?]$/, "$&.")} The model keeps its tokenizer.`, true),
      );
  }

  #tell(text: string, isRefusal = false): void {
    this.tokenizerNews = { text, isRefusal };
    this.owner.changed();
  }

  #restart(state: LoadState): void {
    this.#runner.clear();
    this.model?.close();
    this.tokenizerNews = this.doubted = undefined;
    this.state = state;
    this.owner.changed();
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
