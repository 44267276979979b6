// Records a study's file and what its folder keeps. stored.test.ts opens each again.
import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { root } from "../../tools/run/paths.ts";
import { recorded } from "./releases.ts";

const STUDY = `normlab-study: 1
text: moby-dick
model: { width: 6, heads: 1, context: 5 }
train: { steps: 3, batchSize: 2, learningRate: 0.05 }
layers: [1, 2]
seeds: 2
heldOut: 16
exact: true
wirings:
  pre: pre
  warm post: { placement: post, warmup: 2 }
  Größe: { program: "x = x + 0.5 * F(norm(x))" }
`;

const KEPT = ["runs.jsonl", "summary.csv", "results.json"];

/** Runs the release's study file, in a folder that is empty or has the release's runs. Gives the kept files' texts. */
export async function runStudy(release: string, { resume = false } = {}): Promise<Record<string, string>> {
  const folder = mkdtempSync(join(tmpdir(), "normlab-"));
  try {
    if (resume) copyFileSync(recorded(release, "study.runs.jsonl"), join(folder, "runs.jsonl"));
    const file = fileURLToPath(recorded(release, "study.yaml"));
    await promisify(execFile)(join(root, "dist/node/cli.js"), ["study", file, "--out", folder, "--jobs", "1"]);
    return Object.fromEntries(KEPT.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function recordStudy(release: string): Promise<void> {
  writeFileSync(recorded(release, "study.yaml"), STUDY);
  for (const [name, text] of Object.entries(await runStudy(release)))
    writeFileSync(recorded(release, `study.${name}`), text);
}
