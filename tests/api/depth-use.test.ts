// Each answer is held against the long way round: another model, with its weights changed by hand.
import { mean, range, sum } from "d3-array";
import { findings, load } from "normlab";
import { describe, expect, test } from "vitest";
import { tiny } from "./checkpoint/files.ts";
import { simd as lab } from "./engines.ts";

const SIZES = { vocab: 11, context: 5, layers: 4, width: 8, heads: 2, dtype: "f64" };
const { layers, width } = SIZES;
const batch = {
  inputs: [
    [1, 2, 3, 4, 5],
    [7, 7, 0, 10, 2],
  ],
  targets: [
    [2, 3, 4, 5, 6],
    [7, 0, 10, 2, 9],
  ],
};

/** With gains and learned values that differ from block to block, as after training. */
function shaken(config) {
  const model = lab.createModel({ ...SIZES, ...config });
  for (let step = 0; step < 3; step++) model.step(batch, { learningRate: 0.05 });
  return model;
}

function withParameters(model, change) {
  const other = lab.createModel(model.config);
  other.setParameters(
    Object.fromEntries(Object.entries(model.parameters()).map(([name, tensor]) => change(name, tensor))),
  );
  return other;
}

const lossOf = (model) => model.gradients(batch).loss;
const tokensOf = ({ data }) => range(data.length / width).map((at) => [...data.subarray(at * width, (at + 1) * width)]);
const minus = (a, b) => a.map((value, at) => value - b[at]);
const close = (values) => values.map((value) => (Number.isNaN(value) ? value : expect.closeTo(value, 7)));

function updatesOf(model) {
  const boundaries = model.hiddenStates(batch).boundaries.map(tokensOf);
  return range(layers).map((l) => boundaries[l + 1].map((token, at) => minus(token, boundaries[l][at])));
}

describe.each(lab.catalogue().map(({ name }) => name))("%s", async (placement) => {
  const model = shaken({ placement });
  const use = await model.depthUse(batch);

  // A looped model's blocks have no matrices of their own.
  test.skipIf(placement === "looped")("silences a block as zeros in its out and down matrices do", () => {
    const updates = updatesOf(model);
    for (const block of range(layers)) {
      const writes = new RegExp(`^blocks\\.${block}\\.\\w+\\.(out|down)\\.`);
      using silent = withParameters(model, (name, { shape, data }) => [
        name,
        { shape, data: writes.test(name) ? data.map(() => 0) : data },
      ]);
      expect(use.silenced[block]).toBeCloseTo(lossOf(silent), 9);
      const effect = updatesOf(silent).map((tokens, l) =>
        mean(tokens, (token, at) => Math.hypot(...minus(token, updates[l][at])) / Math.hypot(...updates[l][at])),
      );
      expect(use.effect[block]).toEqual(close(effect.map((value, l) => (l > block ? value : Number.NaN))));
    }
  });

  test("swaps two blocks as exchanging their weights does", () => {
    const parts = (block) =>
      Object.entries(model.parameters())
        .flatMap(([name, { shape }]) => (name.startsWith(`blocks.${block}.`) ? `${name.slice(8)} ${shape}` : []))
        .sort();
    const swapped = range(layers - 1).map((block) => {
      if (parts(block).length === 0 || String(parts(block)) !== String(parts(block + 1))) return Number.NaN;
      const others = { [block]: block + 1, [block + 1]: block };
      using other = withParameters(model, (name, tensor) => [
        name.replace(/(?<=^blocks\.)\d+/, (index) => others[index] ?? index),
        tensor,
      ]);
      return lossOf(other);
    });
    expect(use.swapped).toEqual(close(swapped));
    expect([use.loss, use.lens[layers]]).toEqual([lossOf(model), lossOf(model)]);
  });
});

test("angles are those between the hidden states", async () => {
  using model = shaken({});
  const boundaries = model.hiddenStates(batch).boundaries.map(tokensOf);
  const angle = (a, b) =>
    Math.acos(Math.min(1, sum(a, (value, at) => value * b[at]) / Math.hypot(...a) / Math.hypot(...b)));
  const expected = boundaries.map((from) =>
    close(boundaries.map((to) => mean(from, (token, at) => angle(token, to[at])))),
  );
  expect((await model.depthUse(batch)).angles).toEqual(expected);
});

describe("the lens", () => {
  const BLOCK = "    for F in attention, ffn:\n        x = x + F(norm(x))";
  const loop = (before: string, inside: string, after: string) => `${before}\nfor l in range(L):\n${inside}\n${after}`;

  test.each([
    ["pre", "pre"],
    ["post", "post"],
    ["two streams", loop("y = x", `${BLOCK}\n    y = y + tanh(x)`, "x = norm(x) + norm(y)")],
    ["a value that no later block reads", loop("y = x", `    y = linear(x)\n${BLOCK}`, "x = norm(x + y)")],
    ["a list and a count", loop("xs = [x]", `${BLOCK}\n    xs += [x]`, "x = norm(sum(xs) / len(xs))")],
  ])("is the model cut short, with %s", async (name, program) => {
    using model = shaken({ placement: name === program ? name : { program } });
    const { lens, guesses } = await model.depthUse(batch);
    for (const boundary of range(1, layers + 1)) {
      using short = lab.createModel({ ...model.config, layers: boundary });
      const kept = Object.keys(short.parameters()).map((name) => [name, model.parameters()[name]]);
      short.setParameters(Object.fromEntries(kept));
      expect(lens[boundary]).toBe(lossOf(short));
      expect(model.predictions(batch, { boundary })).toEqual(short.predictions(batch));
      expect(guesses[boundary]).toEqual(short.predictions(batch, { top: 1 }).flat(2));
    }
  });

  test("keeps each call's own parameters where a shorter list would number it otherwise", async () => {
    using model = shaken({
      placement: { program: loop("xs = [x]", `${BLOCK}\n    xs += [x]`, "x = norm(sum([norm(s) for s in xs]))") },
    });
    using byHand = model.rewire(`for l in range(L): x = x\nx = outside.norm${layers + 2}(outside.norm1(x))`);
    expect((await model.depthUse(batch)).lens[0]).toBe(byHand.profile(batch).loss);
  });

  test.each([
    ["a name has no value yet", loop("", `${BLOCK}\n    y = x`, "x = norm(y)"), [0]],
    [
      "weights have another size",
      loop("xs = [x]", `${BLOCK}\n    xs += [x]`, "x = blend(learned([1] * len(xs)), xs)"),
      range(layers),
    ],
  ])("is undefined where %s", async (_, program, undefinedAt) => {
    using model = shaken({ placement: { program } });
    const { lens } = await model.depthUse(batch);
    expect(range(layers + 1).filter((boundary) => Number.isNaN(lens[boundary]))).toEqual(undefinedAt);
    expect(() => model.predictions(batch, { boundary: 0 })).toThrow("boundary is one at which the code after");
  });
});

test("silencing a block leaves the others that share its weights as they are", async () => {
  using model = shaken({ placement: "looped" });
  using shorter = model.rewire("for l in range(L): x = blocks[l](x) if l > 0 else x\nx = final_norm(x)");
  expect((await model.depthUse(batch)).silenced).toEqual(range(layers).map(() => shorter.profile(batch).loss));
});

test("a block that does nothing has no update to change, and nothing to swap", async () => {
  using model = shaken({ placement: { program: "if l != 2:\n    x = x + F(norm(x))" } });
  const { effect, swapped, silenced, loss } = await model.depthUse(batch);
  expect(effect[0].map(Number.isNaN)).toEqual([true, false, true, false]);
  expect(swapped.map(Number.isNaN)).toEqual([false, true, true]);
  expect(silenced[2]).toBe(loss);
});

test("the lens does not hold every layer's logits", async () => {
  const [vocab, tokens] = [30_000, 64];
  const fresh = await load({ build: "simd" });
  using model = fresh.createModel({ vocab, context: tokens, layers: 8, width: 4, heads: 1 });
  const before = fresh.memory().reserved;
  const { guesses } = await model.depthUse({ inputs: [range(tokens)], targets: [range(tokens)] }, { only: ["lens"] });
  expect(guesses.flat()).toHaveLength(9 * tokens);
  expect(fresh.memory().reserved - before).toBeLessThan(2 * vocab * tokens * Float32Array.BYTES_PER_ELEMENT);
});

test("predictions are the softmax's largest, the likeliest first", () => {
  using model = shaken({ logitCap: 2 });
  const { data } = model.forward(batch);
  const expected = range(10).map((at) => {
    const weights = [...data.subarray(at * 11, (at + 1) * 11)].map(Math.exp);
    const ids = range(11).sort((a, b) => weights[b] - weights[a]);
    return ids.slice(0, 3).map((id) => ({ id, probability: expect.closeTo(weights[id] / sum(weights), 9) }));
  });
  expect(model.predictions({ inputs: batch.inputs }, { top: 3 })).toEqual([expected.slice(0, 5), expected.slice(5)]);
  expect(() => model.predictions(batch, { top: 12 })).toThrow("predictions: top must be an integer from 1 to 11");
});

describe("a run", () => {
  const options = { task: "chains", steps: 8, model: { layers: 2, width: 8, context: 8 } };

  test("answers for the weights at the call, on its profile's batch, and trains on unchanged", async () => {
    using run = lab.train(options);
    using undisturbed = lab.train(options);
    const [expected, { loss }] = [await run.depthUse(), run.profile()];
    const pending = run.depthUse();
    for await (const _ of run);
    for await (const _ of undisturbed);
    expect(await pending).toEqual(expected);
    expect(expected).toMatchObject({ loss, measure: "loss", tokens: 16 * 8 });
    expect(run.history).toEqual(undisturbed.history);
    expect((await run.depthUse(run.heldOut())).loss).toBeCloseTo(run.evaluate(), 5);
  });

  test("asks only what it is told to, reports each part, and stops on an abort or a disposal", async () => {
    const run = lab.train(options);
    const reports = [];
    const use = await run.depthUse(undefined, { only: ["silenced"], onProgress: (each) => reports.push(each) });
    expect(reports).toEqual([1, 2].map((done) => ({ done, total: 2 })));
    expect(use).toMatchObject({ silenced: (await run.depthUse()).silenced, swapped: [Number.NaN] });
    const { used } = lab.memory();
    const abort = new AbortController();
    await expect(run.depthUse(undefined, { signal: abort.signal, onProgress: () => abort.abort() })).rejects.toThrow(
      /abort/,
    );
    expect(lab.memory().used).toBe(used);
    await expect(run.depthUse(undefined, { onProgress: () => run.dispose() })).rejects.toMatchObject({
      code: "disposed",
    });
  });
});

describe("a pretrained model", () => {
  test.each(["gpt2", "gemma2", "gpt-neox", "bert"])("%s answers alike, held and streamed", async (name) => {
    const { config, weights, batch } = tiny(name);
    using model = await lab.loadCheckpoint({ config, weights });
    const asked = { ...batch, depthUse: true, predictions: model.objective === "language-model" };
    const streamed = await lab.inspectCheckpoint({ config, weights, ...asked });
    expect(streamed).toEqual(await model.inspect(asked));
    expect(streamed.depthUse).toEqual(await model.depthUse(batch));
    if (asked.predictions) expect(streamed.depthUse.loss).toBe(streamed.profile.loss);
  });

  test("without a loss, measures the change in its output", async () => {
    const { config, weights, batch } = tiny("bert");
    using model = await lab.loadCheckpoint({ config, weights });
    const use = await model.depthUse(batch);
    expect(use).toMatchObject({ measure: "output-change", loss: 0, tokens: batch.inputs.flat().length });
    // To leave out the last block is to read the boundary before it.
    expect(use.lens.at(-2)).toBe((await model.skipBlocks(batch)).outputChange.at(-1));
    expect(() => model.predictions(batch)).toThrow("has no language-model head");
  });
});

test("a block is spare if silencing it costs under a tenth of a nat", () => {
  const { spare, ranked } = findings.spareBlocks({ loss: 2, silenced: [5, 2.09, 1.9, Number.NaN, 2.11] });
  expect([spare, ranked.map(({ block }) => block)]).toEqual([
    [1, 2],
    [0, 4, 1, 2],
  ]);
});
