// npm run record-release: records what the commit that is checked out computes, for the tests beside this file.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import * as normlab from "../../dist/module/index.js";
import { launch, serveSite } from "../browser/harness.browser.ts";
import { cases, exportedRun } from "./cases.ts";
import { recordFigures } from "./figures.ts";
import { recorded } from "./releases.ts";
import { recordCourse, recordLesson, recordRuns } from "./stored.ts";
import { recordStudy } from "./study.ts";

const release = execFileSync("git", ["rev-parse", "--short=7", "HEAD"], { encoding: "utf8" }).trim();
const lab = { ...normlab, ...(await normlab.load({ build: "simd" })) };
mkdirSync(recorded(release, ""), { recursive: true });

const lines = [];
for (const [name, measure] of Object.entries(cases))
  lines.push(`${JSON.stringify(name)}: ${JSON.stringify(await measure(lab))}`);
writeFileSync(recorded(release, "module.json"), `{\n${lines.join(",\n")}\n}\n`);
writeFileSync(recorded(release, "weights.safetensors"), lab.toSafetensors(await exportedRun(lab)));
await recordRuns(release, lab);
await recordStudy(release);

const [browser, server] = await Promise.all([launch(), serveSite()]);
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(150_000);
  // tsx wraps named functions in this helper, also those that are sent to the page.
  await page.evaluateOnNewDocument("window.__name = (target) => target");
  const figures = await recordFigures(release, page, server.origin);
  await recordCourse(release, page, server);
  await recordLesson(release, page, server);
  console.log(`Recorded ${lines.length} cases, ${figures} figures and what users store in tests/release/${release}.`);
} finally {
  server.close();
  await browser.close();
}
