import { range } from "d3-array";
import {
  type Axis,
  type Frame,
  formatCount,
  formatTick,
  type HeatMap,
  heatMap,
  resolveAxis,
} from "../../kit/charts/index.ts";
import type { Field } from "../../kit/result-field.ts";
import { type Scrubber, withCursor } from "../../kit/training/scrubber.ts";
import { recordAt } from "./records.ts";

const COLUMNS = 200;

export interface StepMap extends Pick<HeatMap, "y" | "colour"> {
  records: readonly { step: number; values: readonly number[] }[];
  x: Axis;
  fieldAt(step: number, row: number): Field<number> | undefined;
}

/** A map over the steps. The records are unevenly spaced, so each column takes the one in force at its step. */
export function stepMap(frame: Frame, { records, x, y, colour, fieldAt }: StepMap, scrubber: Scrubber) {
  const steps = x.max ?? 1;
  const scale = x.log
    ? { forward: Math.log10, back: (power: number) => 10 ** power }
    : { forward: Number, back: Number };
  const count = x.log && steps > 1 ? COLUMNS : Math.min(steps, COLUMNS);
  const first = scale.forward(1);
  const gap = (scale.forward(steps) - first) / (count - 1) || 1;
  const columns = range(count)
    .map((column) => Math.round(scale.back(first + column * gap)))
    .filter((step) => step <= (records.at(-1)?.step ?? 0))
    .flatMap((step) => recordAt(records, step) ?? []);
  const ticks = resolveAxis({ ...x, min: 1 }, [], Math.max(2, frame.width / 90)).ticks.map(scale.forward);
  const chart = heatMap(frame, {
    values: columns.map(({ values }) => values),
    fieldAt: (column, row) => fieldAt(columns[column]?.step ?? 0, row),
    x: {
      label: x.label,
      first,
      step: gap,
      count,
      ticks,
      format: (position) => formatTick(scale.back(position)),
      nameOf: (column) => formatCount(columns[column]?.step ?? 0),
    },
    y,
    colour,
  });
  return withCursor(chart, scrubber, scale);
}
