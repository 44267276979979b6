// Comparisons of runs that share their seeds.
import { criticalT, twoSidedP } from "./student.ts";

export const SIGNIFICANCE = 0.05;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function variance(values: readonly number[]): number {
  const centre = mean(values);
  return values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / (values.length - 1);
}

export interface PairedDifference {
  /** The mean over the seeds, and the ends of its 95% t interval. */
  difference: number;
  low: number;
  high: number;
  standardError: number;
  /** Two-sided. */
  p: number;
}

const minus = (values: readonly number[], others: readonly number[]) =>
  values.map((value, index) => value - (others[index] as number));

/** Takes a loss for each seed, in the same order in both lists. */
export function pairedDifference(losses: readonly number[], baseline: readonly number[]): PairedDifference {
  const differences = minus(losses, baseline);
  const freedom = differences.length - 1;
  const difference = mean(differences);
  const standardError = Math.sqrt(variance(differences) / differences.length);
  const reach = criticalT(SIGNIFICANCE, freedom) * standardError;
  // Two wirings that are one function would give 0 / 0.
  const p = difference === 0 ? 1 : twoSidedP(difference / standardError, freedom);
  return { difference, low: difference - reach, high: difference + reach, standardError, p };
}

/** Each p-value after Holm's correction. A comparison that could not be made is NaN, and counts among the others. */
export function holm(ps: readonly number[]): number[] {
  const rising = [...ps.entries()].filter(([, p]) => !Number.isNaN(p)).sort(([, a], [, b]) => a - b);
  const corrected = [...ps];
  let highest = 0;
  for (const [rank, [index, p]] of rising.entries()) {
    highest = Math.max(highest, Math.min(1, (ps.length - rank) * p));
    corrected[index] = highest;
  }
  return corrected;
}

type BySeedAndFold = readonly (readonly number[])[];

/**
 * The standard error that the choice of test data gives a mean difference. All seeds read the same data, so their
 * interval leaves this out. It is the folds' component in a two-way analysis of variance of seeds and folds.
 */
export function dataError(losses: BySeedAndFold, baseline: BySeedAndFold): number {
  const table = losses.map((folds, seed) => minus(folds, baseline[seed] ?? []));
  const foldMeans = (table[0] ?? []).map((_, fold) => mean(table.map((row) => row[fold] as number)));
  const residual = (mean(table.map((row) => variance(minus(row, foldMeans)))) * table.length) / (table.length - 1);
  return Math.sqrt(Math.max(0, variance(foldMeans) - residual / table.length) / foldMeans.length);
}

/**
 * Takes each contender's loss on each seed, the lowest mean first. A contender shares the rank of the best one without
 * a rank, unless the interval of its difference from that one lies above zero.
 */
export function ranksOf(contenders: readonly (readonly number[])[]): number[] {
  const ranks = new Map<number, number>();
  for (const [first, best] of contenders.entries()) {
    if (ranks.has(first)) continue;
    const rank = ranks.size + 1;
    for (const [index, losses] of contenders.entries())
      if (!ranks.has(index) && !(pairedDifference(losses, best).low > 0)) ranks.set(index, rank);
  }
  return contenders.map((_, index) => ranks.get(index) as number);
}
