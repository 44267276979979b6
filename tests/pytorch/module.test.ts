// The exported model as a PyTorch module in someone's own code.
import { join } from "node:path";
import { load } from "normlab";
import { beforeAll, describe, expect, test } from "vitest";
import { hasCompiler } from "../bench/peers/pytorch.ts";
import { runJobs, temporaryFolder, writeFolder } from "./support.ts";
import { HARD_WIRINGS, randomWirings } from "./wirings.ts";

const lab = await load();
const root = temporaryFolder();

const SHAPE = { vocab: 7, context: 6, layers: 3, width: 8, heads: 2 };
const PRESETS = Object.fromEntries(lab.catalogue().map(({ name }) => [name, { placement: name }]));
const modelsOf = (programs: Record<string, string>) =>
  Object.fromEntries(Object.entries(programs).map(([name, program]) => [name, { placement: { program } }]));
const [PROGRAMS, RANDOM] = [modelsOf(HARD_WIRINGS), modelsOf(randomWirings(12))];
const OPTIONS = {
  "like Llama": { norm: "rms", positions: "rope", activation: "swiglu", kvHeads: 1, qkNorm: true, tiedHead: true },
  "in a window": { window: 3, norm: "dyt", activation: "geglu", causal: false, firstPosition: 2, bias: true },
  capped: { attentionCap: 2, logitCap: 3, positions: "rope", ropeSlowdown: 2, placement: "sandwich" },
};
const MODELS = { ...PRESETS, ...PROGRAMS, ...OPTIONS };
const NAMES = Object.keys(MODELS);

/** Tracing finds what breaks the graph. Generating code takes far longer, and has no more to do with the wiring. */
const COMPILED = [
  ...NAMES.map((name) => ({ name, backend: "eager" })),
  ...Object.keys({ ...PROGRAMS, ...RANDOM }).map((name) => ({ name, backend: "eager", recompute: true })),
  ...(hasCompiler() ? [{ name: "pre", backend: "inductor" }] : []),
];
const JOBS = [
  ...["hooks", "checkpointing", "autocast", "copies", "fused"].flatMap((use) => NAMES.map((name) => ({ name, use }))),
  ...Object.keys(RANDOM).map((name) => ({ name, use: "autocast" })),
  ...COMPILED.map((job) => ({ ...job, use: "compiled" })),
  ...["mix", "f64"].map((name) => ({ name, use: "alone" })),
];

let results: Awaited<ReturnType<typeof runJobs>>;

beforeAll(async () => {
  for (const [name, model] of Object.entries({ ...MODELS, ...RANDOM, f64: { dtype: "f64" } }))
    writeFolder(join(root, name), { "train.py": lab.toPyTorch({ model: { ...SHAPE, ...model } }) });
  results = await runJobs(
    "module.py",
    JOBS.map((job) => ({ ...job, folder: join(root, job.name) })),
  );
});

function resultOf(wanted: object) {
  const result = results[JOBS.findIndex((job) => Object.entries(wanted).every(([key, value]) => job[key] === value))];
  expect(result.error).toBeUndefined();
  return result;
}

describe.each(NAMES)("%s", (name) => {
  test("calls each block once and every part of it, and a block can be called again on its own", () => {
    const { counts, silent, repeats } = resultOf({ name, use: "hooks" });
    expect({ counts, silent, repeats }).toEqual({ counts: [1, 1, 1], silent: ["blocks"], repeats: [true, true, true] });
  });

  test("keeps fewer activations under activation checkpointing, for the same gradients", () => {
    const { distance, keptShare } = resultOf({ name, use: "checkpointing" });
    expect(distance).toBeLessThan(1e-6);
    expect(keptShare).toBeLessThan(name.includes("after the blocks") ? 0.8 : 0.4);
  });

  test("runs under autocast in bf16, with no warning", () => {
    const { dtype, distance, finite } = resultOf({ name, use: "autocast" });
    expect([dtype, finite]).toEqual(["torch.bfloat16", true]);
    // bf16 keeps 8 bits, and each of some 20 products in a row rounds to them.
    expect(distance).toBeLessThan(20 * 2 ** -8);
  });

  test("can be copied, and loaded into a model made on the meta device", () => {
    expect(resultOf({ name, use: "copies" })).toEqual({ copy: true, loaded: true });
  });

  test("uses fused attention, unless its scores are capped", () => {
    const { operations } = lab.circuit(MODELS[name].placement ?? "pre", { layers: 3, width: 8 });
    const calls = operations.filter(({ verb }) => verb === "attention").length;
    expect(resultOf({ name, use: "fused" }).calls).toBe(name === "capped" ? 0 : calls);
  });
});

test.each(Object.keys(RANDOM))("%s runs under autocast in bf16, with no warning", (name) => {
  expect(resultOf({ name, use: "autocast" })).toMatchObject({ dtype: "torch.bfloat16", finite: true });
});

test.each(COMPILED)("compiles as one graph: %o", (job) => {
  expect(resultOf({ ...job, use: "compiled" }).distance).toBeLessThan(1e-5);
});

test.each(["mix", "f64"])("a block stands alone, and importing the script changes nothing: %s", (name) => {
  const unbuilt = expect.stringContaining("Block(config, l).build(x)");
  expect(resultOf({ name, use: "alone" })).toEqual({ untouched: true, same: true, unbuilt });
});
