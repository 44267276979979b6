import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { errorOf, largestDifference, plainProduct } from "./core-support.ts";
import { engines, simd } from "./engines.ts";

const [ROWS, TOKENS, HEADS, HEAD_WIDTH] = [2, 5, 3, 4];
const config = {
  vocab: 7,
  context: 6,
  layers: 2,
  width: 12,
  heads: HEADS,
  dtype: "f64",
  positions: "rope",
  qkNorm: true,
};
const batch = {
  inputs: [
    [0, 1, 2, 3, 4],
    [6, 6, 5, 0, 1],
  ],
  targets: [
    [1, 2, 3, 4, 5],
    [6, 5, 0, 1, 2],
  ],
};

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
/** A value for each sequence, head, query and key, in that order. */
const overPairs = (value) =>
  range(ROWS).flatMap((row) =>
    range(HEADS).flatMap((head) => range(TOKENS).flatMap((i) => range(TOKENS).map((j) => value(row, head, i, j)))),
  );
const dotsOf = (a, b) =>
  overPairs((row, head, i, j) => {
    const at = (token, channel) => ((row * TOKENS + token) * HEADS + head) * HEAD_WIDTH + channel;
    return sum(range(HEAD_WIDTH).map((channel) => a.data[at(i, channel)] * b.data[at(j, channel)]));
  });
const rowOf = (values, at: number) =>
  Array.from(values.slice(at - (at % TOKENS), at - (at % TOKENS) + TOKENS)) as number[];

function traceBlock(model) {
  const { values, gradients } = model.trace(batch, { taps: model.taps(), gradients: true });
  const inBlock = (all) => (name: string) => all[`blocks.1.${name}`];
  return { value: inBlock(values), gradient: inBlock(gradients) };
}

describe.each(engines)("$build", (lab) => {
  test.each([true, false])("attention's taps hold its own equations, with causal %s", (causal) => {
    using model = lab.createModel({ ...config, causal });
    const { value, gradient } = traceBlock(model);
    const isMasked = overPairs((_row, _head, i, j) => causal && j > i);
    const scores = dotsOf(value("attention.q"), value("attention.k")).map((dot, at) =>
      isMasked[at] ? -Infinity : dot / 2,
    );
    const weights = scores.map((score, at) => Math.exp(score) / sum(rowOf(scores, at).map(Math.exp)));
    const dWeights = dotsOf(gradient("attention.mixed"), value("attention.v"));
    const products = weights.map((weight, at) => weight * dWeights[at]);
    const dScores = weights.map((weight, at) => weight * (dWeights[at] - sum(rowOf(products, at))));

    expect(value("attention.weights").shape).toEqual([ROWS, HEADS, TOKENS, TOKENS]);
    expect(largestDifference(value("attention.scores").data.map(Math.exp), scores.map(Math.exp))).toBeLessThan(1e-12);
    expect(largestDifference(value("attention.weights").data, weights)).toBeLessThan(1e-14);
    expect(largestDifference(gradient("attention.weights").data, dWeights)).toBeLessThan(1e-14);
    expect(largestDifference(gradient("attention.scores").data, dScores)).toBeLessThan(1e-14);

    const profile = model.profile(batch);
    const entropy = -sum(weights.map((weight) => weight && weight * Math.log(weight))) / (ROWS * HEADS * TOKENS);
    expect(profile.maxAttentionLogit[1]).toBeCloseTo(Math.max(...scores), 13);
    expect(profile.attentionEntropy[1]).toBeCloseTo(entropy, 13);
    expect(value("attention.entropy").shape).toEqual([ROWS, HEADS]);
  });
});

test.each([0, 1.5])(
  "a long sequence's bands give the bits of a short one's squares, with a cap of %d",
  (attentionCap) => {
    using model = simd.createModel({ ...config, dtype: "f32", context: 300, layers: 1, kvHeads: 1, attentionCap });
    const traceOf = (tokens: number) => {
      const ids = (offset) => [Array.from({ length: tokens }, (_, at) => (at + offset) ** 2 % 7)];
      const taps = ["mixed", "weights", "entropy", "maxScore", "scores"].map((part) => `blocks.0.attention.${part}`);
      return Object.values(model.trace({ inputs: ids(0), targets: ids(1) }, { taps }).values).map(({ data }) => data);
    };
    const [[mixed, weights, entropy, maxScore, scores], [shortMixed]] = [traceOf(300), traceOf(256)];
    expect(mixed.slice(0, shortMixed.length)).toEqual(shortMixed);
    const firstHead = Array.from(weights.slice(0, 300 ** 2)) as number[];
    expect(entropy[0]).toBeCloseTo(-sum(firstHead.map((weight) => weight && weight * Math.log(weight))) / 300, 5);
    expect(maxScore[0]).toBe(scores.slice(0, 300 ** 2).reduce((a, b) => Math.max(a, b)));
    if (attentionCap) expect(maxScore[0]).toBeLessThan(attentionCap);
  },
);

test("a tap's gradient explains the gradient of the weights next to it", () => {
  using model = simd.createModel(config);
  const { value, gradient } = traceBlock(model);
  const [hidden, dOutput] = [value("ffn.hidden"), gradient("ffn.output")];
  const units = hidden.shape[2];
  const transposed = range(units).flatMap((unit) => range(ROWS * TOKENS).map((at) => hidden.data[at * units + unit]));
  const wanted = plainProduct({ data: transposed }, { shape: [ROWS * TOKENS, config.width], data: dOutput.data });
  const got = model.gradients(batch).gradients["blocks.1.ffn.down.weight"];
  expect(largestDifference(got.data, wanted.data)).toBeLessThan(1e-14);
  expect(hidden.data).toEqual(value("ffn.up").data.map((unit) => Math.max(0, unit)));
});

test.each(simd.catalogue())("$name: a tap is the same alone as among all others, and changes no result", ({ name }) => {
  using model = simd.createModel({ ...config, dtype: "f32", placement: name });
  const taps = model.taps();
  expect(new Set(taps).size).toBe(taps.length);
  const all = model.trace(batch, { taps, gradients: true });
  for (const tap of taps.filter((each) => !each.startsWith("blocks.0."))) {
    const [values, gradients] = [{ [tap]: all.values[tap] }, { [tap]: all.gradients[tap] }];
    expect(model.trace(batch, { taps: [tap], gradients: true })).toEqual({ values, gradients, loss: all.loss });
    expect(model.trace({ inputs: batch.inputs }, { taps: [tap] })).toEqual({ values, gradients: {} });
  }
  expect(all.loss).toBe(model.gradients(batch).loss);
  const { boundaries, output } = model.hiddenStates(batch);
  expect(["blocks.0.input", "blocks.1.input", "blocks.1.output", "output"].map((tap) => all.values[tap])).toEqual([
    ...boundaries,
    output,
  ]);
});

test("values that are no stream keep their own shapes, and one that the loss ignores has a gradient of zero", () => {
  const program = "g = linear(x, 1); c = learned(2, d); a = learned(3); unused = norm(x); x = a * g * c * x";
  using model = simd.createModel({ ...config, placement: { program } });
  const { value, gradient } = traceBlock(model);
  expect(["linear1", "learned1", "learned2"].map((name) => value(`${name}.output`).shape)).toEqual([
    [2, 5, 1],
    [12],
    [1],
  ]);
  expect(gradient("learned1.output")).toEqual(model.gradients(batch).gradients["blocks.1.learned1"]);
  expect(gradient("norm1.output").data).toEqual(new Float64Array(ROWS * TOKENS * config.width));
});

test("a run shares a model's passes, and none of them changes its course", async () => {
  const job = { text: "abcdefg".repeat(20), model: config, steps: 4 };
  using run = simd.train(job);
  for await (const _ of run) {
    using twin = simd.createModel(run.config);
    twin.setParameters(run.parameters());
    const options = { taps: ["blocks.0.attention.weights"], gradients: true };
    for (const [method, more] of [["forward"], ["hiddenStates"], ["profile"], ["trace", options]])
      expect(run[method](batch, more)).toEqual(twin[method](batch, more));
    expect(run.taps()).toEqual(twin.taps());
  }
  using undisturbed = simd.train(job);
  expect(await Array.fromAsync(undisturbed)).toEqual(run.history);
});

test.each(["llama", "bert"])("a pretrained %s traces the gradient of its own objective", async (name) => {
  const read = (file: string) => readFileSync(new URL(`fixtures/checkpoints/${name}/${file}`, import.meta.url));
  using model = await simd.loadCheckpoint({ config: read("config.json"), weights: read("model.safetensors") });
  const inputs = { inputs: batch.inputs };
  const { gradients, loss } = model.trace(inputs, { taps: ["blocks.0.input"], gradients: true, seed: 3 });
  const profile = model.profile(inputs, { seed: 3 });
  expect(loss).toBe(profile.loss);
  expect(Math.hypot(...gradients["blocks.0.input"].data) / profile.streamGradient[0]).toBeCloseTo(1, 12);
  if (name === "bert") expect(errorOf(() => model.forward(inputs)).code).toBe("unsupported");
  else expect(model.forward(inputs).shape).toEqual([ROWS, TOKENS, model.config.vocab]);
});

test("a trace is refused for a name that is no tap, for gradients without targets, and for its size", () => {
  using model = simd.createModel({ ...config, context: 8192 });
  expect(errorOf(() => model.trace(batch, { taps: ["blocks.1.attention.wieghts"] }))).toMatchObject({
    path: "taps[0]",
    message: expect.stringContaining('did you mean "blocks.1.attention.weights"?'),
  });
  const withoutTargets = () => model.trace({ inputs: batch.inputs }, { taps: ["output"], gradients: true });
  expect(errorOf(withoutTargets).path).toBe("targets");
  const taps = model.taps().filter((name) => /scores|weights/.test(name));
  expect(errorOf(() => model.trace({ inputs: [new Int32Array(8192)] }, { taps })).code).toBe("limit");
});

test("a trace gives back the memory of its maps", () => {
  using model = simd.createModel({ ...config, context: 256 });
  const before = simd.memory().used;
  model.trace({ inputs: [new Int32Array(256)] }, { taps: ["blocks.0.attention.weights"] });
  expect(simd.memory().used - before).toBeLessThan(256 ** 2);
});
