import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { onDisk } from "./files.ts";
import {
  accessibilityViolations,
  chooseFromMenu,
  copied,
  download,
  part,
  press,
  ready,
  serveSite,
  settled,
  siteFolder,
  texts,
  useSite,
} from "./harness.ts";
import { QUICK, setAttributes } from "./widget-support.ts";

const POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; img-src 'self' data: blob:; " +
  "style-src 'self' 'unsafe-inline'";
const MARKUP = `</script><img src=x onerror="window.ran=1">'"&amp; ]]>\u0001`;

const site = useSite();

const save = (page, item: string) => download(page, () => chooseFromMenu(page, item));
const sheetText = async (page) => (await part(page, ".sheet textarea")).evaluate((box) => box.value);
const pngSize = ({ bytes }) => [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];

test("a link and both kinds of embed code give the same figure, with the chosen controls", async () => {
  const page = await site.html('<norm-lab exact placements="post,custom:input-norm:skip-scale=1.5"></norm-lab>');
  await page.$eval("norm-lab", (element, caption) => element.apply({ layers: 5, caption }), MARKUP);
  const original = await ready(page);
  const link = await copied(page, () => chooseFromMenu(page, "Copy link"));
  const answer = await copied(page, () => chooseFromMenu(page, "Copy my result"));
  expect(answer).toMatch(/^Activation growth\nPost-norm holds.*\nSettings: layers=5 .*\nnormlab \d.*simd engine\nhttp/);

  await chooseFromMenu(page, "Copy embed code");
  await (await part(page, '.sheet input[value="some"]')).click();
  await (await part(page, ".sheet .check input")).click();
  const iframe = await sheetText(page);
  await (await part(page, '.sheet input[value="element"]')).click();
  const element = await copied(page, () => press(page, "Copy"));
  expect(await accessibilityViolations(page)).toEqual([]);
  await page.keyboard.press("Escape");
  await part(page, ".menu-button:focus");

  expect(await ready(await site.open(link))).toEqual(original);
  const narrowed = { ...original, settings: { ...original.settings, controls: "stack,input-length,placements" } };
  const host = await site.open(site.server.add(`<!doctype html><title>Host</title>${element}${iframe}`), {
    height: 2000,
  });
  expect(await ready(host)).toEqual(narrowed);
  expect(await ready(await (await host.$("iframe")).contentFrame())).toEqual(narrowed);
  expect(await host.evaluate("['ran' in window, document.images.length]")).toEqual([false, 0]);
});

test("the command prints, from a copied link, the very files that the menu saves", async () => {
  const page = await site.figure("view=gradients&layers=2&seeds=2&exact&caption=Größe+%26+%23");
  await ready(page);
  const link = await copied(page, () => chooseFromMenu(page, "Copy link"));
  const print = (...flags) => promisify(execFile)(join(siteFolder, "../node/cli.js"), ["run", link, ...flags]);
  const [json, csv] = await Promise.all([print(), print("--csv")]);
  expect(json.stdout).toBe((await save(page, "JSON")).text);
  expect(csv.stdout).toBe((await save(page, "CSV")).text);
});

test("files carry the settings and the version, and markup in them stays text", async () => {
  const page = await site.figure(`layers=3&caption=${encodeURIComponent(MARKUP)}`);
  const { result, settings, caption } = await ready(page);
  expect(caption).toBe(MARKUP);

  const json = JSON.parse((await save(page, "JSON")).text);
  expect(json).toMatchObject({ v: 1, normlab: expect.stringMatching(/^\d+\./), view: "growth", settings, result });
  const csv = (await save(page, "CSV")).text.split("\r\n");
  expect(csv[1]).toContain("layers=3");
  expect(csv[6].split(",").map(Number)).toEqual([3, ...result.runs.map((run) => run.magnitudes[3])]);

  const svg = (await save(page, "SVG")).text;
  const parsed = await page.evaluate((source) => {
    const image = new DOMParser().parseFromString(source, "image/svg+xml");
    return [image.querySelectorAll("parsererror, img, script").length, image.documentElement.textContent];
  }, svg);
  expect(parsed).toEqual([0, expect.stringMatching(/<img src=x.*normlab \d.*layers=3/s)]);
  expect(pngSize(await save(page, "PNG"))[0]).toBe(1760);
  expect(pngSize(await save(page, "PNG for slides (16:9)"))).toEqual([1920, 1080]);

  await chooseFromMenu(page, "Data table");
  await part(page, ".data table");
  expect(await texts(page, ".data th")).toEqual(["Layer", "Pre-norm", "Post-norm"]);
  await (await part(page, ".menu-button")).press("Enter");
  await part(page, "[role=menuitem]:focus");
  await page.keyboard.press("ArrowDown");
  expect(await texts(page, ":focus")).toEqual(["Copy my result"]);
  expect(await accessibilityViolations(page)).toEqual([]);
});

test("a figure of many charts asks which go on the slide, and says how large their labels will be", async () => {
  const page = await site.figure("view=gradients&layers=2&width=8&seeds=1");
  await ready(page);
  await chooseFromMenu(page, "PNG for slides (16:9)");
  const preview = async () => decodeURIComponent(await (await part(page, ".sheet img")).evaluate(({ src }) => src));
  const points = async () => Number((await texts(page, ".sheet .note"))[0].match(/at (\d+) points/)[1]);
  expect(await preview()).toMatch(/each block's weights.*How alike/s);
  expect(await points()).toBe(12);
  expect(await accessibilityViolations(page)).toEqual([]);

  for (const chart of [0, 1, 2, 3]) await (await part(page, `#slide-chart-${chart}`)).click();
  expect(await texts(page, ".sheet .check:has(:checked)")).toEqual(["How alike the tokens are"]);
  expect(await preview()).not.toContain("each block's weights");
  expect(await points()).toBe(16);
  expect(pngSize(await download(page, () => press(page, "Download the slide")))).toEqual([1920, 1080]);
});

test("an author sets the caption, axis and autoplay in the embed code, and the figure on the page stays", async () => {
  const page = await site.figure("view=stability&controls=steps");
  const before = (await ready(page)).settings;
  await chooseFromMenu(page, "Copy embed code");
  await (await part(page, ".sheet summary")).click();
  const offered = await texts(page, ".sheet .checks .check");
  expect(offered).toContain("Steps");
  expect(offered.filter((label) => ["Autoplay", "Cell"].includes(label))).toEqual([]);

  await (await part(page, "#embed-autoplay")).click();
  for (const [name, text] of Object.entries({ caption: "Mine", "y-min": "2", "y-max": "1" })) {
    const box = await part(page, `#embed-${name}`);
    await box.evaluate((input) => input.select());
    await box.type(`${text}\n`);
  }
  expect(await texts(page, ".sheet .problem")).toEqual(["y-max (1) must be above y-min (2)"]);
  expect(await sheetText(page)).toMatch(/autoplay=true.*caption=Mine&amp;y-min=2&amp;y-max=auto/);
  expect(await accessibilityViolations(page)).toEqual([]);
  expect((await ready(page)).settings).toEqual(before);
});

test("embed code has the height of the figure as a student first sees it", async () => {
  const page = await site.figure("view=growth&layers=3");
  await ready(page);
  async function height() {
    await chooseFromMenu(page, "Copy embed code");
    const [, pixels] = (await sheetText(page)).match(/height="(\d+)"/);
    await press(page, "Close");
    return Number(pixels);
  }
  const plain = await height();
  expect(plain).toBe(40 + (await (await part(page, ".root")).evaluate((root) => root.offsetHeight)));
  await press(page, "More");
  await chooseFromMenu(page, "Data table");
  await part(page, ".data");
  expect(await height()).toBe(plain);
});

test("from disk a link would be dead, so it offers a file, which works alone and can make another", async () => {
  const page = await site.open(`${pathToFileURL(siteFolder)}embed.html?layers=4&caption=${encodeURIComponent(MARKUP)}`);
  const original = await ready(page);
  await chooseFromMenu(page, "Copy link");
  await part(page, ".sheet");
  expect((await texts(page, ".sheet .note"))[0]).toContain("would be dead");
  const first = await download(page, () => press(page, "Download this figure as one HTML file"));

  const offline = await site.open(onDisk(first));
  expect(await ready(offline)).toEqual(original);
  expect(await offline.evaluate("['ran' in window, document.scripts.length]")).toEqual([false, 2]);
  // The result's fields may come back in another order.
  expect((await save(offline, "One HTML file (offline)")).text.length).toBe(first.text.length);

  await setAttributes(offline, { "base-url": "https://example.org/course/index.html" });
  expect(await copied(offline, () => chooseFromMenu(offline, "Copy link"))).toMatch(
    /^https:\/\/example\.org\/course\/embed\.html\?/,
  );
});

test("the reader's matrix travels in a link while it is small, and in a file when it is not", async () => {
  const matrix = (rows: number) => Array.from({ length: rows }, (_, row) => `1.25,${row},-2,${row % 7}`).join("\n");
  const page = await site.html(QUICK);
  await setAttributes(page, { input: matrix(3) });
  const small = await ready(page);
  const link = await copied(page, () => chooseFromMenu(page, "Copy link"));

  await setAttributes(page, { input: matrix(900) });
  const large = await ready(page);
  await chooseFromMenu(page, "Copy link");
  await part(page, ".sheet");
  expect((await texts(page, ".sheet .note"))[0]).toContain("too long");
  const file = await download(page, () => press(page, "Download this figure as one HTML file"));
  expect(await ready(await site.open(link))).toEqual(small);
  expect(await ready(await site.open(onDisk(file)))).toEqual(large);
});

test("a damaged link says what was wrong, and can go on with the rest", async () => {
  const page = await site.open("embed.html?view=growth&v=1&layers=5&onclick=%3Cb%3E&stack=textb");
  const { error } = await settled(page);
  for (const words of ["cut short", 'unknown option "onclick"', 'did you mean "textbook"?'])
    expect(error).toContain(words);
  expect(await page.$("[onclick]")).toBeNull();
  await press(page, "Use defaults instead");
  await page.waitForSelector('norm-lab[state="ready"]');
  expect((await ready(page)).settings).toMatchObject({ layers: "5", stack: "textbook" });
});

test("in a sandbox under the documented policy it reports its height, and shows what it cannot copy or save", async () => {
  const strict = await serveSite({ "content-security-policy": POLICY });
  try {
    const host = strict.add(`<!doctype html><title>Course</title>
      <script>heights = []; onmessage = ({ data }) => data.subject === "lti.frameResize" && heights.push(data.height)</script>
      <iframe sandbox="allow-scripts" src="embed.html?view=growth&layers=5" width="800" height="800"></iframe>`);
    const page = await site.open(host, { allow: [/download.*(disallowed|blocked)/i] });
    const frame = await (await page.$("iframe")).contentFrame();
    expect((await ready(frame)).result.runs[0].magnitudes).toHaveLength(6);
    await page.waitForFunction(
      `heights.at(-1) === ${await frame.evaluate("Math.ceil(document.body.getBoundingClientRect().height)")}`,
    );

    await chooseFromMenu(frame, "CSV");
    expect(await sheetText(frame)).toContain("Layer,Pre-norm,Post-norm");
    await press(frame, "Close");
    await chooseFromMenu(frame, "PNG");
    await (await part(frame, ".sheet img")).evaluate((image) => image.decode());
    await press(frame, "Close");
    await frame.evaluate("navigator.clipboard.writeText = () => Promise.reject(new Error('denied')); null");
    await chooseFromMenu(frame, "Copy link");
    expect(await sheetText(frame)).toContain(`${strict.origin}/embed.html?view=growth&v=1&layers=5&`);
  } finally {
    strict.close();
  }
});

test("the script is within 700 KB, gzipped", () => {
  expect(gzipSync(readFileSync(join(siteFolder, "normlab-widget.js"))).length).toBeLessThanOrEqual(700_000);
});

test("the script is plain, holds each engine once, and does nothing on a server", async () => {
  const script = readFileSync(join(siteFolder, "normlab-widget.js"));
  expect(script.every((byte) => byte < 128)).toBe(true);
  // How xz and WebAssembly begin, in base64. The WebAssembly is the small decoder of xz.
  expect(
    String(script)
      .match(/\/Td6WFoAAA|AGFzbQEA/g)
      ?.sort(),
  ).toEqual(["/Td6WFoAAA", "AGFzbQEA"]);
  expect(String(script).match(/\beval\(|new Function\(|import\.meta/g)).toBeNull();
  await import(/* @vite-ignore */ pathToFileURL(join(siteFolder, "../module/widget.js")).href);
  expect(globalThis.customElements).toBeUndefined();
});
