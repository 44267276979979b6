import { load, defaultText as mobyDick, NormlabError, type StabilityCell } from "normlab";
import { describe, expect, test } from "vitest";
import { simd as lab } from "./engines.ts";

const shared = { model: { width: 16, context: 8 }, text: mobyDick.slice(0, 4000), steps: 8, batchSize: 2 };
const small = { ...shared, learningRates: [1e-3, 1e-2], values: [1, 2] };

async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

describe("verdict", () => {
  const judge = (losses: number[]) =>
    lab.verdict({ history: losses.map((loss) => ({ loss })), text: { letterFrequencyLoss: 3 } });

  test.each([
    ["learning", [4, 2.84]],
    ["stalled", [4, 2.86]],
    ["stalled", [4, 4.99]],
    ["diverged", [4, 5.01]],
    ["diverged", [90_000, 37_000]],
    ["diverged", [4, Number.NaN]],
    ["diverged", [4, null]],
    ["diverged", [4, Number.POSITIVE_INFINITY, 1, 1]],
  ])("is %s for the losses %o", (verdict, losses) => {
    expect(judge(losses).verdict).toBe(verdict);
  });

  test("averages the last 30 steps, or the last quarter of a short run", () => {
    const countdown = (steps: number) => Array.from({ length: steps }, (_, index) => steps - index);
    expect(judge(countdown(400)).finalLoss).toBe(15.5);
    expect(judge(countdown(12)).finalLoss).toBe(2);
  });

  test("counts an overflow of the gradient alone", () => {
    const run = { history: [{ loss: 1, diverged: true }], text: { letterFrequencyLoss: 3 } };
    expect(lab.verdict(run)).toMatchObject({ verdict: "diverged", finalLoss: Number.NaN });
  });

  test("counts an overflow in the last update, which no step's loss shows", async () => {
    const run = lab.train({ ...shared, steps: 1, learningRate: 1e30 });
    expect(await collect(run)).toMatchObject([{ diverged: false }]);
    expect(lab.verdict(run)).toMatchObject({ verdict: "diverged", finalLoss: Number.NaN });
    run.dispose();
    expect(lab.verdict(run, { heldOutLoss: Number.NaN }).verdict).toBe("diverged");
    expect(lab.verdict(run).verdict).toBe("stalled");
  });

  test("refuses what is not a run that has started", () => {
    expect(() => judge([])).toThrow("verdict: run has not taken a step yet");
    expect(() => judge([1, "2"])).toThrow('verdict: run.history[1].loss must be a number, got "2"');
    expect(() => lab.verdict([1, 2])).toThrow(NormlabError);
  });
});

describe("stability", () => {
  test("plans every cell once, from the corners to the finest grid", () => {
    const five = [1, 2, 3, 4, 5];
    const { plan } = lab.stability({ ...shared, learningRates: five, values: five });
    const onGrid = (count: number, lines: number[]) =>
      plan.slice(0, count).every((cell) => lines.includes(cell.value) && lines.includes(cell.learningRate));
    expect(new Set(plan.map((cell) => `${cell.placement} ${cell.learningRate} ${cell.value}`)).size).toBe(50);
    expect(plan.map((cell) => cell.index)).toEqual([...Array(50).keys()]);
    expect(onGrid(2 * 4, [1, 5])).toBe(true);
    expect(onGrid(2 * 9, [1, 3, 5])).toBe(true);
  });

  test("takes an axis that is left out from train's own options", () => {
    const { plan } = lab.stability({ ...shared, model: { placement: "mix", layers: 6 }, learningRate: 0.02 });
    expect(plan).toEqual([{ index: 0, panel: 0, placement: "mix", learningRate: 0.02, axis: "layers", value: 6 }]);
  });

  test.each([
    ["layers", 3, {}, { layers: 3 }],
    ["warmup", 5, { warmup: 5 }, {}],
    ["initGain", 0.5, {}, { initGain: 0.5 }],
    ["seed", 2, { seed: 12 }, { seed: 2 }],
  ])("a cell on the %s axis is the run that train gives", async (axis, value, options, config) => {
    const placement = { sumNorm: true, skipScale: 2 };
    const grid = { ...shared, seed: 10, placements: [placement], learningRates: [0.01], axis, values: [value] };
    const [cell] = await collect(lab.stability(grid));
    const model = { ...shared.model, placement, ...config };
    const run = lab.train({ ...shared, seed: 10, learningRate: 0.01, ...options, model });
    expect(cell.losses).toEqual((await collect(run)).map((point) => point.loss));
    expect(cell).toMatchObject({ heldOutLoss: run.evaluate(), finalLoss: lab.verdict(run).finalLoss });
    run.dispose();
  });

  test("can be shared out with `only`", async () => {
    const whole = await collect(lab.stability(small));
    expect(whole).toMatchObject(lab.stability(small).plan);
    expect(await collect(lab.stability({ ...small, only: [5, 2] }))).toEqual([whole[5], whole[2]]);
  });

  test("carries on past a cell that diverges", async () => {
    const cells = await collect(lab.stability({ ...small, placements: ["none"], learningRates: [1e12, 1e-3] }));
    expect(cells.slice(0, 2)).toMatchObject([{ verdict: "diverged", heldOutLoss: Number.NaN }, { verdict: "stalled" }]);
  });

  test("stops within a cell on abort, and leaves nothing allocated", async () => {
    await collect(lab.stability(small));
    const before = lab.memory().used;
    const endless = lab.stability({ ...small, steps: 1_000_000, signal: AbortSignal.timeout(20) });
    await expect(collect(endless)).rejects.toMatchObject({ name: "TimeoutError" });
    for await (const _cell of lab.stability(small)) break;
    expect(lab.memory().used).toBe(before);
  });

  test("lets timers run between cells that are too short to pause in", async () => {
    const many = Array.from({ length: 64 }, (_, index) => index + 1);
    const grid = { ...shared, steps: 1, axis: "seed", values: many, learningRates: many };
    await expect(collect(lab.stability({ ...grid, signal: AbortSignal.timeout(1) }))).rejects.toThrow();
  });

  test.each([
    [{ learningRates: [] }, /^stability: learningRates must be an array with at least one entry/],
    [{ learningRates: [0.1, 0.1] }, /^stability: learningRates must not repeat an entry/],
    [{ values: [2, 0] }, /^stability: values\[1\] must be a positive integer, got 0/],
    [{ axis: "layer" }, /did you mean "layers"/],
    [{ placements: ["pre", "pots"] }, /^stability: placements\[1\] .* did you mean "post"/],
    [{ only: [8] }, /^stability: only\[0\] must be an integer from 0 to 7, got 8/],
    [{ stepz: 3 }, /^stability: unknown option "stepz"; did you mean "steps"/],
    [{ model: { width: 16, heads: 3 } }, /^stability: .*heads/],
    [{ text: "short" }, /^stability: text/],
  ])("refuses %o before it trains", (options, message) => {
    expect(() => lab.stability({ ...small, ...options })).toThrow(message);
  });
});

describe("a grid over any two options", () => {
  const lossesOf = async (options) => {
    using run = lab.train(options);
    for await (const _point of run);
    return run.history.map(({ loss }) => loss);
  };
  const base = { ...shared, steps: 4, batchSize: 2, model: { ...shared.model, layers: 1, placement: "post" } };

  test.each([
    ["width", 8, { model: { ...base.model, width: 8 } }],
    ["attentionCap", 0.5, { model: { ...base.model, attentionCap: 0.5 } }],
    ["beta2", 0.5, { betas: [0.9, 0.5] }],
    ["zLoss", 0.1, { zLoss: 0.1 }],
    ["batchSize", 3, { batchSize: 3 }],
    ["steps", 3, { steps: 3 }],
  ])("a cell of %s, on either axis, is the run that train gives", async (axis, value, own) => {
    const expected = await lossesOf({ ...base, ...own, learningRate: 0.02 });
    expect(expected).not.toEqual(await lossesOf({ ...base, learningRate: 0.02 }));
    const [row] = await collect(lab.stability({ ...base, axis, values: [value], learningRates: [0.02] }));
    const transposed = { axis: "learningRate", values: [0.02], columnAxis: axis, columnValues: [value] };
    const [column] = await collect(lab.stability({ ...base, ...transposed }));
    expect(row).toMatchObject({ axis, value, losses: expected });
    expect(column).toMatchObject({ learningRate: 0.02, column: { axis, value }, losses: expected });
  });

  test("with the rate on neither axis, all cells have train's", () => {
    const axes = { axis: "warmup", values: [0, 2], columnAxis: "clip", columnValues: [1, 2, 3] };
    const { plan } = lab.stability({ ...base, ...axes, learningRate: 0.05 });
    expect(plan.map(({ learningRate }) => learningRate)).toEqual(Array(6).fill(0.05));
  });

  test.each([
    [{ axis: "width", model: {} }, /values must be given for the axis "width"/],
    [{ axis: "heads", values: [2, 3] }, /heads/],
    [
      { columnAxis: "momentum", columnValues: [1], optimizer: "sgd" },
      /columnValues\[0\] must be a number from 0 to below 1/,
    ],
    [{ axis: "learningRate" }, /axis must differ from columnAxis/],
    [{ columnAxis: "zLoss", learningRates: [0.1] }, /learningRates must be left out/],
    [{ columnValues: [0.1], learningRates: [0.1] }, /columnValues must be left out/],
    [{ axis: "momentum", values: [0, 0.9] }, /"momentum" has no effect while optimizer is "adam"/],
    [{ columnAxis: "beta2", columnValues: [0.9], optimizer: "sgd" }, /columnAxis .*"beta2" has no effect/],
    [{ axis: "initStd", values: [0.1, 1] }, /"initStd" has no effect while init is "xavier"/],
    [{ axis: "ropeBase", values: [10, 100] }, /"ropeBase" has no effect while positions is "learned"/],
    [{ axis: "norm" }, /axis must be/],
  ])("refuses %o before it trains", (options, message) => {
    expect(() => lab.stability({ ...base, ...options })).toThrow(message);
  });

  test("a cell of induction has its accuracies and guesses, and by default 800 steps", async () => {
    const model = { layers: 1, width: 4, heads: 1, context: 12, placement: "pre" };
    const [cell] = await collect(lab.stability({ task: "induction", model, batchSize: 1, learningRate: 0.01 }));
    expect([cell.losses.length, cell.accuracies.length, cell.guesses.guesses.length]).toEqual([800, 800, 12]);
    expect(cell.finalAccuracy).toBeLessThan(0.5);
    expect(cell).toMatchObject({ verdict: "stalled", letterPairLoss: Number.NaN });
  });
});

test("editing a cell does not change the cells after it", async () => {
  const options = { ...small, placements: [{ inputNorm: true }] };
  const losses = [];
  for await (const cell of lab.stability(options)) {
    cell.placement.inputNorm = false;
    losses.push(cell.finalLoss);
  }
  expect(losses).toEqual((await collect(lab.stability(options))).map((cell) => cell.finalLoss));
});

test("a model option that an axis builds on is refused under its own name", () => {
  expect(() => lab.stability({ ...shared, axis: "seed", model: { seed: "1" } })).toThrow("model.seed must be");
  expect(() => lab.stability({ ...shared, model: { layers: 0 } })).toThrow("model.layers must be");
});

describe("comparePlacements", () => {
  const RATES = [1e-3, 3e-3, 1e-2, 3e-2, 1e-1];

  /** A held-out loss per rate, which each further seed raises by 0.02. */
  function cellsOf(lossesByPlacement: Record<string, number[]>): StabilityCell[] {
    const options = { ...shared, placements: Object.keys(lossesByPlacement), learningRates: RATES, axis: "seed" };
    return lab.stability(options).plan.map((cell) => {
      const heldOutLoss = lossesByPlacement[cell.placement][RATES.indexOf(cell.learningRate)] + 0.02 * cell.value;
      const verdict = heldOutLoss < 2.9 ? "learning" : "stalled";
      const size = { layers: 12, width: 32, parameterCount: 154_000 };
      return { ...cell, ...size, heldOutLoss, verdict, losses: [4, 3], letterFrequencyLoss: 3.05 };
    });
  }
  const pre = [2.7, 2.5, 2.4, 2.6, 3.1];

  test("warns when even the best is worse than letter frequencies on held-out text", () => {
    const cells = cellsOf({ pre });
    expect(lab.comparePlacements(cells).summary).not.toContain("memorised");
    const short = cells.map((cell) => ({ ...cell, letterFrequencyLoss: 2.3 }));
    expect(lab.comparePlacements(short).summary).toContain("memorised");
  });

  test("ranks each placement at its own best rate", () => {
    const { ranking, clearWinner, summary } = lab.comparePlacements(cellsOf({ pre, post: [2.5, 2.3, 3.1, 3.1, 3.1] }));
    expect(ranking).toMatchObject([
      { placement: "post", best: { learningRate: 3e-3, min: 2.3, seeds: 3 }, workingRange: { from: 1e-3, to: 3e-3 } },
      { placement: "pre", best: { learningRate: 1e-2, min: 2.4, seeds: 3 }, workingRange: { from: 1e-3, to: 3e-2 } },
    ]);
    expect(clearWinner).toBe(true);
    expect(summary).toMatch(/^Post-norm \(2.32\) has a lower best held-out loss than Pre-norm \(2.42\)/i);
    expect(summary).toContain("12-layer model of width 32 (154,000 parameters)");
    expect(summary).toContain("may not carry over to large models");
  });

  test("goes by each seed's difference, and not by whether the ranges overlap", () => {
    const withGaps = (gaps: number[]) =>
      lab.comparePlacements(
        cellsOf({ pre, sandwich: pre }).map((cell) => ({
          ...cell,
          heldOutLoss: cell.heldOutLoss + 0.1 * cell.value + cell.panel * gaps[cell.value],
        })),
      );
    const steady = withGaps([-0.052, -0.05, -0.048]);
    expect(steady.ranking[0].best.max).toBeGreaterThan(steady.ranking[1].best.min);
    expect(steady).toMatchObject({ clearWinner: true, summary: expect.stringContaining("the gap is 0.050 ± 0.005") });
    const erratic = withGaps([-0.1, 0.02, -0.07]);
    expect(erratic).toMatchObject({ clearWinner: false, summary: expect.stringContaining("no clear difference") });
  });

  test("a working range needs every seed, and does not jump a gap", () => {
    const [{ workingRange, rates }] = lab.comparePlacements(
      cellsOf({ pre: [2.5, 2.87, 2.4, 2.6, Number.NaN] }),
    ).ranking;
    expect(rates.map((rate) => rate.learning)).toEqual([3, 2, 3, 3, 0]);
    expect(workingRange).toEqual({ from: 1e-2, to: 3e-2 });
  });

  test("says when a best rate is at the edge, and when a placement never learns", () => {
    const never = RATES.map(() => 3.1);
    const { ranking, summary } = lab.comparePlacements(cellsOf({ pre: never, post: [2.3, 2.5, 3.1, 3.1, 3.1] }));
    expect(ranking[1]).toMatchObject({ placement: "pre", best: null, workingRange: null });
    expect(summary).toMatch(/Pre-norm had no rate at which every seed learnt.*Post-norm the best rate is at an end/i);
    expect(lab.comparePlacements(cellsOf({ pre: never, post: never }))).toMatchObject({
      clearWinner: false,
      summary: expect.stringMatching(/^No placement learnt/),
    });
  });

  test("takes real cells in any order", async () => {
    const options = { ...shared, text: "abcdefg".repeat(100), steps: 30, learningRates: [1e-6, 1e-2], axis: "seed" };
    const cells = await collect(lab.stability({ ...options, model: { ...shared.model, layers: 1 } }));
    const comparison = lab.comparePlacements(cells);
    expect(comparison.ranking.map(({ workingRange }) => workingRange)).toEqual(Array(2).fill({ from: 1e-2, to: 1e-2 }));
    expect(lab.comparePlacements(cells.toReversed())).toEqual(comparison);
  });

  test("gives no length for runs that all overflowed", () => {
    const { summary } = lab.comparePlacements(cellsOf({ pre: RATES.map(() => Number.NaN) }));
    expect(summary).toContain("trained until it overflowed on each of 3 seeds");
  });

  test("takes cells that were saved as JSON, overflows included", () => {
    const cells = cellsOf({ pre, post: [2.5, 2.3, 3.1, 3.1, Number.NaN] });
    expect(lab.comparePlacements(JSON.parse(JSON.stringify(cells)))).toEqual(lab.comparePlacements(cells));
  });

  test.each([
    [{ layers: 2 }, "layers"],
    [{ letterFrequencyLoss: 2 }, "letterFrequencyLoss"],
    [{ losses: [4, 3, 2] }, "steps"],
    [{ placement: "mix" }, "the placement of panel 0"],
  ])("refuses a cell from another grid, with %o", (change, what) => {
    const [first, ...rest] = cellsOf({ pre, post: pre });
    expect(() => lab.comparePlacements([{ ...first, ...change }, ...rest])).toThrow(`one grid, but differ in ${what}:`);
  });

  test("refuses part of a grid, one seed, or another axis", async () => {
    const cells = cellsOf({ pre, post: pre });
    expect(() => lab.comparePlacements(cells.slice(1))).toThrow("each of the grid's 30 cells once, got 29");
    expect(() => lab.comparePlacements(cells.filter((cell) => cell.value === 0))).toThrow("two seeds or more");
    const byDepth = await collect(lab.stability(small));
    expect(() => lab.comparePlacements(byDepth)).toThrow('cells[0].axis must be "seed", got "layers"');
  });
});

test("a grid builds no model before it is started", async () => {
  const fresh = await load();
  const before = fresh.memory().reserved;
  const model = { layers: 256, width: 128 };
  expect(fresh.estimate({ model, batchSize: 4 }).bytes).toBeGreaterThan(10 * before);
  fresh.stability({ text: mobyDick, model: { width: model.width }, values: [1, model.layers] });
  expect(fresh.memory().reserved).toBeLessThan(2 * before);
});
