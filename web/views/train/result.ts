import type { Guesses, LinkAccuracy, Monitor, Placement, Verdict } from "normlab";
import type { Stuck } from "../../kit/circuit/stuck.ts";
import type { WiringCalls, WiringRecord } from "./learned-wiring.ts";

export type MonitorRecord = { step: number } & Monitor;

/** What is measured on the way. Each list only grows, but for `monitors`, which is `thinned`. */
export interface Records {
  /** The training loss of steps 1, 2 and so on. */
  losses: number[];
  /** For a task, the accuracy of the same steps. Otherwise it is empty, as is `guesses`. */
  accuracies: number[];
  heldOut: { step: number; loss: number; accuracy?: number; byLinks?: LinkAccuracy[] }[];
  /** Per block, on one fixed batch, at evenly spaced steps from 0. The similarity is that of the block's output. */
  profiles: { step: number; weightGradient: number[]; tokenSimilarity: number[] }[];
  monitors: MonitorRecord[];
  samples: { step: number; text: string }[];
  guesses: ({ step: number } & Guesses)[];
  /** At the steps of the profiles, and at the last. Empty unless the run has `wiringCalls`. */
  learnedWiring: WiringRecord[];
}

export interface Standing extends Stuck {
  /** By the steps taken so far. */
  verdict: Verdict;
  finalLoss: number;
  /** The step that reached NaN or infinity, and so ended the run. */
  overflowStep: number | null;
}

/** Up to step `until`, the rate followed the schedule of a run of so many `steps`. */
export interface Plan {
  steps: number;
  until: number;
}

export interface RunResult extends Records, Standing {
  placement: Placement;
  parameterCount: number;
  /** Only where the wiring calls `learned` or `blend`. */
  wiringCalls?: WiringCalls;
  /** On this run's own held-out windows. NaN for a task. */
  letterPairLoss?: number;
  /** Only where its steps were changed on the way, under a schedule that depends on them. */
  earlierPlans?: Plan[];
}

export interface Result {
  step: number;
  finished: boolean;
  letterFrequencyLoss: number;
  vocab: number;
  distinctCharacters: number;
  /** How verdicts are reached, in words. */
  rule: string;
  /** In the order of the `runs` option. */
  runs: RunResult[];
}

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
