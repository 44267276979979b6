import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { linksOn } from "../../bindings/figures/headless.ts";
import { sampleOf } from "../../web/course/builder/sample.ts";
import { READY } from "../../web/course/exercises/index.ts";
import { figuresOf, readAssignment } from "../../web/course/format/assignment.ts";
import { figureFor } from "../../web/course/format/variant.ts";
import { SAMPLE, submissionBy } from "../api/course-samples.ts";
import { simd } from "../api/engines.ts";
import { choose, click, command, emptyBuilder, grade, saved, shows } from "../browser/course-support.ts";
import { scratchFolder } from "../browser/files.ts";
import { accessibilityViolations, press, ready, siteFolder, texts, useSite } from "../browser/harness.ts";

const site = useSite();

test("practice says right or wrong at once, and warns where answers cannot be kept", async () => {
  const before = () => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("forbidden") });
  const page = await site.open("assignment.html?src=assignments/1-square-root-law.yaml", { width: 360, before });
  await (await page.waitForSelector("[name=student]")).type("s1\n");
  const end = (await ready(page)).result.runs[0].magnitudes.at(-1).toFixed(2);
  for (const [id, typed] of Object.entries({ a: end, b: end, c: "half" }))
    await page.type(`[name=${id}]`, `${typed}\n`);
  await page.waitForSelector("#feedback-b.wrong");
  const said = await page.$$eval(".feedback", (all) => all.map(({ textContent }) => textContent));
  expect(said).toEqual(["✓ Right", "✗ Wrong", expect.stringContaining("not a number"), ""]);
  await shows(page, "Your answers cannot be saved here");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect(await accessibilityViolations(page)).toEqual([]);
});

test("the builder keeps its draft through a wrong file and New, and previews any student", async () => {
  const keep = scratchFolder();
  const page = await site.open("builder.html");
  await choose(page, "[type=file]", keep({ name: "week.yaml", bytes: SAMPLE }));
  await shows(page, "over 12 sample students");
  await ready(page);
  await page.locator(".pointer summary").click();
  await page.waitForSelector("button.number");
  expect(await accessibilityViolations(page)).toEqual([]);
  await choose(page, "[type=file]", join(siteFolder, "embed.html"));
  await shows(page, "Could not open embed.html: it is a web page");
  await click(page, "New");
  await shows(page, "Replace your draft, “Week 1”, with an empty one?");
  await page.reload();
  for (const label of ["New", "Keep my draft", "New", "Replace it", "Undo", "Preview"]) await click(page, label);
  await page.locator("[name=student]").fill("Ada");
  await page.keyboard.press("Enter");
  await shows(page, "The answers for ada");
  const end = (await ready(page)).result.runs[0].magnitudes.at(-1);
  await page.waitForSelector("[aria-label='Expected answers']");
  await shows(page, end.toPrecision(6));
  const bare = keep({ name: "ada.txt", bytes: submissionBy("ada") });
  expect((await grade(keep(await saved(page, "Your file")), bare)).stdout).toContain(
    `ada,marked,0,4,,,${Number(end.toPrecision(6))},`,
  );
});

test("homework that starts from an exercise holds no answers, and has other numbers than the practice", async () => {
  const page = await emptyBuilder(site);
  await (await page.waitForSelector("[aria-label='Start from an exercise…']")).select("1-square-root-law");
  await Promise.all([ready(page), shows(page, "over 12 sample students")]);
  const { name, text } = await saved(page, "The students' page");
  expect(name).toBe("homework-the-square-root-law.html");
  const inside = /<script type="application\/json">(.*?)<\/script>/.exec(text)[1];
  expect(JSON.parse(inside)).not.toMatch(/answer:|practice/);

  const file = await saved(page, "The students' file");
  await shows(page, `assignment.html?src=${file.name}`);
  expect(file.text).toBe(JSON.parse(inside));
  const source = site.server.add(Buffer.from(`\ufeff${file.text}`, "utf16le"));
  await shows(await site.open(`assignment.html?src=${source}`), "Homework: The square-root law");
});

test("a point of a race, whose charts a press draws again, is asked for with its chart's title", async () => {
  const page = await emptyBuilder(site);
  await page.type("[name=link]", "view=train&runs=pre&layers=1&steps=10\n");
  await press(page, "Play");
  await page.waitForFunction(
    () => document.querySelector("norm-lab").shadowRoot.textContent.includes("After 10 steps"),
    { polling: 20 },
  );
  await page.locator("norm-lab >>> .chart svg").click({ delay: 200 });
  await shows(page, "Added question a");
  const [prompt, answer] = await page.$$eval("[aria-label='Number a'] textarea", (all) =>
    all.map(({ value }) => value),
  );
  const step = /^In “Training loss”, find “.*Pre-norm” where Step is (\d)\.$/.exec(prompt)[1];
  expect(answer).toMatch(new RegExp(`^train\\.runs\\[0\\]\\.\\w+\\[${step - 1}\\]`));
});

test("two hundred submissions are marked on workers, through a cancel, as the command marks them", async () => {
  const keep = scratchFolder();
  const entry = (_, index) => [`${index}/text.txt`, strToU8(submissionBy(`s${index}`, { a: "3", c: "A" }))];
  const zip = keep({ name: "class.zip", bytes: zipSync(Object.fromEntries(Array.from({ length: 200 }, entry))) });
  const key = keep({ name: "week.yaml", bytes: SAMPLE });
  const page = await site.open("marking.html");
  await choose(page, "input[multiple]", zip);
  await shows(page, "Open the assignment to mark these");
  // In the page, so that the work cannot end between the look and the click.
  await page.evaluate(() => {
    const watch = new MutationObserver(() => {
      if (!(document.querySelector("progress[max='200']")?.value >= 20)) return;
      watch.disconnect();
      document.querySelector(".progress button").click();
    });
    watch.observe(document.body, { subtree: true, attributes: true });
  });
  await choose(page, "[type=file]", key);
  await click(page, "Go on marking");
  await shows(page, "Marked 200 students.");
  expect(page.workers().length).toBeGreaterThan(0);
  expect((await saved(page, "Save the CSV file")).text).toBe((await grade(key, zip)).stdout);
  // Two hundred rows take the checker long, and show no more than two.
  await page.$$eval("tbody tr:nth-child(n + 3)", (rows) => rows.map((row) => row.remove()));
  expect(await accessibilityViolations(page)).toEqual([]);

  await expect(grade(zip, key)).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringContaining("give the assignment's file first"),
  });
  await expect(grade(key, `${zip}s`)).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no file or folder"),
  });
});

test("a folder gives the same rows dropped, chosen on a page from disk, and named to the command", async () => {
  const keep = scratchFolder();
  keep({ name: ".DS_Store", bytes: "x" });
  keep({ name: "ada.txt", bytes: submissionBy("ada") });
  const key = keep({ name: "week.yaml", bytes: SAMPLE });
  const folder = dirname(key);
  const drop = async (page) => {
    const [session, data] = [await page.createCDPSession(), { items: [], files: [folder], dragOperationsMask: 1 }];
    for (const type of ["dragEnter", "dragOver", "drop"])
      await session.send("Input.dispatchDragEvent", { type, x: 99, y: 99, data });
  };
  const { stdout } = await grade(key, folder);
  for (const [address, add] of [
    ["marking.html", drop],
    [pathToFileURL(join(siteFolder, "marking.html")).href, (page) => choose(page, "[webkitdirectory]", folder)],
  ]) {
    const page = await site.open(address);
    await choose(page, "[type=file]", key);
    await add(page);
    await shows(page, "Marked 1 student. Set aside 1 foreign.");
    expect((await saved(page, "Save the CSV file")).text).toBe(stdout);
  }
});

test("the command reads pipes and linked folders, and marks another edition only when asked", async () => {
  const keep = scratchFolder();
  const key = keep({ name: "week.yaml", bytes: Buffer.from(`\ufeff${SAMPLE}`, "utf16le") });
  const zip = keep({ name: "class.zip", bytes: zipSync({ "./hw.txt": strToU8(submissionBy("Ada")) }) });
  const piped = `"$0" grade <(cat "$1") <(cat "$2") - --gradebook moodle -q`;
  const input = Buffer.from(`\ufeff${submissionBy("Bo")}`, "utf16le");
  expect(String(execFileSync("bash", ["-c", piped, command, key, zip], { input }))).toBe(
    "Student,Week 1\r\nAda,0\r\nBo,0\r\n",
  );

  const elsewhere = dirname(scratchFolder()({ name: "cy.txt", bytes: submissionBy("cy", {}, { edition: "0" }) }));
  symlinkSync(elsewhere, join(dirname(key), "late"));
  symlinkSync(elsewhere, join(elsewhere, "round"));
  expect((await grade(key, dirname(key))).stderr).toMatch(/1 of another edition.*\n.*--any-edition/);
  expect((await grade(key, dirname(key), "--any-edition")).stdout).toContain("cy,marked,0,4,");

  const broken = keep({ name: "broken.yaml", bytes: SAMPLE.replace("magnitudes[-1]\n", "magnitudes[99]\n") });
  await expect(grade(broken, zip, "-q")).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining("ada,failed,,,"),
    stderr: "normlab: ada has no score: question a could not be marked: there is no entry [99]\n",
  });
});

test.each([
  ["windows-1252", "Größe", "Größe", "Die Länge wächst mit der Tiefe, und die Norm hält sie fest."],
  [
    "windows-1250",
    "Tydzie\xf1 1",
    "Tydzień 1",
    "Strumie\xf1 ro\x9cnie z g\xb3\xeaboko\x9cci\xb9, a normalizacja sprawia, \xbfe jego d\xb3ugo\x9c\xe6 si\xea nie zmienia.",
  ],
])("an assignment in %s is read, by the bundled detector, and is said to be", async (encoding, written, name, text) => {
  const file = `normlab-assignment: 1\nname: ${written}\nitems:\n  - essay: ${text}\n    id: a\n`;
  const keep = scratchFolder();
  const key = keep({ name: "week.yaml", bytes: Buffer.from(file, "latin1") });
  const work = keep({ name: "ada.txt", bytes: submissionBy("ada", {}, { assignment: name }, readAssignment(file)) });
  const page = await site.open("marking.html");
  await choose(page, "input[multiple]", key, work);
  for (const said of [`week.yaml was read as ${encoding}.`, `Assignment: ${name}`, "Marked 1 student."])
    await shows(page, said);
  expect((await grade(key, work)).stderr).toMatch(new RegExp(`read as ${encoding}.*Marked 1 student`, "s"));
});

test("the marking page shows a failure, and has the right score after another try", async () => {
  const keep = scratchFolder();
  const before = () => {
    const { postMessage } = Worker.prototype;
    window.isCrashing = true;
    Worker.prototype.postMessage = function (...message) {
      if (window.isCrashing && JSON.stringify(message).includes("activationGrowth")) throw new Error("It crashed");
      postMessage.apply(this, message);
    };
  };
  const page = await site.open("marking.html", { before });
  const files = {
    "week.yaml": SAMPLE,
    "ada.txt": submissionBy("ada"),
    "bo.txt": submissionBy("bo", {}, { edition: "0" }),
  };
  await choose(page, "input[multiple]", ...Object.entries(files).map(([name, bytes]) => keep({ name, bytes })));
  await shows(page, "Marked 0 students. Marking failed for 1 student. Set aside 1 of another edition.");
  expect(await accessibilityViolations(page)).toEqual([]);
  await page.evaluate("isCrashing = false");
  await click(page, "Try again");
  await shows(page, "Marked 1 student.");
  await page.click("[type=checkbox]");
  await shows(page, "Marked 2 students. 1 of them answered another edition.");
  expect((await saved(page, "Save for Moodle")).text).toBe("Student,Week 1\r\nada,0\r\nbo,0\r\n");
});

test("the exercises ask for what their figures print, at depths that their sliders reach", async () => {
  const links = linksOn(simd);
  for (const [name, assignment] of READY) {
    const page = await site.open(`assignment.html?ready=${name}`);
    await (await page.waitForSelector("[name=student]")).type("s1\n");
    await ready(page);
    const deepest = sampleOf(assignment).flatMap((variant) =>
      figuresOf(assignment).flatMap((item) =>
        item.hidden && item.set?.layers ? Number(figureFor(links, item, variant).settings.layers) : [],
      ),
    );
    if (deepest.length > 0) {
      // A slider with stops counts those, and not layers.
      await page.focus("norm-lab >>> [data-option=layers] [type=range]");
      await page.keyboard.press("End");
      const reach = Number((await ready(page)).settings.layers);
      expect(Math.max(...deepest), name).toBeLessThanOrEqual(reach);
    }
    if (name.startsWith("8")) {
      await page.type("[name=b]", `${await texts(page, ".facts dd")}\n`);
      await page.waitForSelector("#feedback-b.right");
    }
    await page.close();
  }
});
