import type { Batch, Model, ModelConfig, ResolvedConfig } from "./model.ts";
import type { CircuitOperation } from "./placement.ts";

/** A created model or a training run. */
export type Subject = Pick<Model, "config" | "parameters" | "taps" | "trace">;

export interface NormProbeOptions {
  /** Up to 256 vectors of one length, which is at most 256. */
  vectors: readonly ArrayLike<number>[];
  /** What arrives at the norm's output. */
  gradient: ArrayLike<number>;
  /** "layer" unless given. */
  norm?: ResolvedConfig["norm"];
}

/** One vector's way through a fresh norm, and the gradient's way back. */
export interface NormProbe {
  /** What is rescaled: for LayerNorm the vector less its mean, and otherwise the vector itself. */
  centred: number[];
  output: number[];
  /** The gradient at the input. */
  passed: number[];
  /** The part of the gradient that the rescaling acts on, and the factor: passed = factor · kept. DyT has no one factor. */
  kept: number[];
  factor: number;
}

/** One operation on the skip path, as the triangle of the origin and the stream before and after it. */
export interface Move {
  /** An update adds to the stream, a scale multiplies it, and a curve is a function such as tanh. */
  kind: "update" | "norm" | "scale" | "curve";
  block: number;
  /** Of the stream after it. */
  length: number;
  /** The length of the difference that it makes. */
  distance: number;
  /** The angle between the stream before and after, in radians. NaN if either has length 0. */
  turn: number;
  /** Between the stream after it and the stream at the first boundary. */
  cosineWithStart: number;
}

export interface Walk {
  /** The stream's length at the first boundary. */
  start: number;
  moves: Move[];
}

export interface Junction extends Pick<CircuitOperation, "verb" | "class" | "block"> {
  /** Its index in `lab.circuit`. */
  operation: number;
  /** "skip": on the shortest way through the stack. "bypass": on another way that passes no sublayer. */
  road: "skip" | "bypass" | "branch";
  /** The junctions that it reads, by index. */
  inputs: number[];
}

/** Gradients are Frobenius norms over the batch, as multiples of that at the last boundary. */
export interface Roads {
  /** The operations on tokens, in the order in which they run. The first is the input, and `output` feeds the head. */
  junctions: Junction[];
  output: number;
  /** The junction at each boundary. */
  boundaryJunctions: number[];
  loss: number;
  /** At each boundary: of all the streams that cross it, summed. */
  boundaries: number[];
  /** At each junction's result, from all that read it. */
  totals: number[];
  /** `[j][k]`: what junction j sends back to its input k. */
  wires: number[][];
}

export interface Head {
  /** `[query][key]` */
  weights: number[][];
  /** The largest score that is not masked. */
  maxScore: number;
  /** The mean over queries of the largest weight: 1 for a one-hot map. */
  peak: number;
  /** The mean weight on tokens that follow an earlier copy of the query's token. NaN where no token repeats. */
  stripe: number;
}

export interface AttentionInside {
  /** `[block][head]`, of each block's first attention. A block without one has no heads. */
  heads: Head[][];
  /** Per boundary: the cosine between each two tokens, and its mean over pairs of different tokens. */
  similarity: { cosines: number[][]; mean: number }[];
}

interface Call extends Pick<CircuitOperation, "block" | "line" | "column"> {
  /** As in the names of parameters and taps: "blocks.3.blend1". */
  name: string;
}

export interface LearnedWiring {
  learned: (Call & { values: number[] })[];
  /** The weights are means over the tokens, and the sources are indices in `lab.circuit`. */
  blends: (Call & { weights: number[]; sources: number[] })[];
}

/** A call whose parameters training can never change. */
export interface StuckCall extends Pick<CircuitOperation, "verb" | "class" | "block" | "line" | "column"> {
  /** "unconnected": its result never reaches the head. "no gradient": it does, but none ever comes back. */
  reason: "unconnected" | "no gradient";
}

export interface PictureApi {
  probeNorm(options: NormProbeOptions): NormProbe[];
  /** Follows the last of `tokens` through the blocks. */
  streamWalk(model: Subject, tokens: ArrayLike<number>): Walk;
  /** With `branches: "closed"`, every sublayer's call is detached, which leaves the forward pass as it is. */
  gradientRoads(model: Subject, batch: Batch, options?: { branches?: "open" | "closed" }): Roads;
  insideAttention(model: Subject, tokens: ArrayLike<number>): AttentionInside;
  /** Each call of `learned` and of `blend`, in the order in which they run. */
  learnedWiring(model: Subject, tokens: ArrayLike<number>): LearnedWiring;
  stuckCalls(config: ModelConfig): StuckCall[];
}
