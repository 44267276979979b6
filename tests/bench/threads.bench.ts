// Two threads against one, and against PyTorch and onnxruntime-web on two.
import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { type Lab, load } from "normlab";
import { download } from "../models/real-models.ts";
import { hasCompiler, pytorchVersion, startPytorch } from "./peers/pytorch.ts";
import { installPeers } from "./support/peers.ts";
import type { Report } from "./support/report.ts";
import { taskOf } from "./support/same-model.ts";
import { type Contender, interleave } from "./support/timing.ts";
import { configOf, normlabStepper, type Workload, workloads } from "./support/workloads.ts";

const large = { layers: 8, width: 128, heads: 4, context: 128, batchSize: 8 };
const ids = Array.from({ length: 128 }, (_, position) => 1000 + 199 * position);
/** Two batches take turns, so that no pass can be answered from the one before. */
const batches = [{ inputs: [ids] }, { inputs: [ids.toReversed()] }];

type Labs = Record<"one" | "two", Lab>;

async function step(report: Report, { one, two }: Labs, name: string, workload: Workload, atLeast: number) {
  const task = taskOf(one, workload);
  const [alone, shared] = [one, two].map((lab) => normlabStepper(lab, configOf(workload), task.batches));
  // Without PyTorch, whose idle threads go on spinning into the next turn.
  const times = await interleave({ one: alone, two: shared }, { rounds: 21, turnMs: 300 });
  report.table(`The ${name} step, in ms`, [times]);
  report.target(`The ${name} step: two threads against one`, times.one / times.two, { atLeast });
  if (workload === large || pytorchVersion() === undefined) return;

  const peers = {
    "eager PyTorch": startPytorch(task, ["--threads=2"]),
    ...(hasCompiler() && { "torch.compile": startPytorch(task, ["--threads=2", "--compile"]) }),
  };
  // torch.compile compiles during these steps, which are not timed.
  for (const peer of Object.values(peers)) for (let steps = 0; steps < 4; steps++) await peer.step();
  const beside = await interleave({ normlab: shared, ...peers }, { rounds: 11, turnMs: 300 });
  report.table(`The ${name} step on two threads, in ms`, [beside]);
  for (const [peer, { stop }] of Object.entries(peers)) {
    stop();
    report.target(`The ${name} step against ${peer}, both on two`, beside[peer] / beside.normlab, { atLeast: 1 });
  }
}

async function withFiles(id: string, task: (files: object) => Promise<void>) {
  const folder = await download(id);
  await using weights = await open(`${folder}/model.safetensors`);
  await task({ config: readFileSync(`${folder}/config.json`), weights });
}

async function gpt2(report: Report, labs: Labs, files) {
  const contenders: Record<string, Contender> = {};
  for (const [name, lab] of Object.entries(labs)) {
    const model = await lab.loadCheckpoint(files);
    contenders[`forward, ${name}`] = () => model.forward(batches.reverse()[0]);
    contenders[`streaming, ${name}`] = () => lab.inspectCheckpoint({ ...files, ...batches[0] });
  }
  const times = await interleave(contenders, { rounds: 7, turnMs: 0 });
  report.table("GPT-2 on 128 tokens, in ms", [times]);
  for (const [work, atLeast] of Object.entries({ forward: 1.7, streaming: 1.6 }))
    report.target(`GPT-2, ${work}: two threads against one`, times[`${work}, one`] / times[`${work}, two`], {
      atLeast,
    });
}

async function miniLm(report: Report, lab: Lab, files) {
  installPeers();
  const { onnxEncoder } = await import("./peers/onnxruntime.ts");
  const folder = await download("Xenova/all-MiniLM-L6-v2", ["onnx/model.onnx"]);
  const onnx = await onnxEncoder(`${folder}/onnx/model.onnx`, ids, 2);
  using model = await lab.loadCheckpoint(files);
  const normlab = () => model.hiddenStates(batches.reverse()[0]);
  const times = await interleave({ normlab, onnx }, { rounds: 11, turnMs: 500 });
  report.table("MiniLM on 128 tokens and two threads, in ms", [times]);
  report.target("MiniLM against onnxruntime-web, both on two", times.onnx / times.normlab, { atLeast: 2 });
}

export default async function (report: Report) {
  if (availableParallelism() < 2) return report.skip("Threads", "this machine has one core");
  const labs = { one: await load(), two: await load({ threads: 2 }) };
  if (labs.two.threads !== 2) throw new Error("The threaded engine did not start.");
  await step(report, labs, "large", large, 1.6);
  await step(report, labs, "medium", workloads.medium, 1.4);
  await step(report, labs, "small", workloads.small, 1);
  await withFiles("openai-community/gpt2", (files) => gpt2(report, labs, files));
  await withFiles("sentence-transformers/all-MiniLM-L6-v2", (files) => miniLm(report, labs.two, files));
  report.note(`One thread is the usual engine, on ${labs.one.build}. Times are medians of interleaved rounds.`);
}
