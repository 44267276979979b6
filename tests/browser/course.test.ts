import { pathToFileURL } from "node:url";
import Papa from "papaparse";
import type { Page } from "puppeteer-core";
import { expect, test } from "vitest";
import { choose, click, grade, saved, shows } from "./course-support.ts";
import { scratchFolder } from "./files.ts";
import { copied, download, ready, useSite } from "./harness.ts";

const site = useSite();

const ESSAY = '=HYPERLINK("x") <img src=x onerror=alert(1)> √L';

async function build(page: Page): Promise<void> {
  await page.locator(".card input").fill("Week 1");
  await page.type("[name=link]", "file:///home/private/embed.html?view=growth&layers=8&seed=42\n");
  await (await page.waitForSelector("[aria-label='Vary by student…']")).select("layers");
  await ready(page);
  await page.locator("norm-lab >>> svg text ::-p-text(Pre-norm)").click();
  await shows(page, "Added question a");
  await page.locator(".pointer summary").click();
  await page.locator(".pointer tr:nth-last-child(2) td:nth-child(3) button").click();
  await shows(page, "The same for everyone: 8.000");
  await click(page, "Remove Number b");

  await click(page, "Add a choice");
  await shows(page, "Not ready yet. Question b: write the question.");
  await page.keyboard.type("Which one?");
  for (const [index, box] of (await page.$$("[aria-label='Choice b'] .tight [type=text]")).entries())
    await box.type(["Post", "Pre"][index]);
  await page.locator("[aria-label='B is right']").click();
  await click(page, "Add free text");
  await (await page.waitForSelector("[aria-label='Free text c'] textarea")).type("</script><i>Why?</i>");
}

/** Answers from the caption of the student's own figure, unless a `number` is given. */
async function answer(page: Page, student: string, number?: string) {
  await (await page.waitForSelector("[name=student]")).type(`${student}\n`);
  const { caption, settings } = await ready(page);
  const own = /Pre-norm grows from \S+ to (\d+\.\d+)/.exec(caption)[1];
  await shows(page, "Find “Magnitude: Pre-norm” where Layer is highest.");
  await page.type("[name=a]", number ?? own);
  await page.locator("[name=b][value=B]").click();
  return { own, settings };
}

test("an assignment is built, answered by two students and marked, on the page as by the command", async () => {
  const keep = scratchFolder();
  const builder = await site.open("builder.html");
  await build(builder);
  await builder.reload();
  // Until both are there, the buttons below them move.
  await Promise.all([ready(builder), shows(builder, "See the warning under b.")]);
  const key = keep(await saved(builder, "Your file"));
  const handout = await saved(builder, "The students' page");
  expect(handout.text).not.toMatch(/growth\.runs|home\/private/);

  const sheet = await site.open(pathToFileURL(keep(handout)).href);
  const first = await answer(sheet, "Ada");
  await sheet.locator("[name=c]").fill(ESSAY);
  await sheet.reload();
  await ready(sheet);
  await shows(sheet, "</script><i>Why?</i>");
  expect(await sheet.$eval("[name=a]", ({ value }) => value)).toBe(first.own);
  const files = [keep(await saved(sheet, "Save as a file"))];

  await click(sheet, "Not you?");
  const second = await answer(sheet, "Bo", first.own);
  expect([first.settings.exact, second.own === first.own]).toEqual(["true", false]);
  const text = await copied(sheet, () => click(sheet, "Copy as text"));
  files.push(keep({ name: "bo.html", bytes: `<p>${text.replaceAll("\n", "<br>")}</p>` }));
  files.push(keep({ name: "cut.txt", bytes: text.slice(0, -30) }));

  const marking = await site.open("marking.html");
  await choose(marking, "input[multiple]", key, ...files);
  await shows(marking, "Marked 2 students. Set aside 1 damaged.");
  expect(await marking.$eval("details:has(summary + p) p", ({ textContent }) => textContent)).toBe(ESSAY);
  const csv = (await saved(marking, "Save the CSV file")).text;
  const rows = Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
  expect(rows).toMatchObject([
    { student: "bo", status: "damaged", notes: "it was cut short", file: "cut.txt" },
    { student: "ada", score: "2", "out of": "2", "c answer": `'${ESSAY}`, seed: first.settings.seed },
    { student: "bo", score: "1", "a answer": String(Number(first.own)), "a points": "0", "c answer": "" },
  ]);
  expect(rows.slice(1).map((row) => Number(row["a expected"]).toFixed(2))).toEqual([first.own, second.own]);

  const { stdout, stderr } = await grade(key, ...files.reverse());
  expect(stdout).toBe(csv);
  expect(stderr).toBe("Marking: 50%\nMarking: 100%\nMarked 2 students. Set aside 1 damaged.\n");
});

test("the first click on “Save as a file” counts, though it brings up an error, and unreadable answers are kept", async () => {
  const key = 'normlab-answers:["whatanormthrowsaway","ada"]';
  const page = await site.open("assignment.html?ready=6-what-a-norm-throws-away", { width: 360 });
  await page.evaluate((name) => localStorage.setItem(name, "1:damaged"), key);
  await (await page.waitForSelector("[name=student]")).type("ada\n");
  await ready(page);
  await page.type("[name=d]", "about three");
  const button = await page.$("::-p-text(Save as a file)");
  await button.evaluate((element) => element.scrollIntoView({ block: "start" }));
  expect((await download(page, () => button.click({ delay: 100 }))).text).toContain("answer d: about three;");
  await shows(page, "Not a number yet: d.");

  await page.reload();
  await shows(page, "The saved answers are damaged. They are left as they are.");
  expect(await page.$eval("[name=d]", ({ value }) => value)).toBe("about three");
  expect(await page.evaluate((name) => localStorage.getItem(name), key)).toBe("1:damaged");
});
