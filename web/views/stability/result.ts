import type { PlacementComparison, StabilityCell, StudyProgress, StudyResult } from "normlab";
import { is } from "../../kit/index.ts";
import { guessesShape } from "../../kit/training/guesses.ts";

const cell = is.partOf<StabilityCell>()({
  placement: is.placement,
  ...is.each(is.number, "index", "panel", "learningRate", "value"),
  ...is.each(is.number, "finalLoss", "heldOutLoss", "letterFrequencyLoss"),
  verdict: is.verdict,
  rule: is.text,
  losses: is.numbers,
  column: is.optional(is.object({ value: is.number })),
  ...is.each(is.optional(is.number), "letterPairLoss", "finalAccuracy"),
  accuracies: is.optional(is.numbers),
  guesses: is.optional(is.object(guessesShape)),
});

const rate = is.object(is.each(is.number, "learningRate", "mean", "min", "max"));
const workingRange = is.nullable(is.object({ from: is.number, to: is.number }));
const ranking = is.list(is.object({ panel: is.number, rates: is.list(rate), best: is.nullable(rate), workingRange }));

const studyRow = is.object({
  wiring: is.text,
  ...is.each(is.number, "layers", "parameterCount", "rate", "diverged", "loss", "min", "max", "accuracy"),
  ...is.each(is.number, "difference", "low", "high", "standardError", "dataError", "p", "pHolm"),
  rates: is.list(is.object(is.each(is.number, "rate", "loss"))),
  atEdge: is.boolean(),
  verdict: is.nullable(is.oneOf(["better", "worse", "unclear"])),
  silencingCosts: is.numbers,
});

/** All of a run that another study may use again. */
const studyRun = is.object({
  ...is.each(is.text, "key", "wiring"),
  loss: is.number,
  diverged: is.boolean(),
  ...is.each(is.optional(is.number), "accuracy", "stepSeconds"),
  ...is.each(is.optional(is.numbers), "folds", "silencingCosts"),
});

const progress = is.partOf<StudyProgress>()(is.each(is.number, "left", "secondsDone", "secondsLeft"));

const study = is.partOf<StudyResult>()({
  ...is.each(is.text, "engine", "finding", "method"),
  limits: is.list(is.text),
  data: is.object({ kind: is.text }),
  wirings: is.list(is.object({ name: is.text, placement: is.placement, letterPairLoss: is.number })),
  layers: is.numbers,
  seeds: is.number,
  finished: is.boolean(),
  runs: is.list(studyRun),
  rows: is.list(studyRow),
});

export const shape = is.object({
  /** Those trained so far, in the plan's order. A study has none. */
  cells: is.list(cell),
  finished: is.boolean(),
  /** In a finished comparison. */
  comparison: is.nullable(is.partOf<PlacementComparison>()({ ranking, summary: is.text })),
  /** In a finished league table: the measured time of a training step, for each placement. */
  stepSeconds: is.optional(is.numbers),
  study: is.optional(study),
  /** Until the study has finished. */
  progress: is.optional(progress),
});
export type Result = is.TypeOf<typeof shape>;
