// Arranges the calls that one piece of a program's text makes as the rows of a map, layer by layer.
import { extent, groups, max, range, ticks } from "d3-array";
import type { CellAxis } from "../../kit/charts/index.ts";

export interface LayerRows<Row> {
  /** From the bottom. A layer that has fewer rows than another, or none, leaves gaps. */
  rows: (Row | undefined)[];
  axis: CellAxis;
}

/** Each layer's rows share the height of one unit on the axis. Rows outside the blocks have no ticks. */
export function byLayers<Row extends { block: number | null; name?: string }>(all: readonly Row[]): LayerRows<Row> {
  const [low, high = 0] = extent(all, ({ block }) => block);
  if (low === undefined) {
    const nameOf = (row: number) => (all[row]?.name ? `(${all[row].name})` : "");
    return { rows: [...all], axis: { label: "Outside the blocks", ticks: [], nameOf } };
  }
  const layers = new Map(groups(all, ({ block }) => block));
  const each = max(layers.values(), ({ length }) => length) ?? 1;
  const rows = range(low, high + 1).flatMap((block) => range(each).map((at) => layers.get(block)?.[at]));
  const nameOf = (row: number) => [low + 1 + Math.floor(row / each), rows[row]?.name].filter(Boolean).join(", ");
  const marked = ticks(low + 1, high + 1, 4).filter(Number.isInteger);
  return { rows, axis: { label: "Layer", first: low + 0.5 + 0.5 / each, step: 1 / each, ticks: marked, nameOf } };
}
