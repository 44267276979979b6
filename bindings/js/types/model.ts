import type { OptionValues } from "../model-options.ts";
import type { DepthOptions, DepthUse, PredictionOptions, Predictions } from "./depth.ts";
import type { Placement } from "./placement.ts";
import type { MatrixLike, Tensor } from "./tensor.ts";

/** A config with every default filled in. `modelOptions` describes each key. */
export interface ResolvedConfig extends OptionValues {
  placement: Placement;
}

export type ModelConfig = Pick<ResolvedConfig, "vocab" | "context" | "layers" | "width" | "heads"> &
  Partial<ResolvedConfig>;

/** Equal-length rows of token ids, up to `context` long. */
export interface Inputs {
  inputs: readonly ArrayLike<number>[];
  /** Each token's row of `embed.types`; 0 unless given. */
  types?: readonly ArrayLike<number>[];
  targets?: readonly ArrayLike<number>[];
}

export interface Batch extends Inputs {
  targets: readonly ArrayLike<number>[];
}

/** What can be measured without the weights' gradients. A statistic that is undefined is NaN. */
export interface StreamProfile {
  loss: number;
  /** Per boundary (layers + 1 entries): the mean L2 norm of a token. */
  stream: number[];
  meanSquare: number[];
  /** Per boundary: the population variance of all elements. */
  streamVariance: number[];
  /** Per boundary: streamVariance[0] + n · branchVariance after n sublayers, as if branches were independent. */
  predictedVariance: number[];
  /** Per boundary: the Frobenius norm of ∂loss/∂x over the batch. */
  streamGradient: number[];
  /** Only where nothing reads x at some boundary: the gradient of all the streams that cross each, summed. */
  allStreamsGradient?: number[];
  /** Per boundary: the mean cosine between different positions of one sequence. */
  tokenSimilarity: number[];
  /** Per block: the mean angle, in radians, between the block's input and output. */
  turn: number[];
  /** Per block: the magnitude of what attention adds to the stream. */
  attentionUpdate: number[];
  /** Per block: the magnitude of what the feed-forward sublayer adds to the stream. */
  ffnUpdate: number[];
  /** Per block: the largest attention score that is not masked, after scaling. */
  maxAttentionLogit: number[];
  /** Per block: the entropy of the attention weights in nats, as the mean over sequences, heads and queries. */
  attentionEntropy: number[];
  /** The mean variance of what a sublayer adds. */
  branchVariance: number;
  /** The magnitude after any final norm. */
  outputMagnitude: number;
}

export interface Profile extends StreamProfile {
  /** Per block: the norm of the gradient over the block's parameters. */
  weightGradient: number[];
  /** Per block: the norm of the gradient of `ffn.down.weight`. */
  downGradient: number[];
  /** The RMS change of the logits after one step of a fresh Adam at 1e-5. */
  updateSize: number;
}

export interface HiddenStates {
  /** layers + 1 tensors of [rows, tokens, width]; 0 is the first block's input. */
  boundaries: Tensor[];
  /** After any final norm. */
  output: Tensor;
}

export interface StepOptions {
  learningRate: number;
  /** Gradients with a larger global norm are scaled down to it. */
  clip?: number;
  /** Decoupled (AdamW), on matrices and embeddings only. */
  weightDecay?: number;
  /** "adam" unless given. "muon" is for the blocks' matrices, with Adam at the same rate on the rest. */
  optimizer?: "adam" | "sgd" | "muon";
  /** Adam's: [0.9, 0.98] and 1e-8 unless given. */
  betas?: readonly [number, number];
  adamEps?: number;
  /** 0.9 for SGD and 0.95 for Muon, unless given. */
  momentum?: number;
  /** Adds zLoss · mean(logsumexp(logits)²) to what is differentiated. The loss that is reported leaves it out. */
  zLoss?: number;
}

export interface ModelDescription {
  config: Readonly<ResolvedConfig>;
  parameterCount: number;
  shapes: Record<string, number[]>;
}

export interface TapOptions {
  /** Names from `taps()`. */
  taps: readonly string[];
  /** Gives the loss, and its gradient with respect to each tap, too. */
  gradients?: boolean;
  /** Draws the projection, for a pretrained model whose objective is one. 0 unless given. */
  seed?: number;
}

export interface Trace {
  values: Record<string, Tensor>;
  /** Empty unless they were asked for. */
  gradients: Record<string, Tensor>;
  loss?: number;
}

/** What a created model, a training run and a pretrained model all do. None of it changes the weights. */
export interface Passes {
  /** Logits, [rows, tokens, vocab]. */
  forward(batch: Inputs): Tensor;
  hiddenStates(batch: Inputs): HiddenStates;
  /** The name of every value inside the model, such as "blocks.3.attention.weights". */
  taps(): string[];
  /** Gradients need the batch's `targets`, except in a pretrained model, which has its own objective. */
  trace(batch: Inputs, options: TapOptions): Trace;
  predictions(batch: Inputs, options?: PredictionOptions): Predictions;
  /** How much each block matters, on the batch that `profile` takes. It costs about L forward passes. */
  depthUse(batch: Inputs, options?: DepthOptions): Promise<DepthUse>;
}

export interface Rewirable<Rewired> {
  /** The model's wiring as a rewiring program, ready to edit. */
  readonly program: string;
  /** The same weights under a program that calls the model's parts. The weights last until both are disposed. */
  rewire(program: string): Rewired;
}

/** It follows any change to the weights that it shares, and does not train. `config` is the original's. */
export interface RewiredModel extends Passes, Rewirable<RewiredModel>, Disposable {
  readonly config: Readonly<ResolvedConfig>;
  readonly parameterCount: number;
  profile(batch: Batch): Profile;
  dispose(): void;
}

export interface Model extends Passes, Rewirable<RewiredModel>, Disposable {
  readonly config: Readonly<ResolvedConfig>;
  readonly parameterCount: number;
  parameters(): Record<string, Tensor>;
  setParameters(values: Readonly<Record<string, MatrixLike>>): void;
  gradients(batch: Batch): { loss: number; gradients: Record<string, Tensor> };
  profile(batch: Batch): Profile;
  /** One step of the optimiser. Both numbers are from before the update, which is skipped if either is not finite. */
  step(batch: Batch, options: StepOptions): { loss: number; gradientNorm: number };
  dispose(): void;
}

export interface ModelApi {
  createModel(config: ModelConfig): Model;
  /** Checks a config and fills in its defaults, without allocating the model. */
  describeModel(config: ModelConfig): ModelDescription;
}
