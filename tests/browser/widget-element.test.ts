import { readFileSync } from "node:fs";
import { join } from "node:path";
import { rollups } from "d3-array";
import { load } from "normlab";
import { expect, test } from "vitest";
import { PALETTE } from "../../web/kit/charts/theme.ts";
import { chooseFromMenu, inChromium, part, press, ready, settled, siteFolder, texts, useSite } from "./harness.ts";
import { HEAVY, QUICK, recordEvents, setAttributes, watchWorkers } from "./widget-support.ts";

const site = useSite();
const lab = await load({ build: "simd" });
const shownOptions = (page) =>
  page.$$eval("norm-lab >>> [data-option]", (fields) => fields.map((field) => field.dataset.option));
const styleOf = async (page, selector, property) =>
  (await part(page, selector)).evaluate((element, name) => getComputedStyle(element)[name], property);

test("with no options it shows the textbook's figure, and tells the page once it is drawn", async () => {
  const page = await site.html("<norm-lab exact>Needs scripts</norm-lab>", { before: recordEvents });
  const { result, caption } = await ready(page);
  expect(result.runs[0].magnitudes).toEqual(lab.activationGrowth().magnitudes);
  expect(caption).toMatch(/grows from 1\.00 to 19\.48.*holds the stream at 8\.00.*final norm.* to 8\.00/);
  expect(await page.evaluate("events")).toMatchObject([{ type: "normlab-result", state: "ready", drawn: 1 }]);
  const fallbackBoxes = (element) => {
    const range = new Range();
    range.selectNodeContents(element);
    return range.getClientRects().length;
  };
  expect(await page.$eval("norm-lab", fallbackBoxes)).toBe(0);

  expect(await setAttributes(page, { std: "0", placements: "pre" })).toBe("running");
  expect((await ready(page)).caption).toContain("ends about where it began, at 1.00");
  await setAttributes(page, { stack: "transformer", layers: "3" });
  expect((await ready(page)).result.runs[0].magnitudes).toHaveLength(4);
  await setAttributes(page, { stack: "textbook", std: "0.1", placements: "custom:skip-scale=1e200" });
  await ready(page);
  expect((await texts(page, ".chart text")).join()).toMatch(/overflowed at layer [12]/);
});

test("the examples of docs/widget.md do what it says", async () => {
  const manual = readFileSync(join(siteFolder, "../../docs/widget.md"), "utf8");
  const blocks = (language: string) =>
    [...manual.matchAll(new RegExp(`^\`{3}${language}\\n(.*?)^\`{3}$`, "gms"))].map(([, code]) => code.trim());
  const page = await site.html(`<style>${blocks("css")}</style>${blocks("html").join("")}`);
  const printed = new Promise((resolve) => page.once("console", (message) => resolve(message.text())));
  await page.addScriptTag({ type: "module", content: blocks("js").join("\n") });
  expect(await printed).toBe("19.48");
  expect(await styleOf(page, ".root", "padding")).toBe("0px");
  expect((await ready(page, "norm-lab + norm-lab")).result.runs[1].placement).toEqual({ sumNorm: true, skipScale: 2 });
  expect((await ready(await site.open(blocks("text")[0]))).settings.layers).toBe("48");

  const script = readFileSync(join(siteFolder, "normlab-widget.js"), "utf8");
  const properties = [
    ...Object.keys(PALETTE),
    ...[...script.matchAll(/var\(--normlab-(\w+)/g)].map(([, name]) => name),
  ];
  const undocumented = properties.filter((name) => !/series-[2-9]/.test(name) && !manual.includes(`--normlab-${name}`));
  expect(undocumented).toEqual([]);
});

test("controls work by keyboard, keep their keys to themselves, and are undone by reset", async () => {
  const page = await site.html(QUICK);
  await page.evaluate("leaked = []; document.addEventListener('keydown', (event) => leaked.push(event.key))");
  await (await part(page, '[data-option="layers"] [type=range]')).press("ArrowRight");
  expect((await ready(page)).result.runs[0].magnitudes).toHaveLength(8);

  const box = await part(page, '[data-option="layers"] [type=text]');
  await box.type("x\n");
  await part(page, ".problem");
  expect(await texts(page, ".problem")).toEqual([expect.stringContaining("Layers must be an integer from 1 to 4096")]);
  expect(await page.evaluate("leaked")).toEqual([]);

  await (await part(page, "select.add")).select("deepnorm");
  await (await part(page, ".chip button")).click();
  expect((await ready(page)).settings).toMatchObject({ layers: "7", placements: "post,deepnorm" });

  await chooseFromMenu(page, "Reset");
  expect((await ready(page)).settings).toMatchObject({ layers: "6", placements: "pre,post" });
  expect(await texts(page, ".problem")).toEqual([]);
  await page.$eval("norm-lab", (element) => element.apply({ layers: 9, log: true }));
  expect((await ready(page)).settings).toMatchObject({ layers: "9", log: "true" });
  await setAttributes(page, { layers: "6" });
  expect((await ready(page)).settings).toMatchObject({ layers: "6", log: "true" });
});

test("controls, caption and the axis follow their attributes without computing again", async () => {
  const page = await site.html(QUICK, { before: watchWorkers });
  await ready(page);
  const jobs = await page.evaluate("workers.flatMap((worker) => worker.jobs).length");
  expect(jobs).toBeGreaterThan(0);
  expect(await shownOptions(page)).not.toContain("seed");
  await press(page, "More");
  expect(await shownOptions(page)).toContain("seed");
  expect(await shownOptions(page)).not.toContain("heads");

  await setAttributes(page, { controls: "seed,layers", caption: "<b>Mine</b>", "y-max": "100" });
  expect((await ready(page)).caption).toBe("<b>Mine</b>");
  expect(await shownOptions(page)).toEqual(["seed", "layers"]);
  expect(await texts(page, ".chart text")).toContain("100");
  await setAttributes(page, { controls: "none", caption: "none", log: "" });
  expect([(await ready(page)).caption, await shownOptions(page)]).toEqual([null, []]);
  expect(await page.evaluate("workers.flatMap((worker) => worker.jobs).length")).toBe(jobs);
});

test("an arrow key on the list of placements adds none unseen", async () => {
  const page = await site.html(QUICK);
  await ready(page);
  await (await part(page, "select.add")).press("ArrowDown");
  expect((await ready(page)).settings.placements).toBe("pre,post");
});

test.each([
  ["view=growth&placements=pre", "select.add", "", 1],
  ["view=attention&placement=mhc", '[data-option="placement"] select', "mhc", 0],
  ["view=train&runs=mhc&steps=1", ".run-row select", "mhc", 0],
])("%s lists the presets under their groups", async (query, selector, value, taken) => {
  const catalogue = lab.catalogue().slice(taken);
  const shown = await (await part(await site.figure(query), selector)).evaluate((list) => ({
    value: list.value,
    groups: [...list.querySelectorAll("optgroup")].map(({ label, children }) => [
      label,
      [...children].map(({ text }) => text),
    ]),
  }));
  const labels = (members) => members.map(({ label }) => label);
  expect(shown).toEqual({ value, groups: rollups(catalogue, labels, ({ group }) => group) });
});

test("bad settings are explained, and the widget recovers", async () => {
  const page = await site.html('<norm-lab layers="-3" widht="8"></norm-lab>', { before: recordEvents });
  const { state, error } = await settled(page);
  expect(state).toBe("error");
  expect(error).toContain('did you mean "width"?');
  expect(error).toContain('layers must be an integer from 1 to 4096, got "-3"');
  expect(await page.evaluate("events")).toMatchObject([{ type: "normlab-error", code: "invalid-argument" }]);
  await press(page, "Use defaults instead");
  await page.waitForSelector('norm-lab[state="ready"]');

  await setAttributes(page, { stack: "transformer", layers: "2", heads: "5" });
  expect((await settled(page)).error).toBe("“Heads” (5) must divide width (64).");
  expect(await texts(page, ".chart, .notice button")).toEqual([]);
  await setAttributes(page, { heads: "4" });
  await ready(page);
  await setAttributes(page, { view: "nothing" });
  expect((await settled(page)).error).toContain("view must be one of");
});

test("long work waits for a click", async () => {
  const page = await site.html(`<norm-lab ${HEAVY}></norm-lab>`, { before: watchWorkers });
  expect((await ready(page)).result).toBeNull();
  expect(await texts(page, ".notice p")).toEqual([expect.stringMatching(/could take about \d+ min/)]);
  expect(await page.evaluate("workers.flatMap((worker) => worker.jobs)")).toEqual([]);
});

test("a lazy widget computes when it is scrolled to, and a hidden one draws at its width when shown", async () => {
  const page = await site.html(`${QUICK}<div id="slide" hidden style="width: 500px">${QUICK}</div>
    <div style="height: 5000px"></div><norm-lab id="far" loading="lazy"></norm-lab>`);
  await ready(page);
  expect(await page.$eval("#far", (element) => element.state)).toBe("loading");
  await page.$eval("#far", (element) => element.scrollIntoView());
  await page.waitForSelector('#far[state="ready"]');
  await page.$eval("#slide", (slide) => slide.removeAttribute("hidden"));
  await part(page, '.chart svg[width="468"]', "#slide norm-lab");
});

test.runIf(inChromium)("a print has even the figures that were never scrolled to", async () => {
  const far = (attributes) => `<norm-lab class="far" loading="lazy" ${attributes}></norm-lab>`;
  const page = await site.html(`${QUICK}<div style="height: 3000px"></div>${far("")}${far('stack="transformer"')}`);
  await page.waitForFunction(() => [...document.querySelectorAll(".far")].every(({ settings }) => settings.layers));
  await page.evaluate(() =>
    addEventListener("afterprint", () => {
      window.printed = [...document.querySelectorAll(".far")].map(
        ({ shadowRoot }) => shadowRoot.querySelectorAll(".chart svg").length,
      );
    }),
  );
  await page.pdf();
  expect(await page.evaluate("printed")).toEqual([1, 1]);
  await page.emulateMediaType("print");
  expect(await styleOf(page, ".toolbar", "display")).toBe("none");
});

test("the host's CSS reaches it through custom properties only", async () => {
  const hostile =
    "* { font: italic 40px/3 serif !important; color: red !important; letter-spacing: 9px; direction: rtl }";
  const page = await site.html(QUICK);
  await ready(page);
  const look = async () => [
    await (await part(page, ".root")).evaluate((root) => root.offsetHeight),
    await styleOf(page, ".caption", "color"),
    await styleOf(page, ".caption", "font"),
  ];
  const plain = await look();
  await page.addStyleTag({ content: `${hostile} svg, button, input, p { display: none } html { font-size: 4px }` });
  expect(await look()).toEqual(plain);

  await page.addStyleTag({ content: "html { color-scheme: dark; --normlab-series-1: rgb(1, 2, 3) }" });
  expect(await styleOf(page, '[data-mark="line"]', "stroke")).toBe("rgb(1, 2, 3)");
  expect(await styleOf(page, ".root", "backgroundColor")).toBe("rgb(22, 24, 29)");
  await setAttributes(page, { theme: "light" });
  await ready(page);
  expect(await styleOf(page, ".root", "backgroundColor")).toBe("rgb(255, 255, 255)");
});

test.runIf(inChromium)("nothing moves for a reader who asks for reduced motion", async () => {
  const page = await site.html(QUICK);
  await ready(page);
  const moving = () =>
    page.$eval("norm-lab", ({ shadowRoot }) => {
      shadowRoot.querySelector(".result").classList.add("stale");
      const styles = [...shadowRoot.querySelectorAll("*")].map((element) => getComputedStyle(element));
      return styles.filter((style) => style.transitionDuration !== "0s" || style.animationName !== "none").length;
    });
  expect(await moving()).toBeGreaterThan(0);
  await page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
  expect(await moving()).toBe(0);
});

test("the menu of a widget that has no figure stays inside it, so that a fitted frame shows all of it", async () => {
  const page = await site.open("embed.html?layers=0&controls=none", { width: 360 });
  await settled(page);
  await (await part(page, ".menu-button")).click();
  const bottomOf = async (selector) =>
    (await part(page, selector)).evaluate((box) => box.getBoundingClientRect().bottom);
  expect(await bottomOf(".menu-list")).toBeLessThanOrEqual(await bottomOf(".root"));
  expect((await (await part(page, ".menu-list")).boundingBox()).x).toBeGreaterThanOrEqual(0);
});

test("the readout follows the pointer on a scaled page", async () => {
  const page = await site.html(
    '<div style="transform: scale(0.6); transform-origin: 30% 0"><norm-lab></norm-lab></div>',
  );
  await ready(page);
  const line = await (await part(page, '[data-mark="line"] path')).evaluate((path) =>
    path.getBoundingClientRect().toJSON(),
  );
  await page.mouse.move(line.x + (line.width * 18) / 24, line.y + line.height / 2);
  await part(page, '[data-mark="readout"]');
  expect((await texts(page, '[data-mark="readout"] text'))[0]).toBe("Layer 18");
});
