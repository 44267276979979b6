import { readFileSync } from "node:fs";
import { env, InferenceSession, Tensor } from "onnxruntime-web";

/** A BERT encoder's forward pass on the wasm back end, with every graph optimisation. */
export async function onnxEncoder(path: string, ids: number[], threads = 1): Promise<() => Promise<Float32Array>> {
  env.wasm.numThreads = threads;
  const options = { executionProviders: ["wasm"], graphOptimizationLevel: "all" } as const;
  const session = await InferenceSession.create(readFileSync(path), options);
  const row = (values: number[]) => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
  const feeds = { input_ids: row(ids), attention_mask: row(ids.map(() => 1)), token_type_ids: row(ids.map(() => 0)) };
  return async () => (await session.run(feeds)).last_hidden_state.data as Float32Array;
}
