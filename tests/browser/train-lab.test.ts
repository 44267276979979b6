// The train view as a laboratory: monitors, saved runs, options of a run's own and experiments.

import { defaultText, load } from "normlab";
import { expect, test } from "vitest";
import { dropOn } from "./files.ts";
import { accessibilityViolations, download, part, press, ready, texts, useSite } from "./harness.ts";
import { enter, finished } from "./widget-support.ts";

const site = useSite();
const lab = await load({ build: "simd" });
const TINY = "view=train&layers=2&width=16&context=12&batch-size=2&exact";

async function drop(page, name: string, bytes: Uint8Array): Promise<string> {
  await dropOn(await part(page, "figure"), { [name]: bytes });
  await expect.poll(async () => (await texts(page, ".opened")).join(), { timeout: 60_000 }).toContain(name);
  return (await texts(page, ".opened"))[0];
}

const saveRun = (page, label: string) =>
  download(page, async () => (await part(page, `[aria-label="Save run: ${label}"]`)).click());

test("a reader finds where post-norm's first block loses its gradient, saves the run, and resumes it after a reload", async () => {
  const page = await site.open("embed.html?view=train&runs=pre;post&steps=40&exact&log-steps");
  await press(page, "Play");
  const { caption } = await finished(page);
  const lost = Number(caption.match(/In Post-norm, .*the first block's gradient vanished by step (\d+)/)[1]);
  expect(caption).not.toContain("In Pre-norm");

  using whole = lab.train({ model: { placement: "post" }, text: defaultText, steps: 80, monitor: true });
  for await (const _point of whole);
  const ratios = whole.history.map(({ monitor }) => monitor.weightGradient.at(-1) / monitor.weightGradient[0]);
  expect(lost).toBe(ratios.findIndex((ratio) => ratio > 100) + 1);

  await (await part(page, ".scrubber input")).focus();
  await page.keyboard.press("Home");
  for (let step = 1; step < lost; step++) await page.keyboard.press("ArrowRight");
  const first = whole.history[lost - 1].monitor.weightGradient[0].toPrecision(3);
  await part(page, `.chart[aria-label*="Post-norm: ${first} in the first block"]`);
  expect((await ready(page)).settings["at-step"]).toBe(String(lost));
  expect(await texts(page, '[data-mark="cursor"]')).toHaveLength(4);

  const chart = await part(page, ".chart");
  await chart.scrollIntoView();
  const { x, y, width, height } = await chart.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 2, y + height / 2, { steps: 4 });
  await page.mouse.up();
  expect((await ready(page)).settings["at-step"]).toBe("1");

  const { name, bytes } = await saveRun(page, "Post-norm");
  expect(name).toBe("post-norm-step-40.run.safetensors");
  await page.reload();
  expect((await ready(page)).result).toBeNull();
  expect(await drop(page, name, bytes)).toBe(`Opened ${name}, at step 40. Play takes it on to step 80.`);
  expect((await ready(page)).caption).toContain(`vanished by step ${lost} `);
  await press(page, "Play");
  const { result } = await finished(page);
  expect(result.runs.map(({ losses }) => losses)).toEqual([whole.history.map(({ loss }) => loss)]);
});

test("a damaged file, or another text's run, is refused, and the race goes on from where it stood", async () => {
  const page = await site.figure(`${TINY}&steps=9&runs=pre;post`);
  await press(page, "Step");
  await part(page, ".verdict");
  const before = await ready(page);
  const { bytes } = await saveRun(page, "Pre-norm");
  using other = lab.train({ model: { layers: 1 }, text: "another text ".repeat(9), steps: 1 });
  for await (const _point of other);

  expect(await drop(page, "cut.safetensors", bytes.subarray(0, -99))).toMatch(/^Could not open cut.*is truncated/);
  expect(await drop(page, "other.safetensors", other.save())).toContain("not what this run was trained on");
  expect(await ready(page)).toEqual(before);
  await press(page, "Play");
  expect((await finished(page)).result.runs.map(({ losses }) => losses.length)).toEqual([9, 9]);
});

test("a run gets an option of its own, and induction shows guesses and lines at 360 px", async () => {
  const page = await site.figure(
    `${TINY}&steps=20&runs=pre;pre&task=induction&monitor-as=lines&heat-map=update-ratio`,
    {
      width: 360,
    },
  );
  await (await part(page, ".run-editor summary")).click();
  await (await part(page, '[aria-label="Run 2"] .add')).select("layers");
  await enter(page, '.own-option input[type="text"]', "3");
  expect((await ready(page)).settings.runs).toBe("pre; pre layers=3");
  await press(page, "Play");
  const { result } = await finished(page);
  const right = result.runs.flatMap(({ guesses: all }) => {
    const { targets, guesses, counted } = all.at(-1);
    return targets.filter((target, at) => counted[at] && guesses[at] === target);
  });
  expect(await texts(page, '[data-guess="right"]')).toEqual(right.map((id) => "ABCDEFGHIJKLMNOP"[id]));
  expect(await texts(page, "[data-guess]")).toHaveLength(26);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  expect(await accessibilityViolations(page)).toEqual([]);
});

test("one click sets up an experiment and starts it, with the reader's seed", async () => {
  const page = await site.figure(`${TINY}&seed=3`);
  await press(page, "Induction by depth");
  await press(page, "Pause");
  const { settings, result } = await ready(page);
  expect(settings).toMatchObject({ task: "induction", width: "32", steps: "800", seed: "3" });
  expect(result.runs.map(({ monitors }) => monitors[0].updateRatio.length)).toEqual([1, 2, 8]);
  expect(await texts(page, '.experiments [aria-pressed="true"]')).toEqual(["Induction by depth"]);
});

test("a run that is off the maps' scale is still on the chart of its layers", async () => {
  const page = await site.figure(`${TINY}&steps=2&autoplay&heat-map=attention-score&runs=pre;pre+init-gain%3D1000`);
  await finished(page);
  expect((await texts(page, ".panel-title")).join()).toContain("peaks above the scale");
  const heights = await (await part(page, ".panel:last-child svg")).evaluate((chart) =>
    [...chart.querySelectorAll("circle")].map((dot) => dot.cy.baseVal.value),
  );
  expect(heights).toHaveLength(4);
  expect(Math.min(...heights)).toBeGreaterThan(0);
});

test("a run's own slider leaves the editor its whole width", async () => {
  const page = await site.figure(`${TINY}&runs=pre+layers%3D3`);
  await (await part(page, ".run-editor summary")).click();
  expect((await (await part(page, ".run-editor")).boundingBox()).width).toBeGreaterThan(700);
});
