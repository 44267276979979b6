import type { Wiring } from "../wiring/equation.ts";

export type { Wiring };

/** A wiring in a few lines of Python, such as "x = x + F(norm(x))". */
export type WiringProgram = {
  program: string;
  /** What charts and exports call it. It changes no result. */
  name?: string;
} & Partial<Record<keyof Wiring, never>>;

/** A name from `lab.catalogue()`, a "custom:…" string, a program, or a wiring whose norms default to off and scales to 1. */
export type Placement = string | Partial<Wiring> | WiringProgram;

export interface PlacementPreset {
  name: string;
  label: string;
  /** Two sentences: what it fixes, and who uses it. */
  description: string;
  source: string;
  url: string;
}

export interface CatalogueEntry extends PlacementPreset {
  /** The heading that it is listed under, such as "Several streams". */
  group: string;
  program: string;
}

/** What a function is to those who analyse or draw a wiring, and need not know each one. */
export type FunctionClass =
  | "input"
  | "norm"
  | "sublayer"
  | "matrix"
  /** Learned or fixed numbers. */
  | "numbers"
  /** Bends each number, or each token's numbers. */
  | "curve"
  | "detach"
  /** Joins, divides or averages channels. */
  | "channels"
  /** Adds values. */
  | "sum"
  /** Multiplies a value. */
  | "scale"
  /** Worked out while the model is built, so it leaves no operation. */
  | "building";

/** A function or an operator of the wiring language. */
export interface LanguageFunction {
  name: string;
  class: FunctionClass;
  /** How to call it. An operator has none. */
  usage: string;
  /** What a diagram calls it. */
  label: string;
  /** PyTorch's name for it, if PyTorch has it. */
  pytorch: string;
  keywords: string[];
}

/** One call or operator of a program, in one block. */
export interface CircuitOperation {
  /** The name of one of `lab.functions()`. */
  verb: string;
  class: Exclude<FunctionClass, "building">;
  /** The operations whose results it reads, by index. A blend's weights come first. */
  inputs: number[];
  /** Of its result: [tokens, d], [tokens, width] for another width, [width] or [1]. */
  shape: "stream" | "token" | "channel" | "number";
  width: number;
  /**
   * A scale is factor · input + offset, and a sum is first + factor · second. Otherwise it is a power's exponent,
   * Sinkhorn's steps, the first of some numbers, or the gain. The part that a split gives starts at channel `offset`.
   */
  factor: number;
  offset: number;
  /** Of attention: the keyword of each input after the first. */
  given: string[];
  /** Of a norm: its keyword, or null for the model's kind of norm. */
  center: boolean | null;
  /** The start of its parameters' names, which is another call's if they are shared. */
  owner: string;
  /** Null before and after the loop over blocks. */
  block: number | null;
  /** The name under which `trace` gives its result. */
  tap: string;
  /** In the program's text. */
  line: number;
  column: number;
}

/** A program with its loops unrolled and its constants worked out. */
export interface Circuit {
  /** In the order in which they run. The first is the input. */
  operations: CircuitOperation[];
  /** How many have run by the start of the loop over blocks, by the end of each block, and in all. */
  stageEnds: number[];
  /** The operation whose result is x at each boundary, and at the end. */
  boundaries: number[];
  output: number;
}

export interface PlacementApi {
  /** The first ten presets, each of which `wiring` can describe. */
  placements(): PlacementPreset[];
  /** Every preset. Later releases only append to this list. */
  catalogue(): CatalogueEntry[];
  /**
   * What a placement does in each of `layers` blocks. One that does not fit the one equation is `unsupported`.
   * `width` (64) matters only to a program that uses d.
   */
  wiring(placement: Placement, options: { layers: number; width?: number }): Wiring[];
  /** Every function and operator of the wiring language. */
  functions(): LanguageFunction[];
  /** What any placement does, operation by operation. */
  circuit(placement: Placement, options: { layers: number; width?: number }): Circuit;
}
