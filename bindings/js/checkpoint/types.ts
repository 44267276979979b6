import type { FrozenProfile, NormGain, Objective } from "../types/frozen-model.ts";
import type { HiddenStates, Inputs, Passes, ResolvedConfig, TapOptions, Trace } from "../types/model.ts";

export type { NormGain, Objective };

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

export interface SkipOptions {
  /** Called after each block, with the number done so far. */
  onProgress?: (progress: { done: number; total: number }) => void;
  signal?: AbortSignal;
}

/** An entry per block: what leaving out that block alone does. */
export interface SkipEffects {
  /** The mean over tokens of ‖output without the block − output‖ / ‖output‖. */
  outputChange: number[];
  /** The language-model loss without the block; NaN where the objective is a projection. */
  loss: number[];
}

export interface PretrainedModel extends CheckpointDescription, Passes, Disposable {
  /** What `profile` differentiates: the language-model loss where there is a causal head, else a projection. */
  readonly objective: Objective;
  /** `seed` (0) draws the projection. */
  profile(batch: Omit<Inputs, "targets">, options?: { seed?: number }): PretrainedProfile;
  skipBlocks(batch: Omit<Inputs, "targets">, options?: SkipOptions): Promise<SkipEffects>;
  /** By the norm's name, such as "blocks.0.attention.inputNorm". */
  normGains(): Record<string, NormGain>;
  dispose(): void;
}

export interface InspectOptions extends Omit<Inputs, "targets">, Partial<TapOptions> {
  config?: CheckpointOptions["config"];
  /** "random" draws the random twin from `seed` as it goes. */
  weights: CheckpointOptions["weights"] | "random";
  index?: CheckpointOptions["index"];
  /** Only for the twin. */
  objective?: Objective;
  /** Takes one more pass for each block, over the blocks after it. */
  skipBlocks?: boolean;
  /** Counts the weights that have passed through, most of them several times. */
  onProgress?: SkipOptions["onProgress"];
  signal?: AbortSignal;
}

/** What a loaded model's methods would give on the same batch. */
export interface Inspection extends CheckpointDescription, Omit<Trace, "loss"> {
  objective: Objective;
  hiddenStates: HiddenStates;
  profile: PretrainedProfile;
  normGains: Record<string, NormGain>;
  /** If they were asked for. */
  skips?: SkipEffects;
}

export interface CheckpointApi {
  loadCheckpoint(options: CheckpointOptions): Promise<PretrainedModel>;
  /** Measures a model of any size on one batch. It reads each weight when it needs it, and keeps none. */
  inspectCheckpoint(options: InspectOptions): Promise<Inspection>;
  /**
   * Reads a config alone, and refuses all that `loadCheckpoint` would refuse in it, or with `streamed`, all that
   * `inspectCheckpoint` would. Then `fits` says whether the weights can be loaded.
   */
  describeCheckpoint(options: {
    config: CheckpointConfig;
    streamed?: boolean;
  }): CheckpointDescription & { fits?: boolean };
  /** The config's architecture with the random weights that its training starts from. */
  createRandomTwin(options: { config: CheckpointConfig; seed?: number; objective?: Objective }): PretrainedModel;
}
