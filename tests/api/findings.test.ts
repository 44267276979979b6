import { findings, xiong } from "normlab";
import { describe, expect, test } from "vitest";
import { simd as lab } from "./engines.ts";

const TEXT = "Call me Ishmael. Some years ago, never mind how long precisely. ".repeat(3);

test.each([
  [{ placement: "pre" }, "grows"],
  [{ placement: "post" }, "held"],
  [{ placement: "pre", std: 0 }, "level"],
  [{ placement: "post", layers: 1, inputLength: 32 }, "shrinks"],
  [{ placement: { skipScale: 1e200 } }, "overflowed"],
])("the stream of %j is %s", (options, trend) => {
  const growth = lab.activationGrowth(options);
  expect(findings.streamTrend(growth)).toBe(trend);
  expect(findings.overflowLayer(growth.magnitudes)).toBe(growth.overflowLayer);
});

test.each([
  [[1, 1.2], [0, 0], "level"],
  [[1, 2], [1, 2], "noise"],
  [[1, 2], [0.1, 0.2], "rises"],
  [[100, 1], [200, 0.1], "falls"],
  [[1, Number.NaN], [0, 0], "overflowed"],
])("a gradient of %j ± %j is %s", (mean, std, trend) => {
  const run = { mean: { weightGradient: mean }, std: { weightGradient: std }, seeds: 4 };
  expect(findings.gradientTrend(run)).toBe(trend);
});

test("each threshold lies where the docs put it", () => {
  expect([-0.2, 0.1, 0.2, Number.NaN].map(findings.slopeTrend)).toEqual(["shrinks", "level", "grows", null]);
  expect([0.98, 0.995].map((end) => findings.tokensCollapsed({ tokenSimilarity: [1, end] }))).toEqual([false, true]);
  const agrees = (end) => findings.varianceExcess({ streamVariance: [9, end], predictedVariance: [1, 10] }).agrees;
  expect([8, 9, 11, 12].map(agrees)).toEqual([false, true, true, false]);
  const tokenStream = [
    [1, 2, 4],
    [2, 6, 1],
  ];
  expect(findings.largestToken({ tokenStream })).toEqual({ layer: 1, position: 1, ratio: 3, standsOut: true });
  expect(findings.errorCauses({ error: [1, 15], inputOnlyError: [1, 10] })).toEqual({
    sensitive: true,
    accumulates: false,
  });
  expect(findings.errorCauses({ error: [1, 19], inputOnlyError: [1, 9] })).toEqual({
    sensitive: false,
    accumulates: true,
  });
  const memorised = (verdict) => findings.memorised({ verdict, heldOutLoss: 4, letterFrequencyLoss: 3 });
  expect(["learning", "stalled"].map(memorised)).toEqual([true, false]);
});

test("what is no measurement is refused by name", () => {
  expect(() => findings.overflowLayer(undefined)).toThrow("findings.overflowLayer: stream must be an array of numbers");
  expect(() => findings.gradientTrend({})).toThrow("mean.weightGradient must be");
  expect(() => lab.profileXiong({ layer: 2 })).toThrow('did you mean "layers"?');
});

test("Xiong et al.'s predictions are for their two wirings, however those are written", () => {
  const modelOf = (placement) => lab.profileXiong({ placement, layers: 2, width: 4, context: 3 }).paperModel;
  expect(["pre", { inputNorm: true }, "post", "lns"].map(modelOf)).toEqual(["Pre-LN", "Pre-LN", "Post-LN", null]);
  const run = { mean: { meanSquare: [1, 3, 3, 2] }, std: { meanSquare: [0, 1, 0, 0.1] }, seeds: 9 };
  expect(xiong.layersOutsideBounds(run)).toEqual([3]);
});

test("an overflow in a run's last update is a divergence", async () => {
  const options = { text: TEXT, steps: 1, learningRate: 1e12, model: { placement: "none", layers: 2, context: 8 } };
  using run = lab.train(options);
  for await (const _ of run);
  expect([run].map(lab.verdict)).toMatchObject([{ verdict: "diverged", finalLoss: NaN }]);
  // No loss in the history shows it.
  expect(lab.verdict({ history: run.history, text: run.text }).verdict).toBe("stalled");
  const cells = [];
  for await (const cell of lab.stability(options)) cells.push(cell);
  expect(cells).toMatchObject([{ verdict: "diverged", finalLoss: NaN }]);
});

describe("failures", () => {
  const healthy = { stream: [1, 2], tokenSimilarity: [0, 0.5], weightGradient: [1, 1], maxAttentionLogit: [5, 5] };
  const history = (at: (step: number) => object) =>
    Array.from({ length: 20 }, (_, index) => ({ step: index + 1, monitor: { ...healthy, ...at(index + 1) } }));

  test("come in the order of their first steps, and say whether they last", () => {
    const points = history((step) => ({
      ...(step >= 9 && step !== 20 && { weightGradient: [0.001, 1] }),
      ...(step >= 3 && step < 12 && { tokenSimilarity: [0, 0.995] }),
      ...(step >= 15 && { maxAttentionLogit: [2000, 5] }),
      ...(step === 20 && { stream: [1, 1e6] }),
    }));
    expect(findings.failures(points)).toEqual([
      { kind: "collapse", step: 3, value: 0.995, lasts: false },
      { kind: "vanishing", step: 9, value: 1000, lasts: true },
      { kind: "attention", step: 15, value: 2000, lasts: true },
      { kind: "explosion", step: 20, value: 1e6, lasts: true },
    ]);
  });

  test("are none for a healthy run, or for blocks that all have no gradient yet", () => {
    expect(findings.failures(history(() => ({})))).toEqual([]);
    expect(findings.failures(history(() => ({ weightGradient: [0, 0] })))).toEqual([]);
  });

  test("of a run without monitors are refused, not found to be none", () => {
    expect(() => findings.failures([{ step: 1, loss: 3 }])).toThrow("monitor: true");
    expect(() => findings.failures(null)).toThrow("the points of a run");
  });
});
