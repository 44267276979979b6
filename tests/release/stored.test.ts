// What users stored with a release must open whole. Mend the code, and leave the record alone.
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as normlab from "normlab";
import Papa from "papaparse";
import type { Page } from "puppeteer-core";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { choose, click, emptyBuilder, grade, saved, shows } from "../browser/course-support.ts";
import { dropOnFigure, ready, useSite } from "../browser/harness.ts";
import { recorded, releases } from "./releases.ts";
import { ANSWERS, lessonPackage, onPlatform, PREDICTIONS } from "./stored.ts";
import { runStudy } from "./study.ts";
import { trained } from "./support.ts";
import { DATA, outcomeOf, RUNS, startRun } from "./training-cases.ts";

const lab = { ...normlab, ...(await normlab.load({ build: "simd" })) };
const site = useSite();

const answersOn = async (page: Page) => {
  await page.waitForSelector(".question");
  const boxes = ".question :is([type=text], :checked, textarea)";
  return Object.fromEntries(await page.$$eval(boxes, (all) => all.map(({ name, value }) => [name, value])));
};

// The first release had none of these.
describe.each(releases.filter((release) => existsSync(recorded(release, "assignment.yaml"))))(
  "release %s",
  (release) => {
    const path = (file: string) => fileURLToPath(recorded(release, file));
    const read = (file: string) => readFileSync(path(file), "utf8");

    async function withStorage(address: string, file: string): Promise<Page> {
      const page = await site.open("marking.html");
      await page.evaluate((kept) => Object.assign(localStorage, kept) && null, JSON.parse(read(file)));
      await page.goto(new URL(address, site.server.origin).href);
      return page;
    }

    test.each(Object.keys(RUNS))("the saved run with %s goes on as if it had never stopped", async (name) => {
      const file = readFileSync(path(`${name}.run.safetensors`));
      const { task: _, ...data } = DATA[RUNS[name].data];
      expect((await lab.loadWeights(file)).run).toMatchObject({ step: 3, data: RUNS[name].data });
      using resumed = await trained(await lab.resume(file, data));
      using unbroken = await trained(startRun(lab, RUNS[name]));
      expect(outcomeOf(lab, resumed)).toEqual(outcomeOf(lab, unbroken));
    });

    test("the submission gets the same seed, keys and marks", async () => {
      const rows = (csv: string) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
      const { stdout } = await grade(path("assignment.yaml"), path("submission.txt"));
      expect(rows(stdout)).toMatchObject(rows(read("marks.csv")));
    });

    test("the draft opens in the builder, with its unfinished question", async () => {
      const page = await withStorage("builder.html", "draft.json");
      await shows(page, "Not ready yet. Question b: write the question.");
      await click(page, "Remove Choice b");
      await shows(page, "sample students.");
      expect(parse((await saved(page, "Your file")).text)).toEqual(parse(read("assignment.yaml")));
    });

    test("the assignment opens, with the answers that a browser or a platform kept", async () => {
      const builder = await emptyBuilder(site);
      await choose(builder, "[type=file]", path("assignment.yaml"));
      await shows(builder, "sample students.");
      expect(parse((await saved(builder, "Your file")).text)).toEqual(parse(read("assignment.yaml")));
      const [handout, zip] = [await saved(builder, "The students' page"), await saved(builder, "SCORM package")];

      const values = JSON.parse(read("assignment.scorm.json"));
      expect(await answersOn(await site.open(onPlatform(site.server, zip.bytes, values)))).toEqual(ANSWERS);
      await builder.evaluate(() => localStorage.clear());
      expect(await answersOn(await withStorage(site.server.add(handout.text), "answers.json"))).toEqual(ANSWERS);
    });

    test("the lesson opens with the predictions that a platform kept", async () => {
      const page = await site.open("index.html");
      await page.goto(onPlatform(site.server, await lessonPackage(page), JSON.parse(read("lesson.scorm.json"))));
      await page.waitForSelector("#normlab-scorm-notice");
      const choices = await page.$$eval("norm-lab-predict", (all) => all.map(({ id, choice }) => [id, choice]));
      expect(Object.fromEntries(choices.filter(([, choice]) => choice !== null))).toEqual(PREDICTIONS);
    });
  },
);

describe.each(releases.filter((release) => existsSync(recorded(release, "study.yaml"))))("study of %s", (release) => {
  const read = (file: string) => readFileSync(recorded(release, `study.${file}`), "utf8");
  const rows = (csv: string) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;

  test("its file gives the same numbers, and with its runs trains nothing", async () => {
    const [fresh, resumed] = [await runStudy(release), await runStudy(release, { resume: true })];
    for (const files of [fresh, resumed]) expect(rows(files["summary.csv"])).toMatchObject(rows(read("summary.csv")));
    expect(resumed["runs.jsonl"]).toBe(read("runs.jsonl"));
  });

  test("its results open in the page", async () => {
    const page = await site.open("embed.html");
    await ready(page);
    expect(await dropOnFigure(page, "results.json", read("results.json"))).toMatch(/^Drawn from/);
    expect((await ready(page)).caption).toContain(JSON.parse(read("results.json")).result.study.finding);
  });
});
