import type { DepthOptions, DepthUse, PredictionOptions, Predictions, ProgressOptions } from "../types/depth.ts";
import type { FrozenProfile, NormGain, Objective, SkipEffects } from "../types/frozen-model.ts";
import type { HiddenStates, Inputs, Passes, ResolvedConfig, Rewirable, TapOptions, Trace } from "../types/model.ts";

export type { NormGain, Objective, SkipEffects };

/** A Hugging Face `config.json`: parsed, as text, or as the file's bytes. */
export type CheckpointConfig = string | Uint8Array | ArrayBuffer | object;

/** What `open` of node:fs/promises gives. */
export interface FileHandle {
  stat(): Promise<{ size: number }>;
  read(buffer: Uint8Array, offset: number, length: number, position: number): Promise<{ bytesRead: number }>;
}

/** One safetensors file. A Blob or a FileHandle is read piece by piece, and never held whole. */
export type WeightsFile = Blob | FileHandle | ArrayBuffer | Uint8Array;

export interface CheckpointProgress {
  /** Bytes of weights read so far. */
  loaded: number;
  total: number;
}

export interface CheckpointOptions {
  /** Left out for weights that normlab saved, which carry their own. */
  config?: CheckpointConfig;
  /** `model.safetensors`, or every shard of a model that was saved in several. */
  weights: WeightsFile | readonly WeightsFile[];
  /** `model.safetensors.index.json`, to say which of two copies of a tensor counts. The shards then go in the order of their names. */
  index?: CheckpointConfig;
  onProgress?: (progress: CheckpointProgress) => void;
  signal?: AbortSignal;
}

/** The random weights that a model's training began with, as its twin draws them. */
export interface TrainingStart {
  /** False where the config does not tell, so that the twin is a guess. */
  known: boolean;
  /** How they are drawn, as a phrase that starts with "as" or "by". */
  description: string;
}

export interface CheckpointDescription {
  readonly modelType:
    | "gpt2"
    | "gpt_neox"
    | "llama"
    | "mistral"
    | "qwen2"
    | "qwen3"
    | "gemma2"
    | "gemma3_text"
    | "olmo2"
    | "bert"
    | "roberta"
    | "distilbert"
    | "normlab";
  /** The same architecture in the terms of `createModel`. */
  readonly config: Readonly<ResolvedConfig>;
  /** Without any head other than the language model's. */
  readonly parameterCount: number;
  readonly start: TrainingStart;
}

export type PretrainedProfile = FrozenProfile;

export type SkipOptions = ProgressOptions;

export interface PretrainedModel extends CheckpointDescription, Passes, Rewirable<PretrainedModel>, Disposable {
  /** What `profile` differentiates: the language-model loss where there is a causal head, else a projection. */
  readonly objective: Objective;
  /** `seed` (0) draws the projection. */
  profile(batch: Omit<Inputs, "targets">, options?: { seed?: number }): PretrainedProfile;
  skipBlocks(batch: Omit<Inputs, "targets">, options?: SkipOptions): Promise<SkipEffects>;
  /** Takes the questions of `inspectCheckpoint`, so that one program serves a held model and a streamed one. */
  inspect: Inspect<InspectQuestions>;
  /** By the norm's name, such as "blocks.0.attention.inputNorm". */
  normGains(): Record<string, NormGain>;
  dispose(): void;
}

/** What to measure on one batch. */
export interface InspectQuestions extends Omit<Inputs, "targets">, Partial<TapOptions>, ProgressOptions {
  /** Measures the model under this rewiring. */
  program?: string;
  /** `false` leaves out the profile's two passes, and with them the hidden states and the taps. */
  profile?: boolean;
  /** Takes one more pass for each block, over the blocks after it. */
  skipBlocks?: boolean;
  depthUse?: boolean | Pick<DepthOptions, "only">;
  predictions?: boolean | PredictionOptions;
}

export interface InspectOptions extends InspectQuestions {
  config?: CheckpointOptions["config"];
  /** "random" draws the random twin from `seed` as it goes. */
  weights: CheckpointOptions["weights"] | "random";
  index?: CheckpointOptions["index"];
  /** Only for the twin. */
  objective?: Objective;
  /** Counts the weights that have passed through, most of them several times. */
  onProgress?: ProgressOptions["onProgress"];
}

/** What a loaded model's methods would give on the same batch. */
export interface Inspection extends CheckpointDescription, Omit<Trace, "loss"> {
  objective: Objective;
  hiddenStates: HiddenStates;
  profile: PretrainedProfile;
  normGains: Record<string, NormGain>;
  /** Each of these is there if it was asked for. */
  skips?: SkipEffects;
  depthUse?: DepthUse;
  predictions?: Predictions;
}

type Profiled = "hiddenStates" | "profile" | "values" | "gradients";
export type PartialInspection = Omit<Inspection, Profiled> & Partial<Pick<Inspection, Profiled>>;

export interface Inspect<Options> {
  (options: Options & { profile: false }): Promise<PartialInspection>;
  (options: Options): Promise<Inspection>;
}

export interface CheckpointApi {
  loadCheckpoint(options: CheckpointOptions): Promise<PretrainedModel>;
  /** Measures a model of any size on one batch. It reads each weight when it needs it, and keeps none. */
  inspectCheckpoint: Inspect<InspectOptions>;
  /**
   * Reads a config alone, and refuses all that `loadCheckpoint` would refuse in it, or with `streamed`, all that
   * `inspectCheckpoint` would. Then `fits` says whether the weights can be loaded. `program` is the model's own wiring
   * as a rewiring, or else the one that is given, once that has been checked.
   */
  describeCheckpoint(options: {
    config: CheckpointConfig;
    streamed?: boolean;
    program?: string;
  }): CheckpointDescription & { program: string; fits?: boolean };
  /** The config's architecture with the random weights that its training starts from. */
  createRandomTwin(options: { config: CheckpointConfig; seed?: number; objective?: Objective }): PretrainedModel;
}
