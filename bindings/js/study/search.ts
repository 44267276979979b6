// Which runs a row needs. That follows from the scores alone, so the order in which runs end changes nothing.
import { DIVERGED_LOSS } from "../stability/verdict.ts";
import type { PlannedRow, PlannedRun } from "./plan.ts";
import { mean } from "./statistics.ts";
import type { StudyRun, StudyScore } from "./types.ts";

export const TUNING_SEEDS = 2;
export const MOST_WIDENINGS = 4;
const FIRST_RATES = [0.5, 1, 2];

/** By the run's key. */
export type Scores = ReadonlyMap<string, StudyScore>;

export interface RowState {
  row: PlannedRow;
  done: StudyRun[];
  /** Those that can start now. */
  ready: PlannedRun[];
  /** The rates that both tuning seeds have tried, rising. */
  rates: { rate: number; loss: number; diverged: number }[];
  /** Once the search has ended. */
  best?: { rate: number; atEdge: boolean };
  wideningsLeft: number;
}

export function scored({ job: _, ...run }: PlannedRun, score: StudyScore): StudyRun {
  return { ...run, ...score, diverged: score.diverged === true || !(Math.abs(score.loss) <= DIVERGED_LOSS) };
}

const count = (length: number) => Array.from({ length }, (_, index) => index);

export function stateOf(row: PlannedRow, seeds: number, scores: Scores): RowState {
  const doneOf = (runs: PlannedRun[]) =>
    runs.flatMap((run) => (scores.has(run.key) ? [scored(run, scores.get(run.key) as StudyScore)] : []));
  const tuningAt = (rate: number) => count(TUNING_SEEDS).map((offset) => row.run("tune", rate, offset));
  const tried = (rate: number) => {
    const runs = doneOf(tuningAt(rate));
    const diverged = runs.filter((run) => run.diverged).length;
    const loss = diverged > 0 ? Number.NaN : mean(runs.map((run) => run.loss));
    return runs.length === TUNING_SEEDS ? [{ rate, loss, diverged }] : [];
  };

  const grid = FIRST_RATES.map((factor) => factor * row.wiring.train.learningRate);
  const state = (wideningsLeft: number, best?: RowState["best"]): RowState => {
    const tests = best ? count(seeds).map((index) => row.run("test", best.rate, TUNING_SEEDS + index)) : [];
    const runs = [...grid.flatMap(tuningAt), ...tests];
    const ready = runs.filter(({ key }) => !scores.has(key));
    return { row, done: doneOf(runs), ready, rates: grid.flatMap(tried), best, wideningsLeft };
  };
  for (let wideningsLeft = MOST_WIDENINGS; ; wideningsLeft--) {
    const rates = grid.flatMap(tried);
    if (rates.length < grid.length) return state(wideningsLeft);
    // Of rates that all diverged the lowest stays first, so the search goes down.
    const { rate } = rates.sort((a, b) => a.diverged - b.diverged || a.loss - b.loss || 0)[0] as { rate: number };
    const atEdge = rate === grid[0] || rate === grid.at(-1);
    if (!atEdge || wideningsLeft === 0) return state(0, { rate, atEdge });
    if (rate === grid[0]) grid.unshift(rate / 2);
    else grid.push(rate * 2);
  }
}
