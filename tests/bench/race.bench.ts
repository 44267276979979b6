// The train and stability views in Chromium, timed from the click to the result.
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "puppeteer-core";
import { launch, serveSite } from "../browser/harness.browser.ts";
import { KEEP_NAMES } from "./support/in-page.ts";
import { moduleInWorker } from "./support/module-in-chromium.ts";
import type { Report } from "./support/report.ts";
import { interleave, quick } from "./support/timing.ts";

const SLOWDOWN = 4;
const shortened = quick ? "&steps=10" : "";

/** A new browser each time, so that no compiled code is left over from an earlier run. */
async function inNewBrowser<Result>(url: string, task: (page: Page, browser: Browser) => Promise<Result>) {
  const browser = await launch("chromium");
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1100, height: 1000 });
    await page.evaluateOnNewDocument(KEEP_NAMES);
    await page.goto(url);
    await page.waitForSelector('norm-lab[state="ready"] >>> .transport .primary');
    return await task(page, browser);
  } finally {
    await browser.close();
  }
}

function secondsToResult(page: Page): Promise<number> {
  return page.$eval("norm-lab", async (element) => {
    const start = performance.now();
    await new Promise((resolve, reject) => {
      element.addEventListener("normlab-result", resolve, { once: true });
      element.addEventListener("normlab-error", () => reject(new Error("The view failed.")), { once: true });
      element.shadowRoot.querySelector(".transport .primary").click();
    });
    if (!element.result.finished) throw new Error("The view stopped early.");
    return (performance.now() - start) / 1000;
  });
}

/** The durations of the page's tasks that take over 50 ms while `task` runs. */
async function longTasksDuring(page: Page, task: () => Promise<unknown>): Promise<number[]> {
  await page.evaluate(() => {
    window.longTasks = [];
    new PerformanceObserver((list) => window.longTasks.push(...list.getEntries())).observe({ type: "longtask" });
  });
  await task();
  // One long task on purpose shows that the observer works, and that it has reported all before it.
  return page.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    const start = performance.now();
    while (performance.now() - start < 60);
    const planted = (entry) => entry.startTime + entry.duration > start + 30;
    while (!window.longTasks.some(planted)) await new Promise((resolve) => setTimeout(resolve, 20));
    return window.longTasks.filter((entry) => !planted(entry)).map((entry) => entry.duration);
  });
}

/** DevTools' CPU throttling does not reach workers, so the whole browser is suspended for most of the time. */
async function slowed<Result>(browser: Browser, task: () => Promise<Result>): Promise<Result> {
  const group = -browser.process().pid;
  let done = false;
  async function stutter() {
    const start = performance.now();
    let awake = 0;
    while (!done) {
      const woken = performance.now();
      await sleep(5);
      process.kill(group, "SIGSTOP");
      awake += performance.now() - woken;
      await sleep(Math.max(0, start + SLOWDOWN * awake - performance.now()));
      process.kill(group, "SIGCONT");
    }
  }
  const stuttering = stutter();
  try {
    return await task();
  } finally {
    done = true;
    await stuttering;
  }
}

async function coldAndWarm(report: Report, label: string, url: string): Promise<number> {
  return inNewBrowser(url, async (page) => {
    let cold = 0;
    const longTasks = await longTasksDuring(page, async () => {
      cold = await secondsToResult(page);
    });
    const warm = await secondsToResult(page);
    report.table(label, [{ "first, s": cold, "warm, s": warm, "long tasks, ms": longTasks.join(", ") || "none" }]);
    report.target(`${label}: the first against a warm one`, cold / warm, { atMost: 1.3 });
    report.target(`${label}: tasks over 50 ms on the page's thread`, longTasks.length, { atMost: 0, unit: "" });
    return cold;
  });
}

/** Runs in Chromium. */
async function stepsAlone({ normlab, lab }, steps: number) {
  const run = lab.train({ text: normlab.defaultText, steps });
  for await (const _point of run);
  run.dispose();
}

/** From the click to the result, with monitors and charts, against the same steps in a bare worker of that browser. */
function raceAgainstSteps(report: Report, origin: string) {
  return inNewBrowser(`${origin}/embed.html?view=train&runs=pre${shortened}`, async (page, browser) => {
    const steps = await page.$eval("norm-lab", (element) => Number(element.settings.steps));
    const run = await moduleInWorker(browser, origin);
    await page.bringToFront();
    const contenders = { race: () => secondsToResult(page), steps: () => run(stepsAlone, steps) };
    const times = await interleave(contenders, { rounds: 7, turnMs: 0 });
    report.table("one run, in Chromium", [{ "a race, ms": times.race, "its steps alone, ms": times.steps }]);
    report.target("a race of one run, against its steps alone", times.race / times.steps, { atMost: 1.45 });
  });
}

async function slowRace(report: Report, url: string, normalSeconds: number) {
  const label = `the default race, on a CPU ${SLOWDOWN} times slower`;
  if (process.platform === "win32") return report.skip(label, "needs SIGSTOP");
  const seconds = await inNewBrowser(url, (page, browser) => slowed(browser, () => secondsToResult(page)));
  report.target(label, seconds, { atMost: 60, unit: "s" });
  report.note(
    `The slower CPU is emulated by suspending all of the browser's processes, workers included, for ${SLOWDOWN - 1} ` +
      `parts in ${SLOWDOWN} of about every 20 ms. The race took ${(seconds / normalSeconds).toFixed(1)} times as long.`,
  );
}

export default async function (report: Report) {
  const server = await serveSite();
  const race = `${server.origin}/embed.html?view=train${shortened}`;
  try {
    await raceAgainstSteps(report, server.origin);
    await coldAndWarm(report, "one run", `${race}&runs=pre`);
    await slowRace(report, race, await coldAndWarm(report, "the default race", race));
    const grid = await inNewBrowser(`${server.origin}/embed.html?view=stability${shortened}`, secondsToResult);
    report.target("the default stability grid", grid, { atMost: 60, unit: "s" });
  } finally {
    server.close();
  }
}
