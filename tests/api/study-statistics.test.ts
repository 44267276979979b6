import { findings } from "normlab";
import { describe, expect, test } from "vitest";
import { rowsOf } from "../../bindings/js/study/rows.ts";
import { dataError, holm, mean, pairedDifference } from "../../bindings/js/study/statistics.ts";
import { criticalT, twoSidedP } from "../../bindings/js/study/student.ts";
import { simd as lab } from "./engines.ts";
import fixture from "./fixtures/statistics.json";

test.each(fixture.student)("the t distribution with $freedom degrees is SciPy's", ({ freedom, critical, ps }) => {
  expect(criticalT(0.05, freedom)).toBeCloseTo(critical, 11);
  for (const [t, p] of ps) expect(twoSidedP(-t, freedom) / p).toBeCloseTo(1, 10);
  expect([0, Number.POSITIVE_INFINITY, Number.NaN].map((t) => twoSidedP(t, freedom))).toEqual([1, 0, Number.NaN]);
});

test("paired intervals and p-values are SciPy's", () => {
  for (const { losses, baseline, low, high, p } of fixture.paired) {
    const ours = pairedDifference(losses, baseline);
    expect(ours).toMatchObject({ low: expect.closeTo(low, 11), high: expect.closeTo(high, 11) });
    expect(ours.p / p).toBeCloseTo(1, 9);
  }
});

test("Holm's correction is that of statsmodels, and a comparison that failed counts among the others", () => {
  for (const { ps, corrected } of fixture.holm) expect(holm(ps)).toEqual(corrected);
  expect(holm([0.02, Number.NaN, 0.25])).toEqual([0.06, Number.NaN, 0.5]);
});

test("equal losses are no difference, and a constant gap is a certain one", () => {
  expect(pairedDifference([1, 2], [1, 2])).toMatchObject({ low: 0, high: 0, p: 1 });
  expect(pairedDifference([1.5, 2.5], [1, 2])).toMatchObject({ low: 0.5, high: 0.5, p: 0 });
});

test("a rank is shared by those with no clear gap to its best", () => {
  const seeds = (...gaps: number[]) => gaps.map((gap, seed) => seed + gap);
  const table = [seeds(0, 0, 0), seeds(0.1, -0.1, 0.03), seeds(0.05, 0.052, 0.048), seeds(0.06, 0.05, 0.05)];
  expect(findings.pairedRanks(table)).toEqual([1, 1, 3, 3]);
  expect(() => findings.pairedRanks([[1, 2], [1]])).toThrow("two seeds or more, and as many for each");
});

describe("on simulated runs", () => {
  let state = 1;
  const uniform = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const times = (length: number, make) => Array.from({ length }, (_, index) => make(index));
  const STUDIES = 2000;
  /** Three standard errors of a share of 5% among so many. */
  const NOISE = 3 * Math.sqrt((0.05 * 0.95) / STUDIES);

  /** As in real runs, a seed moves all wirings together, and by far more than they differ. */
  function simulated(gaps: number[], depths: number, seeds: number) {
    const luck = times(seeds, () => 0.1 * normal());
    const stateOf = (gap: number, layers: number) => ({
      row: { wiring: {}, layers },
      best: {},
      ready: [],
      rates: [],
      done: luck.map((shared) => ({ stage: "test", loss: 2 + shared + gap + 0.01 * normal() })),
    });
    const states = gaps.flatMap((gap) => times(depths, (layers) => stateOf(gap, layers)));
    return rowsOf(states, depths).slice(depths);
  }
  const share = (holds: () => boolean) => mean(times(STUDIES, holds).map(Number));

  test.each([
    [2, 1, 2],
    [2, 1, 5],
    [4, 3, 3],
  ])("of %i equal wirings at %i depths on %i seeds, at most 5% of studies name a winner", (wirings, depths, seeds) => {
    const named = share(() =>
      simulated(Array(wirings).fill(0), depths, seeds).some((row) => row.verdict !== "unclear"),
    );
    expect(Math.abs(named - 0.05)).toBeLessThan(NOISE);
  });

  test.each([2, 5])("the intervals of %i seeds cover the true gap in 95%", (seeds) => {
    const covered = share(() => simulated([0, 0.02], 1, seeds).every(({ low, high }) => low < 0.02 && high > 0.02));
    expect(Math.abs(covered - 0.95)).toBeLessThan(NOISE);
  });

  test("more seeds make a true finding more likely", () => {
    const found = (seeds: number) => share(() => simulated([0, -0.02], 1, seeds)[0].verdict === "better");
    expect(found(3)).toBeLessThan(0.4);
    expect(found(10)).toBeGreaterThan(0.95);
  });

  test("comparePlacements names a winner among equals in at most 5%", () => {
    const { plan } = lab.stability({ task: "induction", learningRates: [0.01, 0.02], axis: "seed" });
    const rest = { verdict: "learning", losses: [1], letterFrequencyLoss: 3, layers: 1, width: 8, parameterCount: 1 };
    const cells = () => plan.map((cell) => ({ ...cell, ...rest, heldOutLoss: 2 + cell.value / 10 + 0.01 * normal() }));
    expect(share(() => lab.comparePlacements(cells()).clearWinner)).toBeLessThan(0.05 + NOISE);
  });

  test("the test data's error is what the folds share over the seeds", () => {
    const errorWith = (spread: number) => {
      const folds = times(8, () => spread * normal());
      const table = (shared: number) => times(5, () => folds.map((fold) => shared * fold + 0.01 * normal()));
      return dataError(table(1), table(0));
    };
    const rootMeanSquare = (spread: number) => Math.sqrt(mean(times(500, () => errorWith(spread) ** 2)));
    expect(rootMeanSquare(0.02) / (0.02 / Math.sqrt(8))).toBeCloseTo(1, 1);
    expect(rootMeanSquare(0)).toBeLessThan(0.0015);
  });
});
