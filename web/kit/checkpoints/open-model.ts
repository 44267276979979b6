import { type Lab, NormlabError, type Objective } from "normlab";
import { jobsIn, type OutputOf, queued, type Session, type Work } from "../index.ts";
import { namingFiles } from "./file-errors.ts";
import type { Checks } from "./hub.ts";
import type * as Jobs from "./jobs.ts";
import type { Pass } from "./measurer.ts";
import { type ModelFiles, type TokenizerFiles, tokenizerAmong } from "./model-files.ts";

const jobs = jobsIn<typeof Jobs>("checkpoints");

export function checksBeforeDownload({ lab, work }: { lab: Lab; work: Work }): Checks {
  return {
    config: (config) =>
      namingFiles({ config }, async () => {
        const { parameterCount, fits } = lab.describeCheckpoint({ config: await config.arrayBuffer(), streamed: true });
        return { bytes: parameterCount * Float32Array.BYTES_PER_ELEMENT, fits: fits === true };
      }),
    tokenizer: (files) => work.run(jobs.checkTokenizer, files),
  };
}

/** A twin is as large as its model, so all the widgets of a page take turns to hold one. */
const inTurn = queued((measure: () => Promise<void>) => measure());

/** What no sentence changes. */
export interface ModelFacts extends Jobs.ModelSummary {
  name: string;
  /** The folder that the files were downloaded from; null for the reader's own. */
  url: string | null;
  weightFiles: string[];
}

/** A model from the Hub has its name and address from there. */
export type Identity = Partial<Pick<ModelFacts, "name" | "url">>;
type Watch = { signal: AbortSignal; onUpdate(fraction: number): void };
type Twin = Session<OutputOf<typeof Jobs.openTwin>>;

/** A model on a worker of its own, which is thrown away with it, since WebAssembly memory never shrinks. */
export class OpenModel {
  readonly #lifetime = new AbortController();
  readonly closed = this.#lifetime.signal;

  private constructor(
    public files: ModelFiles,
    public summary: Jobs.ModelSummary,
    readonly session: Session<OutputOf<typeof Jobs.openModel>>,
    private readonly identity: Identity,
    private readonly work: Work,
  ) {}

  static async open(
    files: ModelFiles,
    identity: Identity,
    work: Work,
    options: { signal: AbortSignal; onUpdate?(fraction: number): void },
  ): Promise<OpenModel> {
    const session = await work.open(jobs.openModel, files, { ...options, dedicated: true });
    try {
      const summary = await session.call("summary", null, { signal: options.signal });
      return new OpenModel(files, summary, session, identity, work);
    } catch (error) {
      session.close();
      throw error;
    }
  }

  get facts(): ModelFacts {
    const weightFiles = this.files.weights.map((file) => file.name);
    const ownName = this.files.config ? `Your ${this.summary.modelType}` : this.files.weights[0].name;
    const { name = ownName.replace(/\.safetensors$/i, ""), url = null } = this.identity;
    return { name, url, ...this.summary, weightFiles };
  }

  profile(pass: Pass, watch: Watch) {
    return this.#mayStream(this.session.call("profile", pass, watch), watch);
  }

  depthUse(passage: { text: string; limit: number }, watch: Watch) {
    return this.#mayStream(this.session.call("depthUse", passage, watch), watch);
  }

  /** A measurement may turn a model that was held into one that is streamed. */
  async #mayStream<T>(measurement: Promise<T>, { signal }: Watch): Promise<T> {
    const measured = await measurement;
    this.summary = await this.session.call("summary", null, { signal });
    return measured;
  }

  /** Takes the tokenizer's files among these. If they are refused or doubted, the old ones stay. */
  async replaceTokenizer(all: readonly File[], despiteDoubt: boolean): Promise<Jobs.Doubt | null> {
    const { files } = this;
    if (!files.tokenizer) throw new NormlabError("format", `${files.weights[0]?.name} has a vocabulary of its own.`);
    const replacement = tokenizerAmong(all) as TokenizerFiles;
    const doubt = await this.session.call("replaceTokenizer", { ...replacement, despiteDoubt });
    if (doubt) return doubt;
    this.summary = await this.session.call("summary", null);
    this.files = { ...files, ...replacement };
    return null;
  }

  /** Holds the same architecture with random weights for as long as `use` takes. */
  withTwin(twin: { seed: number; objective: Objective }, signal: AbortSignal, use: (twin: Twin) => Promise<void>) {
    const measure = async () => {
      signal.throwIfAborted();
      const input = { ...twin, file: this.files.config, model: this.summary };
      const session = await this.work.open(jobs.openTwin, input, { signal, dedicated: true });
      await use(session).finally(() => session.close());
    };
    // A streamed one is small, and would keep the others waiting for minutes.
    return this.summary.isStreamed ? measure() : inTurn(measure);
  }

  close(): void {
    this.#lifetime.abort();
    this.session.close();
  }
}
