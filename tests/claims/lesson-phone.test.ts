// On a phone, what a button, a tap or a drag changes in the lesson lands on the screen.
import type { ElementHandle, Page } from "puppeteer-core";
import { expect, test } from "vitest";
import { part, ready, useSite } from "../browser/harness.ts";
import { page as written } from "./lesson-figures.ts";

const site = useSite();
const PHONE = { width: 390, height: 750 };
const figures = [...written.matchAll(/<figure id="figure-([\w-]+)">(.*?)<\/figure>/gs)];
const having = (pattern: RegExp) => figures.filter(([, , body]) => pattern.test(body)).map(([, id]) => id);
const widget = (figure: string) => `#figure-${figure} norm-lab`;

async function open(figure: string): Promise<Page> {
  const page = await site.open(`index.html#figure-${figure}`, PHONE);
  await ready(page, widget(figure));
  // The reader has passed the figure above, which would otherwise grow while it is in sight and push this one away.
  await page.$$eval(
    "figure > norm-lab",
    (all, own) => {
      const shown = all.filter((each) => each.checkVisibility());
      return shown[shown.indexOf(document.querySelector(own)) - 1]?.settled();
    },
    widget(figure),
  );
  return page;
}

/** As a reader comes to it, from above: it is then at the foot of the screen, unless it is in sight already. */
async function tap(target: ElementHandle): Promise<void> {
  await target.evaluate((at) => at.scrollIntoView({ block: "nearest", inline: "center" }));
  await target.evaluate((at: HTMLElement) =>
    at.dispatchEvent(new MouseEvent("click", { bubbles: true, composed: true })),
  );
}

/** The titles of the charts that end on the screen, and begin below the note unless they are too tall for that. */
const chartsInSight = (page: Page, figure: string, root = widget(figure)) =>
  page.$eval(
    root,
    (element, at) => {
      const note = document.querySelector(`#figure-${at} figcaption + norm-lab-try`)?.getBoundingClientRect();
      const room = { top: Math.max(0, note?.bottom ?? 0), bottom: innerHeight };
      if (note?.top < 0 || element.shadowRoot.querySelector(".stale")) return [];
      return [...element.shadowRoot.querySelectorAll('[part="chart"], .invitation .primary, .model .primary')]
        .filter((chart) => {
          const { top, bottom, height } = chart.getBoundingClientRect();
          const isTall = height > room.bottom - room.top - 64;
          return height > 0 && bottom <= room.bottom && (isTall ? bottom > room.bottom - 100 : top >= room.top);
        })
        .map((chart) => (chart.localName === "div" ? chart.previousElementSibling.textContent : chart.localName));
    },
    figure,
  );

async function expectInSight(page: Page, figure: string, title: string, message: string, root?: string) {
  const inSight = () => chartsInSight(page, figure, root);
  await expect.poll(inSight, { timeout: 60_000, message }).toContainEqual(expect.stringContaining(title));
}

const chartOfNote = (page: Page, figure: string) =>
  page.$eval(`#figure-${figure} :is(dd.current, .note)`, (note: HTMLElement) => note.dataset.show ?? "");
const isStill = (page: Page) =>
  page.evaluate(async () => {
    for (let before: number; before !== scrollY; await new Promise((resolve) => setTimeout(resolve, 200)))
      before = scrollY;
  });

test.each(having(/<norm-lab-try/))("each try of %s shows the chart that its note is about", async (figure) => {
  const page = await open(figure);
  await page.$eval(`#figure-${figure} .try-buttons`, (row) => row.scrollIntoView({ block: "end" }));
  const [, ...buttons] = await page.$$(`#figure-${figure} .try-buttons button:not([hidden])`);
  for (const button of buttons) {
    await tap(button);
    await page.waitForFunction((pressed) => pressed.ariaPressed === "true", {}, button);
    const { train, autoplay } = await page.$eval(widget(figure), ({ settings }) => settings);
    if (train !== "true" && autoplay !== "true") await ready(page, widget(figure));
    await isStill(page);
    const label = await button.evaluate(({ textContent }) => textContent);
    await expectInSight(page, figure, await chartOfNote(page, figure), label);
  }
});

test("a try of the block shows both wirings' outputs at once", async () => {
  const page = await open("block");
  await tap(await page.$("#figure-block .try-buttons :last-child"));
  await expectInSight(page, "block", "Post-norm", "the try");
  await isStill(page);
  const note = await (await page.$("#figure-block norm-lab-try")).boundingBox();
  const outputs = await page.$$(`${widget("block")} >>> [data-wire^="y ="]`);
  expect(outputs).toHaveLength(2);
  for (const output of outputs) {
    const { y, height } = await output.boundingBox();
    expect([y > note.y + note.height, y + height < PHONE.height]).toEqual([true, true]);
  }
});

// The league draws nothing until every run has ended.
test.each(having(/Press (Play|Start)/).filter((figure) => figure !== "league"))(
  "starting %s shows the chart that its note is about",
  async (figure) => {
    const page = await open(figure);
    await tap(await part(page, ".transport .primary", widget(figure)));
    await part(page, ".chart svg", widget(figure));
    await isStill(page);
    await expectInSight(page, figure, await chartOfNote(page, figure), "the start");
  },
);

test("a cell shows its loss curve", async () => {
  const page = await open("stability");
  await page.$eval(widget("stability"), (element) => element.apply({ steps: "2", autoplay: "true" }));
  await ready(page, widget("stability"));
  await tap(await part(page, "[data-cell]", widget("stability")));
  await expectInSight(page, "stability", "Training loss", "the cell");
});

test("a thumbnail shows its map", async () => {
  const page = await open("induction");
  await tap(await part(page, ".thumbnail", widget("induction")));
  await expectInSight(page, "induction", "Where each row looks: layer 1, head 1", "the thumbnail");
});

test("“Race it” shows the race", async () => {
  const page = await open("wiring");
  await tap(await part(page, ".explanation .primary", widget("wiring")));
  await expectInSight(page, "wiring", "Training loss", "the race", `${widget("wiring")} >>> norm-lab`);
});

test.each([
  ...having(/controls="[^"]*(layers|learning-rate)/).map((figure) => [figure, "input[type=range]"]),
  ...having(/view="geometry"(?! mode)/).map((figure) => [figure, "[data-handle=vector]"]),
  ...having(/view="designer"/).map((figure) => [figure, "#design-block"]),
])("in %s, %s can be dragged with most of what it changes in sight", async (figure, handle) => {
  const page = await open(figure);
  const [from, chart] = await Promise.all(
    [handle, '[part="chart"], .invitation'].map(async (each) => (await part(page, each, widget(figure))).boundingBox()),
  );
  const note = await (await page.$(`#figure-${figure} norm-lab-try`))?.boundingBox();
  const needed = chart.y + Math.min(chart.height, 350) - Math.min(from.y, chart.y);
  expect(needed).toBeLessThan(PHONE.height - (note?.height ?? 0));
});

test("the highway's steps can be dragged through with what reaches the first block in sight", async () => {
  const page = await open("highway");
  await page.$eval(widget("highway"), (element) => element.apply({ train: "true", steps: "2" }));
  await ready(page, widget("highway"));
  const slider = await (await part(page, "input[type=range]", widget("highway"))).boundingBox();
  const foot = await (await page.$(`${widget("highway")} >>> .chart ::-p-text(input)`)).boundingBox();
  const note = await (await page.$("#figure-highway norm-lab-try")).boundingBox();
  expect(foot.y - slider.y).toBeLessThan(PHONE.height - note.height);
});
