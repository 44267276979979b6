// .ci/run: every check but the large suites, one after another, with one table of results at the end.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./run/commands.ts";
import { root } from "./run/paths.ts";
import { explain, type StageResult, summary } from "./run/stages.ts";

const scripts = ["test", "test:journeys", "lint", "typecheck", "test:races"];
const log = join(root, "build", "stages.jsonl");
const env = { NORMLAB_STAGE_LOG: log };

async function stagesOf(script: string): Promise<StageResult[]> {
  writeFileSync(log, "");
  const start = performance.now();
  let succeeded = true;
  try {
    await run("npm", ["run", script], { env });
  } catch (error) {
    explain(error);
    succeeded = false;
  }
  const lines = readFileSync(log, "utf8").split("\n").filter(Boolean);
  const stages: StageResult[] = lines.map((line) => JSON.parse(line));
  if (stages.length > 0 && succeeded === stages.every(({ failed }) => failed === 0)) return stages;

  // The script has no stages, or it crashed.
  const seconds = (performance.now() - start) / 1000;
  return [{ name: `npm run ${script}`, seconds, passed: Number(succeeded), failed: Number(!succeeded) }];
}

mkdirSync(join(root, "build"), { recursive: true });
const results: StageResult[] = [];
for (const script of scripts) results.push(...(await stagesOf(script)));
console.log(summary(results));
if (results.some(({ failed }) => failed > 0)) process.exitCode = 1;
