import type { WeightsFile } from "../checkpoint/types.ts";
import type { DepthOptions, DepthUse } from "./depth.ts";
import type { Batch, Inputs, Passes, Profile, ResolvedConfig, Rewirable, RewiredModel, StepOptions } from "./model.ts";
import type { MatrixLike, Tensor } from "./tensor.ts";

/** `vocab` comes from the text. Unless given: context 32, layers 8, width 32, heads 2. */
export type TextModelConfig = Partial<ResolvedConfig>;

export interface TextDescription {
  /** In code points. */
  length: number;
  distinctCharacters: number;
  /** The character of each token id, in code point order. Where rare characters share a token, it is last: "�". */
  vocabulary: string[];
  /** The cross-entropy, in nats, of a model that knows only how often each token occurs. */
  letterFrequencyLoss: number;
}

export interface ProfileOptions {
  model?: TextModelConfig;
  /** At least two characters. A text shorter than the context is used whole. */
  text: string;
  /** 4 unless given. */
  batchSize?: number;
  /** A count n (4) for the weight seeds model.seed … model.seed + n − 1, or the weight seeds themselves. */
  seeds?: number | readonly number[];
  /** Run i draws its batch from seed + i. */
  seed?: number;
  signal?: AbortSignal;
}

export interface ProfileSummary {
  mean: Profile;
  /** The sample standard deviation over the runs; 0 for a single run. */
  std: Profile;
  runs: Profile[];
  /** The first boundary at which some run's stream is not finite. */
  overflowLayer: number | null;
}

export type Task = "induction" | "chains";
export type TrainingData = "text" | "tokens" | Task;

export interface Tokens {
  ids: ArrayLike<number>;
  /** Every id is below it. */
  vocab: number;
}

/** Give exactly one of `text`, `tokens` and `task`. */
export interface TrainOptions extends Partial<StepOptions> {
  model?: TextModelConfig;
  /** At least 2 · (context + 1) characters. The last tenth, or context + 1 characters if that is more, is held out. */
  text?: string;
  /** The same as ids. */
  tokens?: Tokens;
  /**
   * "induction": random cycles of symbols, to be continued. The model then has RoPE unless told otherwise.
   * "chains": each position points at an earlier one, and its target is the value that those links lead to. Its length
   * is the model's context. Unless told otherwise that is 24, and the run has Muon and a trapezoid after 100 warm-up steps.
   */
  task?: Task;
  /** Only for that task: from 2 to 8, and 3 unless given. */
  chains?: number;
  /** 400 unless given, 800 for induction and 2,000 for chains. */
  steps?: number;
  /** 8 unless given, and 16 for chains. */
  batchSize?: number;
  /** 3e-3 unless given, and 0.01 for chains. */
  learningRate?: number;
  /** The rate is learningRate · min(1, step / warmup). */
  warmup?: number;
  /**
   * After the warm-up, "cosine" multiplies the rate by (1 + cos(π · (step − warmup) / (steps − warmup))) / 2.
   * "trapezoid" takes it to 0 in a straight line over the last 30% of the steps.
   */
  schedule?: "constant" | "cosine" | "trapezoid";
  /** Draws the batches. */
  seed?: number;
  /** Weights to start from, by name. Any that are left out are drawn as usual. */
  parameters?: Readonly<Record<string, MatrixLike>>;
  /** Gives each point a `monitor`. */
  monitor?: boolean;
  signal?: AbortSignal;
}

/** How a run goes, with every default filled in. */
export type ResolvedTrainOptions = Readonly<
  Required<Omit<TrainOptions, "model" | "text" | "tokens" | "task" | "parameters" | "signal" | "clip" | "chains">> & {
    chains?: number | undefined;
    clip: number | undefined;
  }
>;

/** Measured on a step's own batch, before its update. The fields that a profile has too mean the same. */
export interface Monitor
  extends Pick<
    Profile,
    | "stream"
    | "streamGradient"
    | "allStreamsGradient"
    | "tokenSimilarity"
    | "weightGradient"
    | "maxAttentionLogit"
    | "attentionEntropy"
  > {
  /** Per block: the norm of the update over the norm of the weights. */
  updateRatio: number[];
}

export interface TrainingPoint {
  step: number;
  loss: number;
  learningRate: number;
  gradientNorm: number;
  diverged: boolean;
  /** For a task: on this step's batch, which is fresh. */
  accuracy?: number;
  monitor?: Monitor;
}

/** One held-out sequence, position by position. */
export interface Guesses {
  inputs: number[];
  targets: number[];
  guesses: number[];
  /** Whether the guess counts towards accuracy. */
  counted: boolean[];
}

/** How well a model does on the positions that are so many links from their root. */
export interface LinkAccuracy {
  links: number;
  accuracy: number;
  /** How many such positions the held-out sequences have. */
  positions: number;
}

export interface SampleOptions<Sequence = string> {
  length?: number;
  prompt?: Sequence;
  temperature?: number;
  seed?: number;
}

/**
 * Iterate to train. Leaving the loop pauses the run, and a new loop resumes it. No method changes its course.
 * A run on tokens samples ids, one on chains has nothing to sample, and the others sample text.
 */
export interface TrainingRun<Sequence = string>
  extends AsyncIterable<TrainingPoint>,
    Passes,
    Rewirable<RewiredModel>,
    Disposable {
  readonly config: Readonly<ResolvedConfig>;
  readonly options: ResolvedTrainOptions;
  readonly parameterCount: number;
  readonly data: TrainingData;
  /** For tokens its vocabulary is empty. A task's length is 0, and its vocabulary holds its tokens' names. */
  readonly text: TextDescription;
  /** Monitors are kept for the first 256 steps, and for up to 1,024 evenly spaced ones after them. */
  readonly history: readonly TrainingPoint[];
  readonly diverged: boolean;
  /** The mean loss on up to 64 held-out sequences. */
  evaluate(): number;
  /**
   * The share of the targets in those sequences that are the model's likeliest tokens. Induction leaves out those that
   * cannot be known, and chains its roots.
   */
  accuracy(): number;
  /** Only for chains: that accuracy at 1, 2, 3 … links. */
  accuracyByLinks(): LinkAccuracy[];
  guesses(): Guesses;
  /** What `evaluate` would give for a table of how often each token follows each other. NaN for a task. */
  letterPairLoss(): number;
  /** The sequences that `evaluate` reads. */
  heldOut(): { inputs: number[][]; targets: number[][] };
  /** These two are on one fixed batch of training data, unless given another. */
  profile(batch?: Batch): Profile;
  depthUse(batch?: Inputs, options?: DepthOptions): Promise<DepthUse>;
  sample(options?: SampleOptions<Sequence>): Sequence;
  encode(text: string): number[];
  decode(ids: ArrayLike<number>): string;
  parameters(): Record<string, Tensor>;
  /** One safetensors file, from which `resume` goes on as if the run had never stopped. */
  save(): Uint8Array<ArrayBuffer>;
  dispose(): void;
}

/** A run on a text or on tokens needs them again. */
export interface ResumeOptions extends Pick<TrainOptions, "text" | "tokens" | "signal"> {
  /** The steps in all, if not those that the run was started with. */
  steps?: number;
}

export interface LoadedWeights {
  config: Readonly<ResolvedConfig>;
  parameters: Record<string, Tensor>;
  vocabulary: string[] | undefined;
  /** Only of a saved run. */
  run?: { step: number; data: TrainingData; options: ResolvedTrainOptions };
}

export interface TrainingApi {
  train(options: TrainOptions & { tokens: Tokens }): TrainingRun<number[]>;
  train(options: TrainOptions): TrainingRun;
  resume(file: WeightsFile, options: ResumeOptions & { tokens: Tokens }): Promise<TrainingRun<number[]>>;
  resume(file: WeightsFile, options?: ResumeOptions): Promise<TrainingRun>;
  /** Opens a file of `toSafetensors` or of `save`. */
  loadWeights(file: WeightsFile): Promise<LoadedWeights>;
}

export interface ExperimentApi {
  describeText(text: string): TextDescription;
  profile(options: ProfileOptions): Promise<ProfileSummary>;
}
