import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import {
  accessibilityViolations,
  chooseFromMenu,
  download,
  part,
  ready,
  siteFolder,
  texts,
  useSite,
} from "./harness.ts";
import { layoutFaults, resize } from "./widget-layout.ts";
import { setAttributes } from "./widget-support.ts";

const root = join(siteFolder, "../..");
const site = useSite();

/** Settings under which each view has a result soon. A view that is not listed takes its defaults. */
const QUICK = {
  attention: "train&steps=3&layers=2&width=8&context=8",
  depth: "steps=5&layers=3&width=8&context=8",
  designer: "layers=4&width=8",
  gradients: "layers=4&width=8",
  highway: "train&steps=3&layers=2&width=8",
  init: "layers=4&width=8&matrix-width=32",
  precision: "layers=40",
  train: "autoplay&steps=10&layers=2&width=8",
  stability: "autoplay&steps=10&width=8&rates=0.001,0.01&depths=1,2",
};

const profiles = ({ runs }) => runs.map(({ mean }) => Object.values(mean));

/** What each view measures. Its "JavaScript call" must print every one of these numbers, to the last digit. */
const MEASURED = {
  attention: ({ frames }) =>
    frames.map(({ score, heads, similarity }) => [
      score,
      heads.flat().flatMap(({ maxScore, peak }) => [maxScore, peak]),
      similarity.map(({ mean }) => mean),
    ]),
  block: ({ pre, post }) =>
    [pre, post].map(({ sublayers: [{ name, ...wires }] }) => Object.values(wires).map(Object.values)),
  decomposition: ({ totals, contributions, contributionNorms }) => [totals, contributions, contributionNorms],
  depth: ({ models }) => models.map((model) => [model.loss, model.lens, model.silenced, model.swapped, model.angles]),
  designer: profiles,
  geometry: ({ probes }) => probes.map(({ output, kept, passed }) => [output, kept, passed]),
  gradients: profiles,
  growth: ({ runs }) => runs.map((run) => [run.magnitudes, run.afterFinalNorm]),
  guess: ({ lengths, guesses }) => [lengths, guesses.map(({ probability }) => probability)],
  highway: ({ runs }) =>
    runs.flatMap(({ frames }) => frames.map(({ open, closed }) => [open.wires.flat(), closed.boundaries])),
  init: ({ normal, gpt2, weights }) => [
    normal.streamVariance,
    gpt2.predictedVariance,
    weights.scaledStd,
    weights.ffProj.counts,
  ],
  precision: ({ runs }) => runs.map((run) => [run.error, run.inputOnlyError, run.lostUpdates]),
  stability: ({ cells }) => cells.map((cell) => [cell.finalLoss, cell.heldOutLoss]),
  train: ({ runs }) => runs.map((run) => [run.losses, run.finalLoss, run.heldOut.at(-1).loss]),
};

/** The fields of a view's `result`, as docs/widget.md promises them. */
function documentedFields(view: string): string[] {
  const row = readFileSync(join(root, "docs/widget.md"), "utf8").match(`\n\\| \`${view}\` \\| (.+?) \\|`)[1];
  return [...row.matchAll(/`(\w+)`/g)].map(([, field]) => field).sort();
}

test.each(readdirSync(join(root, "web/views")))("the %s view is drawn, accessible and exportable", async (view) => {
  const page = await site.figure(`view=${view}&theme=light&exact&${QUICK[view] ?? ""}`);
  const { result, caption } = await ready(page);
  await page.$eval("norm-lab", ({ shadowRoot }) => shadowRoot.querySelector(".more:not([hidden])")?.click());
  expect(await layoutFaults(page)).toEqual([]);
  expect(await accessibilityViolations(page)).toEqual([]);

  await resize(page, 360);
  await setAttributes(page, { theme: "dark" });
  await ready(page);
  expect(await layoutFaults(page)).toEqual([]);
  expect(await accessibilityViolations(page)).toEqual([]);
  // The checkpoint view has nothing to show until it is given a model, which its own tests do.
  if (view === "checkpoint") return expect(result).toBeNull();

  expect(Object.keys(result).sort()).toEqual(documentedFields(view));
  const summaries = await page.$$eval("norm-lab >>> .chart", (charts) =>
    charts.map((chart) => chart.querySelector("svg") && chart.ariaLabel),
  );
  expect(summaries.length).toBeGreaterThan(0);
  for (const words of [caption, ...summaries]) expect(words).toMatch(/\d/);
  expect([caption, ...summaries, ...(await texts(page, ".chart, .facts"))].join()).not.toMatch(/NaN|\[object/);

  const { text: svg } = await download(page, () => chooseFromMenu(page, "SVG"));
  expect(svg.match(/var\(--|foreignObject|="[^"]*NaN/g)).toBeNull();
  const { text: csv } = await download(page, () => chooseFromMenu(page, "CSV"));
  expect(csv.trim().split("\r\n").length).toBeGreaterThan(3);

  await chooseFromMenu(page, "JavaScript call");
  const code = await (await part(page, ".sheet textarea")).evaluate((box) => box.value);
  const printAll = "console.log = (...values) => process.stdout.write(JSON.stringify(values));";
  const program = ["--input-type=module", "--eval", printAll + code];
  const { stdout } = await promisify(execFile)(process.execPath, program, { cwd: root });
  const printed = new Set(stdout.match(/-?\d[\d.]*(e[+-]?\d+)?/g).map(Number));
  const shown = MEASURED[view](result).flat(3);
  expect(shown.length).toBeGreaterThan(8);
  expect(shown.filter((number) => !printed.has(number))).toEqual([]);
});

/** How far each line of an "overflowed" label is from its rule. No label, or one across its rule, counts as far. */
const gapsOfOverflowLabels = (page) =>
  page.$eval("norm-lab", ({ shadowRoot }) => {
    const [rules, labels] = ["path", "text"].map((tag) => [
      ...shadowRoot.querySelectorAll(`[data-mark="overflow"] ${tag}`),
    ]);
    const gaps = labels.flatMap((label, index) => {
      const rule = rules[index].getBBox().x;
      return [...label.children]
        .map((line) => line.getBBox())
        .map(({ x, width }) => Math.max(x - rule, rule - x - width));
    });
    return gaps.length > 0 && gaps.every((gap) => gap > 0) ? gaps : [1e9];
  });

test.each([
  ["growth", "placements=pre,custom:skip-scale=1e200", /Custom overflowed at layer [12]/],
  ["growth", "stack=transformer&layers=40&placements=none&init-gain=100", /overflowed at layer \d/],
  ["decomposition", "input=[[1e308,1e308,-1e308,1e308]]", /overflowed at layer 0/],
  ["block", "input=[[1e308,1e308,-1e308,1e308]]", /overflow/],
  ["gradients", "mode=depths&depths=2,40&placements=none,pre&init-gain=100&width=16", /overflowed at layer \d+ of 40/],
  ["designer", "design=custom:skip-scale=1e30", /Your design overflowed at layer \d/],
  ["train", "autoplay&steps=9&layers=2&width=8&runs=pre;none rate=1e12", /No norm at rate 10¹² overflowed at step 2/],
  ["precision", "layers=24&format=fp16&input-length=1e6", /overflowed at layer 0/],
])("an overflow in %s with %s is drawn, and can be read on a phone", async (view, query, words) => {
  const page = await site.figure(`view=${view}&${query}`, { width: 360 });
  const { caption } = await ready(page);
  expect(caption).toContain("overflowed");
  expect((await texts(page, ".chart text")).join(" ")).toMatch(words);
  expect([caption, ...(await texts(page, ".chart, .facts"))].join()).not.toMatch(/NaN|Infinity/);
  if (view !== "block") expect(Math.max(...(await gapsOfOverflowLabels(page)))).toBeLessThan(8);
  expect(await layoutFaults(page)).toEqual([]);
});

test.each([
  "block&block=transformer",
  "train&autoplay&steps=12&layers=1&width=1&heads=1&context=1&learning-rate=1e12&controls=runs",
  "train&autoplay&steps=4&layers=1&runs=pre;sandwich rate=0.00125 warmup=2000 init=gpt2",
  "block&block=transformer&weight-gain=10000",
  "stability&mode=compare&autoplay&layers=1&width=8&steps=2&rates=0.001,0.002,0.003,1000",
  "gradients&mode=depths&depths=2,4,8&setup=paper",
  "growth&placements=pre,post,none,sandwich,branch,deepnorm,rezero,layerscale,mix,lns",
])("the crowded figure %s keeps its labels apart", async (query) => {
  const page = await site.figure(`view=${query}`);
  await ready(page);
  for (const width of [960, 360, 320]) {
    await resize(page, width);
    expect(await layoutFaults(page), `at ${width} px`).toEqual([]);
  }
});
