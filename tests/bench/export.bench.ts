// The exported pre-norm script's training step, against that of a plain model written by hand.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Lab, load } from "normlab";
import { pytorchVersion, startPytorch } from "./peers/pytorch.ts";
import type { Report, Row } from "./support/report.ts";
import { checkAllLearnAlike, taskOf } from "./support/same-model.ts";
import { interleave } from "./support/timing.ts";
import { configOf, LEARNING_RATE, type Workload, workloads } from "./support/workloads.ts";

const SIZES = { ...workloads, wide: { layers: 2, width: 256, heads: 4, context: 128, batchSize: 2 } };

async function measure(lab: Lab, workload: Workload, script: string) {
  const { batchSize } = workload;
  writeFileSync(script, lab.toPyTorch({ model: configOf(workload), batchSize, learningRate: LEARNING_RATE }));
  const task = taskOf(lab, workload);
  const [plain, exported] = [
    startPytorch(task, ["--cpu-time", "--fused"]),
    startPytorch(task, ["--cpu-time", "--script", script]),
  ];
  try {
    await checkAllLearnAlike({ plain: plain.step, exported: exported.step });
    // The margin is narrow, so the turns are short and many.
    return await interleave({ plain, exported }, { rounds: 150, turnMs: 50 });
  } finally {
    for (const python of [plain, exported]) python.stop();
  }
}

export default async function (report: Report) {
  const torch = pytorchVersion();
  if (!torch) return report.skip("the exported step", "no PyTorch; set NORMLAB_PYTHON");
  const [lab, folder] = [await load(), mkdtempSync(join(tmpdir(), "normlab-"))];
  const rows: Row[] = [];
  try {
    for (const [size, workload] of Object.entries(SIZES)) {
      const { plain, exported } = await measure(lab, workload, join(folder, "train.py"));
      rows.push({ size, ...workload, "by hand, ms": plain, "exported, ms": exported });
      report.target(`${size}: the exported step against one written by hand`, exported / plain, { atMost: 1.05 });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  report.table("A training step", rows);
  report.note(
    `PyTorch ${torch}, eager, on one thread, in CPU time. Both use fused attention and fused Adam, start from the same weights ` +
      "and batches, and must give the same losses to 0.005. The plain model has one matrix for q, k and v.",
  );
}
