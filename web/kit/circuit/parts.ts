// How a diagram shows one operation: its kind of mark, its words and its wires.
import { formatTick } from "../charts/format.ts";
import { foldedBehind, wiredInputs } from "./folding.ts";
import { isParameter, type Operation, type Schematic } from "./schematic.ts";

export interface PartInput {
  value: number;
  /** Written beside its arrow: "−", "÷", or a keyword of attention. */
  note?: string;
  /** The circuit's edges that its wire stands for. */
  edges: { reader: number; port: number }[];
}

export interface Part {
  /** The operation whose result it gives. */
  value: number;
  /** "weighted" multiplies by a folded weight, and "gain" by a constant or a parameter. */
  kind: "norm" | "sublayer" | "matrix" | "function" | "gain" | "weighted" | "blend" | "sum" | "product";
  inputs: PartInput[];
  /** In a gain, "#" stands for the value of the operation `parameter`. */
  label: string;
  parameter?: number;
  notes: string[];
  block: number | null;
  /** The program's lines that make it, its own first. */
  lines: number[];
}

/** Whether it scales or shifts one wire. The highway knows no parameters, so there that is a product of one input. */
export const isGain = ({ kind, inputs }: Part) =>
  kind === "gain" || kind === "weighted" || (kind === "product" && inputs.length === 1);

export const NORM_NAMES = {
  layer: { short: "LN", full: "LayerNorm" },
  rms: { short: "RMS", full: "RMSNorm" },
  dyt: { short: "DyT", full: "DyT" },
};

export const formatFactor = (factor: number, digits = 3) => formatTick(Number(factor.toPrecision(digits)));

function scaleLabel({ factor, offset }: Operation): string {
  if (factor === -1 && offset !== 0) return `${formatFactor(offset)} − input`;
  const shift = offset === 0 ? "" : `${offset < 0 ? "−" : "+"} ${formatFactor(Math.abs(offset))}`;
  return `${factor === 1 && shift ? "" : `× ${formatFactor(factor)}`} ${shift}`.trim();
}

function parameterLabel({ verb, factor }: Operation, parameter: Operation, isFirst: boolean): string {
  const value = parameter.class === "numbers" && parameter.shape === "number" ? formatFactor(parameter.factor) : "#";
  if (verb === "product") return `${parameter.shape === "channel" ? "⊙" : "×"} ${value}`;
  if (verb === "quotient") return isFirst ? `${value} ÷ input` : `÷ ${value}`;
  return factor > 0 ? `+ ${value}` : isFirst ? `${value} − input` : `− ${value}`;
}

/** What last shaped some weights, and whether they depend on the token: "Softmax, per token". */
function weightsInWords(behind: Operation[]): string {
  const [weight] = behind as [Operation];
  const maker = behind.find((each) => each.class === "curve") ?? behind.find((each) => each.class === "numbers");
  if (isParameter(weight)) return maker?.label ?? "";
  return maker?.class === "curve" ? `${maker.label}, per token` : "Per token";
}

function inputNote({ verb, factor, given }: Operation, port: number): string | undefined {
  if (port === 0) return undefined;
  return verb === "sum" && factor < 0 ? "−" : verb === "quotient" ? "÷" : given?.[port - 1];
}

function notesOf({ inside = [], factor, owner, tap }: Operation): string[] {
  const isBorrowed = Boolean(owner) && !tap.startsWith(`${owner}.`);
  return [...inside, factor === 1 ? "" : `gain ${formatFactor(factor)}`, isBorrowed ? "shared" : ""].filter(Boolean);
}

/** `normName` is that of the model's own norm. */
export function partOf(schematic: Schematic, value: number, normName: string): Part {
  const { operations } = schematic;
  const operation = operations[value] as Operation;
  const { verb, label, block, line, weight, center } = operation;
  const inputs = wiredInputs(operations, value).map(({ input, port }) => ({
    value: input,
    note: inputNote(operation, port),
    edges: [{ reader: value, port }],
  }));
  const parameter = operation.inputs.find((input) => isParameter(operations[input] as Operation));
  const folded = weight ?? parameter;
  const behind = folded === undefined ? [] : foldedBehind(schematic, folded);
  const part = {
    value,
    inputs,
    label,
    notes: [],
    block,
    lines: [...new Set([line, ...behind.map(({ line }) => line)])],
  };
  const weights = weight === undefined ? [] : [weightsInWords(behind)];

  if (verb === "blend")
    return { ...part, kind: "blend", label: `${label} of ${operation.inputs.length - 1}`, notes: weights };
  if (weight !== undefined) return { ...part, kind: "weighted", label: "× weight", notes: weights };
  switch (operation.class) {
    case "sum":
    case "scale": {
      if (verb === "scale") return { ...part, kind: "gain", label: scaleLabel(operation) };
      if (parameter === undefined) return { ...part, kind: operation.class === "sum" ? "sum" : "product" };
      const written = parameterLabel(operation, operations[parameter] as Operation, parameter === operation.inputs[0]);
      const plain = inputs.map((input) => ({ ...input, note: undefined }));
      return { ...part, kind: "gain", inputs: plain, label: written, parameter };
    }
    case "norm":
      return {
        ...part,
        kind: "norm",
        label: center ? NORM_NAMES.layer.full : center === false ? NORM_NAMES.rms.full : normName,
      };
    case "sublayer":
      return { ...part, kind: "sublayer", notes: notesOf(operation) };
    case "matrix": {
      const width = operation.shape === "stream" ? [] : [`to ${operation.width}`];
      return { ...part, kind: "matrix", notes: [...width, ...notesOf(operation)] };
    }
    default:
      return {
        ...part,
        kind: "function",
        label: verb === "power" ? `${label} ${formatFactor(operation.factor)}` : label,
      };
  }
}
