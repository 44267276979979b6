import { load } from "normlab";
import { expect, test } from "vitest";
import { checkpoints, tiny } from "../api/checkpoint/files.ts";
import { act, cardAt, cardSays, dropFiles, pickFolder } from "./checkpoint-cards.ts";
import { accessibilityViolations, chooseFromMenu, copied, part, press, ready, texts, useSite } from "./harness.ts";
import { layoutFaults, resize } from "./widget-layout.ts";

const site = useSite();
const lab = await load({ build: "simd" });
const apply = (page, settings) => page.$eval("norm-lab", (widget, changes) => widget.apply(changes), settings);

test("the depth view holds a saved run or a checkpoint beside a model that it trains", async () => {
  const page = await site.figure("view=depth&exact&steps=3&layers=2&width=8&context=8&passage=the+thin+tern");
  const [, post] = (await ready(page)).result.models;
  expect(await texts(page, '[data-option="passage"]')).toEqual([]);

  using run = lab.train({ task: "chains", steps: 2, model: { layers: 3, width: 8 } });
  for await (const _ of run);
  await dropFiles(page, "modelA", { "mine.run.safetensors": Buffer.from(run.save()) });
  await cardAt(page, "modelA", "loaded");
  const use = await run.depthUse(run.heldOut());
  expect((await ready(page)).result.models).toMatchObject([{ name: "mine.run", loss: use.loss, lens: use.lens }, post]);

  await pickFolder(page, "modelA", `${checkpoints}gpt2`);
  await cardSays(page, "modelA", /Loaded: .*gpt2/);
  const first = await ready(page);
  expect(first.result.models).toMatchObject([{ name: "Your gpt2", passage: { truncated: false } }, post]);
  await apply(page, { passage: "the rain" });
  expect((await ready(page)).result.models[0].loss).not.toBe(first.result.models[0].loss);
  await chooseFromMenu(page, "Undo");
  expect((await ready(page)).result).toEqual(first.result);

  await (await part(page, "#modelB")).select("none");
  expect((await ready(page)).result.models).toEqual([first.result.models[0]]);
  await act(page, "modelA");
  expect((await ready(page)).result).toBeNull();
});

test("long training waits for a click, and goes on through a change to the other model", async () => {
  const page = await site.figure("view=depth&steps=100000&layers=2&width=8&context=8&model-b=none");
  expect((await ready(page)).result).toBeNull();
  await cardSays(page, "modelA", /Train \(about \d+ \w+\)/);
  await (await part(page, '[data-analysis="depth"] button')).click();
  await cardSays(page, "modelA", /Training…/);
  await pickFolder(page, "modelB", `${checkpoints}bert`);
  await part(page, ".caption");
  await cardSays(page, "modelA", /Training…/);
  await press(page, "Cancel");
  expect((await ready(page)).result.models).toMatchObject([{ name: "Your bert" }]);
});

test("a reader rewires a model by its buttons and by typing, undoes that, and shares it", async () => {
  const page = await site.open("embed.html?view=checkpoint&exact&model-b=none&twin=false&text=the+thin+tern");
  await pickFolder(page, "modelA", `${checkpoints}gpt2`);
  await cardAt(page, "modelA", "loaded");
  const [original] = (await ready(page)).result.models;
  const editor = await part(page, "#programA");
  const program = () => editor.evaluate((box) => box.value);
  const { config, weights } = tiny("gpt2");
  using model = await lab.loadCheckpoint({ config, weights });
  expect(await program()).toBe(model.program);

  async function expectRewired(pattern: RegExp) {
    const { result, settings } = await ready(page);
    expect(settings["program-a"]).toMatch(pattern);
    using rewired = model.rewire(settings["program-a"]);
    const { loss } = rewired.profile({ inputs: [original.tokens.ids] });
    expect(result.models).toMatchObject([original, { trained: { profile: { loss } } }]);
    return result;
  }
  await press(page, "Move the norms behind the sums");
  const moved = await expectRewired(/b\.norm1\(x \+ b\.attention\(x\)\)/);
  expect((await texts(page, ".panel-title"))[0]).toMatch(/before and after/);
  await press(page, "Move the norms behind the sums");
  expect(await (await part(page, ".edits .problem")).evaluate((note) => note.textContent)).toMatch(/no place/);
  for (const [label, pattern] of Object.entries({
    "Swap blocks": /order = \[0, 2, 1\]/,
    "Repeat block": /2 if l == 1/,
    "Run in parallel": /first, x = x, start/,
    "Remove norm": /x = \(x \+ b\.attention/,
    "Zero channel": /x \* keep/,
  })) {
    await press(page, label);
    await expectRewired(pattern);
    await press(page, "Undo");
    expect((await ready(page)).result).toEqual(moved);
  }

  await editor.focus();
  await editor.evaluate((box) => box.setSelectionRange(box.value.length, box.value.length));
  await editor.type(" *");
  await part(page, ".code.wrong");
  expect((await texts(page, ".mistake"))[0]).toMatch(/^Line 5, column/);
  await expectRewired(/final_norm\(x\) $/);
  await editor.type(" 2");
  const typed = await expectRewired(/final_norm\(x\) \* 2$/);
  await resize(page, 360);
  await ready(page);
  expect([...(await layoutFaults(page)), ...(await accessibilityViolations(page))]).toEqual([]);

  const link = await copied(page, () => chooseFromMenu(page, "Copy link"));
  await press(page, "Back to its own wiring");
  expect((await ready(page)).result.models).toEqual([original]);
  const other = await site.open(link);
  await cardSays(other, "modelA", /It comes with a rewiring/);
  await pickFolder(other, "modelA", `${checkpoints}gpt2`);
  await cardAt(other, "modelA", "loaded");
  expect((await ready(other)).result).toEqual(typed);
});
