import type { CorePoint } from "../engine/core.ts";
import type { Monitor, TrainingPoint } from "../types/experiments.ts";

const PER_BOUNDARY = ["stream", "streamGradient", "tokenSimilarity"] as const;
const PER_BLOCK = ["weightGradient", "maxAttentionLogit", "attentionEntropy", "updateRatio"] as const;
/** A run does its damage in its first steps, so their monitors are all kept. */
const FIRST_STEPS = 256;
const LATER_STEPS = 1024;

export const readingCount = (layers: number, hasAllStreams: boolean) =>
  (PER_BOUNDARY.length + Number(hasAllStreams)) * (layers + 1) + PER_BLOCK.length * layers;

/** The core gives all fields in one list. */
function monitorOf(readings: readonly number[], layers: number): Monitor {
  const monitor = {} as Monitor;
  let next = 0;
  for (const field of [...PER_BOUNDARY, ...PER_BLOCK]) {
    const count = (PER_BLOCK as readonly string[]).includes(field) ? layers : layers + 1;
    monitor[field] = readings.slice(next, next + count);
    next += count;
  }
  if (next < readings.length) monitor.allStreamsGradient = readings.slice(next);
  return monitor;
}

export const readingsOf = (monitor: Monitor) =>
  [...PER_BOUNDARY, ...PER_BLOCK, "allStreamsGradient" as const].flatMap((field) => monitor[field] ?? []);

export function pointOf({ readings, ...point }: CorePoint, layers: number): TrainingPoint {
  return readings ? { ...point, monitor: monitorOf(readings, layers) } : point;
}

/** By this step, later monitors are kept so many steps apart. */
const spacingAt = (step: number) => 2 ** Math.max(0, Math.ceil(Math.log2(step / LATER_STEPS)));

/** Adds a point and returns it. Drops the monitors that a run of this length has no room for. */
export function record(history: TrainingPoint[], point: TrainingPoint): TrainingPoint {
  history.push(point);
  const spacing = spacingAt(point.step);
  const affected = spacing > spacingAt(point.step - 1) ? history : [point];
  for (const each of affected) if (each.step > FIRST_STEPS && each.step % spacing !== 0) delete each.monitor;
  return point;
}
