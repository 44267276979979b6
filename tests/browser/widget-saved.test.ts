// A result travels: in the offline file, in the JSON file, and never unannounced out of a link.

import { expect, test } from "vitest";
import { checkpoints } from "../api/checkpoint/files.ts";
import { cardAt, pickFolder } from "./checkpoint-cards.ts";
import { onDisk, pickIn } from "./files.ts";
import {
  accessibilityViolations,
  chooseFromMenu,
  copied,
  download,
  dropOnFigure,
  inChromium,
  part,
  press,
  ready,
  settled,
  texts,
  useSite,
} from "./harness.ts";
import { apply, finished, watchWorkers } from "./widget-support.ts";

const site = useSite();

const TINY = "width=8&context=4&steps=4&exact";
const MARKUP = '</script><img src=x onerror="window.ran=1"><!--';
const save = async (page, item: string) => (await download(page, () => chooseFromMenu(page, item))).text;
const jobsRun = (page) => page.evaluate("workers.flatMap((worker) => worker.jobs)");

async function offlineCopy(page) {
  const file = await download(page, () => chooseFromMenu(page, "One HTML file (offline)"));
  return site.open(onDisk(file), { before: watchWorkers });
}

async function expectLinkToSay(page, words: RegExp): Promise<void> {
  await copied(page, () => chooseFromMenu(page, "Copy link"));
  await part(page, ".toast span");
  expect(await texts(page, ".toast")).toEqual([expect.stringMatching(words)]);
}

test.each([
  ["train&layers=1&runs=pre;none+rate%3D1e12", "Play", "Replay"],
  ["stability&depths=1&rates=0.01,1e12", "Start", "Run again"],
])("the file of %s draws its result without computing, and can compute it again", async (query, start, again) => {
  const page = await site.figure(`view=${query}&${TINY}`);
  await press(page, start);
  const original = await finished(page);
  await expectLinkToSay(page, /^Link copied\..* It holds .* settings, not (its|the) result/);

  const offline = await offlineCopy(page);
  expect(await ready(offline)).toEqual(original);
  expect(await texts(offline, ".saved p")).toEqual(["Drawn from this page's saved figure, not computed here."]);
  expect(await jobsRun(offline)).toEqual([]);
  await press(offline, again);
  await offline.waitForFunction("workers.some((worker) => worker.jobs.length)");
  expect(await finished(offline)).toEqual(original);
  expect(await texts(offline, ".saved")).toEqual([]);
});

test("the file of a checkpoint figure draws it without the model", async () => {
  const page = await site.figure("view=checkpoint&model-a=files&model-b=files&text=the+tern&charts=attention");
  await pickFolder(page, "modelA", `${checkpoints}gpt2`);
  await cardAt(page, "modelA", "loaded");
  const original = await ready(page);
  await expectLinkToSay(page, /neither the models nor the result/);

  const offline = await offlineCopy(page);
  expect(await ready(offline)).toEqual(original);
  await (await part(offline, '.chart [cursor="pointer"]')).click();
  expect((await ready(offline)).result).toEqual(original.result);
  await pickFolder(offline, "modelB", `${checkpoints}bert`);
  await cardAt(offline, "modelB", "loaded");
  expect((await ready(offline)).result.models.map(({ modelType }) => modelType)).toEqual(["bert"]);
  expect(await texts(offline, ".saved")).toEqual([]);
});

test("any text survives the file and the element's code, and stays text", async () => {
  const text = `a\0b\r\n${MARKUP} and a few more characters`;
  const page = await site.figure("view=growth&stack=transformer&layers=1&width=8&exact");
  const original = await apply(page, { text, caption: MARKUP });
  const offline = await offlineCopy(page);
  expect(await ready(offline)).toEqual(original);
  await press(offline, "Compute it again");
  await offline.waitForFunction("workers.some((worker) => worker.jobs.length)");
  expect(await ready(offline)).toEqual(original);
  await apply(offline, { layers: 2 });
  await chooseFromMenu(offline, "Reset");
  expect(await ready(offline)).toEqual(original);
  expect(await offline.evaluate("'ran' in window")).toBe(false);

  await page.bringToFront();
  await chooseFromMenu(page, "Copy embed code");
  await (await part(page, '.sheet input[value="element"]')).click();
  const snippet = await copied(page, () => press(page, "Copy"));
  expect(await ready(await site.open(site.server.add(`<!doctype html><title>Host</title>${snippet}`)))).toEqual(
    original,
  );
});

test("a JSON file opens from the menu or from a script, and a wrong one changes nothing", async () => {
  const source = await site.figure(`view=stability&depths=1&rates=0.01&autoplay&${TINY}`);
  const original = await finished(source);
  const json = await save(source, "JSON");

  const page = await site.figure("view=stability");
  await pickIn(await part(page, ".root > input"), { "grid.json": json });
  await part(page, ".saved");
  expect(await ready(page)).toEqual(original);
  expect(await dropOnFigure(page, `${MARKUP}.csv`, "1,2")).toMatch(/^Could not open <\/script><img.*not a figure/);
  expect(await settled(page)).toEqual({ ...original, error: expect.any(String) });
  expect(await texts(page, "img")).toEqual([]);
  expect(await accessibilityViolations(page)).toEqual([]);
  await press(page, "Close");
  expect(await ready(page)).toEqual(original);

  const give = (element, text) =>
    element.open(JSON.parse(text)).then(
      () => "opened",
      ({ code }) => code,
    );
  expect(await (await site.figure("view=growth")).$eval("norm-lab", give, json)).toBe("format");
  const any = await site.figure("");
  expect(await any.$eval("norm-lab", give, json)).toBe("opened");
  expect(await ready(any)).toEqual(original);
});

test.runIf(inChromium).each(["train", "stability"])("%s invites a start, on screen and on paper", async (view) => {
  const page = await site.open(`embed.html?view=${view}`, { width: 360 });
  await ready(page);
  // biome-ignore lint/performance/useDomNodeTextContent: it is to leave out what is hidden
  const visible = async () => (await part(page, ".body")).evaluate((body) => body.innerText);
  expect(await texts(page, ".chart")).toEqual([]);
  expect(await visible()).toMatch(/\?\n.*Pre-norm.*here in your browser.*(Play|Start)/s);
  expect(await accessibilityViolations(page)).toEqual([]);
  await page.emulateMediaType("print");
  expect(await visible()).toMatch(/^Wh.*\?\n.*Pre-norm.*Open it there to see the answer\.$/s);
});
