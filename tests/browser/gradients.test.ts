import { expect, test } from "vitest";
import { ready, texts, useSite } from "./harness.ts";

const site = useSite();
const SMALL = "view=gradients&exact=true&width=16&heads=2&context=8";

const chartText = async (page) => (await texts(page, ".chart svg text")).join("|");

test("redraws while the seeds come in", async () => {
  // Watched from inside the page, so that a slow driver cannot miss it.
  const before = () =>
    setInterval(() => {
      const caption = document.querySelector("norm-lab")?.shadowRoot?.querySelector(".caption")?.textContent;
      window.firstSeen ??= caption?.match(/mean of (\d+) seeds/)?.[1];
    }, 10);
  const page = await site.open(`embed.html?${SMALL}&layers=96&placements=pre&seeds=300`, { before });
  expect(Number(await (await page.waitForFunction("window.firstSeen")).jsonValue())).toBeLessThan(300);
});

test("the sweep labels each line with its fitted slope, and predicts nothing for a real model", async () => {
  const page = await site.figure(`${SMALL}&mode=depths&placements=pre&depths=6,12,48`);
  const { result, caption } = await ready(page);
  const { slope } = result.fits.find((fit) => fit.statistic === "lastGradient");
  expect(result.runs.map((run) => run.layers)).toEqual([6, 12, 48]);
  expect(caption).toContain(`gradient shrinks (slope −${(-slope).toFixed(2)})`);
  expect(await chartText(page)).toContain(`−${(-slope).toFixed(2)}`);
  expect(await chartText(page)).not.toMatch(/Predict/);
});

test.each([
  ["mode=layers&placements=pre", ["Predicted max", "Predicted min"]],
  ["mode=layers&placements=custom:input-norm", ["Predicted max", "Predicted min"]],
  ["mode=layers&placements=post,lns", []],
  ["mode=depths&placements=pre,post", ["Prediction: 1/√L", "Prediction: level"]],
  ["mode=depths&placements=deepnorm,mix", []],
])("in the paper's set-up with %s it predicts %j", async (query, predictions) => {
  const page = await site.figure(`${SMALL}&setup=paper&layers=6&depths=2,4,8&seeds=4&${query}`);
  await ready(page);
  const labels = (await chartText(page)).split("|");
  expect(labels.filter((label) => label.startsWith("Predict")).sort()).toEqual(predictions);
});

test("calls the similarity of a single token undefined", async () => {
  const page = await site.figure("view=gradients&layers=1&context=1&seeds=1");
  expect((await ready(page)).caption).toContain("token similarity is undefined");
  const inked = (labels) =>
    labels.filter((label) => getComputedStyle(label).fill !== "none").map(({ textContent }) => textContent);
  expect(await page.$$eval("norm-lab >>> .chart text", inked)).toContain("undefined here");
});
