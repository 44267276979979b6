import type { PlacementComparison, PlacementResult } from "normlab";
import { formatFixed, formatTick, type Look, lineChart } from "../../kit/charts/index.ts";
import type { Fact, Panel } from "../../kit/index.ts";
import type { Field, WithField } from "../../kit/result-field.ts";
import { type Baselines, levels, lossAxis } from "../../kit/training/loss-chart.ts";

export type Contender = WithField<PlacementResult> & Look;

export function contenders(comparison: Field<PlacementComparison>, looks: readonly Look[]): Contender[] {
  const ranking = comparison.at("ranking");
  // The ranking's order differs by seed.
  return (ranking.value ?? []).map(
    (result) => ({ ...result, ...looks[result.panel], field: ranking.where("panel", result.panel) }) as Contender,
  );
}

/** A range that reaches an end of the grid may go on beyond it. */
export function rangeInWords({ from, to }: NonNullable<Contender["workingRange"]>, rates: Contender["rates"]): string {
  if (rates.length === 1) return `${formatTick(from)}, the only one tried`;
  const [isLowest, isHighest] = [from === rates[0]?.learningRate, to === rates.at(-1)?.learningRate];
  const range = from === to ? formatTick(from) : `${formatTick(from)} to ${formatTick(to)}`;
  if (isLowest && isHighest) return `${range}, all that were tried`;
  if (isLowest || isHighest) return `${range}, and perhaps ${isLowest ? "lower" : "higher"}`;
  return from === to ? `${range} only` : range;
}

export function comparisonFacts(all: Contender[]): Fact[] {
  return all.flatMap(({ label, style, best, workingRange, rates }): Fact[] => {
    if (!best || !workingRange) return [{ label, style, value: "no working rate" }];
    return [
      {
        label: `${label}, best at rate ${formatTick(best.learningRate)}`,
        style,
        value: `${formatFixed(best.mean)} (${formatFixed(best.min)} to ${formatFixed(best.max)})`,
      },
      { label: `${label}, working rates`, style, value: rangeInWords(workingRange, rates) },
    ];
  });
}

export function comparisonPanel(all: Contender[], summary: string, baselines: Baselines): Panel {
  const losses = all.flatMap(({ rates }) => rates.flatMap(({ min, max }) => [min, max]));
  const ticks = all[0]?.rates.map(({ learningRate }) => learningRate) ?? [];
  const ends = { min: Math.min(...ticks) / 1.2, max: Math.max(...ticks) * 1.2 };
  return {
    title: "Held-out loss by learning rate: the mean and range of the seeds",
    summary,
    holdsAxis: true,
    draw: (frame) =>
      lineChart(frame, {
        x: { label: "Learning rate", log: true, ...ends, ticks },
        y: lossAxis(losses, baselines),
        series: all.map(({ label, style, rates, field }) => ({
          label,
          style,
          dots: true,
          x: ticks,
          y: rates.map(({ mean }) => mean),
          fieldAt: (index) =>
            field
              .at("rates")
              .at(index)
              .at("mean")
              .placed({ name: "Learning rate", at: ticks[index] ?? 0 }),
          low: rates.map(({ min }) => min),
          high: rates.map(({ max }) => max),
        })),
        rules: levels(baselines),
        points: all.flatMap(({ best, style }) => (best ? [{ x: best.learningRate, y: best.mean, style }] : [])),
      }),
  };
}
