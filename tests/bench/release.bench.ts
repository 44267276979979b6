// Today's engine beside the last release's, in time and in memory.
import { openAsBlob, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as today from "normlab";
import { download } from "../models/real-models.ts";
import type { Report } from "./support/report.ts";
import { interleave, quick } from "./support/timing.ts";
import { batchesOf, configOf, normlabStepper, workloads } from "./support/workloads.ts";

/** Makes its model in an engine, and returns the call to time. */
type Workload = (lab: today.Lab) => (() => unknown) | Promise<() => unknown>;

const MB = 2 ** 20;
const DEEP = { ...workloads.small, layers: quick ? 50 : 1000 };
const FEW_ROUNDS = { rounds: 5 };

const step =
  (shape, more = {}): Workload =>
  (lab) =>
    normlabStepper(lab, { ...configOf(shape), ...more }, batchesOf(shape), 1e-4);

const profile: Workload = (lab) => {
  const shape = { layers: 24, width: 64, heads: 4, context: 32, batchSize: 4 };
  const [batch] = batchesOf(shape);
  return () => {
    using model = lab.createModel(configOf(shape));
    model.profile(batch);
  };
};

async function miniLm(): Promise<Record<string, Workload>> {
  const folder = await download("sentence-transformers/all-MiniLM-L6-v2");
  const batch = { inputs: [Array.from({ length: 128 }, (_, position) => 1000 + 199 * position)] };
  const call =
    (method: string): Workload =>
    async (lab) => {
      const weights = await openAsBlob(`${folder}/model.safetensors`);
      const model = await lab.loadCheckpoint({ config: readFileSync(`${folder}/config.json`), weights });
      return () => model[method](batch);
    };
  return { "MiniLM, forward": call("hiddenStates"), "MiniLM, profile": call("profile") };
}

/** Each gets a fresh engine, whose peak memory is then its own. */
async function sideBySide(modules, build: today.Build, workload: Workload, timing = {}) {
  const labs = await Promise.all(modules.map((module) => module.load({ build })));
  const [before, now] = await Promise.all(labs.map(workload));
  const ms = await interleave({ before, now }, { rounds: 21, ...timing });
  const [then, peak] = labs.map((lab) => lab.memory().reserved / MB);
  return { "ms then": ms.before, "ms now": ms.now, "MiB then": then, "MiB now": peak };
}

async function againstRelease(report: Report, release: typeof today) {
  const pretrained = await miniLm().catch(() => report.skip("MiniLM", "it could not be downloaded"));
  const all: Record<string, Workload> = {
    "small step": step(workloads.small),
    "medium step": step(workloads.medium),
    "small step, DeepNorm": step(workloads.small, { placement: "deepnorm" }),
    "create and profile": profile,
    "textbook stack": (lab) => () => lab.activationGrowth({ layers: 96 }),
    ...pretrained,
    "1,000 layers, step": step(DEEP),
  };
  for (const build of new Set([(await today.load()).build, "simd" as const])) {
    const rows = [];
    for (const [name, workload] of Object.entries(all)) {
      const row = await sideBySide([release, today], build, workload, /MiniLM|1,000/.test(name) ? FEW_ROUNDS : {});
      rows.push({ workload: name, ...row });
      report.target(`${build}, ${name}: speed`, row["ms then"] / row["ms now"], { atLeast: 1 });
      report.target(`${build}, ${name}: peak memory`, row["MiB now"] / row["MiB then"], { atMost: 1 });
    }
    report.table(`${build}: the last release, and now`, rows);
  }
}

async function programs(report: Report) {
  const lab = await today.load();
  const program = "for F in attention, ffn:\n    h = norm(x)\n    x += F(h)";
  const ms = await interleave(
    { preset: step(workloads.small)(lab), program: step(workloads.small, { placement: { program } })(lab) },
    { rounds: 21 },
  );
  report.target("a hand-written pre-norm program against the preset", ms.program / ms.preset, { atMost: 1.02 });

  const { batchSize, ...model } = DEEP;
  // An estimate parses, lowers, builds and plans, and checking its options builds the graph once more.
  const deep = await interleave({ build: () => lab.estimate({ model, batchSize }), step: step(DEEP)(lab) }, FEW_ROUNDS);
  report.target("building and planning 1,000 layers", deep.build / deep.step, { atMost: 1, unit: "steps" });
}

async function forwardMemory(report: Report) {
  const lab = await today.load();
  const shape = { ...workloads.small, layers: 200 };
  const [batch] = batchesOf(shape);
  const grownBy = (call: () => unknown) => {
    const before = lab.memory().used;
    call();
    return lab.memory().used - before;
  };
  const model = lab.createModel(configOf(shape));
  const forward = grownBy(() => model.forward(batch));
  const oneBlock = (forward + grownBy(() => model.gradients(batch))) / shape.layers;
  report.target("a forward pass of 200 layers, beside its weights", forward / oneBlock, { atMost: 3, unit: "blocks" });
}

export default async function (report: Report) {
  const entry = process.env.NORMLAB_LAST_RELEASE;
  if (entry) await againstRelease(report, await import(pathToFileURL(entry).href));
  else report.skip("the last release", "this clone lacks its commit");
  await programs(report);
  await forwardMemory(report);
  report.note("Peak memory is the size of a fresh engine's memory, which grows in steps of 3%.");
}
