// What a preset's training step costs: beside pre-norm, beside PyTorch, and beside the last release.
import { pathToFileURL } from "node:url";
import { mean } from "d3-array";
import * as today from "normlab";
import { pytorchVersion, startPytorch } from "./peers/pytorch.ts";
import type { Report } from "./support/report.ts";
import { checkAllLearnAlike, taskOf } from "./support/same-model.ts";
import { type Contender, cpuClock, median, pairedRatio, timeRounds } from "./support/timing.ts";
import { batchesOf, configOf, normlabStepper, type Workload, workloads } from "./support/workloads.ts";

/** The most that a step may take, in steps of pre-norm. */
const MIXING: Record<string, number> = { "attnres-block": 1.5, "mhc-dynamic": 2 };
const PYTORCH = "PyTorch";

const stepper = (lab: today.Lab, workload: Workload, placement: string, learningRate?: number) =>
  normlabStepper(lab, { ...configOf(workload), placement }, batchesOf(workload), learningRate);

async function mixing(report: Report, labs: today.Lab[]) {
  const placements = ["pre", ...Object.keys(MIXING)];
  const hasPytorch = pytorchVersion() !== undefined;
  const engines = [...labs.map((lab) => lab.build), ...(hasPytorch ? [PYTORCH] : [])];
  const byEngine = engines.map((): Record<string, Contender> => ({}));
  const pythons = [];
  for (const placement of placements) {
    const own = labs.map((lab) => [lab.build, stepper(lab, workloads.medium, placement)] as const);
    for (const [index, [build, step]] of own.entries()) byEngine[index][`${build} ${placement}`] = step;
    if (!hasPytorch) continue;
    const python = startPytorch(taskOf(labs[0], workloads.medium, placement), ["--cpu-time"]);
    await checkAllLearnAlike({ ...Object.fromEntries(own), [PYTORCH]: python.step });
    byEngine[labs.length][`${PYTORCH} ${placement}`] = python;
    pythons.push(python);
  }
  // An engine's presets take their turns side by side. A turn of several steps leaves the caches as training does.
  const ms = await timeRounds<string>(Object.assign({}, ...byEngine), { rounds: 21, turnMs: 150, clock: cpuClock });
  for (const python of pythons) python.stop();

  const timesOf = (placement: string) => engines.map((engine) => [engine, median(ms[`${engine} ${placement}`])]);
  const rows = placements.map((preset) => ({ preset, ...Object.fromEntries(timesOf(preset)) }));
  report.table("milliseconds per step of the medium workload", rows);
  for (const [placement, atMost] of Object.entries(MIXING))
    for (const { build } of labs) {
      const [name, times] = [`${build}, ${placement}`, ms[`${build} ${placement}`]];
      report.target(`${name}: time against pre-norm`, pairedRatio(times, ms[`${build} pre`]), { atMost });
      const label = `${name}: speed against ${PYTORCH}`;
      if (hasPytorch) report.target(label, pairedRatio(ms[`${PYTORCH} ${placement}`], times), { atLeast: 1 });
      else report.skip(label, "no PyTorch; set NORMLAB_PYTHON");
    }
}

async function againstRelease(report: Report, before: today.Lab, now: today.Lab) {
  const rows = [];
  for (const { name } of before.catalogue()) {
    // At this rate no preset diverges.
    const [old, fresh] = [before, now].map((lab) => stepper(lab, workloads.small, name, 1e-4));
    const ms = await timeRounds({ old, fresh }, { rounds: 61, turnMs: 0, clock: cpuClock });
    rows.push({
      preset: name,
      "ms then": median(ms.old),
      "ms now": median(ms.fresh),
      speed: pairedRatio(ms.old, ms.fresh),
    });
  }
  report.table(`${now.build}: a step of the small workload in the last release, and now`, rows);
  const typical = Math.exp(mean(rows, ({ speed }) => Math.log(speed)));
  report.target(`${now.build}, released presets: geometric mean of their speeds`, typical, { atLeast: 1 });
}

export default async function (report: Report) {
  const builds = new Set([(await today.load()).build, "simd" as const]);
  const labs = await Promise.all([...builds].map((build) => today.load({ build })));
  await mixing(report, labs);

  const entry = process.env.NORMLAB_LAST_RELEASE;
  const release: typeof today | undefined = entry ? await import(pathToFileURL(entry).href) : undefined;
  if (!release) report.skip("the last release", "this clone lacks its commit");
  else
    for (const build of builds)
      await againstRelease(report, await release.load({ build }), await today.load({ build }));
  report.note(
    "Times are the process's CPU time, and a ratio is the median of the rounds' own. PyTorch is eager, on one thread, " +
      "starts from the same weights and batches, and must give the same losses to 0.005.",
  );
}
