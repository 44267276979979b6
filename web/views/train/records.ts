// Which steps of a race have a record.
import type { Result } from "./result.ts";

const PROFILES_PER_RUN = 40;
/** The damage is done early, so this many first steps all keep their monitors. */
const DENSE_STEPS = 64;
/** Later gaps grow with the step, up to this share of the run. */
const WIDEST_GAP = 1 / 100;

/** The steps between two profiles. */
export function profileInterval(steps: number): number {
  return Math.ceil(steps / PROFILES_PER_RUN);
}

/**
 * Under 400 of a run's records, however long it is, and always the last. Which ones depends on their steps alone, and not
 * on how often this was applied on the way.
 */
export function thinned<Entry extends { step: number }>(records: readonly Entry[], steps: number): Entry[] {
  let due = 0;
  return records.filter(({ step }, index) => {
    if (step < due) return index === records.length - 1;
    due = step + (step < DENSE_STEPS ? 1 : Math.ceil(Math.min((2 * step) / DENSE_STEPS, steps * WIDEST_GAP)));
    return true;
  });
}

/** The latest record that is not after `step`, or else the first. */
export function recordAt<Entry extends { step: number }>(records: readonly Entry[], step: number): Entry | undefined {
  return records.findLast((record) => record.step <= step) ?? records[0];
}

/** The steps that the scrubber can go to. */
export const recordedSteps = ({ runs }: Result) =>
  runs.flatMap(({ monitors, profiles }) => (monitors.length > 0 ? monitors : profiles).map(({ step }) => step));
