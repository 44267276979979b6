// The exported pre-norm script's training step, against that of a plain model written by hand.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { type Lab, load } from "normlab";
import { pytorchVersion, startPython } from "./peers/pytorch.ts";
import type { Report, Row } from "./support/report.ts";
import { checkAllLearnAlike, taskOf } from "./support/same-model.ts";
import { median, quick } from "./support/timing.ts";
import { configOf, cycle, LEARNING_RATE, type Workload, workloads } from "./support/workloads.ts";

const SIZES = { ...workloads, wide: { layers: 2, width: 256, heads: 4, context: 128, batchSize: 2 } };

const ROUNDS = quick ? 6 : 180;

interface Step {
  loss: number;
  milliseconds: number;
}

async function measure(lab: Lab, workload: Workload, script: string) {
  const { batchSize } = workload;
  writeFileSync(script, lab.toPyTorch({ model: configOf(workload), batchSize, learningRate: LEARNING_RATE }));
  const python = startPython("exported.py", taskOf(lab, workload), [script, String(ROUNDS)]);
  const steps = (await json(python.stdout)) as Record<"plain" | "exported" | "plainAgain", Step[]>;
  const losses = (all: Step[]) => cycle(all.map(({ loss }) => loss));
  await checkAllLearnAlike({ plain: losses(steps.plain), exported: losses(steps.exported) });
  const againstPlain = (all: Step[]) => median(all.map((step, at) => step.milliseconds / steps.plain[at].milliseconds));
  return {
    milliseconds: median(steps.plain.map((step) => step.milliseconds)),
    exported: againstPlain(steps.exported),
    plainAgain: againstPlain(steps.plainAgain),
  };
}

export default async function (report: Report) {
  const torch = pytorchVersion();
  if (!torch) return report.skip("the exported step", "no PyTorch; set NORMLAB_PYTHON");
  const [lab, folder] = [await load(), mkdtempSync(join(tmpdir(), "normlab-"))];
  const rows: Row[] = [];
  try {
    for (const [size, workload] of Object.entries(SIZES)) {
      const { milliseconds, exported, plainAgain } = await measure(lab, workload, join(folder, "train.py"));
      rows.push({
        size,
        ...workload,
        "by hand, ms": milliseconds,
        "exported, ×": exported,
        "by hand again, ×": plainAgain,
      });
      report.target(`${size}: the exported step against one written by hand`, exported, { atMost: 1.05 });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  report.table("A training step", rows);
  report.note(
    `PyTorch ${torch}, eager, on one thread, in CPU time. Both use fused attention and fused Adam, start from the same weights ` +
      "and batches, and must give the same losses to 0.005. The plain model has one matrix for q, k and v. " +
      "Each ratio is the median over rounds of one step each. A second plain model shows the noise.",
  );
}
