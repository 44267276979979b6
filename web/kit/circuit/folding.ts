// Which operations a diagram draws. Parameters and the arithmetic that makes weights are written on what they weigh.
import { isParameter, type Operation, type Schematic } from "./schematic.ts";

/** The inputs that reach it by wire, each with its place among all of its inputs. */
export function wiredInputs(operations: readonly Operation[], value: number): { input: number; port: number }[] {
  const { inputs, weight } = operations[value] as Operation;
  const weighing = weight === undefined ? -1 : inputs.indexOf(weight);
  return inputs
    .map((input, port) => ({ input, port }))
    .filter(({ input, port }) => port !== weighing && !isParameter(operations[input] as Operation));
}

export interface DrawnWires {
  isDrawn: boolean[];
  /** For each operation, the last one that reads it by wire, or -1. The head counts as one after them all. */
  lastReaders: number[];
}

const known = new WeakMap<Schematic, DrawnWires>();

export function drawnWires(schematic: Schematic): DrawnWires {
  const kept = known.get(schematic);
  if (kept) return kept;
  const { operations, boundaries, output } = schematic;
  const isDrawn = operations.map(() => false);
  const lastReaders = operations.map((_, value) => (value === output ? operations.length : -1));
  // A result that nothing reads is drawn as a dead end, unless it is an x that is there to be measured.
  const hasUse = new Set(boundaries);
  for (let value = operations.length - 1; value >= 0; value--) {
    const operation = operations[value] as Operation;
    // A split makes all of its parts, whether or not they are wanted.
    if (operation.verb === "split" && !hasUse.has(value) && value !== output) continue;
    for (const input of operation.inputs) hasUse.add(input);
    const isDeadEnd = !hasUse.has(value) && !isParameter(operation);
    isDrawn[value] = lastReaders[value] !== -1 || isDeadEnd || operation.class === "sublayer";
    if (!isDrawn[value]) continue;
    for (const { input } of wiredInputs(operations, value)) if (lastReaders[input] === -1) lastReaders[input] = value;
  }
  known.set(schematic, { isDrawn, lastReaders });
  return { isDrawn, lastReaders };
}

/** The operations that are folded into this input of a part, the nearest first. */
export function foldedBehind(schematic: Schematic, input: number): Operation[] {
  const { isDrawn } = drawnWires(schematic);
  const seen = new Set([input]);
  for (const value of seen)
    for (const earlier of schematic.operations[value]?.inputs ?? []) if (!isDrawn[earlier]) seen.add(earlier);
  return [...seen].map((value) => schematic.operations[value] as Operation);
}
