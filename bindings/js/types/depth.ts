export interface Prediction {
  id: number;
  probability: number;
}

export interface PredictionOptions {
  /** How many tokens to give at each position. 5 unless given. */
  top?: number;
  /** The lens: predicts from the stream as it stands at this boundary, from 0 to the number of layers. */
  boundary?: number;
}

/** `[row][position]`: the likeliest tokens to follow that position, the likeliest first. */
export type Predictions = Prediction[][][];

export interface ProgressOptions {
  /** Called after each part of the work. */
  onProgress?: (progress: { done: number; total: number }) => void;
  signal?: AbortSignal;
}

export type DepthQuestion = "lens" | "silenced" | "swapped";

export interface DepthOptions extends ProgressOptions {
  /** Asks only these, and leaves the others NaN. `effect` comes with "silenced", and `guesses` with "lens". */
  only?: readonly DepthQuestion[];
}

/** Boundaries count from 0 to L, and blocks from 0. What is undefined is NaN. */
export interface DepthUse {
  /**
   * What `loss`, `lens`, `silenced` and `swapped` hold. A model without a loss gives the change in its output: the mean
   * over tokens of ‖changed − output‖ / ‖output‖.
   */
  measure: "loss" | "output-change";
  /** How many tokens that is the mean of. */
  tokens: number;
  /** As the model stands. */
  loss: number;
  /** `[i][j]`: the mean angle, in radians, between a token's vectors at boundaries i and j. */
  angles: number[][];
  /** Per boundary: the loss when all that follows the last block runs on the variables as they stand there. */
  lens: number[];
  /** `[boundary][row · tokens + position]`: the lens's likeliest token. Empty at a boundary that has no such loss. */
  guesses: Prediction[][];
  /** Per block: the loss when its `attention` and `ffn` return zeros. */
  silenced: number[];
  /** Per block but the last: the loss when it exchanges its weights with the next. */
  swapped: number[];
  /** `[s][l]`, for l > s: how much silencing block s changes block l's update, relative to that update's length. */
  effect: number[][];
}
