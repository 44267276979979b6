// What `normlab study` takes beyond its training steps, on one core and on two, and whether its memory grows.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { load, type StudyResult } from "normlab";
import { root } from "../../tools/run/paths.ts";
import type { Report } from "./support/report.ts";
import { quick } from "./support/timing.ts";
import { mobyDick } from "./support/workloads.ts";

/** Long enough that the test data is as large as a study reads by default. */
const text = mobyDick.repeat(Math.ceil(400_000 / mobyDick.length));
const steps = quick ? 5 : 400;
const options = { train: { steps }, layers: quick ? [1] : [2, 4], seeds: quick ? 2 : 5, wirings: ["pre", "sandwich"] };

async function secondsOf(task: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await task();
  return (performance.now() - start) / 1000;
}

async function speed(report: Report, folder: string) {
  writeFileSync(join(folder, "text.txt"), text);
  writeFileSync(join(folder, "study.yaml"), JSON.stringify({ "normlab-study": 1, text: "text.txt", ...options }));
  const onCores = (jobs: string) => {
    const command = [join(root, "dist/node/cli.js"), "study", "study.yaml", "--out", jobs, "--jobs", jobs];
    return secondsOf(() => promisify(execFile)(process.execPath, command, { cwd: folder }));
  };
  const one = await onCores("1");
  const { runs }: StudyResult = JSON.parse(readFileSync(join(folder, "1/results.json"), "utf8")).result.study;
  const lab = await load();
  let alone = 0;
  for (const { wiring, layers, rate, seed } of runs) {
    using run = lab.train({ text, steps, learningRate: rate, seed, model: { placement: wiring, layers, seed } });
    alone += await secondsOf(async () => {
      for await (const _point of run);
    });
  }
  const two = await onCores("2");
  report.table(`Seconds for ${runs.length} runs of ${steps} steps`, [
    { "steps alone": alone, "one core": one, "two cores": two },
  ]);
  report.target("a study on one core against its training steps alone", one / alone, { atMost: 1.15 });
  const label = "a study on two cores against one";
  if (availableParallelism() < 2) report.skip(label, "there is one core");
  else report.target(label, two / one, { atMost: 0.6 });
}

async function memory(report: Report) {
  const lab = await load();
  const seeds = quick ? 10 : 200;
  const sizes: number[] = [];
  for await (const _run of lab.study({
    ...options,
    text: mobyDick,
    train: { steps: 2 },
    layers: 2,
    heldOut: 8,
    seeds,
  })) {
    gc?.();
    sizes.push(lab.memory().reserved + process.memoryUsage().heapUsed);
  }
  const early = sizes[Math.floor(sizes.length / 10)];
  report.target(`memory after ${sizes.length} runs against a tenth as many`, sizes.at(-1) / early, { atMost: 1.05 });
}

export default async function (report: Report) {
  const folder = mkdtempSync(join(tmpdir(), "normlab-"));
  await speed(report, folder).finally(() => rmSync(folder, { recursive: true }));
  await memory(report);
}
