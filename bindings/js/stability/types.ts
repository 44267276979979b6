import type { OptionValues } from "../model-options.ts";
import type { Guesses, TrainingData, TrainOptions } from "../types/experiments.ts";
import type { ResolvedConfig } from "../types/model.ts";
import type { StuckCall } from "../types/pictures.ts";
import type { Placement } from "../types/placement.ts";

export type Verdict = "learning" | "stalled" | "diverged";

/** A `TrainingRun`, or plain data saved from one. */
export interface RunRecord {
  readonly history: readonly { readonly loss: number; readonly diverged?: boolean; readonly accuracy?: number }[];
  readonly text: { readonly letterFrequencyLoss: number };
  /** Where the history has accuracies, the task whose rule applies: induction unless given. */
  readonly data?: TrainingData;
  /** With it, the verdict also tells whether the wiring can learn at all. */
  readonly config?: ResolvedConfig;
}

export interface RunVerdict {
  verdict: Verdict;
  /** The mean loss of the last 30 steps, or of the last quarter of a shorter run than 120. NaN after an overflow. */
  finalLoss: number;
  /** A final loss below this is learning: 0.95 of the letter-frequency loss. */
  learningBelow: number;
  /** Only for a task, whose verdict goes by it: the mean accuracy of the same steps. */
  finalAccuracy?: number;
  /** The rule, in words. */
  rule: string;
  /** Only where the run's wiring has calls that training can never change. */
  stuck?: StuckCall[];
  /** With `stuck`: whether those are all of its sublayers and matrices. Such a run is never "learning". */
  cannotLearn?: boolean;
}

type NumericKeys<Options> = {
  [Name in keyof Options]-?: NonNullable<Options[Name]> extends number ? Name : never;
}[keyof Options];

/** Any numeric option of a model or of its training. "beta1" and "beta2" are the two `betas`. */
export type StabilityAxis = NumericKeys<OptionValues> | NumericKeys<TrainOptions> | "beta1" | "beta2";

/**
 * Unless given, or set by a task's defaults, `steps` is 250 and `batchSize` 4.
 * An axis that is left out holds just train's option of that name, if that is given.
 */
export interface StabilityOptions extends TrainOptions {
  /** One panel each: "pre" and "post" unless given. */
  placements?: readonly Placement[];
  /** Six, from 5e-4 to 0.1, unless given. */
  learningRates?: readonly number[];
  /** What varies from row to row: "layers" unless given. A "seed" is added to both `seed` and `model.seed`. */
  axis?: StabilityAxis;
  /** The values of `axis`. */
  values?: readonly number[];
  /** What varies from column to column: "learningRate" unless given. */
  columnAxis?: StabilityAxis;
  /** The values of `columnAxis`. */
  columnValues?: readonly number[];
  /** Trains only the cells with these indices, in this order: the way to share a grid among workers. */
  only?: readonly number[];
}

export interface PlannedCell {
  /** The cell's place in the plan, which runs from coarse to fine. */
  index: number;
  /** The index of `placement` in `placements`. */
  panel: number;
  placement: Placement;
  learningRate: number;
  axis: StabilityAxis;
  value: number;
  /** Only where the columns are not learning rates. */
  column?: { axis: StabilityAxis; value: number };
}

export interface StabilityCell extends PlannedCell, RunVerdict {
  /** NaN after an overflow. */
  heldOutLoss: number;
  letterFrequencyLoss: number;
  /** On the same held-out text. NaN for a task. */
  letterPairLoss: number;
  /** The training loss of every step. */
  losses: number[];
  /** For a task: the accuracy of every step and, unless the run overflowed, its guesses at the end. */
  accuracies?: number[];
  guesses?: Guesses;
  layers: number;
  width: number;
  parameterCount: number;
}

/** Iterate to train the cells, one at a time. Nothing needs disposing. */
export interface StabilityGrid extends AsyncIterable<StabilityCell> {
  /** Every cell of the grid, whatever `only` says. */
  readonly plan: readonly PlannedCell[];
}

/** One placement at one rate, over the seeds. The losses are held-out ones, and NaN if a seed overflowed. */
export interface RateResult {
  learningRate: number;
  mean: number;
  min: number;
  max: number;
  seeds: number;
  /** How many of the seeds were learning. */
  learning: number;
}

export interface PlacementResult {
  panel: number;
  placement: Placement;
  label: string;
  parameterCount: number;
  /** By rising rate. */
  rates: RateResult[];
  /** Of the rates at which every seed was learning, the one with the lowest mean; null if there is none. */
  best: RateResult | null;
  /** The unbroken run of such rates around the best. */
  workingRange: { from: number; to: number } | null;
}

export interface PlacementComparison {
  /** The lowest best loss first. */
  ranking: PlacementResult[];
  /** Whether the 95% interval of each other placement's difference from the first, seed by seed, lies above zero. */
  clearWinner: boolean;
  /** The finding, the model's size and the caveat, in words. */
  summary: string;
}

export interface StabilityApi {
  /** It evaluates the run, which shows an overflow in the last update, unless `heldOutLoss` is given. */
  verdict(run: RunRecord, options?: { heldOutLoss?: number }): RunVerdict;
  stability(options: StabilityOptions): StabilityGrid;
  /** Takes the cells of one whole grid whose axis is "seed", with two seeds or more. */
  comparePlacements(cells: readonly StabilityCell[]): PlacementComparison;
}
