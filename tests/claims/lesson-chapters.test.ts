// What the lesson says in "The race" and "Beyond one stream", on three seeds. training-lab.test.ts holds the chains,
// and tests/models/lesson-claims.test.ts the real model's depth.
import { describe, expect, test } from "vitest";
import { relaxedSimd as lab } from "../api/engines.ts";
import { readAttributes, runView } from "../api/run-view.ts";
import { tries } from "./lesson-figures.ts";

describe.each(["0", "1", "2"])("seed %s", (seed) => {
  const runsOf = async (name: string, changes = {}) =>
    (await runView(lab, { ...tries.get(name), seed, ...changes })).result.runs;
  const accuracy = ({ heldOut }) => heldOut.at(-1).accuracy;

  test("in the race pre-norm learns the pattern, and post-norm stalls with its tokens alike", async () => {
    const [pre, post] = await runsOf("race: Default");
    expect([pre.verdict, post.verdict]).toEqual(["learning", "stalled"]);
    expect(accuracy(pre)).toBeGreaterThan(0.9);
    expect(pre.monitors.at(-1).tokenSimilarity.at(-1)).toBeLessThan(0.7);
    expect(accuracy(post)).toBeLessThan(0.3);
    const early = post.monitors.find(({ step }) => step === 20);
    expect(early.tokenSimilarity.at(-1)).toBeGreaterThan(0.95);
    expect(early.tokenSimilarity[1]).toBeLessThan(0.7);
    expect(new Set(post.guesses.guesses).size).toBeLessThanOrEqual(2);
    expect(early.weightGradient[0]).toBeLessThan(early.weightGradient.at(-1) / 10);
  });

  test("an update is a larger share of post-norm's stream, and one step changes its guesses more", () => {
    const [pre, post] = ["pre", "post"].map((placement) => {
      using run = lab.train({ task: "induction", model: { placement, seed: Number(seed) }, seed: Number(seed) });
      return run.profile();
    });
    const share = ({ attentionUpdate, stream }) => attentionUpdate.at(-1) / stream.at(-2);
    expect(share(post)).toBeGreaterThan(2 * share(pre));
    expect(post.updateSize).toBeGreaterThan(1.5 * pre.updateSize);
  });

  test("with two blocks, post-norm learns it without a warm-up", async () => {
    const [run] = await runsOf("race: Default", { runs: "post", layers: "2" });
    expect(accuracy(run)).toBeGreaterThan(0.9);
  });

  test("after a warm-up, post-norm learns it too", async () => {
    const [, warmedUp] = tries.get("race: Add a warm-up").runs.split(";");
    const [run] = await runsOf("race: Add a warm-up", { runs: warmedUp });
    expect(run.verdict).toBe("learning");
    expect(accuracy(run)).toBeGreaterThan(0.8);
  });

  test.each(["Default", "mHC", "Attention Residuals"])("beyond one stream, %s starts as pre-norm", async (button) => {
    const [own, pre] = (await runsOf(`streams: ${button}`, { seeds: "1" })).map(({ mean }) => mean);
    expect(own.tokenSimilarity).toEqual(pre.tokenSimilarity.map((each) => expect.closeTo(each, 3)));
    const isMean = button === "Attention Residuals";
    for (const [layer, length] of own.stream.entries())
      expect((length * (isMean ? 2 * layer + 1 : 1)) / pre.stream[layer]).toBeCloseTo(1, 2);
    if (isMean) expect(own.stream).toEqual(own.stream.toSorted((a, b) => b - a));
  });

  test("Attention Residuals start with even weights, and then pick favourites", async () => {
    const [{ learnedWiring }] = await runsOf("blends: Default");
    const spread = (weights: number[]) => Math.max(...weights) / Math.min(...weights);
    for (const weights of learnedWiring[0].blends) expect(spread(weights)).toBeCloseTo(1, 5);
    const spreads = learnedWiring.at(-1).blends.map(spread);
    expect(spreads.filter((each) => each > 1.5).length).toBeGreaterThan(spreads.length / 2);
  });
});

test("the race on chains is the task's own recipe, at the depths that training-lab.test.ts compares", async () => {
  const attributes = tries.get("chains: Default");
  expect(readAttributes(lab, attributes).settings).toMatchObject({ steps: 2000, warmup: 100, schedule: "trapezoid" });
  const { runs } = (await runView(lab, { ...attributes, steps: "3" })).result;
  for (const [index, layers] of [1, 2, 4].entries()) {
    using run = lab.train({ task: "chains", model: { layers }, steps: 3 });
    expect(runs[index].losses).toEqual((await Array.fromAsync(run)).map(({ loss }) => loss));
  }
});
