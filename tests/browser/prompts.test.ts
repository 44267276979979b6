// The elements in an instructor's page. tests/claims/lesson-page.test.ts has them on a phone, on paper and after Back.
import { readFileSync } from "node:fs";
import type { Page } from "puppeteer-core";
import { expect, test } from "vitest";
import { part, ready, useSite } from "./harness.ts";

const site = useSite();
const docs = readFileSync(new URL("../../docs/embedding.md", import.meta.url), "utf8");

const visible = (page: Page, selector: string) =>
  page.$$eval(selector, (all) =>
    all.filter((each) => each.checkVisibility({ visibilityProperty: true })).map(({ textContent }) => textContent),
  );
const press = (page: Page, label: string) => page.$eval(`button::-p-text(${label})`, (button) => button.click());
const expectTry = (page: Page, ...shown: unknown[]) =>
  expect.poll(() => visible(page, '[aria-pressed="true"], dd'), { timeout: 20_000 }).toEqual(shown);

/** As a framework does: after the script has run, on a page that has loaded. */
async function added(body: string): Promise<Page> {
  const page = await site.figure("view=block");
  await page.$eval("main", (main, html) => Object.assign(main, { innerHTML: html }), body);
  return page;
}

test("the documented example gives its verdict after the figure, and each note with its settings", async () => {
  const page = await site.html(docs.match(/## Predictions and tries.*?```html\n(.*?)```/s)[1]);
  await page.click("norm-lab-predict input");
  expect(await visible(page, "#outcome")).toEqual([
    "You predicted “It stays the same”. The answer is “It roughly doubles”.",
  ]);

  const { settings } = await ready(page);
  await expectTry(page, "As it starts", "Note where pre-norm ends.");
  await press(page, "Post-norm alone");
  expect((await ready(page)).settings).toEqual({ ...settings, layers: "96", placements: "post" });
  await press(page, "Four times");
  expect((await ready(page)).settings).toEqual({ ...settings, layers: "96" });
  await expectTry(page, "Four times as deep", "It ends about twice as high.");
  await (await part(page, "input[type=range]")).press("ArrowLeft");
  await expectTry(page, expect.stringMatching(/your own settings.*“As it starts” takes you back/));
});

test("a prediction answers at once if it has no place for later, and tells the page of the reader's choices only", async () => {
  const page = await added(`
    <norm-lab-predict><p>Which?</p><ol><li data-right>1 &lt;b&gt; 2</li><li>No</li><li data-right>Also</li></ol></norm-lab-predict>
    <norm-lab-predict><p>Your guess?</p><ul><li>Up</li><li>Down</li></ul></norm-lab-predict>`);
  const events = await page.$eval("main", (main) => {
    const details = [];
    main.addEventListener("normlab-predict", ({ detail }) => details.push(detail));
    const radios = main.querySelectorAll("input");
    for (const index of [2, 4]) radios[index].click();
    main.querySelector("norm-lab-predict").choice = 1;
    return details;
  });
  expect(events).toEqual([
    { choice: 2, right: true },
    { choice: 1, right: null },
  ]);
  expect(await visible(page, "label:has(:checked), [role=status]")).toEqual([
    "No",
    "You predicted “No”. The answer is “1 <b> 2” or “Also”.",
    "Down",
    "You predicted “Down”.",
  ]);
});

test("a try drives the figure that it names, survives a move, and names a mistyped option before it is pressed", async () => {
  const page = await added(`<norm-lab id="first" layers="4"></norm-lab>
    <norm-lab-try for="first"><dl><dt data-set="layers=8">Deeper</dt><dt data-set="layer=8">Slip</dt></dl></norm-lab-try>
    <norm-lab id="second" layers="4"></norm-lab>`);
  await page.$eval("norm-lab-try", (element) => element.parentNode.prepend(element));
  expect(await visible(page, "button")).toEqual(["Default", "Deeper", "Slip"]);
  const layers = async (id: string) => (await ready(page, id)).settings.layers;
  await ready(page);
  await press(page, "Deeper");
  expect([await layers("#first"), await layers("#second")]).toEqual(["8", "4"]);
  expect(await visible(page, "button:disabled, [role=alert]")).toEqual([
    "Slip",
    '<norm-lab-try> sets "layer" in “Slip”, but its figure has no such option.',
  ]);
  await press(page, "Default");
  expect(await layers("#first")).toBe("4");
});

test("a try that only changes the viewpoint shows its own note", async () => {
  const page =
    await added(`<norm-lab-try><dl><dt data-set="turn=90">Turn</dt><dd>From the side.</dd></dl></norm-lab-try>
    <norm-lab view="geometry"></norm-lab>`);
  await ready(page);
  await press(page, "Turn");
  await page.waitForFunction(() => document.querySelector("norm-lab").settings.turn === "90");
  await page.click("norm-lab >>> .caption");
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  expect(await visible(page, '[aria-pressed="true"], dd')).toEqual(["Turn", "From the side."]);
});

test("markup that cannot work says why", async () => {
  const page = await added(`
    <norm-lab-predict><p>Only a question</p></norm-lab-predict>
    <norm-lab-predict verdict="lost"><p>Which?</p><ul><li>A</li><li>B</li></ul></norm-lab-predict>
    <norm-lab-try><ul><li>Not a dl</li></ul></norm-lab-try>
    <norm-lab-try><dl><dt>A</dt></dl></norm-lab-try>
    <norm-lab-try for="lost"><dl><dt>A</dt></dl></norm-lab-try>`);
  expect(await visible(page, "[role=alert]")).toEqual([
    "<norm-lab-predict> needs a question, and then a list of two or more choices.",
    '<norm-lab-predict> finds no element with the id "lost" for its verdict.',
    "<norm-lab-try> needs a <dl> with a <dt> for each button.",
    "<norm-lab-try> finds no <norm-lab> after it.",
    '<norm-lab-try> finds no <norm-lab> with the id "lost".',
  ]);
});
