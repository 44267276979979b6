// Snapshots are measurements of a model at some steps of its training. This half runs in a worker.
import type { TrainingRun } from "normlab";
import type { JobContext } from "../work.ts";

const EARLY_STEPS = [1, 2, 3, 5, 7, 10, 15, 20, 30];

/** From 0 to `last`: up to `count` evenly spaced steps, and the first few, in which so much happens. */
export function frameSteps(last: number, count: number): number[] {
  const interval = Math.max(1, Math.ceil(last / count));
  const even = Array.from({ length: Math.ceil(last / interval) }, (_, index) => index * interval);
  return [...new Set([...even, ...EARLY_STEPS.filter((step) => step < interval), last])].sort((a, b) => a - b);
}

/** Reports a frame at each of `steps`. A run that overflows ends with a frame of that step. */
export async function record<Measured>(
  run: TrainingRun,
  steps: readonly number[],
  measure: () => Measured,
  { pause, update }: Pick<JobContext<Measured & { step: number }>, "pause" | "update">,
): Promise<void> {
  update({ step: 0, ...measure() });
  if (steps.length === 1) return;
  for await (const { step, diverged } of run) {
    await pause();
    if (diverged || steps.includes(step)) update({ step, ...measure() });
  }
}
