import { defaultText as text } from "normlab";
import { describe, expect, test } from "vitest";
import { relaxedSimd as lab } from "../api/engines.ts";

describe.each([101, 102, 103, 104, 105])("induction, seed %i", (seed) => {
  test.each([
    [1, "pre", "stalled", [0, 0.45]],
    [2, "pre", "learning", [0.9, 1]],
    [8, "post", "stalled", [0, 0.3]],
  ])("%i layers of %s-norm end %s", async (layers, placement, verdict, [least, most]) => {
    using run = lab.train({ task: "induction", model: { layers, placement, seed }, seed });
    for await (const _ of run);
    expect(run.accuracy()).toBeGreaterThan(least);
    expect(run.accuracy()).toBeLessThanOrEqual(most);
    expect(lab.verdict(run)).toMatchObject({ verdict, finalAccuracy: expect.closeTo(run.accuracy(), 1) });
    if (verdict === "learning") expect(run.sample({ prompt: "KDPBAKDPB", length: 7, temperature: 0 })).toBe("AKDPBAK");
  });
});

test.each([101, 102, 103, 104, 105])("chains, seed %i: two layers beat one, and four beat two", async (seed) => {
  const accuracies = [];
  for (const layers of [1, 2, 4]) {
    using run = lab.train({ task: "chains", model: { layers, seed }, seed });
    for await (const _ of run);
    accuracies.push(run.accuracy());
    expect(lab.verdict(run).verdict).toBe(layers === 1 ? "stalled" : "learning");
  }
  const [one, two, four] = accuracies;
  expect(one).toBeLessThan(0.6);
  expect(two - one).toBeGreaterThan(0.1);
  expect(four - two).toBeGreaterThan(0.1);
});

test.each([101, 102, 103, 104, 105])(
  "seed %i: by step 100, post-norm's last gradient is over 100 times its first",
  async (seed) => {
    using run = lab.train({ text, model: { placement: "post", seed }, seed, steps: 100, monitor: true });
    const ratios = (await Array.fromAsync(run)).map(
      ({ monitor }) => monitor.weightGradient[7] / monitor.weightGradient[0],
    );
    expect(ratios[0]).toBeLessThan(10);
    expect(ratios[99]).toBeGreaterThan(100);
  },
);
