import { expect, test } from "vitest";
import { accessibilityViolations, part, press, ready, texts, useSite } from "./harness.ts";
import { finished } from "./widget-support.ts";

const site = useSite();
const TINY = "view=stability&width=16&context=8&batch-size=4&exact";

const cell = (name: string) => `[data-cell][aria-label^="${name}"]`;

/** For `before`. Workers get only the first three cells until `release()`, so a grid cannot end before it is cancelled. */
function holdLaterCells(): void {
  const { postMessage } = Worker.prototype;
  const held = [];
  let cells = 0;
  Worker.prototype.postMessage = function (message, transfer) {
    const send = () => postMessage.call(this, message, transfer);
    if (message.target?.name === "train" && ++cells > 3) held.push(send);
    else send();
  };
  window.release = () => {
    Worker.prototype.postMessage = postMessage;
    for (const send of held) send();
  };
}

test("cancelling keeps the finished cells, and the rest can follow", async () => {
  const page = await site.open(`embed.html?${TINY}&depths=1,2,3&rates=1e-3,3e-3,1e-2&steps=30`, {
    before: holdLaterCells,
  });
  expect((await ready(page)).result).toBeNull();
  await press(page, "Start");
  await expect.poll(() => texts(page, '[data-cell][aria-label*=": loss"]'), { timeout: 60_000 }).toHaveLength(3);
  await press(page, "Cancel");
  await page.evaluate("release()");
  const { result: partial } = await ready(page);
  expect(partial.finished).toBe(false);
  expect(partial.cells).toHaveLength(3);
  expect(await texts(page, '[aria-label$="not trained yet"]')).toHaveLength(15);

  await press(page, "Continue");
  const { result } = await finished(page);
  expect(result.cells.map(({ index }) => index)).toEqual([...Array(18).keys()]);
  expect(result.cells).toEqual(expect.arrayContaining(partial.cells));
});

test("a cell's curve opens by pointer, by keyboard and from a link", async () => {
  const grid = `${TINY}&placements=pre,none&depths=1,2&rates=0.01,1e12&steps=200&autoplay`;
  const page = await site.figure(grid, { width: 360 });
  const { caption } = await finished(page);
  expect(caption).toContain("Pre-norm learns in 2 of 4 runs: with 1 layer at rates up to 0.01");
  expect(await texts(page, cell("Pre-norm, rate 10¹², layers 2"))).toEqual(["diverged"]);

  await (await part(page, cell("Pre-norm, rate 0.01, layers 1"))).click();
  await part(page, '[aria-label*="Final losses"]');
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await part(page, `${cell("Pre-norm, rate 0.01, layers 2")}[aria-pressed="true"]`);
  expect((await ready(page)).settings.cell).toBe("pre,0.01,2");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  expect(await accessibilityViolations(page)).toEqual([]);

  const linked = await site.figure(`${grid}&cell=none,1e12,2`);
  await finished(linked);
  expect((await texts(linked, "svg")).join(" ")).toContain("overflowed at step");
});

test("a comparison that changes nothing finds no clear difference, and states the model's size", async () => {
  const page = await site.figure(`${TINY}&placements=pre,custom:input-norm&layers=1&rates=1e-6,0.01&steps=200`);
  await press(page, "Compare at my depth");
  expect((await ready(page)).settings.mode).toBe("compare");
  await press(page, "Start");
  const { result, caption } = await finished(page);
  expect(result.cells).toHaveLength(12);
  expect(result.comparison.ranking.map(({ workingRange }) => workingRange)).toEqual(
    Array(2).fill({ from: 0.01, to: 0.01 }),
  );
  expect(caption).toMatch(/no clear difference.*1-layer model of width 16.*may not carry over to large models/);
  expect(await accessibilityViolations(page)).toEqual([]);
});
