import type { StreamProfile } from "./model.ts";

/** "language-model": the mean loss of predicting each next token. "projection": a seeded projection of the output. */
export type Objective = "language-model" | "projection";

export interface FrozenProfile extends StreamProfile {
  objective: Objective;
  /** `[boundary][row · tokens + position]`: each token's L2 norm. */
  tokenStream: number[][];
  /** Per boundary: the median of those norms. */
  medianStream: number[];
  /** Per boundary: the first token's norm, as the mean over the rows. */
  firstStream: number[];
  /** Per boundary: the largest entry of each of the three channels where that is largest. `token` is as above. */
  largestChannels: { channel: number; token: number; value: number }[][];
  /**
   * Per boundary: of all that sublayers have added to the first of those entries, the largest. It is null where none is
   * larger than the entry's start.
   */
  largestWriter: ({ block: number; sublayer: "attention" | "ffn"; value: number } | null)[];
  /** Per boundary: the median magnitude of an entry. */
  medianEntry: number[];
  /** `[block][head]`: the mean weight that the later tokens give to the first. */
  firstTokenAttention: number[][];
}

/** Over the channels of one norm. */
export type NormGain = Record<"mean" | "rms" | "min" | "max", number>;

/** An entry per block: what leaving out that block alone does. */
export interface SkipEffects {
  /** The mean over tokens of ‖output without the block − output‖ / ‖output‖. */
  outputChange: number[];
  /** The language-model loss without the block; NaN where the objective is a projection. */
  loss: number[];
}
