// The measurements of a model, and how long each is expected to take.
import type { ModelResult } from "./result.ts";

/** In their order. The twin's blocks are skipped only once the model's have been. */
export const ANALYSES = ["profile", "map", "skips", "twin"] as const;
export type Analysis = (typeof ANALYSES)[number];

/** Skipping every block takes about this share of a profile's time, for each block. */
const SKIP_COST = 0.25;
const SECONDS_TO_DRAW_A_WEIGHT = 1e-8;

/** Judged from the `seconds` that the model's profile took. */
export function secondsOf(result: ModelResult, seconds: number) {
  const { config, parameterCount, isStreamed } = result;
  const skipping = SKIP_COST * config.layers;
  const drawing = parameterCount * SECONDS_TO_DRAW_A_WEIGHT;
  // A streamed twin is drawn forwards and again backwards.
  const twinPass = isStreamed ? seconds + 2 * drawing : seconds;
  const twinProfile = (isStreamed ? 0 : drawing) + (result.twin ? 0 : twinPass);
  const twin = twinProfile + (result.trained.skips ? twinPass * skipping : 0);
  return { profile: seconds, map: seconds, skips: seconds * skipping, twin, twinProfile };
}
