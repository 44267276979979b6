// What each one-click experiment of the train view shows, on three seeds. docs/evidence.md has the figures of five.
import { findings } from "normlab";
import { describe, expect, test } from "vitest";
import { EXPERIMENTS } from "../../web/views/train/experiments.ts";
import { optionsOfRun } from "../../web/views/train/options.ts";
import { relaxedSimd as lab } from "../api/engines.ts";
import { readAttributes } from "../api/run-view.ts";

const SEEDS = [0, 1, 2];

/** The experiment's own runs, or those at `indices`, without the measurements that the view makes on the way. */
async function outcomes(name: string, seed: number, indices?: number[]) {
  const { settings } = readAttributes(lab, { view: "train", ...EXPERIMENTS[name].attributes, seed: String(seed) });
  const results = [];
  for (const spec of indices?.map((index) => settings.runs[index]) ?? settings.runs) {
    using run = lab.train({ ...optionsOfRun(settings, spec), monitor: true });
    for await (const _point of run);
    results.push({
      ...lab.verdict(run),
      heldOut: run.evaluate(),
      pairs: run.letterPairLoss(),
      weights: run.parameterCount,
      largestScore: Math.max(...run.history.flatMap(({ monitor }) => monitor.maxAttentionLogit)),
      lasting: findings.failures(run.history).flatMap(({ kind, lasts }) => (lasts ? kind : [])),
    });
  }
  return results;
}

describe.each(SEEDS)("with seed %i", (seed) => {
  test("no norm and no positions cost much, post-norm less, and SiLU for SwiGLU little", async () => {
    const [baseline, noNorm, post, noPositions, silu] = await outcomes("ablations", seed);
    expect(baseline.heldOut).toBeLessThan(baseline.pairs - 0.1);
    for (const { heldOut } of [noNorm, noPositions]) expect(heldOut).toBeGreaterThan(post.heldOut + 0.05);
    expect(post.heldOut).toBeGreaterThan(baseline.heldOut);
    expect(silu.weights).toBe(baseline.weights);
    expect(Math.abs(silu.heldOut - baseline.heldOut)).toBeLessThan(0.1);
  });

  test("QK-norm changes nothing at a low rate, and holds the scores down at a high one", async () => {
    const [low, high, lowNormed, highNormed] = await outcomes("qkNorm", seed, [0, 2, 3, 5]);
    expect(Math.abs(low.finalLoss - lowNormed.finalLoss)).toBeLessThan(0.03);
    expect(highNormed.finalLoss).toBeLessThan(high.finalLoss - 0.1);
    expect(high.largestScore).toBeGreaterThan(100 * highNormed.largestScore);
    expect(high.lasting).toContain("attention");
    expect([low.lasting, highNormed.lasting]).toEqual([[], []]);
  });

  test("induction takes two layers, and eight of post-norm lose their first gradient", async () => {
    const [one, two, post] = await outcomes("induction", seed);
    expect(one.finalAccuracy).toBeLessThan(0.45);
    expect(two.finalAccuracy).toBeGreaterThan(0.9);
    expect(post.finalAccuracy).toBeLessThan(Math.min(0.3, one.finalAccuracy));
    expect(post.lasting).toContain("vanishing");
  });
});

test("Muon takes post-norm below Adam's loss on every seed, and has it learning on most", {
  timeout: 360_000,
}, async () => {
  const verdicts = [];
  for (const seed of SEEDS) {
    const [adam, muon] = await outcomes("muon", seed, [0, 1]);
    expect(adam).toMatchObject({ verdict: "stalled", lasting: ["collapse", "vanishing"] });
    expect(muon.finalLoss).toBeLessThan(adam.finalLoss - 0.05);
    verdicts.push(muon.verdict);
  }
  expect(verdicts.filter((verdict) => verdict === "learning").length).toBeGreaterThan(SEEDS.length / 2);
});
