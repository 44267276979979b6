import type { Task } from "normlab";
import {
  type Axis,
  type Frame,
  formatFixed,
  type LineChart,
  type Look,
  lineChart,
  type Plane,
  type Series,
  textMark,
  withHalo,
} from "../charts/index.ts";
import type { Field } from "../result-field.ts";

const MAX_POINTS = 200;
const WINDOWS_PER_RUN = 40;
/** A loss this many times the letter-frequency loss leaves the chart, which it would otherwise flatten. */
const CEILING = 2;

export interface Curve extends Look {
  /** Steps. */
  x: number[];
  y: number[];
  fieldAt?: Series["fieldAt"];
  overflowStep: number | null;
  endLabel?: string;
}

export type Points = Pick<Curve, "x" | "y" | "fieldAt">;

/** What a model's loss is held against. */
export interface Baselines {
  task: "text" | Task;
  /** For a task, the loss of guessing. */
  letterFrequencyLoss: number;
  /** Not a number for a task, and missing from a result that an earlier release saved. */
  letterPairLoss?: number;
}

/** The level lines of a chart of losses, the highest first. On a short text, that is the table of letter pairs. */
export function levels({ task, letterFrequencyLoss, letterPairLoss = Number.NaN }: Baselines) {
  return [
    { label: task === "text" ? "Letter frequencies" : "Picking at random", y: letterFrequencyLoss },
    ...(Number.isFinite(letterPairLoss) ? [{ label: "Letter pairs, held out", y: letterPairLoss }] : []),
  ].sort((a, b) => b.y - a.y);
}

export function baselineSentence({ letterFrequencyLoss }: Pick<Baselines, "letterFrequencyLoss">): string {
  return `Letter frequencies alone give ${formatFixed(letterFrequencyLoss)}.`;
}

/** `outcome` says who has beaten the table, which means something only if the table beats letter frequencies. */
export function letterPairSentence(loss: number, letterFrequencyLoss: number, outcome: string): string {
  if (!Number.isFinite(loss)) return "";
  const table = `A table of letter pairs gives ${formatFixed(loss)} on held-out text`;
  return loss < letterFrequencyLoss
    ? `${table}, and ${outcome}.`
    : `${table}, which is no better than letter frequencies, so on this text it is no bar to clear.`;
}

export function stepAxis(totalSteps: number, log = false): Axis {
  return { label: log ? "Step (log scale)" : "Step", integer: true, log, min: log ? 1 : 0, max: totalSteps };
}

/** How many steps a drawn training loss is the mean of. */
function smoothingWindow(steps: number): number {
  return Math.ceil(steps / WINDOWS_PER_RUN);
}

/**
 * Trailing means of a value of every step, at up to 200 steps, the last among them. For a log axis, the window and the
 * gaps start at one step, so that the first steps can be told apart.
 */
export function smoothed(list: Field<readonly number[]>, totalSteps: number, log = false): Points {
  const values = list.value ?? [];
  const upTo = (most: number, step: number, share: number) => (log ? Math.min(most, Math.ceil(step / share)) : most);
  const x: number[] = [];
  for (let step = 1; step < values.length; step += upTo(Math.ceil(totalSteps / MAX_POINTS), step, 20)) x.push(step);
  if (values.length > 0) x.push(values.length);
  const windowAt = (step: number) =>
    values.slice(Math.max(0, step - upTo(smoothingWindow(totalSteps), step, 10)), step);
  const y = x.map(windowAt).map((recent) => recent.reduce((sum, value) => sum + value, 0) / recent.length);
  // A mean's window depends on the number of steps, which may differ by student.
  const isPlain = smoothingWindow(totalSteps) === 1;
  return { x, y, fieldAt: (index) => (isPlain ? list.along("Step", index, index + 1) : undefined) };
}

export function smoothingNote(steps: number, log = false): string {
  return smoothingWindow(steps) > 1 ? `, mean of ${log ? "up to " : ""}${smoothingWindow(steps)} steps` : "";
}

/** An axis that suits all of these losses, so that charts of them can share it. */
export function lossAxis(losses: readonly number[], baselines: Baselines): Axis {
  const baseline = baselines.letterFrequencyLoss;
  const label = "Loss (nats)";
  const finite = losses.filter(Number.isFinite);
  const ceiling = CEILING * Math.max(baseline, 1);
  const low = Math.min(...levels(baselines).map(({ y }) => y), ...finite);
  const shown = finite.filter((loss) => loss <= ceiling);
  if (finite.length > 0 && shown.length === 0) return { label, log: true };
  const highest = Math.min(levels(baselines)[0]?.y ?? baseline, ceiling);
  const high = shown.length < finite.length ? ceiling : Math.max(highest, ...shown);
  const margin = Math.max(0.05 * (high - low), 0.05);
  // The lower level's label stands under its line, where no curve comes until late, and the upper's above its line.
  const forLabel = (levels(baselines)[1]?.y ?? high) - 0.12 * (high - low);
  return {
    label,
    min: Math.max(0, Math.min(low - margin, forLabel)),
    max: Math.max(high + margin, highest + 0.14 * (high - low)),
  };
}

/** Labelled inside the chart: runs end on these lines, and their own labels need those places in the margin. */
function levelLines(baselines: Baselines, x: Axis): Pick<LineChart, "rules" | "marks"> {
  // Curves start high and end low, which leaves these corners free. On a log axis they come down late. One label
  // stands above the upper line and one under the lower, so that neither can be read as the other's.
  const labelOf = ({ toY, left, right }: Plane, { label, y }: { label: string; y: number }, isUpper: boolean) => {
    const text = `${label}: ${formatFixed(y)}`;
    return isUpper && !x.log
      ? textMark(text, right, toY(y) - 19, { anchor: "end" })
      : textMark(text, left + 4, toY(y) + (isUpper ? -9 : 10), { anchor: "start" });
  };
  return {
    rules: levels(baselines).map(({ y }) => ({ y, label: "" })),
    marks: (plane) =>
      plane.clipped(withHalo(levels(baselines).map((level, index) => labelOf(plane, level, index === 0)))),
  };
}

const seriesOf = ({ overflowStep, ...curve }: Curve): Series => ({
  ...curve,
  overflowAt: overflowStep,
  overflowText: `overflowed at step ${overflowStep}`,
});

export function lossChart(frame: Frame, curves: Curve[], axes: { x: Axis; y: Axis }, baselines: Baselines) {
  const top = axes.y.max ?? Number.POSITIVE_INFINITY;
  const series = curves.map(({ endLabel, ...curve }) => {
    const isOff = (curve.y.findLast(Number.isFinite) ?? 0) > top;
    return seriesOf({ ...curve, endLabel: `${endLabel ?? curve.label}${isOff ? " (off the chart)" : ""}` });
  });
  return lineChart(frame, { ...axes, series, ...levelLines(baselines, axes.x) });
}

export function accuracyChart(frame: Frame, curves: Curve[], x: Axis) {
  // A little over 1, so that a perfect run's line is not cut in half.
  return lineChart(frame, { x, y: { label: "Accuracy", min: 0, max: 1.02 }, series: curves.map(seriesOf) });
}

/** Final losses against the learning rate, or against another option, with a line for each variant. */
export function sweepChart(
  frame: Frame,
  lines: readonly (Look & Points)[],
  { x, y }: { x: Axis; y: Axis },
  baselines: Baselines,
) {
  const ticks = [...new Set(lines.flatMap((line) => line.x))].sort((a, b) => a - b);
  const ends = x.log ? { min: Math.min(...ticks) / 1.2, max: Math.max(...ticks) * 1.2 } : {};
  return lineChart(frame, {
    x: { ...x, ...ends, ticks },
    y,
    series: lines.map((line) => ({ ...line, dots: true })),
    rules: levels(baselines),
  });
}
