// An instructor clicks in each view's table, and three students copy from their own figures for full marks.

import { pathToFileURL } from "node:url";
import { zipSync } from "fflate";
import type { Frame, Page } from "puppeteer-core";
import { expect, test } from "vitest";
import { FIGURES } from "../api/course-samples.ts";
import { choose, click, emptyBuilder, grade, saved, shows } from "../browser/course-support.ts";
import { scratchFolder } from "../browser/files.ts";
import { useSite } from "../browser/harness.ts";
import { moodleWith } from "../browser/moodle.ts";

const site = useSite();
const PATIENT = { timeout: 60_000 };

/** A cell by its place in the table alone, so that nothing of the product's own fields goes into the answers. */
interface Spot {
  page: number;
  row: number;
  column: number;
  /** The row's first cell, where the rows are ranked and so in another order for each student. */
  name?: string;
}

/** The two cells that once had another's key, and then one of every other figure. */
const ASKED: [string, Spot?][] = [
  // Row 31 and column 14 of 32 by 32 tokens, on pages of 334 rows.
  ["attention", { page: 2, row: 30 * 32 + 13 - 2 * 334, column: 7 }],
  ["precision&layers=40", { page: 0, row: 2, column: 7 }],
  ...FIGURES.map((link) => [link]),
];

async function askFor(builder: Page, link: string, spot?: Spot): Promise<Spot> {
  await builder.focus("[name=link]");
  await builder.keyboard.sendCharacter(`view=${link}${/^(train|stability)/.test(link) ? "&autoplay" : ""}`);
  await builder.keyboard.press("Enter");
  const pointer = (await builder.$$(".pointer")).at(-1);
  await pointer.$eval("summary", (summary) => summary.click());
  await pointer.waitForSelector("td button");
  return pointer.evaluate(
    (element, given, isRanked) => {
      const pages = element.querySelector("details select");
      if (given && pages) Object.assign(pages, { selectedIndex: given.page }).dispatchEvent(new Event("change"));
      const rows = [...element.querySelectorAll("tbody tr")];
      const all = [...element.querySelectorAll("td button")].filter(({ textContent }) => !/^−?\d+$/.test(textContent));
      const button = given ? rows[given.row].cells[given.column].firstElementChild : all[Math.floor(0.4 * all.length)];
      const [cell, row] = [button.closest("td"), button.closest("tr")];
      button.click();
      const name = isRanked ? row.cells[0].textContent : undefined;
      return { page: given?.page ?? 0, row: rows.indexOf(row), column: cell.cellIndex, name };
    },
    spot,
    /league|study/.test(link),
  );
}

/** Opens each figure's data table from its menu, and types what stands at the spot. */
async function copyAnswers(sheet: Page | Frame, spots: Spot[]): Promise<string[]> {
  await sheet.waitForSelector(".question");
  const [figures, boxes] = [await sheet.$$("norm-assignment figure > norm-lab"), await sheet.$$(".question input")];
  const answers = [];
  for (const [index, spot] of spots.entries()) {
    const printed = await figures[index].evaluate(async (widget, { page, row, column, name }) => {
      const find = async (selector, text = "") => {
        for (;;) {
          const found = [...widget.shadowRoot.querySelectorAll(selector)].find((each) =>
            each.textContent.includes(text),
          );
          if (found) return found;
          await new Promise((resolve) => setTimeout(resolve, 20));
        }
      };
      await widget.settled();
      (await find(".menu-button")).click();
      (await find("[role=menuitem]", "Data table")).click();
      const table = await find(".data");
      if (page)
        Object.assign(table.querySelector("select"), { selectedIndex: page }).dispatchEvent(new Event("change"));
      const rows = [...table.querySelectorAll("tbody tr")];
      return (name ? rows.find(({ cells }) => cells[0].textContent === name) : rows[row]).cells[column].textContent;
    }, spot);
    await boxes[index].type(printed);
    answers.push(printed);
  }
  return answers;
}

test("an assignment that is built by clicking gives full marks through a file, a zip and a failing Moodle", async () => {
  const keep = scratchFolder();
  const builder = await emptyBuilder(site);
  const spots = [];
  for (const [link, spot] of ASKED) spots.push(await askFor(builder, link, spot));
  // Last, since a draft with a name is worked for twelve sample students after every change.
  await builder.locator(".card input").fill("Every view");
  const key = await saved(builder, "Your file");
  expect(key.text).toContain("Layer is 8, Head is 1, Row is 31 and Column is 14.");
  expect(key.text).toContain("answer: attention.frames[step == 0].heads[7][0].weights[30][13]");
  expect(key.text).toContain("answer: precision.runs[1].lostUpdates[2]");
  const [handout, scorm] = [keep(await saved(builder, "The students' page")), await saved(builder, "SCORM package")];
  await builder.close();
  const full = spots.length;

  const files = [];
  const answers = [];
  for (const student of ["Ada", "007"]) {
    const sheet = await site.open(pathToFileURL(handout).href);
    if (files.length > 0) await click(sheet, "Not you?");
    await (await sheet.waitForSelector("[name=student]")).type(`${student}\n`);
    answers.push(await copyAnswers(sheet, spots));
    files.push(await saved(sheet, "Save as a file"));
    await sheet.close();
  }
  expect(answers[0].filter((answer, index) => answer !== answers[1][index]).length).toBeGreaterThan(full / 2);
  const zip = zipSync({ "./. Rahul_77_file/hw.txt": Buffer.from(`\ufeff${files[1].text}`, "utf16le") });
  const paths = [keep(key), keep(files[0]), keep({ name: "class.zip", bytes: zip })];
  const marking = await site.open("marking.html");
  await choose(marking, "input[multiple]", ...paths);
  await shows(marking, "Marked 2 students.");
  const gradebook = `Student,Every view\r\n007,${full}\r\nAda,${full}\r\n`;
  expect((await saved(marking, "Save for Moodle")).text).toBe(gradebook);
  expect((await grade(...paths, "--gradebook", "moodle")).stdout).toBe(gradebook);

  const moodle = await moodleWith(site, scorm.bytes);
  moodle.fault = "drop";
  const { frame, leave } = await moodle.launch("Zoë");
  const typed = await copyAnswers(frame, spots);
  const card = () => frame.$eval(".card > [role=status]", ({ textContent }) => textContent);
  for (const fault of ["drop", "503"]) {
    moodle.fault = fault;
    await click(frame, "Hand in");
    await expect.poll(card, PATIENT).toMatch(/^Not handed in yet/);
  }
  moodle.fault = null;
  await expect.poll(card, PATIENT).toBe(`Handed in, with ${full} of ${full} points.`);
  await leave();
  expect(moodle.gradeOf("Zoë")).toEqual(["100", "completed"]);
  const review = await moodle.launch("Zoë", { elsewhere: true });
  await review.frame.waitForSelector(".question");
  expect(await review.frame.$$eval(".question input", (all) => all.map(({ value }) => value))).toEqual(typed);
}, 900_000);
