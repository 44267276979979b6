import { sum } from "d3-array";
import type { Lab, Placement, StabilityCell } from "normlab";
import { type Computation, jobsIn, secondsOfModel, type Work } from "../../kit/index.ts";
import { fieldOf, type WithField } from "../../kit/result-field.ts";
import { evaluationSteps } from "../../kit/training/options.ts";
import { trainOptionsOf } from "../../kit/training/overrides.ts";
import { checkAxes, columnsOf, type GridAxis, gridOptions, rowsOf } from "./axes.ts";
import { isComparison, type Settings } from "./options.ts";
import type { Result } from "./result.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("stability");

export type GridCell = WithField<StabilityCell>;

export const cellsOf = (result: Result): GridCell[] => fieldOf(result).at("cells").entries();

export const unfinished = (cells: StabilityCell[]): Result => ({ cells, finished: false, comparison: null });

/** By work rather than by count, since a deep cell takes longer than a shallow one. */
export function shareDone(cells: readonly StabilityCell[], settings: Settings): number {
  const rows = rowsOf(settings);
  const effort = (values: readonly number[]) => (rows.key === "layers" ? sum(values) : values.length);
  const whole = effort(rows.values) * settings.placements.length * columnsOf(settings).values.length;
  return effort(cells.map(({ value }) => value)) / whole;
}

/** One after another, so that they do not compete for the processor, and twice, as a new worker starts slowly. */
async function timeSteps(settings: Settings, work: Work): Promise<number[]> {
  const shared = trainOptionsOf(settings);
  const seconds: number[] = [];
  for (const [index, placement] of [...settings.placements.entries(), ...settings.placements.entries()]) {
    const measured = await work.run(jobs.timeStep, { ...shared, model: { ...shared.model, placement } });
    seconds[index] = Math.min(measured, seconds[index] ?? measured);
  }
  return seconds;
}

/** Trains every cell that is not among the `earlier` ones. */
export async function compute(
  settings: Settings,
  { lab, work, progress }: Computation<Result>,
  earlier: StabilityCell[] = [],
): Promise<Result> {
  const options = gridOptions(settings);
  const done = new Set(earlier.map(({ index }) => index));
  let cells = earlier;
  progress(shareDone(cells, settings), unfinished(cells));
  const remaining = (await work.run(jobs.plan, options)).filter(({ index }) => !done.has(index));
  await work.map(remaining, async ({ index }) => {
    const trained = await work.run(jobs.train, { ...options, only: [index] });
    cells = [...cells, ...trained].sort((a, b) => a.index - b.index);
    progress(shareDone(cells, settings), unfinished(cells));
  });
  const result = { cells, finished: true, comparison: isComparison(settings) ? lab.comparePlacements(cells) : null };
  return settings.mode === "league" ? { ...result, stepSeconds: await timeSteps(settings, work) } : result;
}

/** The options that change what a run costs. */
const SIZES = ["layers", "width", "heads", "kvHeads", "ffnWidth", "context", "batchSize", "steps"];

export function cost(settings: Settings, lab: Lab): number {
  checkAxes(settings);
  const over = ({ key, values }: GridAxis, seconds: (own: object) => number) =>
    SIZES.includes(key) ? sum(values, (value) => seconds({ [key]: value })) : values.length * seconds({});
  const run = (placement: Placement, own: Settings) => {
    const { model, ...training } = trainOptionsOf(own);
    const call = { work: "step", ...training, model: { ...model, placement } } as const;
    return secondsOfModel(lab, call, own.steps + evaluationSteps(own));
  };
  return sum(settings.placements, (placement) =>
    over(rowsOf(settings), (row) =>
      over(columnsOf(settings), (column) => run(placement, { ...settings, ...row, ...column })),
    ),
  );
}
