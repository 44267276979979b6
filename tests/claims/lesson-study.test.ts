// What the lesson says of our own study. That takes 45 minutes to train, so chains-runs.jsonl records its runs.
// To renew it, copy runs.jsonl from the folder of `normlab study docs/examples/chains.yaml`.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readStudyFile } from "../../web/views/stability/study/file.ts";
import { simd as lab } from "../api/engines.ts";
import { readAttributes } from "../api/run-view.ts";
import { page, tries } from "./lesson-figures.ts";

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
const { options } = readStudyFile(read("../../docs/examples/chains.yaml"), "chains.yaml");
const recorded = read("chains-runs.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const study = lab.study({ ...options, earlier: recorded }).result();

const rowsOf = (wiring: string) => study.rows.filter((row) => row.wiring === wiring);
const bestDepth = (wiring: string) => rowsOf(wiring).toSorted((a, b) => a.loss - b.loss)[0].layers;
const prose = page.replace(/<[^>]*>/g, "").replace(/\s+/g, " ");
/** So that a sentence cannot change without its test. */
const says = (words: string) => expect(prose.includes(words), words).toBe(true);

test("the record has every run of the study file, and the engine still gives each wiring's recorded loss", async () => {
  expect(study.finished).toBe(true);
  const sample = recorded.filter(({ stage, layers, seed }) => stage === "test" && layers === 2 && seed === 2);
  expect(sample).toHaveLength(study.wirings.length);
  const again = await Array.fromAsync(
    lab.study({ ...options, earlier: recorded.filter((run) => !sample.includes(run)) }),
  );
  const losses = (runs) => Object.fromEntries(runs.map(({ wiring, loss }) => [wiring, loss]));
  expect(losses(again)).toEqual(losses(sample));
});

test("its models are narrower than the chapter's, and train for fewer steps", () => {
  says("of narrower models with a shorter training");
  const { settings } = readAttributes(lab, tries.get("chains: Default"));
  expect(options.task).toBe(settings.task);
  for (const { model, train } of study.wirings) {
    expect(model.width).toBeLessThan(settings.width);
    expect(train.steps).toBeLessThan(settings.steps);
  }
});

test("every wiring's mean loss is lowest at four blocks", () => {
  says("pre-norm’s mean loss was lowest at four blocks, and higher at eight and at sixteen");
  says("The six other wirings that we tried also had their lowest mean at four");
  expect(study.layers).toEqual([2, 4, 8, 16]);
  expect(study.wirings[0].placement).toBe("pre");
  expect(study.wirings.map(({ name }) => bestDepth(name))).toEqual(Array(7).fill(4));
});

test.each(["Attention Residuals", "Dynamic mHC"])("%s is ahead of pre-norm, but not clearly, and is slower", (name) => {
  const [rows, deepest, pre] = [rowsOf(name), rowsOf(name).at(-1), rowsOf("Pre-norm").at(-1)];
  says("Each had its own best learning rate and eight random starts");
  expect(study.seeds).toBe(8);
  expect(rows.map(({ atEdge, diverged }) => [atEdge, diverged])).toEqual(Array(4).fill([false, 0]));

  says("From two blocks to sixteen, both had a lower mean loss than pre-norm, but never clearly");
  expect(rows.map(({ difference, verdict }) => [difference < 0, verdict])).toEqual(Array(4).fill([true, "unclear"]));
  says("even a gain of a third at sixteen blocks could have escaped us");
  expect(-deepest.low).toBeGreaterThan(pre.loss / 3);

  says("At that depth, their steps took several times as long in our engine");
  expect(deepest.stepSeconds / pre.stepSeconds).toBeGreaterThan(3);
});

test("only post-norm differs clearly from pre-norm", () => {
  says("Only post-norm differed clearly from pre-norm: it was worse at eight and sixteen blocks");
  const clear = study.rows.filter(({ wiring, verdict }) => wiring !== "Pre-norm" && verdict !== "unclear");
  expect(clear.map(({ wiring, layers, verdict }) => [wiring, layers, verdict])).toEqual([
    ["Post-norm", 8, "worse"],
    ["Post-norm", 16, "worse"],
  ]);
});
