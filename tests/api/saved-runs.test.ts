import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { join, pack, split, unpack } from "./checkpoint/files.ts";
import { simd as lab } from "./engines.ts";
import { fuzz, fuzzTimeout } from "./fuzz.ts";

const text = "Call me Ishmael. Some years ago. ".repeat(8);
const tokens = { ids: Array.from({ length: 90 }, (_, at) => at ** 2 % 13), vocab: 13 };
const model = { layers: 2, width: 6, context: 11, bias: true };

async function stoppedAt(step: number, job) {
  const run = lab.train({ model, steps: 9, ...job });
  if (step > 0) for await (const point of run) if (point.step === step) break;
  return run;
}

const saved = (await stoppedAt(3, { text })).save();
const edited = (from: string, to: string) =>
  Buffer.from(Buffer.from(saved).toString("latin1").replace(from, to), "latin1");

test.each([
  [{ text }, { monitor: true, schedule: "cosine", warmup: 2, clip: 0.5, weightDecay: 0.1, seed: 3 }, 4],
  [{ tokens }, { optimizer: "sgd", zLoss: 0.01, model: { ...model, dtype: "f64" } }, 4],
  [{}, { task: "induction", optimizer: "muon", model: { ...model, heads: 1, placement: "residual" } }, 5],
  [{}, { task: "chains", chains: 5, warmup: 2, model: { ...model, context: 9 } }, 7],
  [{ text }, { model: { ...model, placement: { program: "x += learned(1) * F(x) # é", name: "Mine" } } }, 0],
  [{ text }, { learningRate: 1e30, model: { ...model, placement: "none" } }, 9],
])("a resumed run gives the bits of one that never stopped: %#", async (data, options, step) => {
  using whole = await stoppedAt(9, { ...data, ...options });
  using part = await stoppedAt(step, { ...data, ...options });
  using resumed = await lab.resume(new Blob([part.save()]), data);
  expect(resumed.history).toEqual(part.history);
  for await (const _ of resumed);
  for (const field of ["history", "options", "config", "text", "diverged"])
    expect(resumed[field]).toEqual(whole[field]);
  expect(resumed.save()).toEqual(whole.save());
});

test("a run opens after another program has reordered its file, as Python's safetensors does", async () => {
  const reversed = (entries) => Object.fromEntries(Object.entries(entries).reverse());
  const file = Buffer.from(saved);
  const { header, data } = split(pack(reversed(unpack(file))));
  const metadata = reversed({ ...split(file).header.__metadata__, format: "pt" });
  using resumed = await lab.resume(join({ ...header, __metadata__: metadata }, data), { text });
  expect(resumed.save()).toEqual(saved);
});

test("a run is saved whole, whatever has been done to its history", async () => {
  using run = await stoppedAt(3, { text });
  run.history.splice(0, 2);
  expect(run.save()).toEqual(saved);
});

test("a finished run can be given more steps", async () => {
  using longer = await stoppedAt(12, { text, steps: 12 });
  using finished = await stoppedAt(9, { text });
  using resumed = await lab.resume(finished.save(), { text, steps: 12 });
  expect(await Array.fromAsync(resumed)).toEqual(longer.history.slice(9));
});

describe("loadWeights", () => {
  test("undoes toSafetensors, and a run can start from what it gives", async () => {
    using run = await stoppedAt(3, { text });
    const weights = { config: run.config, parameters: run.parameters(), vocabulary: run.text.vocabulary };
    expect(lab.toSafetensors(run)).toEqual(lab.toSafetensors(weights));
    expect(await lab.loadWeights(Buffer.concat([Buffer.of(0), lab.toSafetensors(run)]).subarray(1))).toEqual(weights);
    expect(await lab.loadWeights(saved)).toEqual({ ...weights, run: { step: 3, data: "text", options: run.options } });
    using next = lab.train({ text, model: { ...weights.config, seed: 9 }, parameters: weights.parameters });
    expect(next.evaluate()).toBe(run.evaluate());
  });

  test("opens the first release's file", async () => {
    const file = readFileSync(new URL("../release/05ec6f6/weights.safetensors", import.meta.url));
    const { config, parameters } = await lab.loadWeights(file);
    using opened = lab.createModel(config);
    opened.setParameters(parameters);
    expect(config.placement).toBe("mix");
    expect(opened.parameters()).toEqual(parameters);
  });
});

const pretrained = readFileSync(new URL("fixtures/checkpoints/bert/model.safetensors", import.meta.url));

test.each([
  [
    saved,
    { text: `${text}!` },
    "invalid-argument",
    `that had ${text.length} characters, and this has ${text.length + 1}`,
  ],
  [saved, { text: text.replace("Call", "call") }, "invalid-argument", "as long, but some characters differ"],
  [saved, {}, "invalid-argument", "text must be given"],
  [saved, { text, tokens }, "invalid-argument", "tokens must be left out"],
  [saved, { text, steps: 2 }, "invalid-argument", "at least the 3 that the run has taken"],
  [saved.slice(0, -5), { text }, "format", "truncated"],
  [saved.with(-9, saved.at(-9) ^ 1), { text }, "format", "checksum"],
  [edited('\\"steps\\":9', '\\"steps\\":8'), { text }, "format", "checksum"],
  [edited('\\"heads\\":2', '\\"heads\\":4'), { text }, "format", "is damaged: config.heads (4) must divide"],
  [edited('\\"a\\",', '\\"b\\",'), { text }, "format", "checksum"],
  [edited('run_version":"1', 'run_version":"2'), { text }, "unsupported", "version 2"],
  [lab.toSafetensors(await stoppedAt(1, { text })), { text }, "format", "open it with loadWeights"],
  [pretrained, { text }, "format", "use loadCheckpoint"],
  [new TextEncoder().encode(text), { text }, "format", "not a safetensors file"],
  ["run.safetensors", { text }, "invalid-argument", "must be a Blob"],
])("resume refuses with the cause: %#", async (file, options, code, cause) => {
  await expect(lab.resume(file, options)).rejects.toMatchObject({ code, message: expect.stringContaining(cause) });
});

test("a mutated file opens or is refused, and nothing leaks", { timeout: fuzzTimeout }, async () => {
  const small = { layers: 1, width: 2, heads: 1, hidden: 1, context: 2 };
  using run = await stoppedAt(2, { text: "abababab", model: small, monitor: true });
  async function read(file) {
    const { run: stored } = await lab.loadWeights(file);
    if (!stored) return;
    using resumed = await lab.resume(file, { text: "abababab" });
    expect(resumed.history).toEqual(run.history);
    expect(resumed.parameters()).toEqual(run.parameters());
  }
  await read(run.save());
  const { used } = lab.memory();
  const words = ['"F64"', '"F16"', "{}", "[]", '\\"', "run."];
  const { accepted, refused } = await fuzz({ samples: [run.save(), lab.toSafetensors(run)], words, read });
  expect(Math.min(accepted, refused)).toBeGreaterThan(0);
  expect(lab.memory().used - used).toBeLessThan(1024);
});
