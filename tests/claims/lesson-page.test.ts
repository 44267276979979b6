import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { onDisk } from "../browser/files.ts";
import { accessibilityViolations, download, inChromium, part, ready, siteFolder, useSite } from "../browser/harness.ts";

const site = useSite();
const PHONE = { width: 360, height: 640 };
const RELEASED_ANCHORS = [
  ..."contents wirings growth gradients race choosing initialisation breaking precision placements models".split(" "),
  ..."induction today mathematics causes sources".split(" "),
  ..."geometry walk highway induction norms qk-norm wiring collapse starved league"
    .split(" ")
    .map((name) => `figure-${name}`),
  ..."opening block growth decomposition gradients race compare init stability precision designer checkpoint"
    .split(" ")
    .map((name) => `figure-${name}`),
];
const written = () => readFileSync(join(siteFolder, "index.html"), "utf8");

const widget = (figure: string) => `#figure-${figure} norm-lab`;
const press = (page: Page, figure: string, label: string) =>
  page.locator(`#figure-${figure} .try-buttons ::-p-text(${label})`).click();
const topOf = (page: Page, selector: string) => page.$eval(selector, (element) => element.getBoundingClientRect().top);
const goTo = (page: Page, id: string) => page.evaluate((hash) => Object.assign(location, { hash }) && null, id);
const frames = (page: Page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/** The pressed button and the visible note of a figure. */
const shown = (page: Page, figure: string) =>
  page.$eval(`#figure-${figure}`, (element) =>
    [...element.querySelectorAll('[aria-pressed="true"], dd')]
      .filter((each) => each.checkVisibility({ visibilityProperty: true }))
      .map((each) => each.textContent.trim())
      .join(" | "),
  );

const backgrounds = (page: Page) =>
  page.evaluate(() =>
    [document.body, document.querySelector("norm-lab").shadowRoot.querySelector(".root")].map(
      (element) => getComputedStyle(element).backgroundColor,
    ),
  );
const [LIGHT, DARK] = ["rgb(255, 255, 255)", "rgb(22, 24, 29)"].map((colour) => [colour, colour]);

async function expectChartOnFirstScreen(page: Page): Promise<void> {
  await ready(page);
  const { top, bottom } = await (await part(page, ".chart svg")).evaluate((svg) =>
    svg.getBoundingClientRect().toJSON(),
  );
  expect(bottom - top).toBeGreaterThan(200);
  const { width, height } = page.viewport();
  // A phone has room under the title for what the model writes, and the whole drawing fits beneath its box.
  const box = await (await part(page, "#words")).boundingBox();
  expect(top + 200).toBeLessThan(height);
  expect(bottom - (width === PHONE.width ? box.y : 0)).toBeLessThanOrEqual(height);
}

test("under the documented policy, the first screen has a chart, and later figures wait to be seen", async () => {
  const policy = readFileSync(new URL("../../docs/embedding.md", import.meta.url), "utf8").match(/^default-src .*/m)[0];
  const address = site.server.add(written(), { "content-security-policy": policy });
  const page = await site.open(address, { width: 1280, height: 720 });
  await expectChartOnFirstScreen(page);
  expect(await page.$eval(widget("precision"), ({ state }) => state)).toBe("loading");
  await goTo(page, "figure-precision");
  await page.waitForSelector(`${widget("precision")}[state="ready"]`);

  const structure = await page.evaluate(() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    return {
      deadLinks: all('a[href^="#"]').flatMap(({ hash }) => (document.querySelector(hash) ? [] : hash)),
      contents: all("nav a").map((link) => [link.hash, link.textContent]),
      sections: all("section").map((section) => [`#${section.id}`, section.querySelector("h2").textContent]),
      exercised: all("section:has([data-right] input):has(norm-lab):has(.normlab-verdict)").length,
      views: new Set(all("norm-lab").map((element) => element.getAttribute("view"))).size,
      equations: all('math[display="block"]').length,
      mathFont: [...document.fonts].find(({ family }) => family.includes("Lesson Math"))?.status,
      text: document.querySelector("main").textContent,
    };
  });
  expect(structure).toMatchObject({
    deadLinks: [],
    contents: structure.sections,
    exercised: 13,
    views: 15,
  });
  expect(RELEASED_ANCHORS.filter((id) => !written().includes(` id="${id}"`))).toEqual([]);
  expect(structure.mathFont).toBe("loaded");
  expect(structure.equations).toBeGreaterThan(8);
  expect(structure.text).not.toContain("\\");

  // A copy saved from a server keeps that address for its figures' links.
  const { text } = await download(page, () => page.click("#download"));
  expect(text.match(/<meta name="normlab-base-url" content="([^"]*)">/)[1]).toBe(`${site.server.origin}/`);
});

test("an address opens the core or one chapter, and Back returns to the place that was left", async () => {
  const page = await site.open("index.html#figure-starved");
  const open = () => page.$$eval("section", (all) => all.filter((each) => each.checkVisibility()).map(({ id }) => id));
  expect(await open()).toEqual(["causes"]);
  const left = await page.$eval('#causes a[href="#liu"]', (link) => {
    link.scrollIntoView();
    const { top } = link.getBoundingClientRect();
    link.click();
    return top;
  });
  expect(await open()).toEqual(["sources"]);
  await page.goBack();
  expect(await open()).toEqual(["causes"]);
  await expect.poll(async () => Math.abs((await topOf(page, '#causes a[href="#liu"]')) - left)).toBeLessThan(450);
  await page.click(".way-back a");
  expect(await open()).toEqual("inside norm wirings growth learning gradients race choosing".split(" "));
});

test("the opening keeps the reader's words, and its notes, through the tries", async () => {
  const page = await site.open("index.html");
  await ready(page);
  await (await part(page, "#words")).type("le and");
  await press(page, "opening", "3. Ask its twin");
  expect((await ready(page)).settings).toMatchObject({ words: expect.stringContaining("le and"), trained: "post" });
  await expect.poll(() => shown(page, "opening")).toMatch(/^3\. Ask its twin \| This twin/);
});

test("a matrix that the figure does not use leaves the note in place", async () => {
  const page = await site.open("index.html#figure-growth");
  await ready(page, widget("growth"));
  await page.$eval(widget("growth"), (element) => element.apply({ input: "[[1,2,4],[3,1,0]]" }));
  await expect.poll(() => shown(page, "growth")).toMatch(/^Your own data/);
  await press(page, "growth", "A real transformer");
  await expect.poll(() => shown(page, "growth")).toMatch(/^A real transformer \| With real sublayers/);
});

test("at 360 px it fits, opens with a chart, answers taps, and has no WCAG violation in either theme", async () => {
  const page = await site.open("index.html", PHONE);
  await expectChartOnFirstScreen(page);
  const states = await page.$$eval("norm-lab", (all) => Promise.all(all.map((each) => each.settled())));
  expect(new Set(states)).toEqual(new Set(["ready"]));
  expect(await page.$$eval('[role="alert"]', (all) => all.map(({ textContent }) => textContent))).toEqual([]);
  await goTo(page, "predict-growth");
  await page.tap("#predict-growth input");
  await page.tap("#figure-growth .try-buttons ::-p-text(Four times)");
  await page.waitForFunction((at) => document.querySelector(at).settings.layers === "96", {}, widget("growth"));
  await page.addStyleTag({ content: "main > * { display: block !important; }" });
  const overflowing = () =>
    [document.documentElement, ...document.querySelectorAll(".equation, table, figure")]
      .filter((element) => element.scrollWidth > element.clientWidth)
      .map((element) => element.textContent.slice(0, 80));
  expect(await page.evaluate(overflowing)).toEqual([]);

  expect(await accessibilityViolations(page)).toEqual([]);
  await page.$eval("#theme", (toggle) => toggle.click());
  onTestFinished(async () => {
    const other = await site.browser.newPage();
    await other.goto(site.server.add(""));
    await other.evaluate(() => localStorage.clear());
    await other.close();
  });
  expect(await backgrounds(page)).toEqual(DARK);
  expect(await accessibilityViolations(page)).toEqual([]);

  await page.reload();
  await ready(page);
  expect(await backgrounds(page)).toEqual(DARK);
});

test("by keyboard, with storage that throws: the theme, a prediction, a try and the way back", async () => {
  const forbidStorage = () =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Forbidden", "SecurityError");
      },
    });
  const page = await site.open("index.html", { before: forbidStorage });
  await ready(page);
  expect(await backgrounds(page)).toEqual(LIGHT);
  await page.focus("#theme");
  await page.keyboard.press("Space");
  expect(await backgrounds(page)).toEqual(DARK);

  const verdict = () => page.$eval("#verdict-growth", ({ textContent }) => textContent);
  await goTo(page, "predict-growth");
  await page.focus("#predict-growth input");
  await page.keyboard.press("Space");
  expect(await verdict()).toMatch(
    /^You predicted “It stays the same”. The answer is “It roughly doubles”. The updates are/,
  );
  await page.keyboard.press("ArrowDown");
  expect(await verdict()).toMatch(/^You predicted “It roughly doubles”. That is right. The updates are/);

  const original = await ready(page, widget("growth"));
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  expect((await ready(page, widget("growth"))).settings).toEqual({ ...original.settings, layers: "96" });
  expect(await shown(page, "growth")).toMatch(/^Four times as deep \| Pre-norm ends only/);

  // A note must not outlive the settings that it describes.
  await (await part(page, '[data-option="layers"] input[type=range]', widget("growth"))).press("ArrowRight");
  await page.waitForSelector("#figure-growth .own.current");
  expect(await shown(page, "growth")).toMatch(/^These are your own settings/);

  await press(page, "growth", "A longer input");
  expect((await ready(page, widget("growth"))).settings).toEqual({
    ...original.settings,
    "input-length": "sqrt-width",
  });
  await press(page, "growth", "Default");
  expect((await ready(page, widget("growth"))).result).toEqual(original.result);
  expect(await shown(page, "growth")).toMatch(/^Default \| The toy stack/);
});

test("a reader's own text outlives a try, typed or applied, and is measured at 96 layers with no fixed note", async () => {
  const text = "Tous les êtres humains naissent libres et égaux en dignité et en droits.";
  const page = await site.open("index.html#figure-gradients");
  const gradients = widget("gradients");
  await ready(page, gradients);
  await (await part(page, "textarea", gradients)).focus();
  await page.keyboard.sendCharacter(text);
  // As on a phone, where a tap on a button leaves the focus in the box.
  await page.$eval("#figure-gradients .try-buttons :last-child", (button) => button.click());
  expect((await ready(page, gradients)).settings).toMatchObject({ text: "moby-dick", init: "normal" });
  expect(await (await part(page, "textarea", gradients)).evaluate(({ value }) => value)).toBe(text);

  await page.keyboard.press("Tab");
  await page.waitForSelector("#figure-gradients .own.current");
  expect(await shown(page, "gradients")).toMatch(/^Small initial weights \| Your own data may behave differently/);

  const slider = await part(page, '[data-option="layers"] input[type=range]', gradients);
  await slider.evaluate((input) => {
    while (Number(input.getRootNode().host.settings.layers) < 96) {
      input.stepUp();
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
  const { settings, result } = await ready(page, gradients);
  expect(settings).toMatchObject({ text, layers: "96", init: "normal" });
  expect(result.runs.map(({ mean }) => mean.weightGradient.length)).toEqual([96, 96]);
  expect(await shown(page, "gradients")).toMatch(/^Your own data may behave differently/);
});

test.each([
  ["block", "Silence the sublayer", { input: "[[1,2,4],[3,1,0]]" }],
  ["growth", "A real transformer", { text: "Call me anything but Ishmael." }],
])(
  "in %s, a try keeps the reader's data, Default sets it aside, and a button brings it back",
  async (figure, label, own) => {
    const page = await site.open(`index.html#figure-${figure}`);
    const original = await ready(page, widget(figure));
    const after = async (button: string, note: RegExp) => {
      await press(page, figure, button);
      const now = await ready(page, widget(figure));
      await expect.poll(() => shown(page, figure)).toMatch(note);
      return now;
    };
    await page.$eval(widget(figure), (element, data) => element.apply(data), own);
    expect((await after(label, / \| Your own data/)).settings).toMatchObject(own);
    expect(await after("Default", /^Default \| (The|Follow) /)).toEqual(original);
    // As it is written, the growth figure reads no text.
    const note = figure === "growth" ? /^Default \| The toy/ : /^Your own data/;
    expect((await after("Your data", note)).settings).toEqual({ ...original.settings, ...own });
  },
);

test("dragging the input outwards, as the note asks, passes less gradient back", async () => {
  const page = await site.open("index.html#figure-geometry");
  const lengths = async () => {
    const [{ output, passed }] = (await ready(page, widget("geometry"))).result.probes;
    return [output, passed].map((vector) => Math.hypot(...vector));
  };
  const [output, passed] = await lengths();
  const [tip, scene] = await Promise.all(
    ["vector", "scene"].map(async (name) =>
      (await part(page, `[data-handle=${name}]`, widget("geometry"))).clickablePoint(),
    ),
  );
  await page.mouse.move(tip.x, tip.y);
  await page.mouse.down();
  await page.mouse.move(2 * tip.x - scene.x, 2 * tip.y - scene.y);
  await page.mouse.up();
  const after = await lengths();
  expect(after[0]).toBeCloseTo(output, 3);
  expect(after[1] / passed).toBeCloseTo(0.5, 1);
});

test("induction follows the core, and its outlines hold the right answers, which the stripe adds up", async () => {
  const page = await site.open("index.html#figure-induction");
  expect(await page.$eval("#choosing + .interlude + nav + section", ({ id }) => id)).toBe("induction");
  const { ids, frames } = (await ready(page, widget("induction"))).result;
  const cells = await page.$$eval(`${widget("induction")} >>> [data-mark="outlines"] rect`, (all) =>
    all.map(({ x, y, width }) => [y, x].map((side) => Math.round(side.baseVal.value / width.baseVal.value))),
  );
  for (const [row, column] of cells) if (row + 1 < ids.length) expect(ids[column]).toBe(ids[row + 1]);
  const rows = new Set(cells.map(([row]) => row)).size;
  for (const { weights, stripe } of frames[0].heads.flat())
    expect(cells.reduce((total, [row, column]) => total + weights[row][column], 0) / rows).toBeCloseTo(stripe, 2);
});

test("only the race that invites experiments offers files, and More opens its experiments", async () => {
  const page = await site.open("index.html");
  const offered = async (figure: string) => {
    await goTo(page, `figure-${figure}`);
    await ready(page, widget(figure));
    const visible = await page.$$eval(`${widget(figure)} >>> button`, (all) =>
      all.filter((button) => button.checkVisibility()).map(({ textContent }) => textContent.trim()),
    );
    return ["Play", "Open a run…", "PyTorch script", "Save run"].filter((label) => visible.includes(label));
  };
  expect(await offered("race")).toEqual(["Play"]);
  expect(await offered("collapse")).toHaveLength(4);
  const hasExperiments = () =>
    page.$eval(widget("collapse"), (at) => at.shadowRoot.textContent.includes("Experiments"));
  expect(await hasExperiments()).toBe(false);
  await (await part(page, "button.more", widget("collapse"))).click();
  await expect.poll(hasExperiments).toBe(true);
});

test("a model's name opens its wiring", async () => {
  const page = await site.open("index.html#today");
  const settings = () => page.$eval(widget("wiring"), (element) => element.settings);
  const choose = (name: string) => page.locator(`table.models a::-p-text(${name})`).click();
  await choose("Gemma 3");
  await expect
    .poll(settings, { timeout: 20_000 })
    .toMatchObject({ design: "sandwich", norm: "rms", "qk-norm": "true" });
  // It ends its chapter, so the page cannot always bring it to the very top.
  expect(await topOf(page, "#figure-wiring")).toSatisfy((top: number) => top >= 0 && top < page.viewport().height / 3);
  await choose("BERT");
  await expect.poll(settings, { timeout: 20_000 }).toMatchObject({ design: "post", norm: "layer", "qk-norm": "false" });
});

test("after Back, a prediction has its feedback again", async () => {
  // An unload listener keeps the page out of the back-forward cache, so only what it stored comes back.
  const page = await site.open("index.html#mathematics", { before: () => addEventListener("unload", () => {}) });
  await page.click("#predict-growth [data-right] input");
  await page.goto(site.server.add(""));
  await page.goBack();
  expect(await page.evaluate(() => performance.getEntriesByType("navigation")[0].type)).toBe("back_forward");
  const verdicts = () =>
    page.$$eval(".normlab-verdict:not(:empty)", (all) => all.map(({ textContent }) => textContent));
  await expect.poll(verdicts).toEqual([expect.stringMatching(/^You predicted “It roughly doubles”. That is right/)]);
});

test("a try starts a race, and Default restores its settings", async () => {
  const page = await site.open("index.html#figure-race");
  const original = await ready(page, widget("race"));
  await press(page, "race", "Add a warm-up");
  await page.waitForFunction(
    (at) => /Step [1-9]/.test(document.querySelector(at).shadowRoot.textContent),
    { polling: 50 },
    widget("race"),
  );
  await press(page, "race", "Default");
  await expect.poll(() => page.$eval(widget("race"), ({ settings }) => settings)).toEqual(original.settings);
});

test("opening a cell, as the note asks, leaves the note in place", async () => {
  const page = await site.open("index.html#figure-stability");
  await ready(page, widget("stability"));
  await page.$eval(widget("stability"), (element) => element.apply({ cell: "post,0.003,8" }));
  await ready(page, widget("stability"));
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  expect(await shown(page, "stability")).toMatch(/^Default \| Press Start/);
});

test.each(["auto", "none"])(
  "a contents link keeps its place as figures fill in (overflow-anchor: %s)",
  async (mode) => {
    const page = await site.open("index.html", PHONE);
    await page.addStyleTag({ content: `:root { overflow-anchor: ${mode}; }` });
    await ready(page);
    await page.click('nav a[href="#race"]');
    const above = () => page.evaluate(() => scrollY + document.querySelector("#race").getBoundingClientRect().top);
    const before = await above();
    for (const figure of ["block", "walk", "geometry"]) await ready(page, widget(figure));
    await frames(page);
    expect((await above()) - before).toBeGreaterThan(300);
    expect(Math.abs((await topOf(page, "#race")) - 24)).toBeLessThan(3);
  },
);

test("a figure that grew just before a link was followed does not move its target", async () => {
  const page = await site.open("index.html", PHONE);
  await page.addStyleTag({ content: ":root { overflow-anchor: none; }" });
  await ready(page);
  await page.evaluate(() => {
    document.querySelector("#figure-block norm-lab").style.paddingBottom = "500px";
    document.querySelector('nav a[href="#race"]').click();
  });
  await frames(page);
  expect(Math.abs((await topOf(page, "#race")) - 24)).toBeLessThan(3);
});

test("opened from disk, it saves itself as one file that works alone, with the reader's figures", async () => {
  const page = await site.open(pathToFileURL(join(siteFolder, "index.html")).href);
  const { result } = await ready(page);
  await press(page, "block", "Silence the sublayer");
  await ready(page, widget("block"));
  await page.$eval("#predict-growth input", (radio) => radio.click());
  const saved = await download(page, () => page.click("#download"));
  expect(await page.$eval("#download-note", ({ textContent }) => textContent)).toMatch(
    /It holds your work on 1 figure\. Your predictions are left out\.$/,
  );

  const copy = await site.open(onDisk(saved));
  expect((await ready(copy)).result).toEqual(result);
  expect(saved.text).toContain("globalThis.normlabModels = {");
  expect((await ready(copy, widget("block"))).settings["weight-gain"]).toBe("0");
  await expect.poll(() => shown(copy, "block")).toMatch(/^Silence the sublayer/);
  expect(await copy.$$("script[src], link[rel=stylesheet], #figure-block .try-buttons ~ .try-buttons")).toEqual([]);

  const again = await download(copy, () => copy.click("#download"));
  expect(again.text.replace(/\s/g, "") === saved.text.replace(/\s/g, "")).toBe(true);
  await press(copy, "block", "Default");
  expect((await ready(copy, widget("block"))).settings["weight-gain"]).toBe("1");
});

test.runIf(inChromium)("without scripts, and on paper, every note is shown and no button is", async () => {
  const page = await site.open("index.html");
  const visible = (selector: string) =>
    page.$$eval(selector, (all) => all.filter((each) => each.checkVisibility({ visibilityProperty: true })).length);
  const notes = written().match(/<dd[ >]/g).length;
  await ready(page);
  await page.$eval("html", (root) => root.setAttribute("data-theme", "dark"));
  await page.emulateMediaType("print");
  expect([await visible("dd"), await visible("button")]).toEqual([notes, 0]);
  expect(await backgrounds(page)).toEqual(LIGHT);
  const marks = await page.$$eval("#figure-growth dd", (all) =>
    all.map((dd) => getComputedStyle(dd, "::after").content),
  );
  expect(marks.map((mark) => mark.includes("shown below"))).toEqual([true, false, false, false, false]);

  await page.emulateMediaType("screen");
  await page.setJavaScriptEnabled(false);
  await page.reload();
  const coreNotes = written()
    .split('class="interlude"')[0]
    .match(/<dd[ >]/g).length;
  expect([await visible("dd"), await visible("button"), await visible("noscript p")]).toEqual([coreNotes, 0, 1]);
});
