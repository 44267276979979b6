import { join } from "node:path";
import type { Frame, Page } from "puppeteer-core";
import { expect, test } from "vitest";
import { simd } from "../api/engines.ts";
import { emptyBuilder } from "../browser/course-support.ts";
import { chooseFromMenu, download, press, ready, useSite } from "../browser/harness.ts";
import { expectGrowth, expectSliderToWork } from "./support/figure.ts";
import { folderOf } from "./support/folders.ts";
import { manifestErrors, recordOf, upload } from "./support/scorm.ts";

const site = useSite();
const PATIENT = { timeout: 60_000 };

const textOf = (frame: Frame | Page, selector: string) =>
  expect.poll(() => frame.evaluate((at) => document.querySelector(at)?.textContent.trim(), selector), PATIENT);
const notice = (frame: Frame | Page) => textOf(frame, "#normlab-scorm-notice");
const click = async (frame: Frame | Page, selector: string) =>
  (await frame.waitForSelector(selector)).evaluate((element) => element.click());
const outcome = ({ core }) => [core.lesson_status, core.score.raw];

async function packagedFigure(query: string) {
  const page = await site.figure(query);
  await ready(page);
  return upload(site, (await download(page, () => chooseFromMenu(page, "SCORM package"))).bytes);
}

test("the lesson keeps predictions between visits, and is completed by those of its core, right or wrong", async () => {
  const author = await site.open("index.html");
  await click(author, "#predict-race input");
  const { visit } = await upload(site, (await download(author, () => click(author, "#scorm"))).bytes);

  const first = await visit("ada");
  await notice(first.frame).toMatch(/made 0 of the core’s 2/);
  await ready(first.frame);
  for (const id of ["gradients", "precision"]) await click(first.frame, `#predict-${id} input`);
  const earlier = await first.leave();
  expect(outcome(earlier)).toEqual(["incomplete", "50"]);
  expect(earlier.core).toMatchObject({ exit: "suspend", session_time: expect.stringMatching(/^\d\d:\d\d:\d\d$/) });
  expect(earlier.suspend_data).toBe("v=1&predict-gradients=0&predict-precision=0");

  const second = await visit("ada", earlier);
  await textOf(second.frame, "#verdict-precision").toMatch(/^You predicted “Pre-norm”/);
  await click(second.frame, "#predict-race [data-right] input");
  await notice(second.frame).toMatch(/^Completed/);
  const copy = await download(second.frame, () => click(second.frame, "#download"));
  expect(copy.text).not.toContain('<meta name="normlab-scorm" content="lesson">');
  const completed = await second.leave();
  expect(outcome(completed)).toEqual(["completed", "100"]);

  expect(outcome(await (await visit("ada", completed)).leave())).toEqual(["completed", "100"]);
});

test("a figure works with no hosting, and its manifest is held to the schema", async () => {
  const { visit, manifest, launch } = await packagedFigure("view=growth&layers=48");
  const { frame, leave } = await visit("ada");
  await expectGrowth(frame);
  await expectSliderToWork(frame);
  expect(outcome(await leave())).toEqual(["completed", "100"]);

  const unzipped = await site.open(launch);
  await expectGrowth(unzipped);
  await notice(unzipped).toMatch(/not opened from a learning platform/);

  expect((await manifestErrors(manifest.replace('"sco"', '"page"'))).join()).toContain("scormtype");
  expect((await manifestErrors(manifest.replace(/<resources>.*<\/resources>/s, ""))).join()).toContain("resources");
});

test("a race is completed only at its end, and a platform's failure is shown until it has the result", async () => {
  const { visit } = await packagedFigure("view=train&runs=pre&layers=1&steps=20");
  const { page, frame, leave } = await visit("ada");
  await press(frame, "Step");
  await frame.waitForFunction(() => document.querySelector("norm-lab").result?.step > 0);
  await expect.poll(async () => (await recordOf(page)).cmi?.core.lesson_status, PATIENT).toBe("incomplete");

  await page.evaluate("record.isOffline = true");
  await press(frame, "Play");
  await notice(frame).toMatch(/did not save your work/);
  await page.evaluate("record.isOffline = false");
  expect(outcome(await leave())).toEqual(["completed", "100"]);
});

const NAME = "Norms & <depth> – 第1週";
const ASSIGNMENT = `normlab-assignment: 1
name: "${NAME}"
items:
  - figure: growth
    link: embed.html?view=growth&placements=pre
  - number: Find the last magnitude.
    id: a
    answer: growth.runs[0].magnitudes[-1]
    tolerance: 0.01
    points: 3
  - choice: Which grows?
    id: b
    options: [Pre-norm, Post-norm]
    answer: A
  - essay: Why?
    id: c
`;

async function packagedAssignment() {
  const page = await emptyBuilder(site);
  const picker = await page.waitForSelector("input[type=file]");
  await picker.uploadFile(join(folderOf({ "week.yaml": ASSIGNMENT }), "week.yaml"));
  await page.waitForFunction(
    (name) => [...document.querySelectorAll("input")].some(({ value }) => value === name),
    {},
    NAME,
  );
  return upload(site, (await download(page, () => click(page, "button::-p-text(SCORM package)"))).bytes);
}

const valuesIn = (frame: Frame) =>
  frame.$$eval("[name=a], [name=b]:checked, [name=c]", (all) => all.map(({ value }) => value));
const fill = async (frame: Frame, id: string, text: string) =>
  (await frame.waitForSelector(`[name=${id}]`)).evaluate((box, value) => {
    Object.assign(box, { value }).dispatchEvent(new Event("input"));
  }, text);
const handIn = (frame: Frame) => click(frame, "button::-p-text(Hand in)");
const receipt = (frame: Frame) => textOf(frame, ".card > [role=status]");

test("an assignment takes each student's id from the platform, keeps the answers there, and reports the score", async () => {
  const { visit, manifest } = await packagedAssignment();
  expect(manifest).toContain("<title>Norms &#38; &#60;depth&#62; – 第1週</title>");
  const essay = 'Squares add: "√L" \\ 🐳';

  const first = await visit("ada");
  await textOf(first.frame, ".who b").toBe("ada");
  const seed = Number((await ready(first.frame)).settings.seed);
  const right = simd.activationGrowth({ seed }).magnitudes.at(-1).toFixed(2);
  await (await first.frame.$("[name=a]")).type(right);
  await click(first.frame, "[name=b][value=B]");
  await fill(first.frame, "c", essay);
  const earlier = await first.leave();
  expect(outcome(earlier)).toEqual(["incomplete", ""]);

  const second = await visit("ada", earlier);
  await expect.poll(() => valuesIn(second.frame), PATIENT).toEqual([right, "B", essay]);
  await handIn(second.frame);
  await receipt(second.frame).toBe("Handed in, with 3 of 4 points.");
  const handedIn = await second.leave();
  expect(outcome(handedIn)).toEqual(["completed", "75"]);
  expect(Object.values(handedIn.interactions).map((each) => [each.id, each.student_response, each.result])).toEqual([
    ["a", right, "correct"],
    ["b", "B", "wrong"],
    ["c", essay, "neutral"],
  ]);

  const neighbour = await visit("grace");
  await fill(neighbour.frame, "a", right);
  await neighbour.page.evaluate("record.isOffline = true");
  await handIn(neighbour.frame);
  await receipt(neighbour.frame).toMatch(/^Not handed in yet/);
  await neighbour.page.evaluate("record.isOffline = false");
  await handIn(neighbour.frame);
  await receipt(neighbour.frame).toBe("Handed in, with 0 of 4 points.");
  expect(outcome(await neighbour.leave())).toEqual(["completed", "0"]);

  const review = await visit("ada", handedIn, { lesson_mode: "review" });
  await expect.poll(() => valuesIn(review.frame), PATIENT).toEqual([right, "B", essay]);
  await handIn(review.frame);
  await receipt(review.frame).toMatch(/^Nothing was handed in.*review/);
  expect(await review.leave()).toBeNull();
});
