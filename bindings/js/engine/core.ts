import type { EngineMemory } from "../types/base-lab.ts";
import type { DepthQuestion, DepthUse, PredictionOptions } from "../types/depth.ts";
import type { Estimate } from "../types/estimate.ts";
import type { Guesses, Task, TrainingPoint } from "../types/experiments.ts";
import type { FrozenProfile, NormGain, SkipEffects } from "../types/frozen-model.ts";
import type { HiddenStates, Profile, ResolvedConfig, StepOptions } from "../types/model.ts";
import type { AttentionInside, LearnedWiring, NormProbe, Roads, StuckCall, Walk } from "../types/pictures.ts";
import type { CatalogueEntry, Circuit, LanguageFunction, Wiring } from "../types/placement.ts";
import type { Histogram, Summary } from "../types/statistics.ts";
import type { Tensor } from "../types/tensor.ts";
import type {
  Decomposition,
  Growth,
  Precision,
  PreNormWeights,
  SublayerTrace,
  TransformerBlock,
} from "../types/textbook.ts";

// What bindings/embind exports. Every argument must have been checked, with all defaults filled in.

export type Floats = Tensor["data"];

export interface CoreMatrix {
  rows: number;
  cols: number;
  data: Floats;
}

export interface CoreBatch {
  rows: number;
  tokens: number;
  inputs: Int32Array;
  targets?: Int32Array;
  types?: Int32Array;
}

/** A preset's name, or a program. With `releasedNames`, its parameters are named by their role in the one equation. */
export type CorePlacement = string | { program: string; releasedNames: boolean };

export interface CoreConfig extends Omit<ResolvedConfig, "placement"> {
  placement: CorePlacement;
  /** Frozen ones are packed and have no gradients. Streamed ones are frozen, and their matrices are not kept. */
  weights: "trainable" | "frozen" | "streamed";
  /** A program that calls the parts of the model which the rest describes. */
  rewiring?: string;
}

/** Stored numbers, `rows` × `columns`, of which `width` columns from `left` on are a parameter's rows from `first` on. */
export interface CorePiece extends Record<"rows" | "columns" | "left" | "width" | "first", number> {
  bytes: Uint8Array;
  /** Where the bytes lie, if they are in the engine's memory already. */
  address: number | undefined;
  dtype: string;
  /** They are rows of the parameter's transpose. */
  transposed: boolean;
  /** Added to each. */
  offset: number;
}

/** The first number of a piece that is not finite. */
export interface NonFinite {
  index: number;
  value: number;
}

export interface TextbookSizes {
  placement: CorePlacement;
  /** "given" has a sublayer that is the caller's. */
  block: "single" | "transformer" | "given";
  layers: number;
  width: number;
  hidden: number;
  tokens: number;
  scalarBytes: number;
}

/** src/wiring/syntax.h says what each kind holds. */
export interface Syntax {
  kind:
    | "number"
    | "name"
    | "word"
    | "unary"
    | "binary"
    | "compare"
    | "link"
    | "choice"
    | "call"
    | "apply"
    | "keyword"
    | "list"
    | "tuple"
    | "comprehension"
    | "over"
    | "index"
    | "slice"
    | "omitted"
    | "assign"
    | "if"
    | "loop"
    | "suite"
    | "forF";
  text: string;
  children: Syntax[];
  line: number;
  column: number;
}

export interface ParsedProgram {
  before: Syntax[];
  block: Syntax[];
  after: Syntax[];
  releasedNames: boolean;
}

/** src/kernels/error.h. What does not apply is empty, or 0. */
export interface Refusal {
  refusal: Record<"path" | "problem" | "expected" | "got", string> &
    Record<"line" | "column" | "bytes", number> &
    Record<"known" | "blame", string[]> & { code: "invalid-argument" | "limit" | "unsupported" };
}

export type Outcome<T> = T | Refusal;

export interface Handle {
  delete(): void;
}

/** bind_pictures.cpp. The roads go by the state of their branches. */
export interface Pictures extends Record<"open" | "closed", Roads> {
  walk: Walk;
  attention: AttentionInside;
  learned: LearnedWiring;
}

/** With a `projectionSeed`, the loss is a projection of the output, and otherwise that on the batch's targets. */
export interface ModelHandle extends Handle {
  parameters(): Record<string, Tensor>;
  write(name: string, numbers: Floats): Outcome<undefined>;
  /** For a forward pass, which is the least that any call on a batch needs. */
  requireRoom(rows: number, tokens: number): Outcome<undefined>;
  forward(batch: CoreBatch): Outcome<Tensor>;
  hiddenStates(batch: CoreBatch): Outcome<HiddenStates>;
  taps(): string[];
  /** `taps` are indices. The tensors are their values, and then any gradients. */
  trace(
    batch: CoreBatch,
    taps: Int32Array,
    gradients: boolean,
    projectionSeed: number | undefined,
  ): Outcome<{ tensors: Tensor[]; loss?: number }>;
  gradients(batch: CoreBatch): Outcome<{ loss: number; gradients: Record<string, Tensor> }>;
  picture<Name extends keyof Pictures>(batch: CoreBatch, name: Name): Outcome<Pictures[Name]>;
  profile(batch: CoreBatch): Outcome<Profile>;
  step(batch: CoreBatch, options: StepOptions): Outcome<{ loss: number; gradientNorm: number }>;
  /** Of the original, if this is a rewiring itself. */
  rewire(program: string): Outcome<ModelHandle>;
  inspect(batch: CoreBatch, request: CoreRequest): Outcome<InspectionHandle>;
  // Only of a frozen model
  writePiece(name: string, piece: CorePiece): Outcome<NonFinite | undefined>;
  normGains(): Record<string, NormGain>;
}

/** The first two are only for a frozen model. */
export interface CoreRequest {
  profile?: { taps: Int32Array; gradients: boolean; projectionSeed: number | undefined };
  skipBlocks?: boolean;
  predictions?: Required<PredictionOptions>;
  depthUse?: Partial<Record<DepthQuestion, boolean>>;
}

export type CorePredictions = Record<"ids" | "probabilities", number[]>;

/** It has the fields that were asked for. */
export interface CoreInspection {
  profile: Omit<FrozenProfile, "objective">;
  tensors: Tensor[];
  skips: SkipEffects;
  predictions: CorePredictions;
  depthUse: Omit<DepthUse, "measure" | "tokens" | "guesses"> & { guesses: CorePredictions[] };
}

/** src/model/agenda.h. Advance before each need, and once at the end of what is written. */
export interface InspectionHandle extends Handle {
  partCount(): number;
  /** False if none was left. */
  writeNextPart(): Outcome<boolean>;
  needs(): { name: string; rows: number[] | undefined }[];
  advance(): Outcome<undefined>;
  take(piece: CorePiece): Outcome<NonFinite | undefined>;
  /** Whether more of the need is left to draw. */
  draw(): Outcome<boolean>;
  result(): CoreInspection;
}

export interface CorpusHandle extends Handle {
  describe(): { length: number; distinctCharacters: number; codePoints: number[]; letterFrequencyLoss: number };
  profile(config: CoreConfig, rows: number, seed: number): Outcome<Profile>;
  letterPairLoss(context: number): Outcome<number>;
  split(split: Split | undefined): void;
  heldOutCount(context: number): number;
}

/** Which data a study's run holds out, and the most sequences of it to read. src/training/source.h */
export interface Split {
  part: "validation" | "test";
  sequences: number;
}

export type CoreData = CorpusHandle | { task: Task; chains: number | undefined; split: Split | undefined };

/** `readings` are the monitor's fields in one list. */
export type CorePoint = Omit<TrainingPoint, "monitor"> & { readings?: number[] | undefined };

export interface OptimiserState {
  /** The updates made, and the place in the stream of batches as two 32-bit halves. */
  updates: number;
  random: number[];
  /** For each of the optimiser's arrays, a piece for each parameter. */
  optimizer: Floats[];
}

export interface TrainingHandle extends Handle {
  step(): Outcome<CorePoint>;
  /** src/training/training.h. Only the loss is measured without `accuracy`. */
  evaluate(
    accuracy: boolean,
  ): Outcome<Record<"loss" | "accuracy", number> & Record<"counted" | "right" | "folds", number[]>>;
  guesses(): Outcome<Guesses>;
  fixedBatch(): CoreBatch;
  heldOut(): CoreBatch;
  sample(prompt: ArrayLike<number>, length: number, temperature: number, seed: number): Outcome<number[]>;
  state(): OptimiserState;
  restore(steps: number, state: OptimiserState): void;
}

/** A thread's number and stack, and the places in the table of the functions that it calls. */
export type Helper = Record<"thread" | "stackTop" | "setStack" | "help", number>;

export interface Core {
  randn(count: number, options: object): Outcome<Float64Array>;
  norm(kind: "layer" | "rms", x: CoreMatrix, options: object): Outcome<Floats>;
  /** Without `branch`, returns what the sublayer receives. */
  residual(placement: CorePlacement, x: CoreMatrix, branch: CoreMatrix | undefined, options: object): Outcome<Floats>;
  blockWeights(options: object): Outcome<TransformerBlock["weights"]>;
  blockForward(weights: object, placement: CorePlacement, x: CoreMatrix): Outcome<Floats>;
  traceBlock(options: object): Outcome<Omit<SublayerTrace, "name">[]>;
  preNormWeights(options: object): Outcome<PreNormWeights>;
  growth(options: object): Outcome<Omit<Growth, "overflowLayer">>;
  decomposition(options: object): Outcome<Omit<Decomposition, "overflowLayer">>;
  precision(options: object): Outcome<Omit<Precision, "overflowLayer">>;

  summarize(x: CoreMatrix): Outcome<Summary>;
  histogram(x: CoreMatrix, options: object): Outcome<Histogram>;
  meanAndStd(runs: CoreMatrix): Outcome<{ mean: number[]; std: number[] }>;
  fitPowerLaw(x: Floats, y: Floats): Outcome<{ slope: number; coefficient: number }>;
  memory(): EngineMemory;
  // Only of a threaded engine
  expectThreads(count: number, callerMaySleep: boolean): Helper[];
  createRoom?(size: number): Outcome<Handle & { bytes: Uint8Array }>;

  presets(): (CatalogueEntry & { released: boolean })[];
  functions(): LanguageFunction[];
  wiring(placement: CorePlacement, layers: number, width: number): Outcome<Wiring[]>;
  circuit(placement: CorePlacement, layers: number, width: number): Outcome<Circuit>;
  probeNorm(norm: ResolvedConfig["norm"], vectors: CoreMatrix, gradient: number[]): Outcome<NormProbe[]>;
  stuckCalls(config: CoreConfig): Outcome<StuckCall[]>;
  checkProgram(placement: CorePlacement): Outcome<undefined>;
  parseProgram(placement: CorePlacement): Outcome<ParsedProgram>;

  /** An option that is undefined is among the `derived`. */
  describeModel(
    config: CoreConfig,
    withShapes: boolean,
  ): Outcome<{ derived: Partial<ResolvedConfig>; parameterCount: number; shapes: Record<string, number[]> }>;
  programOf(config: CoreConfig): Outcome<string>;
  createModel(config: CoreConfig, drawsWeights: boolean): Outcome<ModelHandle>;
  /** From UTF-8, or with a `vocab` from ids. */
  createCorpus(data: Uint8Array | Int32Array, vocab: number | undefined): Outcome<CorpusHandle>;
  requireContext(data: CoreData, context: number): Outcome<undefined>;
  createTraining(
    data: CoreData,
    config: CoreConfig,
    options: object,
  ): Outcome<{ run: TrainingHandle; model: ModelHandle }>;

  /** With `mustFit`, these refuse work that does not. */
  estimateModel(
    work: "model" | "forward" | "step" | "profile",
    config: CoreConfig,
    batch: { rows: number; tokens: number },
    stepOptions: object | undefined,
    mustFit: boolean,
  ): Outcome<Estimate>;
  estimateTextbook(work: string, sizes: TextbookSizes, mustFit: boolean): Outcome<Estimate>;
}
