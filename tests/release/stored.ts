// Records what users store, as the release's own module and pages write it. stored.test.ts opens each again.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { strFromU8, unzipSync } from "fflate";
import type { Page } from "puppeteer-core";
import { choose, grade, saved, shows } from "../browser/course-support.ts";
import type { Server } from "../browser/harness.browser.ts";
import { download } from "../browser/harness.ts";
import { recorded } from "./releases.ts";
import { trained } from "./support.ts";
import { RUNS, startRun } from "./training-cases.ts";

/** It has every key of the format. */
const ASSIGNMENT = `normlab-assignment: 1
name: "Week 1: Norms & Größe"
vary: { depth: 4 to 12, std: 0.05 to 0.2 by 0.05, rival: [post, sandwich], width: "8, 16" }
items:
  - text: A stack of **{{depth}}** layers, against *{{rival}}*.
  - figure: stack
    link: embed.html?view=growth&tokens=3
    set: { layers: "{{depth}}", std: "{{std}}", width: "{{width}}", placements: "pre,{{rival}}" }
  - figure: deep
    link: view=precision
    set: { layers: "{{2 * depth}}", seed: 7 }
    hidden: true
  - { number: "Pre-norm's last magnitude?", id: a, answer: "stack.runs[0].magnitudes[-1]", tolerance: 50%, points: 2 }
  - { number: The largest error?, id: 2b, answer: "100 * max(deep.runs[1].error)", tolerance: 0.01, unit: "%" }
  - { choice: Deeper than 8?, id: c, options: [Yes, No], answer: "depth > 8 ? A : B" }
  - { essay: Why?, id: d }
`;
export const STUDENT = "Zoë 007";
export const ANSWERS = { a: "2,5", "2b": "3.1×10⁻⁷ %", c: "B", d: 'Squares add; "√L" <b>\n\n 50% 🐳' };
export const PREDICTIONS = { "predict-gradients": 1, "predict-race": 0, "predict-precision": 1 };

const writeJson = (release: string, file: string, value: unknown) =>
  writeFileSync(recorded(release, file), `${JSON.stringify(value, null, 2)}\n`);

export async function recordRuns(release: string, lab): Promise<void> {
  for (const [name, options] of Object.entries(RUNS)) {
    using run = await trained(startRun(lab, options), 3);
    writeFileSync(recorded(release, `${name}.run.safetensors`), run.save());
  }
}

/** The page of a SCORM package, on a platform that starts with `values` and keeps what is set in `window.values`. */
export function onPlatform(server: Server, zip: Uint8Array, values: Record<string, string> = {}): string {
  const platform = `<script>
    window.values = ${JSON.stringify({ "cmi.core.student_id": STUDENT, ...values })};
    const yes = () => "true";
    window.API = { LMSInitialize: yes, LMSCommit: yes, LMSFinish: yes, LMSGetLastError: () => "0",
      LMSGetValue: (name) => values[name] ?? "", LMSSetValue: (name, value) => yes((values[name] = value)) };
  </script>`;
  return server.add(strFromU8(unzipSync(zip)["index.html"]).replace("<head>", `<head>${platform}`));
}

export const lessonPackage = async (page: Page) =>
  (await download(page, () => page.$eval("#scorm", (button) => button.click()))).bytes;

async function answerAll(page: Page): Promise<void> {
  const { c, ...typed } = ANSWERS;
  for (const [id, text] of Object.entries(typed)) await page.locator(`[name="${id}"]`).fill(text);
  await page.locator(`[name=c][value=${c}]`).click();
}

async function takeStorage(page: Page) {
  const kept = await page.evaluate(() => Object.entries(localStorage).sort());
  await page.evaluate(() => localStorage.clear());
  return Object.fromEntries(kept);
}

export async function recordCourse(release: string, page: Page, server: Server): Promise<void> {
  const [assignment, submission] = ["assignment.yaml", "submission.txt"].map((file) =>
    fileURLToPath(recorded(release, file)),
  );
  writeFileSync(assignment, ASSIGNMENT);
  await page.goto(`${server.origin}/builder.html`);
  await takeStorage(page);
  await choose(page, "[type=file]", assignment);
  await shows(page, "sample students.");
  writeFileSync(assignment, (await saved(page, "Your file")).bytes);
  const [handout, zip] = [await saved(page, "The students' page"), await saved(page, "SCORM package")];
  // A draft may be unfinished.
  await page.locator("::-p-text(Add a choice)").click();
  writeJson(release, "draft.json", await takeStorage(page));

  await page.goto(server.add(handout.text));
  await (await page.waitForSelector("[name=student]")).type(`${STUDENT}\n`);
  await answerAll(page);
  writeFileSync(submission, (await saved(page, "Save as a file")).bytes);
  writeJson(release, "answers.json", await takeStorage(page));
  writeFileSync(recorded(release, "marks.csv"), (await grade(assignment, submission)).stdout);

  await page.goto(onPlatform(server, zip.bytes));
  await answerAll(page);
  writeJson(release, "assignment.scorm.json", await page.evaluate("values"));
}

export async function recordLesson(release: string, page: Page, server: Server): Promise<void> {
  await page.goto(`${server.origin}/index.html`);
  await page.goto(onPlatform(server, await lessonPackage(page)));
  await page.waitForSelector("#normlab-scorm-notice");
  for (const [id, choice] of Object.entries(PREDICTIONS))
    await page.$$eval(`#${id} input`, (inputs, index) => inputs[index].click(), choice);
  writeJson(release, "lesson.scorm.json", await page.evaluate("values"));
}
