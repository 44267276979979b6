// The table of a study: each wiring and depth against the baseline at that depth.
import { quantile } from "d3-array";
import type { RowState } from "./search.ts";
import { dataError, holm, mean, pairedDifference, SIGNIFICANCE } from "./statistics.ts";
import type { StudyRow, StudyRun } from "./types.ts";

const NONE = Number.NaN;
const NOT_COMPARED = { difference: NONE, low: NONE, high: NONE, standardError: NONE, p: NONE, dataError: NONE };

const testsOf = ({ done }: RowState) => done.filter(({ stage }) => stage === "test");
const lossesOf = (runs: readonly StudyRun[]) => runs.map(({ loss }) => loss);
const foldsOf = (runs: readonly StudyRun[]) => runs.map(({ folds = [] }) => folds);

export const isFinished = ({ best, ready }: RowState) => best !== undefined && ready.length === 0;

/** The mean of the runs that survived would flatter a wiring, so one divergence leaves none to score. */
function scoringRuns(state: RowState): StudyRun[] {
  const tests = testsOf(state);
  return isFinished(state) && !tests.some(({ diverged }) => diverged) ? tests : [];
}

function compared(runs: StudyRun[], baseline: StudyRun[]) {
  if (runs.length === 0 || baseline.length === 0) return NOT_COMPARED;
  const haveSameFolds = runs[0]?.folds?.length === baseline[0]?.folds?.length;
  return {
    ...pairedDifference(lossesOf(runs), lossesOf(baseline)),
    dataError: haveSameFolds ? dataError(foldsOf(runs), foldsOf(baseline)) : NONE,
  };
}

function rowOf(state: RowState, baseline: RowState): Omit<StudyRow, "pHolm" | "verdict"> {
  const { row, rates, best } = state;
  const runs = scoringRuns(state);
  const losses = runs.length > 0 ? lossesOf(runs) : [NONE];
  const stepTimes = state.done.map(({ stepSeconds = NONE }) => stepSeconds).filter((seconds) => seconds > 0);
  const costOf = (block: number) => mean(runs.map(({ silencingCosts }) => silencingCosts?.[block] ?? NONE));
  return {
    wiring: row.wiring.name,
    layers: row.layers,
    parameterCount: row.parameterCount,
    rates: rates.map(({ rate, loss }) => ({ rate, loss })),
    rate: best?.rate ?? NONE,
    atEdge: best?.atEdge ?? false,
    diverged: testsOf(state).filter(({ diverged }) => diverged).length,
    loss: mean(losses),
    min: Math.min(...losses),
    max: Math.max(...losses),
    accuracy: mean(runs.map(({ accuracy = NONE }) => accuracy)),
    ...(state === baseline ? NOT_COMPARED : compared(runs, scoringRuns(baseline))),
    silencingCosts: (runs[0]?.silencingCosts ?? []).map((_, block) => costOf(block)),
    stepSeconds: quantile(stepTimes, 0.25) ?? NONE,
  };
}

/** `states` go by wiring and then by depth, so the first `depths` are the baseline's. */
export function rowsOf(states: readonly RowState[], depths: number): StudyRow[] {
  const rows = states.map((state, index) => rowOf(state, states[index % depths] as RowState));
  const corrected = states.every(isFinished) ? holm(rows.slice(depths).map(({ p }) => p)) : [];
  return rows.map((row, index) => {
    const pHolm = corrected[index - depths] ?? NONE;
    const direction = row.difference < 0 ? "better" : "worse";
    return { ...row, pHolm, verdict: Number.isNaN(pHolm) ? null : pHolm < SIGNIFICANCE ? direction : "unclear" };
  });
}
