import { type Batch, defaultText, type Lab, type ModelConfig, type Tensor } from "normlab";

export interface Workload {
  layers: number;
  width: number;
  heads: number;
  context: number;
  batchSize: number;
}

export const workloads = {
  small: { layers: 8, width: 32, heads: 2, context: 32, batchSize: 8 },
  medium: { layers: 12, width: 64, heads: 4, context: 64, batchSize: 4 },
} satisfies Record<string, Workload>;

export const VOCAB = 64;
export const LEARNING_RATE = 1e-3;

/** All that a peer needs to train normlab's model from normlab's weights. */
export interface Task extends Workload {
  placement: string;
  vocab: number;
  learningRate: number;
  parameters: Record<string, Tensor>;
  batches: { inputs: number[][]; targets: number[][] }[];
}

/** Takes one Adam step on the next of the task's batches, and returns the loss from before it. */
export type Stepper = () => number | Promise<number>;

export const mobyDick = defaultText;

export function configOf({ batchSize: _, ...shape }: Workload): ModelConfig {
  return { ...shape, vocab: VOCAB };
}

/** Consecutive windows of Moby-Dick, folded onto the vocabulary: real text, so that there is something to learn. */
export function batchesOf({ context, batchSize }: Workload, most = 64): Task["batches"] {
  const tokens = Array.from(mobyDick, (character) => character.charCodeAt(0) % VOCAB);
  const count = Math.min(most, Math.floor((tokens.length - 1) / (context * batchSize)));
  const rowsFrom = (batch: number, offset: number) =>
    Array.from({ length: batchSize }, (_, row) => {
      const start = (row * count + batch) * context + offset;
      return tokens.slice(start, start + context);
    });
  return Array.from({ length: count }, (_, batch) => ({ inputs: rowsFrom(batch, 0), targets: rowsFrom(batch, 1) }));
}

export function cycle<Item>(items: readonly Item[]): () => Item {
  let next = 0;
  return () => items[next++ % items.length];
}

/** The model lives as long as the topic's process. */
export function normlabStepper(lab: Lab, config: ModelConfig, batches: Batch[], learningRate = LEARNING_RATE) {
  const model = lab.createModel(config);
  const nextBatch = cycle(batches);
  return () => model.step(nextBatch(), { learningRate }).loss;
}
