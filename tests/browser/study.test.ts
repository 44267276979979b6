import { expect, test } from "vitest";
import { pickIn } from "./files.ts";
import { accessibilityViolations, download, dropOnFigure, part, press, ready, texts, useSite } from "./harness.ts";
import { apply, finished } from "./widget-support.ts";

const site = useSite();
const TEXT = "the tern sat on the stern. ".repeat(20);
const MODEL = `width=8&context=8&batch-size=2&steps=5&exact&text=${encodeURIComponent(TEXT)}`;
const STUDY = `view=stability&mode=study&depths=2&seeds=2&${MODEL}`;

/** For `before`. It counts the runs that go to workers, and holds back those after `window.allowed`. */
function countRuns(): void {
  const { postMessage } = Worker.prototype;
  Object.assign(window, { started: 0, allowed: Number.POSITIVE_INFINITY });
  Worker.prototype.postMessage = function (message, transfer) {
    if (message.target?.name !== "studyRun") return postMessage.call(this, message, transfer);
    if (window.started >= window.allowed) return;
    window.started++;
    postMessage.call(this, message, transfer);
  };
}

test("a study is cancelled, saved, opened elsewhere and extended, and trains no run twice", async () => {
  const first = await site.open(`embed.html?${STUDY}`, { before: countRuns });
  await ready(first);
  expect(await texts(first, ".invitation > .note")).toEqual([expect.stringContaining("16 runs, or up to 32")]);
  await first.evaluate("allowed = 3");
  await press(first, "Start");
  await expect
    .poll(() => texts(first, ".transport-progress .note"), { timeout: 60_000 })
    .toEqual([expect.stringMatching(/^3 of /)]);
  await press(first, "Cancel");
  const saved = await download(first, () => press(first, "Save the results"));

  const page = await site.open("embed.html", { before: countRuns, width: 360 });
  await ready(page);
  await dropOnFigure(page, saved.name, saved.text);
  await press(page, "Continue");
  const { result, caption } = await finished(page);
  expect(await page.evaluate("started")).toBe(result.study.runs.length - 3);
  expect(caption).toContain("Against Pre-norm, Post-norm");
  expect(await texts(page, "[data-mark=interval]")).toEqual([expect.stringContaining("2 layers")]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  expect(await accessibilityViolations(page)).toEqual([]);
  expect((await download(page, () => press(page, "Save the table"))).text).toContain("Post-norm & 2 & ");

  await page.evaluate("started = 0");
  await press(page, "Edit as a file");
  const box = await part(page, '[data-option="study"] textarea');
  expect(await texts(page, '[data-option="placements"]')).toEqual([]);
  await apply(page, { study: (await box.evaluate(({ value }) => value)).replace("seeds: 2", "seeds: 3") });
  await press(page, "Start");
  expect((await finished(page)).result.study.seeds).toBe(3);
  expect(await page.evaluate("started")).toBe(2);
});

test("the file that is saved opens as the same study, and a mistake in one is shown with its line", async () => {
  const page = await site.figure(STUDY);
  await ready(page);
  const { name, text } = await download(page, () => press(page, "Save the file"));
  expect(await dropOnFigure(page, name, text.replace("wirings:", "\twirings:"))).toMatch(
    /^study.yaml, line \d+, column 1: Tabs/,
  );
  await pickIn(await part(page, ".own input[type=file]"), { "text.txt": TEXT.toUpperCase(), [name]: text });
  await part(page, '[data-option="study"] textarea');
  expect((await ready(page)).settings).toMatchObject({ study: text, text: TEXT.toUpperCase() });
  expect((await apply(page, { study: text.replace("seeds: 2", "seeds: 1") })).error).toMatch(/line \d+: seeds must be/);
  await press(page, "Back to the controls");
  expect((await ready(page)).settings.study).toBe("");
});

test("the designer's “Study it” tests the design against its rivals, and leaves its race", async () => {
  const page = await site.figure(`view=designer&design=lns&rivals=pre&layers=1&seeds=2&${MODEL}`);
  await ready(page);
  const resultOf = async (button: string, view: string) => {
    await press(page, button);
    const inner = await part(page, `norm-lab[view=${view}]:not([hidden])`);
    await page.waitForFunction((widget) => widget.result?.finished, {}, inner);
    return inner.evaluate(({ result }) => result);
  };
  await resultOf("Race it", "train");
  const { study } = await resultOf("Study it", "stability");
  expect(study).toMatchObject({ layers: [1], wirings: [{ placement: "pre" }, { placement: "lns" }] });
  expect(await (await part(page, "norm-lab[view=train][hidden]")).evaluate(({ result }) => result.finished)).toBe(true);
});
