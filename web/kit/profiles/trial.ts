import type { Placement, TextModelConfig } from "normlab";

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
