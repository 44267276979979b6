import { dirname, join, parse } from "node:path";
import type { Lab, Study, StudyTrainer } from "normlab";
import { formatDuration, plural } from "../../web/kit/charts/index.ts";
import { runsInWords, shareDone } from "../../web/views/stability/study/compute.ts";
import { readStudyFile } from "../../web/views/stability/study/file.ts";
import { trainerOn } from "../../web/views/stability/study/trainer.ts";
import { labFor } from "../../web/workers/engines.ts";
import { createWork } from "../../web/workers/work.ts";
import { withThreads } from "../figures/threads.ts";
import { defineCommand, jobsOption, readJobs, UsageError } from "./command.ts";
import { textAt } from "./files.ts";
import { type Report, withProgress } from "./progress.ts";
import { dataOf } from "./study/data.ts";
import { findingsOf } from "./study/findings.ts";
import { StudyFolder } from "./study/folder.ts";
import { pytorchOptions, pytorchTrainer, readLaunch, tokensOnDisk } from "./study/pytorch.ts";

const RUNNING = "running";

function withTrainer<T>(lab: Lab, exact: boolean, jobs: number, task: (trainer: StudyTrainer) => Promise<T>) {
  const forever = new AbortController().signal;
  return withThreads(lab, jobs, async (threads) => task(await trainerOn(createWork(threads, forever, () => exact))));
}

function announcement(study: Study, { engine, external, jobs = 1 }: StudyTrainer, folder: StudyFolder): string {
  const { done, left, secondsLeft } = study.progress();
  if (left === 0) return `All ${plural(done, "run")} are in ${folder.path} already.`;
  const others = new Set(folder.earlier.map(({ key }) => key)).size - done;
  const pace = external
    ? `${jobs} at a time, with the ${engine} engine. The first will show how long they take, and each has a log in ${join(folder.path, RUNNING)} while it trains.`
    : `about ${formatDuration(secondsLeft / jobs)} on ${plural(jobs, "core")}, with the ${engine} engine.`;
  return [
    `${runsInWords(study.progress())}: ${pace}`,
    ...(done > 0 ? [`${plural(done, "run")} from before ${done === 1 ? "is" : "are"} used again.`] : []),
    ...(others > 0 ? [`The folder also keeps ${plural(others, "run")} of other settings or engines.`] : []),
  ].join(" ");
}

async function train(study: Study, engine: string, folder: StudyFolder, report?: Report): Promise<void> {
  const began = { time: performance.now(), ...study.progress() };
  for await (const run of study) {
    folder.add(run, engine);
    const now = study.progress();
    // The estimates say how the runs compare, and the clock how fast this machine is.
    const pace = (performance.now() - began.time) / 1000 / (now.secondsDone - began.secondsDone);
    const runs = `${now.done} of ${plural(now.done + now.left, "run")}`;
    report?.(shareDone(now), `${runs}, about ${formatDuration(pace * now.secondsLeft)} left`);
  }
}

export const study = defineCommand({
  summary: "Tunes, tests and compares the wirings of a study file, and writes a report",
  help: `Usage: normlab study <study.yaml> [options]

Finds each wiring's best learning rate at each depth, tests it on fresh seeds,
and compares it with the first wiring. Writes report.html, figure.svg,
table.tex, summary.csv, runs.csv and results.json, and prints the finding.

Each run is kept as it ends, so the same command goes on after an interruption,
and trains only what is new after a change to the file. With "-" the file is
read from stdin.

Options:
  --out <folder>   Where to write (default: study-results, for study.yaml)
  --jobs <number>  The cores to use (default: all)
  -q, --quiet      Print nothing but errors

To train with the exported PyTorch script:
  --pytorch <launcher>  Such as "python", or "torchrun --nproc-per-node 8".
                        --jobs is then the launches at a time (default: 1)
  --fsdp, --accumulate <number>, --recompute, --bf16, --compile
                        Handed on to the script

A study file:
  normlab-study: 1
  text: corpus.txt                 # or task: chains, or tokens: ids.bin
  model: { width: 32, heads: 2 }
  train: { steps: 400 }
  layers: [2, 4, 8]
  seeds: 5
  wirings:                         # the first is the baseline
    pre: pre
    warm post: { placement: post, warmup: 200 }
    mine: { program: "x = x + 0.5 * F(norm(x))" }`,
  options: {
    out: { type: "string" },
    jobs: { type: "string" },
    quiet: { type: "boolean", short: "q" },
    ...pytorchOptions,
  },

  async run({ values, positionals: [path, extra] }) {
    if (path === undefined || extra !== undefined) throw new UsageError("give one study file");
    const { out = join(dirname(path), `${path === "-" ? "study" : parse(path).name}-results`), quiet } = values;
    if (out === "") throw new UsageError("--out must not be empty");
    const launch = readLaunch(values);
    const jobs = readJobs(values.jobs ?? (launch ? "1" : jobsOption.default));
    const source = await textAt(path);
    const file = readStudyFile(source, path === "-" ? "stdin" : path);
    const lab = await labFor(file.exact);
    const tokens = launch && (await tokensOnDisk(file, dirname(path)));
    const data = tokens ? {} : await dataOf(lab, file, dirname(path));
    const folder = new StudyFolder(out);

    const runWith = async (trainer: StudyTrainer) => {
      const study = file.checking(() => lab.study({ ...file.options, ...data, earlier: folder.earlier, trainer }));
      folder.begin(study.result());
      if (!quiet) console.error(announcement(study, trainer, folder));
      const trainAll = (report?: Report) => train(study, trainer.engine, folder, report);
      await (quiet ? trainAll() : withProgress("Training", trainAll));
      return study.result();
    };
    const result = await (launch
      ? runWith(pytorchTrainer(lab, launch, { root: join(out, RUNNING), jobs, tokens }))
      : withTrainer(lab, file.exact, jobs, runWith));
    folder.finish(result, await findingsOf(lab, result, source, file.exact));
    if (quiet) return;
    console.log([result.finding, ...result.limits.map((limit) => `- ${limit}`)].join("\n"));
    console.error(`The report is ${join(out, "report.html")}`);
  },
});
