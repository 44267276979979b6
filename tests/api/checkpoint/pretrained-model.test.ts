import { deviation } from "d3-array";
import { describe, expect, test } from "vitest";
import { simd as lab } from "../engines.ts";
import { worstError } from "./compare.ts";
import { f32, pack, tiny } from "./files.ts";

const gpt2 = tiny("gpt2");
const bert = tiny("bert");
const load = ({ config, weights }, options = {}) => lab.loadCheckpoint({ config, weights, ...options });

describe("a tensor larger than a chunk", () => {
  const [vocab, width] = [100_000, 12];
  const config = { ...gpt2.config, vocab_size: vocab, tie_word_embeddings: false };
  const tensors = {
    ...gpt2.tensors,
    "transformer.wte.weight": f32([vocab, width], Math.sin),
    "lm_head.weight": f32([vocab, width], (index) => Math.cos(index * index)),
  };
  const file = pack(tensors);

  test("is read from a Blob in pieces, with progress up to the total", async () => {
    const weights = new Blob([file]);
    const reads = [];
    weights.slice = (start, end) => {
      reads.push(end - start);
      return Blob.prototype.slice.call(weights, start, end);
    };
    const progress = [];
    using _model = await load({ config, weights }, { onProgress: (point) => progress.push(point) });
    const total = Object.values(tensors).reduce((sum, { bytes }) => sum + bytes.length, 0);
    expect(Math.max(...reads)).toBeLessThanOrEqual(2 ** 21);
    expect([progress[0], progress.at(-1)]).toEqual([0, total].map((loaded) => ({ loaded, total })));
    expect(progress.every(({ loaded }, index) => index === 0 || loaded > progress[index - 1].loaded)).toBe(true);
  });

  test("lands in the right rows of the embedding and of the transposed head", async () => {
    using pretrained = await load({ config, weights: file });
    const inputs = [[0, 43_689, 43_690, 87_380, vocab - 1]];
    const { boundaries, output } = pretrained.hiddenStates({ inputs });
    const numbers = (name) => new Float32Array(new Uint8Array(tensors[name].bytes).buffer);
    const [tokens, positions, head] = ["transformer.wte.weight", "transformer.wpe.weight", "lm_head.weight"].map(
      numbers,
    );
    const row = (values, index) => [...values.subarray(index * width, (index + 1) * width)];

    const embedded = inputs[0].flatMap((id, at) =>
      row(tokens, id).map((value, c) => value + positions[at * width + c]),
    );
    expect(worstError(boundaries[0].data, embedded, width)).toBeLessThan(1e-6);

    const losses = inputs[0].slice(1).map((target, at) => {
      const state = row(output.data, at);
      const logit = (id) => state.reduce((sum, value, c) => sum + value * head[id * width + c], 0);
      let partition = 0;
      for (let id = 0; id < vocab; id++) partition += Math.exp(logit(id));
      return Math.log(partition) - logit(target);
    });
    expect(pretrained.profile({ inputs }).loss).toBeCloseTo(losses.reduce((a, b) => a + b) / losses.length, 3);
  });
});

describe("loading", () => {
  test("stops at an abort, and frees the model", async () => {
    const { used } = lab.memory();
    const controller = new AbortController();
    const progress = [];
    const onProgress = (point) => progress.push(point) === 3 && controller.abort();
    await expect(load(gpt2, { onProgress, signal: controller.signal })).rejects.toMatchObject({ name: "AbortError" });
    expect(progress).toHaveLength(3);
    expect(lab.memory().used).toBe(used);
  });

  test("passes on a callback's own error, and frees the model", async () => {
    const { used } = lab.memory();
    const error = new Error("mine");
    const onProgress = () => {
      throw error;
    };
    await expect(load(gpt2, { onProgress })).rejects.toBe(error);
    expect(lab.memory().used).toBe(used);
  });

  test("agrees with describeCheckpoint", async () => {
    using model = await load(gpt2);
    const stored = Object.values(gpt2.tensors).reduce((count, { bytes }) => count + bytes.length / 4, 0);
    expect(model).toMatchObject(lab.describeCheckpoint({ config: gpt2.config }));
    expect(model).toMatchObject({ modelType: "gpt2", parameterCount: stored, config: { placement: "pre" } });
    expect(lab.describeCheckpoint({ config: { model_type: "gpt2" } }).parameterCount).toBe(124_439_808);
  });
});

describe("a pretrained model", () => {
  test("has a profile without the weights' gradients, and a seeded projection", async () => {
    using model = await load(bert);
    const profile = model.profile(bert.batch);
    for (const field of ["weightGradient", "downGradient", "updateSize"]) expect(profile).not.toHaveProperty(field);
    expect(model.profile(bert.batch, { seed: 0 })).toEqual(profile);
    expect(model.profile(bert.batch, { seed: 1 }).streamGradient).not.toEqual(profile.streamGradient);
  });

  test("has no language-model loss on one token", async () => {
    using model = await load(gpt2);
    const { loss, stream, streamGradient } = model.profile({ inputs: [[5]] });
    expect([loss, ...streamGradient].every(Number.isNaN)).toBe(true);
    expect(stream.every(Number.isFinite)).toBe(true);
  });

  test("skips blocks one at a time, and stops at an abort", async () => {
    using model = await load(gpt2);
    const controller = new AbortController();
    const progress = [];
    const onProgress = (point) => progress.push(point) === 2 && controller.abort();
    const skipping = model.skipBlocks(gpt2.batch, { onProgress, signal: controller.signal });
    await expect(skipping).rejects.toMatchObject({ name: "AbortError" });
    expect(progress).toEqual([1, 2].map((done) => ({ done, total: 3 })));
  });

  test("keeps two batches apart when their skips interleave", async () => {
    using model = await load(gpt2);
    const batches = gpt2.batch.inputs.map((row) => ({ inputs: [row] }));
    const alone = [await model.skipBlocks(batches[0]), await model.skipBlocks(batches[1])];
    expect(await Promise.all(batches.map((batch) => model.skipBlocks(batch)))).toEqual(alone);
  });

  test("skips blocks on the batch as it was at the call", async () => {
    using model = await load(gpt2);
    const batch = structuredClone(gpt2.batch);
    const skipping = model.skipBlocks(batch);
    batch.inputs[0].reverse();
    expect(await skipping).toEqual(await model.skipBlocks(gpt2.batch));
  });

  test("refuses a bad batch under the caller's operation", async () => {
    using model = await load(gpt2);
    expect(() => model.hiddenStates({ inputs: [[270]] })).toThrow(/^hiddenStates: .*270/);
    expect(() => model.profile({ inputs: [Array(49).fill(0)] })).toThrow(/^profile: .*48/);
    await expect(model.skipBlocks({ inputs: [[-1]] })).rejects.toThrow(/^skipBlocks: .*-1/);
  });

  test("frees its memory once, and then refuses", async () => {
    const { used } = lab.memory();
    const model = await load(gpt2);
    await model.skipBlocks(gpt2.batch);
    model.dispose();
    model[Symbol.dispose]();
    expect(lab.memory().used).toBe(used);
    expect(() => model.profile(gpt2.batch)).toThrow(expect.objectContaining({ code: "disposed" }));
    await expect(model.skipBlocks(gpt2.batch)).rejects.toMatchObject({ code: "disposed" });
  });
});

test("an index says which copy of a tensor counts, as in transformers", async () => {
  const name = "transformer.ln_f.bias";
  const stale = pack({ ...gpt2.tensors, [name]: f32([12], () => 9) });
  const files = { config: gpt2.config, weights: [stale, pack({ [name]: gpt2.tensors[name] })] };
  const homes = Object.fromEntries(Object.keys(gpt2.tensors).map((each) => [each, each === name ? "2" : "1"]));
  using whole = await load(gpt2);
  using sharded = await lab.loadCheckpoint({ ...files, index: { weight_map: homes } });
  const streamed = await lab.inspectCheckpoint({ ...files, index: { weight_map: homes }, ...gpt2.batch });
  expect(sharded.hiddenStates(gpt2.batch)).toEqual(whole.hiddenStates(gpt2.batch));
  expect(streamed.hiddenStates).toEqual(whole.hiddenStates(gpt2.batch));
  await expect(lab.loadCheckpoint(files)).rejects.toThrow("only an index can say which copy counts");
});

describe("the random twin", () => {
  test.each(["gpt2", "bert", "llama"])("of %s is createModel's model of that config and seed", (name) => {
    const { config, batch } = tiny(name);
    using twin = lab.createRandomTwin({ config, seed: 7 });
    using ordinary = lab.createModel({ ...lab.describeCheckpoint({ config }).config, seed: 7 });
    const [actual, expected] = [twin, ordinary].map((model) => model.hiddenStates(batch).output.data);
    expect(worstError(actual, expected, twin.config.width)).toBeLessThan(1e-5);
  });

  const SMOLLM = { ...tiny("llama").config, initializer_range: 0.04, num_hidden_layers: 8 };
  const PYTHIA = { model_type: "gpt_neox", vocab_size: 50_304, hidden_size: 128, num_attention_heads: 4 };
  test.each([
    ["nanotron's", { ...SMOLLM, is_llama_config: true }, true, 0.04, 0.04 / 4],
    ["Pythia's", { ...PYTHIA, num_hidden_layers: 6, intermediate_size: 512 }, true, 0.0559, 0.02946],
    ["a guess", SMOLLM, false, 0.04, 0.04],
    ["a guess, where initializer_range is 0", { ...SMOLLM, initializer_range: 0 }, false, 0.02, 0.02],
  ])("starts as training did: %s", (_, config, known, up, down) => {
    const described = lab.describeCheckpoint({ config });
    expect(described.start.known).toBe(known);
    using model = lab.createModel({ ...described.config, vocab: 2 });
    const matrices = Object.entries(model.parameters());
    const spread = (part: string) =>
      deviation(matrices.flatMap(([name, { data }]) => (name.endsWith(`${part}.weight`) ? [...data] : [])));
    expect(spread("ffn.up") / up).toBeCloseTo(1, 1);
    for (const part of ["ffn.down", "attention.out"]) expect(spread(part) / down).toBeCloseTo(1, 1);
  });

  test("knows nothing of the language", () => {
    using twin = lab.createRandomTwin({ config: gpt2.config });
    expect(twin.profile(gpt2.batch).loss).toBeCloseTo(Math.log(270), 1);
  });

  test("takes the objective of a model without a head, but no impossible one", () => {
    using twin = lab.createRandomTwin({ config: gpt2.config, objective: "projection" });
    expect(twin.profile(gpt2.batch).objective).toBe("projection");
    expect(() => lab.createRandomTwin({ config: bert.config, objective: "language-model" })).toThrow(/encoder/);
  });
});

test("targets are refused, not ignored", async () => {
  using model = await load(gpt2);
  expect(() => model.profile({ inputs: [[1, 2]], targets: [[2, 3]] })).toThrow("profile: targets must be left out");
});
