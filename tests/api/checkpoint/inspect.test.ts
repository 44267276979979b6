import { mkdtempSync, openAsBlob, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { load } from "normlab";
import { describe, expect, onTestFinished, test } from "vitest";
import { engines, simd as lab } from "../engines.ts";
import { f32, join, pack, split, TINY_MODELS, tiny } from "./files.ts";

const [gpt2, gemma2, neox] = ["gpt2", "gemma2", "gpt-neox"].map(tiny);
const inspect = ({ config, weights, batch }, more = {}) =>
  lab.inspectCheckpoint({ config, weights, ...batch, ...more });

/** All that an inspection gives, from a model in memory. */
async function measure(model, batch, { taps, seed = 0 }) {
  const { modelType, config, parameterCount, start, objective } = model;
  const { values, gradients } = model.trace(batch, { taps, seed, gradients: true });
  const [hiddenStates, profile] = [model.hiddenStates(batch), model.profile(batch, { seed })];
  const [normGains, skips] = [model.normGains(), await model.skipBlocks(batch)];
  const described = { modelType, config, parameterCount, start, objective };
  return { ...described, hiddenStates, profile, normGains, values, gradients, skips };
}

const ASKED = {
  taps: ["blocks.1.attention.weights", "blocks.0.ffn.hidden"],
  seed: 3,
  gradients: true,
  skipBlocks: true,
};

/** A file that counts what is read of each tensor. */
function watched(bytes: Buffer) {
  const { header, data } = split(bytes);
  const reads = [];
  const blob = new Blob([bytes]);
  blob.slice = (start, end) => {
    reads.push([start - (bytes.length - data.length), end - start]);
    return new Blob([bytes.subarray(start, end)]);
  };
  const bytesRead = (name) => {
    const [from, to] = header[name].data_offsets;
    return reads.reduce((sum, [start, length]) => sum + (start >= from && start < to ? length : 0), 0);
  };
  return { blob, bytesRead };
}

describe.each(engines)("on $build, streaming gives the bits of", (engine) => {
  test.each(TINY_MODELS)("the loaded %s", async (name) => {
    const { config, shards: weights, batch } = tiny(name);
    using model = await engine.loadCheckpoint({ config, weights });
    expect(await engine.inspectCheckpoint({ config, weights, ...batch, ...ASKED })).toEqual(
      await measure(model, batch, ASKED),
    );
  });

  test.each(["gpt2", "gemma3", "gpt-neox", "roberta"])("the random twin of %s", async (name) => {
    const { config, batch } = tiny(name);
    using twin = engine.createRandomTwin({ config, seed: ASKED.seed });
    expect(await engine.inspectCheckpoint({ config, weights: "random", ...batch, ...ASKED })).toEqual(
      await measure(twin, batch, ASKED),
    );
  });

  test.each([false, true])("a model whose matrices take several reads, with a tied head %s", async (tiedHead) => {
    using source = engine.createModel({
      vocab: 9001,
      context: 9,
      layers: 2,
      width: 130,
      heads: 2,
      hidden: 8200,
      tiedHead,
    });
    const weights = engine.toSafetensors({ config: source.config, parameters: source.parameters() });
    const batch = { inputs: [[9000, 0, 8999, 17, 17]] };
    using model = await engine.loadCheckpoint({ weights });
    const asked = { ...ASKED, taps: ["blocks.1.attention.weights"] };
    expect(await engine.inspectCheckpoint({ weights, ...batch, ...asked })).toEqual(await measure(model, batch, asked));
  });
});

describe("inspectCheckpoint", () => {
  test("reads only the rows of the embedding that are in use", async () => {
    const { blob, bytesRead } = watched(neox.weights);
    await inspect({ ...neox, weights: blob, batch: { inputs: [[5, 9, 5, 6]] } });
    expect(bytesRead("gpt_neox.embed_in.weight")).toBe(3 * 30 * 2);
  });

  test("uses a stored head that only begins as the embedding does", async () => {
    const config = { ...gpt2.config, vocab_size: 90_000 };
    const table = (last) => f32([90_000, 12], (at) => (at < 1_070_000 ? Math.sin(at) : last));
    const weights = pack({ ...gpt2.tensors, "transformer.wte.weight": table(0), "lm_head.weight": table(5) });
    using model = await lab.loadCheckpoint({ config, weights });
    expect((await inspect({ ...gpt2, config, weights })).profile).toEqual(model.profile(gpt2.batch));
  });

  test("reads beyond 4 GiB from a FileHandle, and says why Node's Blob will not do", async () => {
    const folder = mkdtempSync(joinPath(tmpdir(), "normlab-sparse-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const gap = 2 ** 32;
    const { header, data } = split(gpt2.weights);
    for (const entry of Object.values(header)) entry.data_offsets &&= entry.data_offsets.map((at) => at + gap);
    const start = join({ ...header, unused: { dtype: "U8", shape: [gap], data_offsets: [0, gap] } }, Buffer.alloc(0));
    const path = joinPath(folder, "model.safetensors");
    const file = await open(path, "w+");
    onTestFinished(() => file.close());
    await file.write(start);
    await file.write(data, 0, data.length, start.length + gap);

    const expected = await inspect(gpt2);
    expect(await inspect({ ...gpt2, weights: file })).toEqual(expected);
    const blob = await openAsBlob(path);
    const outcome = inspect({ ...gpt2, weights: blob });
    if (blob.size > gap) expect(await outcome).toEqual(expected);
    else await expect(outcome).rejects.toThrow(/openAsBlob.*FileHandle/);
  });

  test.each(["weights", "random"])("reports steady progress on %s, up to its total", async (kind) => {
    const reports = [];
    await inspect(gemma2, { ...(kind === "random" && { weights: kind }), onProgress: (each) => reports.push(each) });
    const done = reports.map((each) => each.done);
    expect(done).toEqual(done.toSorted((a, b) => a - b));
    expect(new Set(done).size).toBeGreaterThan(20);
    expect([done[0], ...new Set(reports.map((each) => each.total))]).toEqual([0, done.at(-1)]);
  });

  test("frees all that it held when it ends, is aborted, or meets NaN", async () => {
    const { used } = lab.memory();
    await inspect(gemma2, ASKED);
    const controller = new AbortController();
    const onProgress = ({ done, total }) => done > total / 2 && controller.abort();
    await expect(inspect(gemma2, { onProgress, signal: controller.signal })).rejects.toMatchObject({
      name: "AbortError",
    });
    const broken = f32([12, 36], (at) => (at === 40 ? Number.NaN : 0));
    const weights = pack({ ...gpt2.tensors, "transformer.h.1.attn.c_attn.weight": broken });
    await expect(inspect({ ...gpt2, weights })).rejects.toThrow(/NaN in .*c_attn.weight" at \[1, 4\]/);
    expect(lab.memory().used).toBe(used);
  });

  test("two at once do not disturb each other", async () => {
    const alone = [await inspect(gpt2), await inspect(gemma2)];
    expect(await Promise.all([inspect(gpt2), inspect(gemma2)])).toEqual(alone);
  });

  test.each([
    [{ inputs: undefined }, "inputs"],
    [{ inputs: [[270]] }, "inputs[0][0]"],
    [{ taps: ["blocks.0.atention.weights"] }, "taps[0]"],
    [{ weights: "model.safetensors" }, "weights"],
    [{ config: undefined }, "config"],
    [{ config: undefined, weights: "random" }, "config"],
    [{ objective: "projection" }, "objective"],
  ])("refuses %j", async (change, path) => {
    await expect(inspect(gpt2, change)).rejects.toMatchObject({ code: "invalid-argument", path });
  });

  test("plans a model of 8 billion parameters in under 1 GiB, which loadCheckpoint refuses", async () => {
    const config = { model_type: "llama", vocab_size: 128_256, intermediate_size: 14_336, num_key_value_heads: 8 };
    expect(lab.describeCheckpoint({ config, streamed: true })).toMatchObject({
      parameterCount: 8_030_261_248,
      fits: false,
    });
    expect(lab.describeCheckpoint({ config: gpt2.config, streamed: true }).fits).toBe(true);
    expect(() => lab.describeCheckpoint({ config })).toThrow(/too large.*inspectCheckpoint/);
    expect(lab.estimate({ work: "checkpoint", config, streamed: true, tokens: 512 }).bytes).toBeLessThan(2 ** 30);
    const inputs = [new Int32Array(2048)];
    await expect(lab.inspectCheckpoint({ config, weights: "random", inputs })).rejects.toThrow(
      /inputs has too many tokens/,
    );
  });

  test("holds no more than its estimate, and a piece", async () => {
    const fresh = await load();
    const config = {
      model_type: "qwen3",
      vocab_size: 8000,
      hidden_size: 512,
      intermediate_size: 4096,
      num_hidden_layers: 1,
    };
    const inputs = [Array.from({ length: 16 }, (_, at) => at)];
    let most = 0;
    const onProgress = () => {
      most = Math.max(most, fresh.memory().used);
    };
    const { parameterCount } = await fresh.inspectCheckpoint({ config, weights: "random", inputs, onProgress });
    const { bytes } = fresh.estimate({ work: "checkpoint", config, streamed: true, tokens: 16 });
    expect(most / bytes).toBeGreaterThan(0.8);
    expect(most / bytes).toBeLessThan(1.2);
    expect(most).toBeLessThan((4 * parameterCount) / 10);
  });
});

test("a loaded model keeps nothing of skipping its blocks", async () => {
  using model = await lab.loadCheckpoint({ config: gpt2.config, weights: gpt2.weights });
  model.profile(gpt2.batch);
  const { used } = lab.memory();
  await model.skipBlocks(gpt2.batch);
  expect(lab.memory().used).toBeLessThanOrEqual(used);
});

describe("what a profile shows of real models", () => {
  test("the largest channels point at their entries", async () => {
    const { profile, hiddenStates, config } = await inspect(gemma2);
    for (const [layer, entries] of profile.largestChannels.entries()) {
      expect(new Set(entries.map(({ channel }) => channel)).size).toBe(3);
      for (const { channel, token, value } of entries)
        expect(hiddenStates.boundaries[layer].data[token * config.width + channel]).toBe(value);
    }
  });

  test("Gemma's gains are one more than what is stored", async () => {
    const weights = pack({ ...gemma2.tensors, "model.norm.weight": f32([18], (at) => (at < 9 ? -1 : 1)) });
    const { normGains } = await inspect({ ...gemma2, weights });
    expect(normGains.finalNorm).toEqual({ mean: 1, rms: Math.SQRT2, min: 0, max: 2 });
    expect(Object.keys(normGains)).toHaveLength(3 * 4 + 1);
  });
});

describe("weights that normlab saved", () => {
  const batch = { inputs: [[1, 2, 3, 4, 5]] };

  test.each([
    { placement: "post" },
    { placement: "gpas", tiedHead: true, norm: "dyt" },
    { placement: "residual", positions: "rope" },
  ])("open without a config, and compute the same: %j", async (options) => {
    using run = lab.train({
      task: "induction",
      model: { layers: 2, width: 16, heads: 2, context: 12, ...options },
      steps: 3,
    });
    for await (const _ of run);
    for (const weights of [lab.toSafetensors(run), run.save()]) {
      using model = await lab.loadCheckpoint({ weights });
      expect(model).toMatchObject({ modelType: "normlab", config: run.config, objective: "language-model" });
      expect(model.forward(batch)).toEqual(run.forward(batch));
    }
  });

  test("in f64 are rounded to f32, and have a twin", async () => {
    using source = lab.createModel({ vocab: 7, context: 5, layers: 1, width: 6, heads: 2, dtype: "f64", seed: 4 });
    const weights = lab.toSafetensors({ config: source.config, parameters: source.parameters() });
    using model = await lab.loadCheckpoint({ weights });
    using twin = lab.createRandomTwin({ config: { model_type: "normlab", ...model.config }, seed: 4 });
    for (const each of [model, twin])
      expect([...each.forward(batch).data]).toEqual([...source.forward(batch).data].map((x) => expect.closeTo(x, 4)));
  });

  test("have no effect of skipping a block where a second stream passes it by", async () => {
    using twin = lab.createRandomTwin({
      config: { model_type: "normlab", vocab: 7, context: 5, layers: 2, width: 6, heads: 2, placement: "residual" },
    });
    expect((await twin.skipBlocks(batch)).outputChange).toEqual([Number.NaN, Number.NaN]);
  });
});
