import type { Placement, Profile, TextModelConfig, XiongModel } from "normlab";

/** One model to profile over several seeds: on `text`, or without one in the paper's simplified set-up. */
export interface Trial {
  model: TextModelConfig & { placement: Placement; layers: number; width: number; context: number };
  text?: string;
  batchSize: number;
  seed: number;
  seeds: number;
}

export const MEASURED = [
  "stream",
  "meanSquare",
  "streamGradient",
  "tokenSimilarity",
  "weightGradient",
  "downGradient",
] as const;

export type Measures = Pick<Profile, (typeof MEASURED)[number] | "allStreamsGradient" | "updateSize">;

/** A trial's outcome so far. */
export interface Run {
  placement: Placement;
  layers: number;
  /** How many seeds `mean` and `std` cover. */
  seeds: number;
  mean: Measures;
  std: Measures;
  overflowLayer: number | null;
  /** Which of the two models of Xiong et al. 2020 this is, if it meets all of that paper's assumptions. */
  paperModel: XiongModel | null;
}
