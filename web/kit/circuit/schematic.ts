// A model's wiring, as its diagrams read it. This runs in workers too.
import type { Circuit, CircuitOperation, Lab, ModelConfig } from "normlab";

export interface Operation extends CircuitOperation {
  /** What the table of functions calls it. */
  label: string;
  /** The norms inside a sublayer, in words. */
  inside?: string[];
  /** The input that only weighs the others. It gets no wire, and the arithmetic behind it is not drawn. */
  weight?: number;
}

/** A circuit with all that the model adds to its program. A final norm is the last operation, on line 0. */
export interface Schematic extends Circuit {
  operations: Operation[];
}

/** Whether it is made of parameters alone, and so is the same for every token. */
export const isParameter = ({ shape }: CircuitOperation) => shape === "number" || shape === "channel";

/**
 * Finds the input that weighs an operation's others: a blend's first, or a product's one number for each token. A lone
 * gate is the idea of its wiring and is drawn in full, so a product's is folded only in a program that mixes streams.
 */
function weightFinder({ operations }: Circuit): (operation: CircuitOperation) => number | undefined {
  const mixes = operations.some(({ verb }) => verb === "blend" || verb === "split");
  const at = (value: number) => operations[value] as CircuitOperation;
  return ({ verb, inputs, width }) => {
    if (verb === "blend") return inputs.slice(1).every((input) => isParameter(at(input))) ? undefined : inputs[0];
    if (verb !== "product" || !mixes || width === 1 || inputs.some((input) => isParameter(at(input)))) return undefined;
    return inputs.find((input) => at(input).width === 1);
  };
}

export function schematicOf(lab: Lab, model: ModelConfig): Schematic {
  const { config, shapes } = lab.describeModel(model);
  const circuit = lab.circuit(config.placement, { layers: config.layers, width: config.width });
  const labels = new Map(lab.functions().map(({ name, label }) => [name, label]));
  const weightOf = weightFinder(circuit);
  const insideOf = ({ owner }: Operation) => {
    const has = (part: string) => `${owner}.${part}Norm.gain` in shapes;
    const heads = ["q", "k", "v"].filter(has).join(", ");
    return [heads && `${heads} norm`, has("inner") ? "inner norm" : ""].filter(Boolean);
  };
  const operations = circuit.operations.map((plain) => {
    const operation: Operation = { ...plain, label: labels.get(plain.verb) ?? plain.verb };
    const weight = weightOf(plain);
    if (weight !== undefined) operation.weight = weight;
    if (plain.class === "sublayer") operation.inside = insideOf(operation);
    return operation;
  });
  if (!config.finalNorm) return { ...circuit, operations };
  const finalNorm = { verb: "norm", class: "norm", label: "Norm", tap: "finalNorm.output", line: 0 } as const;
  const output = operations.push({ ...(operations[0] as Operation), ...finalNorm, inputs: [circuit.output] }) - 1;
  return { ...circuit, operations, output, stageEnds: circuit.stageEnds.with(-1, operations.length) };
}
