// What flows along a diagram's wires. This runs in workers too.
import { sum } from "d3-array";
import type { Inputs, Lab, Passes, Tensor } from "normlab";
import { drawnWires } from "./folding.ts";
import { isParameter, type Operation, type Schematic } from "./schematic.ts";

/** The numbers that one trace may hold. A larger model is traced in parts. */
const TRACED_AT_ONCE = 2 ** 24;

/**
 * For each operation, the magnitude of its result, or the mean of one that is a parameter. NaN after an overflow, and
 * for arithmetic that the diagram folds away.
 */
export function measureWires(lab: Lab, model: Passes, schematic: Schematic, batch: Inputs): number[] {
  const { operations, boundaries } = schematic;
  const { isDrawn } = drawnWires(schematic);
  const wanted = [...operations.entries()].filter(
    ([value, operation]) => isDrawn[value] || isParameter(operation) || boundaries.includes(value),
  );
  const sizes = operations.map(() => Number.NaN);
  const tokens = sum(batch.inputs, ({ length }) => length);
  const count = Math.ceil(TRACED_AT_ONCE / (tokens * (operations[0] as Operation).width));
  for (let first = 0; first < wanted.length; first += count) {
    const some = wanted.slice(first, first + count);
    const { values } = model.trace(batch, { taps: some.map(([, { tap }]) => tap) });
    for (const [value, operation] of some) {
      const { data } = values[operation.tap] as Tensor;
      if (!data.every(Number.isFinite)) continue;
      const { mean, magnitude } = lab.summarize({ shape: [data.length / operation.width, operation.width], data });
      sizes[value] = isParameter(operation) ? mean : magnitude;
    }
  }
  return sizes;
}
