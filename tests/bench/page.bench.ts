// The budgets of the page: the widget's size, its first chart, its slider, its editor, its guesses, and where it sends requests.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "puppeteer-core";
import { launch, serveSite, siteFolder } from "../browser/harness.browser.ts";
import { KEEP_NAMES } from "./support/in-page.ts";
import type { Report } from "./support/report.ts";
import { median, quick } from "./support/timing.ts";

/** Runs in the page. `afterPaint` resolves with the time at which the next frame has been rendered. */
function instrument() {
  window.afterPaint = () =>
    new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));
  window.nextChart = () =>
    new Promise((resolve, reject) => {
      addEventListener("normlab-result", () => resolve(window.afterPaint()), { once: true });
      addEventListener("normlab-error", ({ detail }) => reject(detail.error), { once: true });
    });
  window.firstChart = window.nextChart();
}

/** A new browser each time, so that nothing is cached or compiled yet. */
async function coldLoad<Result>(url: string, requests: string[], task: (page: Page) => Promise<Result>) {
  const browser = await launch("chromium");
  try {
    const page = await browser.newPage();
    page.on("request", (request) => requests.push(request.url()));
    await page.setViewport({ width: 1280, height: 900 });
    await page.evaluateOnNewDocument(KEEP_NAMES);
    await page.evaluateOnNewDocument(instrument);
    await page.goto(url);
    const firstChart: number = await page.evaluate(() => window.firstChart);
    return { firstChart, result: await task(page) };
  } finally {
    await browser.close();
  }
}

/** Milliseconds from each move of the depth slider, a stop at a time up to 96 layers, to its painted chart. */
function followSlider(page: Page): Promise<number[]> {
  return page.$eval("norm-lab", async (widget) => {
    const slider = widget.shadowRoot.querySelector('[data-option="layers"] input[type=range]');
    const times = [];
    for (const direction of [1, -1, 1]) {
      do {
        const before = widget.settings.layers;
        const painted = window.nextChart();
        const start = performance.now();
        slider.stepUp(direction);
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        times.push((await painted) - start);
        if (widget.settings.layers === before) throw new Error("The slider did not change the depth.");
      } while (direction > 0 ? widget.settings.layers < 96 : widget.settings.layers > 12);
    }
    return times;
  });
}

/** Milliseconds from each keystroke in the designer to its painted diagram, and to the last of its measurements. */
function followTyping(page: Page): Promise<{ drawn: number; measured: number }[]> {
  return page.$eval("norm-lab", async (widget) => {
    const part = (selector) => widget.shadowRoot.querySelector(selector);
    const times = [];
    for (const design of ["sandwich", "residual", "mhc", "mhc-dynamic", "attnres"]) {
      widget.apply({ design });
      await widget.settled();
      const program = part("#design-program").value;
      for (const digit of "23456789") {
        await window.afterPaint();
        const measured = window.nextChart();
        const start = performance.now();
        part("#design-program").value = `${program} * 0.${digit}`;
        part("#design-program").dispatchEvent(new Event("input", { bubbles: true }));
        const drawn = (await window.afterPaint()) - start;
        if (!part(".diagram").textContent.includes(`× 0.${digit}`)) throw new Error("The diagram did not follow.");
        times.push({ drawn, measured: (await measured) - start });
      }
    }
    return times;
  });
}

/** Milliseconds from each keystroke in the lesson's opening to its painted guesses. The words outgrow the model's context. */
function followWords(page: Page): Promise<number[]> {
  return page.$eval("#figure-opening norm-lab", async (widget) => {
    const box = widget.shadowRoot.querySelector("#words");
    const times = [];
    for (const character of "le, and all the boats are after him at once") {
      // Not `nextChart`, which a figure further down could answer.
      const answered = new Promise((resolve) => widget.addEventListener("normlab-result", resolve, { once: true }));
      const painted = answered.then(window.afterPaint);
      const start = performance.now();
      box.value += character;
      box.dispatchEvent(new Event("input", { bubbles: true }));
      times.push((await painted) - start);
      if (!box.value.endsWith(widget.result.read)) throw new Error("The guesses did not follow.");
    }
    return times;
  });
}

const ninetieth = (times: number[]) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.9) - 1];

async function computeEveryFigure(page: Page): Promise<void> {
  const states = await page.$$eval("norm-lab", (widgets) => Promise.all(widgets.map((widget) => widget.settled())));
  if (states.includes("error")) throw new Error("A figure of the lesson failed.");
}

export default async function (report: Report) {
  const gzipped = gzipSync(readFileSync(join(siteFolder, "normlab-widget.js"))).length;
  report.target("normlab-widget.js, gzipped", gzipped / 1000, { atMost: 700, unit: "KB" });

  const server = await serveSite();
  const requests: string[] = [];
  const [lesson, guesses, embed, moves, keys, answers]: number[][] = [[], [], [], [], [], []];
  try {
    for (let round = 0; round < (quick ? 1 : 3); round++) {
      const opening = await coldLoad(`${server.origin}/index.html`, requests, async (page) => {
        guesses.push(...(await followWords(page)));
        if (round === 0 && !quick) await computeEveryFigure(page);
      });
      lesson.push(opening.firstChart);
      const growth = await coldLoad(`${server.origin}/embed.html?view=growth`, requests, followSlider);
      embed.push(growth.firstChart);
      moves.push(...growth.result);
      const designer = await coldLoad(`${server.origin}/embed.html?view=designer`, requests, followTyping);
      keys.push(...designer.result.map(({ drawn }) => drawn));
      answers.push(...designer.result.map(({ measured }) => measured));
    }
  } finally {
    server.close();
  }
  if (!requests.includes(`${server.origin}/normlab-widget.js`)) throw new Error("Requests were not recorded.");

  const outside = requests.filter((url) => /^(http|ws)/.test(url) && new URL(url).origin !== server.origin);
  report.target("First guesses of the lesson, from a cold load", median(lesson), { atMost: 1000, unit: "ms" });
  report.target("Guesses follow a keystroke, median", median(guesses), { atMost: 100, unit: "ms" });
  report.target("Guesses follow a keystroke, 90th percentile", ninetieth(guesses), { atMost: 100, unit: "ms" });
  report.target("First chart of embed.html, from a cold load", median(embed), { atMost: 1000, unit: "ms" });
  report.target("growth follows its slider, median", median(moves), { atMost: 50, unit: "ms" });
  report.target("growth follows its slider, 90th percentile", ninetieth(moves), { atMost: 50, unit: "ms" });
  report.target("designer redraws after a keystroke, median", median(keys), { atMost: 100, unit: "ms" });
  report.target("designer redraws after a keystroke, 90th percentile", ninetieth(keys), { atMost: 100, unit: "ms" });
  report.target("Requests that leave the origin", outside.length, { atMost: 0, unit: "requests" });
  report.note(
    `Headless Chromium and localhost, with a new browser for each of ${lesson.length} loads of each page. Times end ` +
      `once the chart's frame is rendered. The slider made ${moves.length} moves between 12 and 96 layers. ` +
      `The designer took ${keys.length} keystrokes in five programs, up to dynamic mHC and full Attention Residuals. Its redraw is the diagram's, and all seeds of ` +
      `its charts were in after a median of ${Math.round(median(answers))} ms.`,
  );
}
