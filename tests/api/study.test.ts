import { setTimeout as sleep } from "node:timers/promises";
import { defaultText } from "normlab";
import { describe, expect, test } from "vitest";
import { simd as lab } from "./engines.ts";
import { bowl, finish, madeUp } from "./study-support.ts";

const text = defaultText.slice(0, 3000);
const small = {
  text,
  model: { width: 8, context: 8 },
  train: { steps: 5, batchSize: 2, learningRate: 0.02 },
  layers: [1],
  seeds: 2,
  wirings: ["pre", "post"],
};
const lossesAt = ({ runs }, stage: string) => runs.filter((run) => run.stage === stage).map(({ loss }) => loss);
const untimed = ({ runs }) => runs.map(({ stepSeconds: _, ...run }) => run);
/** The same characters in another order, so that the vocabulary stays. */
const reversed = (from: number, to: number) =>
  text.slice(0, from) + [...text.slice(from, to)].reverse().join("") + text.slice(to);

describe("the data", () => {
  test("tuning never reads the last tenth, and neither training nor a test the tenth before", async () => {
    const [plain, otherTest] = [await finish(small), await finish({ ...small, text: reversed(2700, 3000) })];
    expect(lossesAt(otherTest, "tune")).toEqual(lossesAt(plain, "tune"));
    expect(lossesAt(otherTest, "test")).not.toEqual(lossesAt(plain, "test"));

    const options = { model: small.model, steps: 200, batchSize: 2 };
    const lossOf = async (part: string, text: string) =>
      (await lab.studyRun({ options: { ...options, text }, part, heldOut: 99 })).loss;
    expect(await lossOf("test", reversed(2400, 2700))).toBe(await lossOf("test", text));
    expect(await lossOf("validation", reversed(2400, 2700))).not.toBe(await lossOf("validation", text));
    expect(await lossOf("test", reversed(2300, 2400))).not.toBe(await lossOf("test", text));
  });

  test("a run on a task is train's run, scored on sequences of its own", async () => {
    const options = { task: "chains", model: { width: 8, layers: 1 }, steps: 3 };
    using run = lab.train(options);
    for await (const _point of run);
    const [validation, tested] = await Promise.all(
      ["validation", "test"].map((part) => lab.studyRun({ options, part, heldOut: 64 })),
    );
    expect(new Set([run.evaluate(), validation.loss, tested.loss]).size).toBe(3);
    expect(tested.loss).toBeCloseTo(run.evaluate(), 1);
    expect(tested.folds.reduce((sum, loss) => sum + loss) / 8).toBeCloseTo(tested.loss, 12);
  });

  test("a test run measures what silencing each block costs", async () => {
    const options = { task: "chains", model: { width: 8, layers: 2 }, steps: 3 };
    using run = lab.train(options);
    for await (const _point of run);
    const { loss, silenced } = await run.depthUse();
    const { silencingCosts } = await lab.studyRun({ options, part: "test", heldOut: 1 });
    expect(silencingCosts).toEqual([silenced[0] - loss, silenced[1] - loss]);
  });

  test("a seed gives every wiring the same batches and matrices", async () => {
    const { rows, limits } = await finish({ ...small, wirings: { pre: "pre", same: "x = x + 1 * F(norm(x))" } });
    expect(rows[1]).toMatchObject({ difference: 0, low: 0, high: 0, verdict: "unclear" });
    expect(limits).toContainEqual(expect.stringContaining("exactly the baseline's losses: same at 1 layer"));
  });
});

describe("the search", () => {
  const searched = async (score) => await finish({ ...small, trainer: madeUp(score) });

  test.each([
    [0.02, [0.01, 0.02, 0.04], 0.02, false],
    [0.08, [0.01, 0.02, 0.04, 0.08, 0.16], 0.08, false],
    [0.01, [0.005, 0.01, 0.02, 0.04], 0.01, false],
    [100, [0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64], 0.64, true],
  ])("for a best rate of %d tries %o", async (best, rates, rate, atEdge) => {
    const { rows, limits } = await searched(({ rate }) => bowl(rate, best));
    expect(rows[0]).toMatchObject({ rates: rates.map((rate) => ({ rate })), rate, atEdge });
    expect(limits.some((limit) => limit.includes("at an edge"))).toBe(atEdge);
  });

  test("tunes on two seeds that no test has, and tests at the chosen rate alone", async () => {
    const { runs } = await searched(({ rate, part }) => bowl(rate, part === "test" ? 0.01 : 0.02));
    const seen = (stage: string, key: string) => [
      ...new Set(runs.filter((run) => run.stage === stage).map((run) => run[key])),
    ];
    expect([seen("tune", "seed"), seen("test", "seed"), seen("test", "rate")]).toEqual([[0, 1], [2, 3], [0.02]]);
  });

  test.each([Number.NaN, 1e9, { loss: 0.5, diverged: true }])("ranks a rate last if a seed gives %o", async (bad) => {
    const { rows, limits } = await searched(({ rate, seed }) => (rate > 0.03 && seed === 1 ? bad : bowl(rate, 1)));
    expect(rows[0].rate).toBe(0.02);
    expect(limits).toContainEqual(expect.stringContaining("2 tuning runs diverged"));
  });

  test("goes down from rates that all diverge", async () => {
    expect((await searched(({ rate }) => (rate > 0.003 ? Number.NaN : bowl(rate, 0.0025)))).rows[0].rate).toBe(0.0025);
  });
});

describe("the result", () => {
  const gaps = { pre: [0, 0, 0], sandwich: [-0.052, -0.05, -0.048], post: [0.1, Number.NaN, 0.1], lns: [3, 4, 5] };
  const score = ({ placement, rate, seed, part }) =>
    bowl(rate, 0.02) + seed / 4 + (part === "test" ? gaps[placement][seed - 2] / (placement === "lns" ? 100 : 1) : 0);
  const options = { ...small, seeds: 3, wirings: Object.keys(gaps), trainer: madeUp(score) };

  test("finds a small gap between seeds that differ by more, and judges only after Holm's correction", async () => {
    const { rows, finding, engine } = await finish(options);
    expect(rows.map(({ verdict }) => verdict)).toEqual([null, "better", null, "worse"]);
    expect(rows[1]).toMatchObject({ difference: expect.closeTo(-0.05, 9), high: expect.closeTo(-0.045032, 6) });
    expect(rows[3].pHolm).toBeCloseTo(2 * rows[3].p, 12);
    expect(finding).toContain("Against pre, sandwich is better at 1 layer (by 0.050 nats).");
    expect(engine).toBe("made up");
    const wider = await finish({ ...options, layers: [1, 2, 3] });
    expect([wider.rows.at(-1).low > 0, wider.rows.at(-1).verdict]).toEqual([true, "unclear"]);
    expect(wider.limits).toContainEqual(expect.stringMatching(/leave out zero.*: lns at 1, 2 and 3 layers\.$/));
  });

  test("gives a row with a diverged test run its count, and no loss, interval or verdict", async () => {
    const { rows, limits } = await finish(options);
    expect(rows[2]).toMatchObject({ diverged: 1, loss: Number.NaN, low: Number.NaN, high: Number.NaN, verdict: null });
    expect(limits).toContainEqual(expect.stringContaining("1 of 3 for post at 1 layer"));
    const againstPost = await finish({ ...options, wirings: ["post", "sandwich"] });
    expect(againstPost.rows[1]).toMatchObject({ diverged: 0, low: Number.NaN, verdict: null });
  });

  test("says first that no run beat the table of letter pairs", async () => {
    const { finding, limits, wirings } = await finish(small);
    expect(finding).toMatch(/^No test run beat a table of letter pairs/);
    expect(limits[0]).toContain(`4 of 4 test runs never beat a table of letter pairs`);
    expect(limits[0]).toContain(wirings[0].letterPairLoss.toFixed(3));
    expect((await finish(options)).finding).not.toContain("letter pairs");
  });

  test("names wirings with more parameters, slower steps or more training", async () => {
    const wirings = { pre: "pre", wide: { hidden: 64 }, slow: "post", long: { steps: 10 } };
    // One run of each is timed too fast, and half of them on a busy machine.
    const seconds = ({ placement, seed }) => (seed === 2 ? 1 : seed % 2 ? 9 : placement === "post" ? 3 : 2);
    const trainer = madeUp((run) => ({ loss: 1, stepSeconds: seconds(run) }));
    const result = await finish({ ...small, wirings, trainer });
    expect(result.finding).toBe("There is no clear difference from pre for wide, slow and long.");
    const limits = result.limits.join("\n");
    expect(limits).toMatch(/more parameters in wide \(1\.\d\d times\)\./);
    expect(limits).toContain("a step takes longer for slow (1.5 times).");
    expect(limits).toContain("context of long differ");
  });

  test("has no verdict until every run is in", async () => {
    const study = lab.study(options);
    expect(study.progress()).toMatchObject({ done: 0, left: 36, mostLeft: 68 });
    for await (const _run of study) if (study.progress().left === 1) break;
    expect(study.result().finished).toBe(false);
    expect(study.result().rows.map(({ verdict }) => verdict)).toEqual(Array(4).fill(null));
    for await (const _run of study);
    expect(study.result().runs).toEqual((await finish(options)).runs);
  });

  test("is the same in whichever order runs end", async () => {
    let [active, most] = [0, 0];
    async function slowly(run) {
      most = Math.max(most, ++active);
      await sleep(run.seed % 2 === 0 ? 4 : 0);
      active--;
      return score(run);
    }
    const [one, three] = [await finish(options), await finish({ ...options, trainer: madeUp(slowly, { jobs: 3 }) })];
    expect(three.trained).not.toEqual(one.trained);
    expect([three.runs, three.rows, most]).toEqual([one.runs, one.rows, 3]);
  });
});

describe("earlier runs", () => {
  test("spare the work, even from JSON, and change no number", async () => {
    const whole = await finish(small);
    const earlier = JSON.parse(JSON.stringify(whole.trained.slice(0, 7)));
    const resumed = await finish({ ...small, earlier });
    expect(resumed.trained).toHaveLength(whole.trained.length - 7);
    expect(untimed(resumed)).toEqual(untimed(whole));
  });

  const options = { ...small, trainer: madeUp(({ rate }) => bowl(rate, 0.02)) };
  test.each([
    ["a new wiring", { wirings: ["pre", "lns", "post"] }, 8],
    ["a new depth", { layers: [2, 1] }, 16],
    ["more seeds", { seeds: 4 }, 4],
    ["other names, and a default spelt out", { wirings: { b: "post", a: { placement: "pre", warmup: 0 } } }, 0],
    ["one wiring's recipe", { wirings: { pre: "pre", post: { placement: "post", warmup: 2 } } }, 8],
    ["other steps", { train: { ...small.train, steps: 6 } }, 16],
    ["another width", { model: { ...small.model, width: 4 } }, 16],
    ["another text of the same length", { text: reversed(0, 9) }, 16],
    ["less held-out data", { heldOut: 8 }, 16],
    ["another engine", { trainer: { ...options.trainer, engine: "other" } }, 16],
  ])("leave, after %s, so much to train", async (_what, change, count) => {
    const { runs } = await finish(options);
    expect((await finish({ ...options, ...change, earlier: runs })).trained).toHaveLength(count);
  });

  test("are found by keys that no release may change", async () => {
    expect((await finish(options)).runs[0].key).toBe("81fdc33bf99643b641c606aa");
  });
});

test("leaves nothing allocated, after an abort or a break too", async () => {
  await finish(small);
  const before = lab.memory().used;
  const endless = { ...small, train: { steps: 1e6 }, signal: AbortSignal.timeout(20) };
  await expect(finish(endless)).rejects.toMatchObject({ name: "TimeoutError" });
  for await (const _run of lab.study(small)) break;
  expect(() => lab.study({ ...small, wirings: ["pre", "pots"] })).toThrow();
  expect(lab.memory().used).toBe(before);
});

test("a trainer's failure stops the other runs, and reaches the caller", async () => {
  const signals = [];
  async function train({ options }, signal: AbortSignal) {
    signals.push(signal);
    if (options.seed === 1) throw new Error("out of disk");
    await sleep(60_000, 0, { signal });
  }
  await expect(finish({ ...small, trainer: { engine: "e", jobs: 2, train } })).rejects.toThrow("out of disk");
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
});

test.each([
  [{ wirings: ["pre"] }, "wirings", /a baseline and from 1/],
  [{ wirings: ["pre", "pots"] }, "wirings[1]", /did you mean "post"/],
  [{ wirings: { a: "pre", b: { program: "x = nrom(x)" } } }, "wirings.b.program", /line 1, column 5/],
  [{ wirings: { a: "pre", b: { warmup: -1 } } }, "wirings.b.warmup", /must be an integer/],
  [{ wirings: { a: "pre", b: { warmpu: 1 } } }, "wirings.b.warmpu", /did you mean "warmup"/],
  [{ wirings: { a: "pre", b: { heads: 3 } } }, "wirings.b.heads", /divide/],
  [{ wirings: { a: "pre", b: { seed: 3 } } }, "wirings.b.seed", /pairs that share a seed/],
  [{ train: { steps: 0 } }, "train.steps", /positive integer/],
  [{ train: { learningRate: 0 } }, "train.learningRate", /above 0/],
  [{ steps: 10 }, "steps", /did you mean "train.steps"/],
  [{ model: { width: 7 } }, "model.heads", /divide/],
  [{ model: { layers: 2 } }, "model.layers", /layers gives the depths/],
  [{ layers: [2, 2] }, "layers", /twice/],
  [{ seeds: 1 }, "seeds", /from 2/],
  [{ text: text.slice(0, 50) }, "text", /at least 90 characters/],
  [{ task: "chains" }, "task", /one kind of data/],
])("refuses %o before it trains", (change, path, message) => {
  const refusal = { operation: "study", path, message: expect.stringMatching(message) };
  expect(() => lab.study({ ...small, ...change })).toThrow(expect.objectContaining(refusal));
});
