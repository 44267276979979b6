import { load } from "normlab";
import { expect, test } from "vitest";
import { pickIn } from "./files.ts";
import { chooseFromMenu, download, part, ready, settled, texts, useSite } from "./harness.ts";
import { layoutFaults, resize } from "./widget-layout.ts";

const site = useSite();

async function press(page, selector: string, ...keys: string[]) {
  await (await part(page, selector)).evaluate((element) => element.focus());
  for (const key of keys) {
    await page.keyboard.press(key);
    await ready(page);
  }
  return ready(page);
}

async function drag(page, selector: string, [across, down]: number[], [fromLeft, fromTop] = [0.5, 0.5]) {
  const { x, y, width, height } = await (await part(page, selector)).boundingBox();
  const start = [x + fromLeft * width, y + fromTop * height];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(start[0] + across, start[1] + down, { steps: 3 });
  await page.mouse.up();
  return ready(page);
}

test("the vector follows the pointer and the keys, and the scene turns", async () => {
  const page = await site.figure("view=geometry");
  const { settings } = await ready(page);
  const [tip, scene] = ['[data-handle="vector"]', '[data-handle="scene"]'];
  const box = async () => (await part(page, tip)).boundingBox();
  const before = await box();
  const dragged = await drag(page, tip, [-60, -30]);
  const after = await box();
  expect(Math.hypot(after.x - before.x + 60, after.y - before.y + 30)).toBeLessThan(2);
  expect(dragged.settings.turn).toBe(settings.turn);

  const passed = ({ result }) => Math.hypot(...result.probes[0].passed);
  expect(passed(await press(page, tip, "-", "-")) / passed(dragged)).toBeCloseTo(1.21, 1);
  await press(page, tip, "ArrowLeft");
  expect((await box()).x).toBeLessThan(after.x - 7);

  expect(Number((await drag(page, scene, [-20, 0], [0.1, 0.1])).settings.turn)).toBe(Number(settings.turn) + 10);
  expect(Number((await press(page, scene, "ArrowDown")).settings.tilt)).toBe(Number(settings.tilt) + 4);
});

const thicknesses = (page, stack: number) =>
  page.$$eval(
    'norm-lab >>> [data-mark="stack"]',
    (stacks, index) =>
      [...stacks[index].querySelectorAll('[data-mark="wire"]')].map((wire) =>
        Number(wire.getAttribute("stroke-width")),
      ),
    stack,
  );

test("the highway's branches close, and its training can be scrubbed, by keyboard", async () => {
  const page = await site.figure("view=highway&layers=2&steps=5");
  const { result } = await ready(page);
  const { wires, totals } = result.runs[0].frames[0].open;
  const [drawn, shares] = [await thicknesses(page, 0), [...wires.flat(), ...totals]];
  const unit = Math.max(...drawn) / Math.max(...shares);
  expect(drawn.filter((width) => !shares.some((share) => Math.abs(share * unit - width) < 1e-9))).toEqual([]);

  await press(page, '[data-option="branches"] :checked', "ArrowRight");
  expect(new Set(await thicknesses(page, 0)).size).toBe(1);
  expect(new Set(await thicknesses(page, 1)).size).toBeGreaterThan(3);

  expect((await press(page, ".snapshots button", "Enter")).result.runs[1].frames).toHaveLength(6);
  expect((await press(page, ".scrubber input", "ArrowLeft", "ArrowLeft")).settings["at-step"]).toBe("3");
  expect((await texts(page, ".panel-title"))[0]).toContain("after 3 steps");
});

test("attention goes to a layer by thumbnail or keyboard, opens weights, and outlasts a wrong file", async () => {
  const page = await site.figure("view=attention&layers=3&context=8");
  await ready(page);
  await (await part(page, ".thumbnail")).click();
  expect((await ready(page)).caption).toContain("at layer 1 of 3");
  expect((await press(page, "select#layer", "ArrowDown")).caption).toContain("at layer 2 of 3");

  const input = await part(page, '.inside input[type="file"]');
  await pickIn(input, { "notes.txt": "hi" });
  await part(page, ".own .problem");
  expect((await texts(page, ".own .problem"))[0]).toContain("notes.txt could not be opened");
  expect((await ready(page)).caption).toContain("at layer 2 of 3");

  const lab = await load();
  using run = lab.train({ task: "induction", model: { layers: 1, width: 4, context: 16 } });
  await pickIn(input, { "mine.safetensors": run.save() });
  await page.waitForFunction(() => document.querySelector("norm-lab").result?.task === "induction");
  expect((await ready(page)).caption).toContain("The model in mine.safetensors, at layer 1 of 1");

  const linked = await site.figure("view=attention&weights=mine.safetensors");
  expect((await settled(linked)).result).toBeNull();
  expect((await texts(linked, ".snapshots .note"))[0]).toContain("Open mine.safetensors");
});

test.each([
  "geometry&norm=rms&vector=0.1,0,0",
  "geometry&norm=dyt",
  "geometry&mode=walk&placements=pre,post,rezero",
  "highway&layers=96&width=8&context=8&branches=closed&placements=pre,post,mhc",
  "highway&layers=2&width=8&train&steps=4&learning-rate=1e12&placements=none",
  "attention&layers=2&width=8&train&steps=4&learning-rate=1e12&placement=none",
])("%s can be read, wide and on a phone", async (query) => {
  const page = await site.figure(`view=${query}`);
  const { caption } = await ready(page);
  for (const width of [960, 360]) {
    await resize(page, width);
    expect(await layoutFaults(page), `at ${width} px`).toEqual([]);
  }
  const drawn = await page.$$eval("norm-lab >>> .chart", (charts) => charts.map((chart) => chart.innerHTML));
  expect([caption, ...drawn].join().replaceAll(/base64,[^"]*/g, "")).not.toMatch(/NaN|Infinity/);
});

test.each([
  "geometry&norm=dyt&turn=70",
  "geometry&mode=walk&layers=2&width=8",
  "highway&layers=2&width=8&train&steps=3&at-step=1",
  "attention&task=induction&layers=2&width=8&context=12&train&steps=3&at-step=1",
])("%s opens from its JSON file as it was", async (query) => {
  const page = await site.figure(`view=${query}`);
  const before = await ready(page);
  const { text } = await download(page, () => chooseFromMenu(page, "JSON"));
  await site.figure(`view=${query.split("&")[0]}`);
  await page.$eval("norm-lab", (element, json) => element.open(new File([json], "mine.json")), text);
  expect((await ready(page)).caption).toBe(before.caption);
  expect((await texts(page, ".saved p"))[0]).toContain("Drawn from mine.json");
});

test("the gradient that a vector with no spread passes back stays inside its pictures", async () => {
  const page = await site.figure("view=geometry&vector=1,1,1");
  await ready(page);
  const overhangs = await page.$$eval('norm-lab >>> [data-mark="arrow"]', (arrows) =>
    arrows.map((arrow) => {
      const [own, frame] = [arrow, arrow.ownerSVGElement].map((each) => each.getBoundingClientRect());
      return Math.max(frame.left - own.left, own.right - frame.right, frame.top - own.top, own.bottom - frame.bottom);
    }),
  );
  expect(overhangs.length).toBeGreaterThan(3);
  expect(Math.max(...overhangs)).toBeLessThanOrEqual(0);
});
