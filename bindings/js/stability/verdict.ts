import { NormlabError } from "../errors.ts";
import { type Check, expected, isRecord, nonNegative, optional, readOptions, refuse } from "../schema.ts";
import { mean } from "../study/statistics.ts";
import { isTask, TASKS } from "../training/tasks.ts";
import type { RunRecord, RunVerdict, Verdict } from "./types.ts";

const FINAL_STEPS = 30;
// A stalled run wanders about 2% either side of the letter-frequency loss.
const LEARNING_SHARE = 0.95;
// Measured from the first loss, so that a run whose rate is too low to move it counts as stalled.
const DIVERGED_FACTOR = 1.25;
// For a run whose first loss is already huge. Guessing among the largest vocabulary gives 14.
export const DIVERGED_LOSS = 20;

const ruleWith = (learning: string) =>
  `The final loss is the mean of the last ${FINAL_STEPS} steps (of the last quarter, in a short run). ` +
  `A run has diverged if it reached NaN or infinity, or if its final loss is over ${DIVERGED_FACTOR} times its first or over ${DIVERGED_LOSS}. ` +
  `It is learning if ${learning}. Otherwise it has stalled.`;

/** JSON writes NaN and infinity as null. */
export const isSavedNumber = (value: unknown) => typeof value === "number" || value === null;

function checkRun(run: unknown): void {
  const place = (name: string) => ({ operation: "verdict", name });
  if (!isRecord(run) || !Array.isArray(run.history) || !isRecord(run.text))
    expected(place("run"), "a training run, or an object with its history and text", run);
  if (run.history.length === 0) refuse(place("run"), "has not taken a step yet");
  const wrong = run.history.findIndex((point) => !isSavedNumber(point?.loss));
  if (wrong >= 0) expected(place(`run.history[${wrong}].loss`), "a number", run.history[wrong]?.loss);
  nonNegative(run.text.letterFrequencyLoss, place("run.text.letterFrequencyLoss"));
}

const savedNumber: Check<unknown> = (value, place) =>
  isSavedNumber(value) ? value : expected(place, "a number", value);

/** No step's loss shows an overflow in the last update, but the weights do. Plain data and a disposed run have none. */
function lossOfWeights(run: RunRecord & { evaluate?(): number }): number {
  try {
    return run.evaluate?.() ?? 0;
  } catch (error) {
    if (error instanceof NormlabError && error.code === "disposed") return 0;
    throw error;
  }
}

export function verdict(run: RunRecord, options?: { heldOutLoss?: number }): RunVerdict {
  checkRun(run);
  // `runs.map(lab.verdict)` passes an index here.
  const given = typeof options === "number" ? undefined : options;
  const { heldOutLoss = lossOfWeights(run) } = readOptions("verdict", given, { heldOutLoss: optional(savedNumber) });
  const { history, text } = run;
  const overflowed =
    !Number.isFinite(heldOutLoss) || history.some(({ loss, diverged }) => diverged || !Number.isFinite(loss));
  const lastSteps = history.slice(-Math.min(FINAL_STEPS, Math.ceil(history.length / 4)));
  const finalLoss = overflowed ? Number.NaN : mean(lastSteps.map(({ loss }) => loss));
  const learningBelow = LEARNING_SHARE * text.letterFrequencyLoss;

  const { learningAccuracy } = TASKS[isTask(run.data) ? run.data : "induction"];
  const byAccuracy = lastSteps.every(({ accuracy }) => typeof accuracy === "number");
  const finalAccuracy = overflowed ? Number.NaN : mean(lastSteps.map(({ accuracy }) => accuracy as number));

  let outcome: Verdict = (byAccuracy ? finalAccuracy > learningAccuracy : finalLoss < learningBelow)
    ? "learning"
    : "stalled";
  if (overflowed || finalLoss > Math.min(DIVERGED_FACTOR * (history[0]?.loss ?? 0), DIVERGED_LOSS))
    outcome = "diverged";
  const result = { verdict: outcome, finalLoss, learningBelow };
  return byAccuracy
    ? { ...result, rule: ruleWith(`its mean accuracy in those steps is over ${learningAccuracy}`), finalAccuracy }
    : { ...result, rule: ruleWith(`its final loss is below ${LEARNING_SHARE} of the letter-frequency loss`) };
}
