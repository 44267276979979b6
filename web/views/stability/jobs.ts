import { limits, type StabilityCell, type StabilityOptions, type StudyJob, type TrainOptions } from "normlab";
import type { JobContext } from "../../kit/work.ts";

export function plan(options: StabilityOptions, { lab }: JobContext) {
  return lab.stability(options).plan;
}

export async function train(options: StabilityOptions, { lab, signal }: JobContext): Promise<StabilityCell[]> {
  const cells: StabilityCell[] = [];
  for await (const cell of lab.stability({ ...options, signal })) cells.push(cell);
  return cells;
}

export const engine = (_: null, { lab }: JobContext) => lab.build;

export const studyRun = (job: StudyJob, { lab, signal }: JobContext) => lab.studyRun(job, { signal });

/** Browsers may round their clocks to a millisecond, so a lap lasts this long at least. */
const LAP_MS = 30;
const LAPS = 3;

/** The seconds of one training step in the fastest of a few laps, which is the one that other work disturbed least. */
export async function timeStep(options: TrainOptions, { lab, signal }: JobContext): Promise<number> {
  // With a rate this low, a run overflows only if it does so from the start.
  const run = lab.train({ ...options, steps: limits.steps, learningRate: 1e-12, signal });
  try {
    const laps: number[] = [];
    let lap: { start: number; step: number } | undefined;
    for await (const { step } of run) {
      const now = performance.now();
      if (lap && now - lap.start < LAP_MS) continue;
      if (lap) laps.push((now - lap.start) / (step - lap.step) / 1000);
      if (laps.length === LAPS) break;
      lap = { start: now, step };
    }
    return laps.length > 0 ? Math.min(...laps) : Number.NaN;
  } finally {
    run.dispose();
  }
}
