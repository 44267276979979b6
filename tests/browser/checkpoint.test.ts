import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "normlab";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { checkpoints, tiny } from "../api/checkpoint/files.ts";
import { startHub } from "../api/checkpoint/local-hub.ts";
import { act, cardAt, cardSays, dropFiles, pickFiles, pickFolder } from "./checkpoint-cards.ts";
import { dropOn } from "./files.ts";
import {
  accessibilityViolations,
  chooseFromMenu,
  download,
  inChromium,
  part,
  press,
  ready,
  settled,
  siteFolder,
  texts,
  useSite,
} from "./harness.ts";
import { layoutFaults, resize } from "./widget-layout.ts";

const site = useSite();
let hub: Awaited<ReturnType<typeof startHub>>;
beforeEach(async () => {
  hub = await startHub({ "tiny/gpt2@step8": `${checkpoints}bert` });
});
afterEach(() => hub.close());

const fixture = (path: string) => readFileSync(checkpoints + path);
const patiently = { timeout: 60_000 };
const allow = [/outside request: http:\/\/127\.0\.0\.1:/, /Failed to load resource/];

/** Always with the local Hub, so that no test can reach the real one. */
function address(settings = {}) {
  const defaults = { "model-a": "tiny/gpt2", "model-b": "tiny/bert", text: "the thin tern", exact: "true" };
  return `embed.html?${new URLSearchParams({ view: "checkpoint", ...defaults, ...settings, hub: hub.url })}`;
}

const open = (settings = {}, options = {}) => site.open(address(settings), { allow, ...options });
const apply = (page, settings) => page.$eval("norm-lab", (widget, changes) => widget.apply(changes), settings);

async function fetchModel(page, key) {
  await act(page, key);
  await cardAt(page, key, "quoted");
  await act(page, key);
}

async function type(page, selector, text) {
  const box = await part(page, selector);
  await box.evaluate((input) => input.select());
  await box.type(text);
}

async function expectLoaded(page, ...keys) {
  for (const key of keys) expect((await cardAt(page, key, "loaded", "failed")).problem).toBeNull();
  return ready(page);
}

test("until asked, it explains itself, shows sizes and requests nothing", async () => {
  const page = await open({ "model-a": "openai-community/gpt2" });
  expect((await ready(page)).result).toBeNull();
  expect((await texts(page, ".introduction"))[0]).toMatch(/Nothing is downloaded until you ask/);
  expect((await cardAt(page, "modelA", "waiting")).action).toBe("Download 548 MB");
  expect((await cardAt(page, "modelB", "waiting")).action).toBe("Check the size");
  await (await part(page, '[data-model="modelB"] select')).select("google-bert/bert-base-uncased");
  await vi.waitFor(async () => expect((await cardAt(page, "modelB", "waiting")).action).toMatch(/440 MB/), patiently);

  await (await part(page, "#modelB")).select("EleutherAI/pythia-70m");
  await (await part(page, "select#revisionB")).select("step512");
  await cardSays(page, "modelB", /pythia-70m@step512, from 127.*Check the size/);
  expect(hub.requests).toEqual([]);
});

test("weights that normlab trained load on a card, or on a free one when dropped beside them", async () => {
  const lab = await load({ build: "simd" });
  function weightsOf(placement: string) {
    using run = lab.train({
      model: { placement, layers: 2, width: 8, heads: 2, context: 8 },
      text: "the thin tern ".repeat(30),
    });
    return Buffer.from(lab.toSafetensors(run));
  }
  const page = await open({ twin: "false", charts: "norms" });
  await dropFiles(page, "modelA", { "pre.safetensors": weightsOf("pre") });
  await cardAt(page, "modelA", "loaded");
  await dropFiles(page, "modelA", { "tokenizer.json": "{}" });
  await cardSays(page, "modelA", /Pre-norm \(trained in normlab\).*has a vocabulary of its own/);
  await dropOn(await part(page, "figure"), { "post.safetensors": weightsOf("post") });
  expect((await expectLoaded(page, "modelB")).caption).toMatch(/controlled comparison/);
  expect(await texts(page, ".panel-title")).toContain("post: its wiring (post-norm)");
});

test("a loaded model outlasts wrong picks, new tokenizer files, another choice and Reset", async () => {
  const page = await open({ twin: "false" });
  await pickFolder(page, "modelA", `${checkpoints}bert`);
  const { result } = await expectLoaded(page, "modelA");
  async function expectUnchanged(says: RegExp) {
    expect(await cardSays(page, "modelA", says)).toBe("loaded");
    expect((await ready(page)).result).toEqual(result);
  }

  await dropFiles(page, "modelA", { "tokenizer.json": "<html>" });
  await expectUnchanged(/tokenizer.json is an HTML page.*keeps its tokenizer/);
  await dropFiles(page, "modelA", { "tokenizer_config.json": fixture("bert/tokenizer_config.json") });
  await expectUnchanged(/uses your tokenizer_config.json/);
  await pickFiles(page, "modelA", [`${checkpoints}gpt2/config.json`, `${checkpoints}gpt2/tokenizer.json`]);
  await expectUnchanged(/Still needed: model.safetensors\./);
  await dropFiles(page, "modelA", { "mine.safetensors": fixture("gpt2/model.safetensors").subarray(0, 9000) });
  await expectUnchanged(/mine.safetensors is truncated/);
  await (await part(page, "#modelA")).select("openai-community/gpt2");
  expect(await cardSays(page, "modelA", /Your own model stays loaded/)).toBe("waiting");
  expect([(await ready(page)).result, await accessibilityViolations(page)]).toEqual([null, []]);
  await press(page, "Go back to it");
  await expectUnchanged(/Loaded/);

  await type(page, "#text", "the end\n");
  expect((await ready(page)).settings.text).toBe("the end");
  await chooseFromMenu(page, "Reset");
  expect((await ready(page)).settings).toMatchObject({ "model-a": "files", text: "the thin tern" });
  await expectUnchanged(/Loaded/);

  await pickFiles(page, "modelA", [`${checkpoints}gpt2/model.safetensors`]);
  await cardSays(page, "modelA", /Loaded: Pre-norm \(gpt2\)/);
  const tokenizer = JSON.parse(fixture("gpt2/tokenizer.json").toString());
  tokenizer.model.merges = [];
  await dropFiles(page, "modelA", { "tokenizer.json": JSON.stringify(tokenizer) });
  await cardSays(page, "modelA", /uses your tokenizer.json/);
  expect((await ready(page)).result.models[0].tokens.labels.slice(0, 3)).toEqual(["t", "h", "e"]);
  expect(await texts(page, ".beside")).toEqual([]);

  await press(page, "Back to its own tokenizer");
  await cardSays(page, "modelA", /^(?!.*uses your)/);
  expect((await ready(page)).result.models[0].tokens.labels[0]).toBe("the");
});

test("a doubted tokenizer waits: for a yes that can be taken back, or for the rest of its model", async () => {
  const page = await open({ twin: "false", skips: "false" });
  await pickFolder(page, "modelA", `${checkpoints}gpt2`);
  const { result } = await expectLoaded(page, "modelA");
  async function pickDoubted() {
    await pickFiles(page, "modelA", [`${checkpoints}bert/tokenizer.json`]);
    await cardSays(page, "modelA", /seems to be from another model.*Use it anyway/);
    expect((await ready(page)).result).toEqual(result);
  }
  await pickDoubted();
  await press(page, "Use it anyway");
  await cardSays(page, "modelA", /uses your tokenizer.json/);
  expect((await ready(page)).caption).toMatch(/^Your gpt2: The tokenizer seems to be from another model/);
  await press(page, "Back to its own tokenizer");
  await cardSays(page, "modelA", /^(?!.*uses your)/);

  await pickDoubted();
  for (const name of ["tokenizer_config.json", "config.json", "model.safetensors"])
    await pickFiles(page, "modelA", [`${checkpoints}bert/${name}`]);
  await cardSays(page, "modelA", /Loaded: .*\(bert\)/);
  expect((await ready(page)).result.models).toMatchObject([{ modelType: "bert", tokenizerDoubt: null }]);
});

test.runIf(inChromium)("a dropped folder of links is explained, and the links themselves load", async () => {
  const folder = mkdtempSync(join(tmpdir(), "normlab-links-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const names = readdirSync(`${checkpoints}gpt2`);
  for (const name of names) symlinkSync(`${checkpoints}gpt2/${name}`, join(folder, name));
  const page = await open({ twin: "false" });
  const session = await page.createCDPSession();
  async function drop(files: string[]) {
    const point = await (await part(page, '[data-model="modelA"] [role=status]')).clickablePoint();
    for (const type of ["dragEnter", "dragOver", "drop"] as const)
      await session.send("Input.dispatchDragEvent", {
        type,
        ...point,
        data: { items: [], files, dragOperationsMask: 1 },
      });
  }
  await drop([folder]);
  await cardSays(page, "modelA", /none of a model's files in “normlab-links-\w+”. It does not follow links/);
  await drop(names.map((name) => join(folder, name)));
  await expectLoaded(page, "modelA");
});

test("the lesson's tries keep a model that they leave chosen", async () => {
  const lesson = readFileSync(`${siteFolder}/index.html`, "utf8");
  const figure = lesson.match(/<figure id="figure-checkpoint">.*?<\/figure>/s)[0];
  const withTinyModel = figure
    .replace("distilbert/distilgpt2", "tiny/gpt2")
    .replace("<norm-lab ", `<norm-lab model-a="tiny/gpt2" hub="${hub.url}" `);
  const page = await site.open(site.server.add(lesson.replace(/<main>.*<\/main>/s, withTinyModel)), { allow });
  await fetchModel(page, "modelA");
  const { result } = await expectLoaded(page, "modelA");
  await page.click(".try-buttons button");
  expect((await ready(page)).result).toEqual(result);

  // The first try scrolls the page, so a pointer could miss the second.
  await page.$eval(".try-buttons button:last-child", (button) => button.click());
  expect(await ready(page)).toMatchObject({ result: null, settings: { "model-a": "openai-community/gpt2" } });
});

test("two models from files give the module's numbers, on every chart", async () => {
  const page = await open({ seed: "3" });
  await pickFolder(page, "modelA", `${checkpoints}gpt2`);
  await pickFolder(page, "modelB", `${checkpoints}bert`);
  const { result, caption, settings } = await expectLoaded(page, "modelA", "modelB");

  const lab = await load({ build: "simd" });
  for (const [index, name] of ["gpt2", "bert"].entries()) {
    const { config, weights } = tiny(name);
    const shown = result.models[index];
    const batch = { inputs: [shown.tokens.ids] };
    using trained = await lab.loadCheckpoint({ config, weights });
    using twin = lab.createRandomTwin({ config, seed: 3 });
    for (const [key, model] of Object.entries({ trained, twin }))
      expect(shown[key]).toEqual({ profile: model.profile(batch, { seed: 3 }), skips: await model.skipBlocks(batch) });
  }
  expect(result.models[1].tokens.labels.slice(0, 3)).toEqual(["[CLS]", "the", "t"]);
  expect(caption).toMatch(/need not come from the norm.*different objectives/s);
  const gradientCharts = (await texts(page, ".panel")).filter((text) => /gradient of/.test(text));
  expect(gradientCharts).toEqual([expect.stringMatching(/next-token loss/), expect.stringMatching(/projection/)]);
  expect(await texts(page, ".panel")).toHaveLength(13);
  await (await part(page, 'input[name="charts"]')).focus();
  await page.keyboard.press("ArrowLeft");
  expect((await ready(page)).settings.charts).toBe("all");
  expect(await texts(page, ".panel svg[viewBox]")).toHaveLength(24);

  await (await part(page, "#blockB")).select("1");
  expect((await ready(page)).result.models[1].attention.block).toBe(0);
  const heads = await part(page, '.chart [cursor="pointer"] [data-mark="cells"]');
  const { width, height } = await heads.boundingBox();
  await heads.click({ offset: { x: width - 5, y: height - 5 } });
  expect((await ready(page)).settings).toMatchObject({ "block-a": "3", "head-a": "1" });
  expect(await texts(page, ".panel-title")).toContain("Your gpt2: attention in block 3, head 1");
  expect(JSON.stringify(settings)).toMatch(/"files".*"files"/);
  expect(await accessibilityViolations(page)).toEqual([]);
  expect(hub.requests).toEqual([]);
  expect(await layoutFaults(page)).toEqual([]);
  await resize(page, 360);
  await apply(page, { theme: "dark" });
  await ready(page);
  expect([await layoutFaults(page), await accessibilityViolations(page)]).toEqual([[], []]);

  await apply(page, { text: " " });
  expect((await settled(page)).error).toMatch(/text is empty/);
  await apply(page, { text: "a", twin: false });
  const [one] = (await ready(page)).result.models;
  expect([one.tokens.labels, one.trained.profile.loss, one.twin]).toEqual([["a"], Number.NaN, null]);
});

test.runIf(inChromium)(
  "workers: one twin at a time, none left after unloading, and a retry after a crash",
  async () => {
    const before = () => {
      const { Worker: Real } = window;
      window.workers = { live: 0, most: 0 };
      window.started = [];
      window.Worker = class extends Real {
        constructor(...args) {
          super(...args);
          window.started.push(this);
          window.workers.most = Math.max(window.workers.most, ++window.workers.live);
        }
        terminate() {
          window.workers.live--;
          super.terminate();
        }
      };
    };
    const page = await open({ twin: "false" }, { before });
    await ready(page);
    const workers = () => page.evaluate(() => window.workers);
    const pool = (await workers()).live;
    await pickFolder(page, "modelA", `${checkpoints}gpt2`);
    await pickFolder(page, "modelB", `${checkpoints}bert`);
    await expectLoaded(page, "modelA", "modelB");
    await apply(page, { twin: true });
    expect((await ready(page)).result.models.every(({ twin }) => twin.skips)).toBe(true);
    expect(await workers()).toEqual({ live: pool + 2, most: pool + 3 });
    await act(page, "modelA");
    await cardAt(page, "modelA", "waiting");
    expect((await ready(page)).result.models.map(({ modelType }) => modelType)).toEqual(["bert"]);
    expect((await workers()).live).toBe(pool + 1);

    await page.evaluate(() => {
      for (const worker of window.started) worker.dispatchEvent(new ErrorEvent("error", { message: "out of memory" }));
    });
    await apply(page, { text: "the end" });
    expect(await cardAt(page, "modelB", "failed")).toMatchObject({
      problem: expect.stringMatching(/crashed/),
      action: "Try again",
    });
    await act(page, "modelB");
    await cardAt(page, "modelB", "loaded");
    expect((await ready(page)).result.models[0].tokens.labels[1]).toBe("the");
  },
);

test("dropped files add up, a wrong one is named and replaced, and markup stays text", async () => {
  const markup = '<img src="x" id="injected">';
  const page = await open({ text: `${markup} the` });
  const config = JSON.parse(fixture("gpt2/config.json").toString());
  await dropFiles(page, "modelA", { "config.json": JSON.stringify({ ...config, activation_function: markup }) });
  expect(await cardSays(page, "modelA", /needed: model.safetensors and tokenizer.json/)).toBe("waiting");

  const tokenizer = JSON.parse(fixture("gpt2/tokenizer.json").toString());
  tokenizer.added_tokens.push({ id: 269, content: markup, special: false, normalized: false });
  await dropFiles(page, "modelA", { "tokenizer.json": JSON.stringify(tokenizer), "pytorch_model.bin": "PK\x03\x04" });
  expect((await cardAt(page, "modelA", "failed")).problem).toMatch(/^config.json: activation_function is "<img src=/);

  await pickFiles(page, "modelA", [`${checkpoints}gpt2/config.json`]);
  await cardSays(page, "modelA", /pytorch_model.bin is a pickle/);
  await dropFiles(page, "modelA", { [`${markup}.safetensors`]: fixture("gpt2/model.safetensors") });
  await cardAt(page, "modelA", "loaded");
  expect((await ready(page)).result.models[0].tokens.labels).toEqual([markup, "the"]);
  expect(await texts(page, "img, #injected")).toEqual([]);
  const { text: svg } = await download(page, () => chooseFromMenu(page, "SVG"));
  expect([svg.includes("&lt;img src="), svg.includes("<img")]).toEqual([true, false]);
  await chooseFromMenu(page, "JavaScript call");
  const call = await (await part(page, ".sheet textarea")).evaluate((box) => box.value);
  expect(call).toContain(`await Promise.all(["\\u003cimg src=\\"x\\" id=\\"injected\\">.safetensors"]`);
  await press(page, "Close");

  await dropFiles(page, "modelA", { "notes.txt": "" });
  await part(page, ".model .problem");
  expect((await cardAt(page, "modelA", "loaded")).problem).toMatch(/None of those/);
});

describe("the Hub", () => {
  test("quotes the size, downloads through a redirect, caches, and clears its cache", async () => {
    const page = await open({ twin: "false" });
    await act(page, "modelA");
    expect((await cardAt(page, "modelA", "quoted")).action).toBe("Download 41.6 kB");
    expect(hub.requests).not.toContain("tiny/gpt2/model.safetensors");
    await act(page, "modelA");
    const { result } = await expectLoaded(page, "modelA");
    await part(page, ".cache:not([hidden])");

    hub.requests.length = 0;
    await page.reload();
    await press(page, "Load from the cache");
    expect((await expectLoaded(page, "modelA")).result).toEqual(result);
    expect(hub.requests).toEqual([]);

    await type(page, "#modelA-id", "https://huggingface.co/tiny/gpt2/tree/step8\n");
    await cardSays(page, "modelA", /tiny\/gpt2@step8, from 127/);
    await fetchModel(page, "modelA");
    expect(await expectLoaded(page, "modelA")).toMatchObject({
      settings: { "model-a": "tiny/gpt2", "revision-a": "step8" },
      result: { models: [{ name: "gpt2@step8", modelType: "bert" }] },
    });
    await type(page, "#revisionA", "main\n");
    await press(page, "Load from the cache");
    expect((await expectLoaded(page, "modelA")).result).toEqual(result);

    await press(page, "Clear the cache");
    await part(page, ".cache[hidden]");
    expect(await page.evaluate(() => caches.keys())).toEqual([]);
  });

  test("after a refused id, the button does not fetch the model before it", async () => {
    const page = await open();
    await act(page, "modelA");
    await cardAt(page, "modelA", "quoted");
    hub.requests.length = 0;
    await type(page, "#modelA-id", "tiny bert");
    await act(page, "modelA");
    await cardSays(page, "modelA", /must be a Hub id(?!.*Download)/);
    await type(page, "#modelA-id", "tiny/bert\n");
    await act(page, "modelA");
    await cardAt(page, "modelA", "quoted");
    expect(hub.requests.filter((path) => !path.startsWith("tiny/bert/"))).toEqual([]);
  });

  test("names a 404, and says before a download that the model will be streamed", async () => {
    hub.faults.set("tiny/bert/config.json", Buffer.from('{"model_type": "llama"}'));
    const page = await open({ "model-a": "tiny/absent" });
    await act(page, "modelA");
    expect((await cardAt(page, "modelA", "failed")).problem).toMatch(/no config.json for tiny\/absent \(404\)/);
    await act(page, "modelB");
    expect((await cardAt(page, "modelB", "quoted")).status).toMatch(/too large for memory, so it is streamed/);
    expect(hub.requests).not.toContain("tiny/bert/model.safetensors");
    expect((await ready(page)).result).toBeNull();
  });

  test("a dropped connection or an error page is not cached, and a retry works", async () => {
    const page = await open();
    await act(page, "modelA");
    await cardAt(page, "modelA", "quoted");
    for (const [fault, message] of [
      ["drop", /broke off/],
      [Buffer.from("<!doctype html><title>Sign in</title>"), /HTML page/],
    ] as const) {
      hub.faults.set("tiny/gpt2/model.safetensors", fault);
      await act(page, "modelA");
      expect(await cardSays(page, "modelA", message)).toBe("failed");
      expect(
        await page.evaluate(async (url) => !(await caches.match(url)), `${hub.url}/tiny/gpt2/resolve/main/config.json`),
      ).toBe(true);
    }
    hub.faults.clear();
    await fetchModel(page, "modelA");
    await expectLoaded(page, "modelA");
  });

  test("a download outlasts a lack of memory", async () => {
    hub.faults.set("tiny/gpt2/model.safetensors", "stall");
    const page = await open({ twin: "false", skips: "false" });
    await fetchModel(page, "modelA");
    await cardSays(page, "modelA", /[\d.]+ kB of/);
    await page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function ({ id }) {
        Worker.prototype.postMessage = postMessage;
        const failure = { message: "No memory.", code: "limit" };
        setTimeout(() => this.onmessage({ data: { id, failure } }));
      };
    });
    hub.resume();
    expect(await cardAt(page, "modelA", "failed")).toMatchObject({ problem: "No memory.", action: "Try again" });
    hub.requests.length = 0;
    await act(page, "modelA");
    await cardAt(page, "modelA", "loaded");
    expect(hub.requests).toEqual([]);
  });

  test("shows progress, and cancels", async () => {
    hub.faults.set("tiny/gpt2/model.safetensors", "stall");
    const page = await open();
    await fetchModel(page, "modelA");
    await cardAt(page, "modelA", "downloading");
    const bar = await part(page, '[data-step="downloading"] progress');
    await vi.waitFor(async () => expect(await bar.evaluate(({ value }) => value)).toBe(0.5), patiently);
    expect(await page.$eval("norm-lab", (widget) => widget.state)).toBe("running");
    await press(page, "Cancel");
    expect((await cardAt(page, "modelA", "waiting")).problem).toBeNull();
    expect((await ready(page)).result).toBeNull();
  });

  test("a download outlasts a tokenizer's config, a wrong pick and Reset; a full cache is reported", async () => {
    const before = () => {
      Cache.prototype.put = () => Promise.reject(new DOMException("Full", "QuotaExceededError"));
    };
    hub.faults.set("tiny/bert/model.safetensors", "stall");
    const page = await open({ twin: "false" }, { before });
    await type(page, "#modelA-id", "tiny/bert\n");
    await fetchModel(page, "modelA");
    await cardSays(page, "modelA", /[\d.]+ kB of/);
    await dropFiles(page, "modelA", { "tokenizer_config.json": "{}" });
    await cardSays(page, "modelA", /will use your tokenizer_config.json/);
    await dropFiles(page, "modelA", { "config.json": "{}", "model.safetensors": "", "tokenizer.json": "{" });
    await cardSays(page, "modelA", /tokenizer.json is not JSON/);
    await press(page, "Discard the new files");
    await chooseFromMenu(page, "Reset");
    hub.resume();
    await cardSays(page, "modelA", /uses your tokenizer_config.json. The browser's cache has no room/);
    expect((await ready(page)).result.models[0].name).toBe("bert");
    expect(hub.requests.filter((path) => path.endsWith("model.safetensors"))).toHaveLength(1);
  });

  test("says so when the size is hidden, and when a sandboxed frame has no cache", async () => {
    hub.faults.set("tiny/bert/model.safetensors", "hidden size");
    const frameTag = `<iframe sandbox="allow-scripts" src="${address()}" width="900" height="800"></iframe>`;
    const page = await site.html(frameTag, { allow });
    const frame = await (await page.waitForSelector("iframe")).contentFrame();
    await act(frame, "modelB");
    await cardSays(frame, "modelB", /hides the size.*Download about/);
    await act(frame, "modelB");
    await cardSays(frame, "modelB", /cannot write to the browser's cache, so next time it is downloaded again/);
    expect((await expectLoaded(frame, "modelB")).result.models[0].name).toBe("bert");
  });
});

test.each([
  ["model-a", "../../api/whoami"],
  ["revision-a", "../../api/whoami"],
  ["hub", "javascript:void(0)"],
])("a bad %s is refused", async (name, value) => {
  const page = await site.figure(`view=checkpoint&${name}=${value}`);
  expect((await settled(page)).error).toContain(`${name} must be`);
});
