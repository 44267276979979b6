// Cases of kept work that a random reader does not come to. kept-work-fuzz.test.ts has the rest.
import { defaultText, load } from "normlab";
import { expect, test } from "vitest";
import { checkpoints } from "../api/checkpoint/files.ts";
import { cardAt, pickFolder } from "./checkpoint-cards.ts";
import { chooseFromMenu, download, part, press, ready, texts, useSite } from "./harness.ts";
import { apply, enter, finished, QUICK, watchWorkers } from "./widget-support.ts";

const site = useSite();
const RACE = "view=train&layers=1&width=8&context=8&batch-size=2&runs=pre&exact";
const SAVE_RUN = '[aria-label^="Save run"]:enabled';

async function lossesOf(steps: number) {
  const lab = await load({ build: "simd" });
  using run = lab.train({ model: { layers: 1, width: 8, context: 8 }, text: defaultText, steps, batchSize: 2 });
  for await (const _point of run);
  return run.history.map(({ loss }) => loss);
}

test("Steps chooses how far a paused run goes on, and its weights outlast a look at another task", async () => {
  const page = await site.figure(`${RACE}&steps=50`);
  for (const _step of [1, 2]) await press(page, "Step").then(() => ready(page));
  expect((await apply(page, { steps: 1 })).result).toBeNull();
  expect((await apply(page, { steps: 4 })).result).toMatchObject({ step: 2, finished: false });
  await press(page, "Play");
  const { result } = await finished(page);
  expect(result.runs[0].losses).toEqual(await lossesOf(4));

  // It has been played, so the other task's race starts by itself.
  expect((await apply(page, { task: "induction", positions: "learned", context: 12 })).result.finished).toBe(true);
  expect((await apply(page, { task: "text", context: 8 })).result).toEqual(result);
  expect((await download(page, async () => (await part(page, SAVE_RUN)).click())).name).toMatch(/step-4\.run/);
});

test("a grid outlasts another mode, what was set there, and a mistake", async () => {
  const page = await site.figure("view=stability&width=8&context=4&depths=1&rates=0.01&steps=2");
  await press(page, "Start");
  const { result } = await finished(page);
  await apply(page, { mode: "compare", layers: 1, seeds: 2 });
  expect((await apply(page, { mode: "layers" })).result).toEqual(result);
  expect(await texts(page, ".unused")).toEqual([
    "“Seeds” and “Layers” have no effect while “Question” is “Rate against depth”.",
  ]);
  expect((await apply(page, { steps: "many" })).state).toBe("error");
  expect((await apply(page, { steps: 2 })).result).toEqual(result);
});

test("a reload keeps settings, typed text and predictions, also in a frame, and a link that is opened anew does not", async () => {
  const question = "<norm-lab-predict><p>Which?</p><ul><li>Up</li><li>Down</li></ul></norm-lab-predict>";
  const frame = '<iframe src="embed.html?layers=6"></iframe>';
  const page = await site.html(`${question}${QUICK}${frame}${frame}`);
  const frames = async () => Promise.all((await page.$$("iframe")).map((each) => each.contentFrame()));
  const layers = async () =>
    Promise.all([page, ...(await frames())].map(async (each) => (await ready(each)).settings.layers));
  const choice = () => page.$eval("norm-lab-predict", (element) => element.choice);
  await layers();
  await page.click("norm-lab-predict li:last-child input");
  await enter(page, "#layers", "7");
  await press(page, "More");
  await (await part(page, "textarea#input")).type("1, 2,");
  await apply((await frames())[1], { layers: 8 });

  await page.reload();
  expect([await layers(), await choice()]).toEqual([["7", "6", "8"], 1]);
  await press(page, "More");
  expect(await (await part(page, "textarea#input")).evaluate((box) => box.value)).toBe("1, 2,");

  const address = page.url();
  await page.goto("about:blank");
  await page.goto(address);
  expect([await layers(), await choice()]).toEqual([["6", "6", "6"], null]);
});

test("a checkpoint's file holds what is measured so far, and keeps it when measurements are turned off", async () => {
  const page = await site.open("embed.html?view=checkpoint&model-a=files&text=the&twin=false", {
    before: watchWorkers,
  });
  await pickFolder(page, "modelA", `${checkpoints}gpt2`);
  await cardAt(page, "modelA", "loaded");
  const { result } = await ready(page);
  await page.$eval("norm-lab", (element) => Object.assign(window, { holding: true }) && element.apply({ twin: true }));
  const file = await download(page, () => chooseFromMenu(page, "One HTML file (offline)"));
  expect(await texts(page, ".toast")).toEqual([expect.stringMatching(/holds the result as far as it had got/)]);

  const copy = await site.open(site.server.add(file.text));
  const before = await ready(copy);
  expect(before.result).toEqual(result);
  const after = await apply(copy, { twin: false, skips: false });
  expect([before.caption, after.caption].map((caption) => /skip/i.test(caption))).toEqual([true, false]);
  expect(await texts(copy, ".saved p")).toEqual([expect.stringContaining("which is unfinished")]);
});
