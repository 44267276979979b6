import {
  type Lab,
  defaultText as mobyDick,
  NormlabError,
  type TrainingPoint,
  type TrainingRun,
  type TrainOptions,
} from "normlab";
import { describe, expect, test } from "vitest";
import { engines, simd } from "./engines.ts";

const model = { layers: 2, width: 16, heads: 2, context: 8 };
const tiny = { model, text: mobyDick.slice(0, 4000), steps: 12, batchSize: 2 };

async function advance(run: TrainingRun, steps = Number.POSITIVE_INFINITY): Promise<TrainingPoint[]> {
  const points: TrainingPoint[] = [];
  for await (const point of run) if (points.push(point) === steps) break;
  return points;
}

async function trained(lab: Lab, options: Partial<TrainOptions> = {}) {
  const run = lab.train({ ...tiny, ...options, model: { ...model, ...options.model } });
  const initial = run.parameters();
  const points = await advance(run);
  const parameters = run.parameters();
  run.dispose();
  return { points, initial, parameters, losses: points.map(({ loss }) => loss) };
}

function refusal(call: () => unknown): NormlabError {
  try {
    call();
  } catch (error) {
    if (error instanceof NormlabError) return error;
    throw error;
  }
  throw new Error("Nothing was refused.");
}

describe("the schedule", () => {
  const ratesOf = async (options) => (await trained(simd, options)).points.map((point) => point.learningRate);
  const closeTo = (values: number[]) => values.map((value) => expect.closeTo(value, 12));

  test("counts steps from 1, at a constant rate", async () => {
    const { points } = await trained(simd, { steps: 3, learningRate: 0.01 });
    expect(points).toMatchObject([1, 2, 3].map((step) => ({ step, learningRate: 0.01, diverged: false })));
  });

  test("warms up linearly", async () => {
    const rates = await ratesOf({ steps: 6, warmup: 4, learningRate: 0.008 });
    expect(rates).toEqual(closeTo([0.002, 0.004, 0.006, 0.008, 0.008, 0.008]));
  });

  test("follows a cosine to zero after the warm-up", async () => {
    const rates = await ratesOf({ steps: 5, warmup: 2, learningRate: 0.008, schedule: "cosine" });
    expect(rates).toEqual(closeTo([0.004, 0.008, 0.006, 0.002, 0]));
  });

  test("as a trapezoid, stays level and then falls to zero over the last 30% of the steps", async () => {
    const rates = await ratesOf({ steps: 10, warmup: 2, learningRate: 0.006, schedule: "trapezoid" });
    expect(rates).toEqual(closeTo([3, 6, 6, 6, 6, 6, 6, 4, 2, 0].map((rate) => rate / 1000)));
    const allWarmup = await ratesOf({ steps: 10, warmup: 20, learningRate: 0.02, schedule: "trapezoid" });
    expect(allWarmup).toEqual(closeTo([1, 2, 3, 4, 5, 6, 7, 8, 20 / 3, 0].map((rate) => rate / 1000)));
  });

  test.each([3, 6])("stays on the ramp if a warm-up of %i steps fills the run", async (warmup) => {
    const rates = await ratesOf({ steps: 3, warmup, learningRate: 0.006, schedule: "cosine" });
    expect(rates).toEqual(closeTo([1, 2, 3].map((step) => (0.006 * step) / warmup)));
  });

  test("is the rate that Adam applies", async () => {
    // Adam's first step moves every weight that has a gradient by the rate.
    const { initial, parameters } = await trained(simd, { steps: 1, warmup: 4, learningRate: 0.008 });
    expect(Math.abs(parameters["head.weight"].data[0] - initial["head.weight"].data[0])).toBeCloseTo(0.002, 5);
  });
});

describe("a comparison is fair", () => {
  test.each(["post", "none", "sandwich", "mix"])("%s starts from pre-norm's matrices", async (placement) => {
    const [pre, other] = await Promise.all([trained(simd), trained(simd, { model: { placement } })]);
    const matrices = Object.keys(pre.initial).filter((name) => pre.initial[name].shape.length === 2);
    expect(matrices).toHaveLength(3 + 6 * model.layers);
    for (const name of matrices) expect(other.initial[name], name).toEqual(pre.initial[name]);
  });

  test("placements see the same batches", async () => {
    // With their branches at zero, these three compute one function, so only a batch could set their losses apart.
    const placements = ["rezero", { branchScale: 0 }, { inputNorm: true, branchScale: 0 }];
    const [first, ...others] = await Promise.all(
      placements.map((placement) => trained(simd, { model: { placement, finalNorm: false }, learningRate: 1e-12 })),
    );
    expect(new Set(first.losses).size).toBe(tiny.steps);
    for (const { losses } of others) expect(losses).toEqual(first.losses.map((loss) => expect.closeTo(loss, 5)));
  });

  test("seed draws the batches, and model.seed the weights", async () => {
    const [base, batches] = [await trained(simd), await trained(simd, { seed: 1 })];
    expect(batches.initial).toEqual(base.initial);
    expect(batches.losses).not.toEqual(base.losses);
    expect((await trained(simd, { model: { seed: 1 } })).initial).not.toEqual(base.initial);
  });
});

describe.each(engines)("on $build", (lab) => {
  test("a seed always gives the same losses", async () => {
    const first = await trained(lab);
    await trained(lab, { model: { width: 24 }, batchSize: 5 });
    expect(await trained(lab)).toEqual(first);
  });

  test("pausing, looking at the run and training another change nothing", async () => {
    const [run, other] = [lab.train(tiny), lab.train({ ...tiny, seed: 7 })];
    expect(await advance(run, 5)).toHaveLength(5);
    expect(run.history).toHaveLength(5);
    run.evaluate();
    run.profile();
    run.sample({ length: 20 });
    await advance(other, 3);
    expect((await advance(run))[0].step).toBe(6);
    expect(run.history).toEqual((await trained(lab)).points);
    expect(await advance(run)).toEqual([]);
    run.dispose();
    other.dispose();
  });

  test("a run that overflows ends as diverged and keeps its history", async () => {
    const run = lab.train({ ...tiny, model: { ...model, placement: "none" }, learningRate: 1e12, steps: 100 });
    const points = await advance(run);
    const last = points.at(-1);
    expect(points.length).toBeGreaterThan(1);
    expect(points.filter((point) => point.diverged)).toEqual([last]);
    expect(Number.isFinite(last.loss + last.gradientNorm)).toBe(false);
    expect(run.diverged).toBe(true);
    expect(run.history).toEqual(points);
    expect(await advance(run)).toEqual([]);
    expect(lab.verdict(run).verdict).toBe("diverged");
    run.dispose();
  });

  test("a model that overflows writes nothing", () => {
    using run = lab.train({ ...tiny, model: { ...model, placement: "none", layers: 40, initGain: 100 } });
    expect([run.evaluate(), run.sample({ prompt: tiny.text[0] })]).toEqual([Number.NaN, ""]);
  });

  test("a model learns a repeating text, and writes it", async () => {
    const run = lab.train({ ...tiny, text: "abcdefg".repeat(100), steps: 80, learningRate: 0.01 });
    expect(run.evaluate()).toBeGreaterThan(1.5);
    await advance(run);
    expect(run.evaluate()).toBeLessThan(0.05);
    expect(run.sample({ prompt: "abc", length: 12, temperature: 0.1 })).toContain("defgabcdefga");
    run.dispose();
  });
});

describe("clipping and decay", () => {
  test("a clip above every gradient changes nothing", async () => {
    expect(await trained(simd, { clip: 1e6 })).toEqual(await trained(simd));
  });

  test("a clip far below Adam's epsilon holds the weights still, and the norm is reported unclipped", async () => {
    const [clipped, free] = [await trained(simd, { clip: 1e-14, steps: 1 }), await trained(simd, { steps: 1 })];
    const moved = ({ initial, parameters }) =>
      Math.abs(parameters["head.weight"].data[0] - initial["head.weight"].data[0]);
    expect(moved(free)).toBeGreaterThan(1e-3);
    expect(moved(clipped)).toBeLessThan(1e-7);
    expect(clipped.points[0].gradientNorm).toBe(free.points[0].gradientNorm);
  });

  test("decay shrinks matrices by rate × decay, and spares gains and biases", async () => {
    const options = { steps: 1, learningRate: 0.01 };
    const [decayed, plain] = [await trained(simd, { ...options, weightDecay: 5 }), await trained(simd, options)];
    for (const [name, { shape, data }] of Object.entries(plain.initial)) {
      const shrinkage = shape.length === 2 ? 0.05 * data[1] : 0;
      expect(plain.parameters[name].data[1] - decayed.parameters[name].data[1], name).toBeCloseTo(shrinkage, 5);
    }
  });
});

describe("sharing the thread", () => {
  const endless = { ...tiny, steps: 1_000_000 };

  test("a timer can abort a run, which keeps its history", async () => {
    const controller = new AbortController();
    const reason = new Error("enough");
    const run = simd.train({ ...endless, signal: controller.signal });
    await advance(run, 1);
    setTimeout(() => controller.abort(reason));
    await expect(advance(run)).rejects.toBe(reason);
    expect(run.history.length).toBeGreaterThan(0);
    expect(run.evaluate()).toBeGreaterThan(0);
    run.dispose();
  });

  test("no step is taken after an abort", async () => {
    const controller = new AbortController();
    const run = simd.train({ ...endless, signal: controller.signal });
    const loop = async () => {
      for await (const { step } of run) if (step === 3) controller.abort();
    };
    await expect(loop()).rejects.toMatchObject({ name: "AbortError" });
    expect(run.history).toHaveLength(3);
    run.dispose();
  });

  test("a caller who takes one step per loop still lets timers run", async () => {
    const run = simd.train(endless);
    let fired = false;
    setTimeout(() => {
      fired = true;
    });
    while (!fired && run.history.length < 20_000) await advance(run, 1);
    expect(fired).toBe(true);
    run.dispose();
  });
});

describe("dispose", () => {
  test("frees the run's memory, and later calls are refused", async () => {
    await trained(simd);
    const before = simd.memory().used;
    const run = simd.train(tiny);
    await advance(run, 2);
    expect(simd.memory().used).toBeGreaterThan(before);
    run[Symbol.dispose]();
    run.dispose();
    expect(simd.memory().used).toBe(before);
    for (const method of ["evaluate", "profile", "sample", "parameters"])
      expect(refusal(() => run[method]()).code).toBe("disposed");
    await expect(advance(run)).rejects.toMatchObject({ code: "disposed" });
    expect(run.history).toHaveLength(2);
  });
});

describe("the text", () => {
  test("characters are code points, and the baseline is their entropy", () => {
    expect(simd.describeText("a😀a語")).toEqual({
      length: 4,
      distinctCharacters: 3,
      vocabulary: ["a", "語", "😀"],
      letterFrequencyLoss: expect.closeTo(1.5 * Math.LN2, 6),
    });
  });

  test.each(["Зовите меня Измаил. ", "私をイシュメールと呼んでくれ。", "نادني إسماعيل ", "🐋🌊⛵🧭"])(
    "a model learns and writes %s",
    async (phrase) => {
      const run = simd.train({ ...tiny, text: phrase.repeat(40), steps: 60, learningRate: 0.01 });
      await advance(run);
      const sample = [...run.sample({ length: 30 })];
      expect(simd.verdict(run).verdict).toBe("learning");
      expect(sample).toHaveLength(30);
      expect([...phrase]).toEqual(expect.arrayContaining(sample));
      run.dispose();
    },
  );

  test("the last tenth is held out", async () => {
    const run = simd.train({ ...tiny, text: "ab".repeat(450) + "cd".repeat(50), steps: 60, learningRate: 0.01 });
    const points = await advance(run);
    expect(points.at(-1).loss).toBeLessThan(0.05);
    expect(run.evaluate()).toBeGreaterThan(Math.log(4));
    run.dispose();
  });

  test("needs two windows, counted in characters", async () => {
    const enough = 2 * (model.context + 1);
    const textOf = (length: number) => `${"😀".repeat(length - 1)}a`;
    expect((await trained(simd, { text: textOf(enough) })).points).toHaveLength(tiny.steps);
    expect(refusal(() => simd.train({ ...tiny, text: textOf(enough - 1) })).message).toMatch(/^train: text.*18.*17/);
  });

  test("rare characters share a token when there are thousands", async () => {
    const rare = Array.from({ length: 3000 }, (_, index) => String.fromCodePoint(0x4e00 + index)).join("");
    const run = simd.train({ ...tiny, text: `${rare}${"🐋🌊".repeat(50)}` });
    expect(run.text.distinctCharacters).toBe(3002);
    expect(run.config.vocab).toBe(512);
    expect(run.text.vocabulary.slice(-3)).toEqual(["🌊", "🐋", "�"]);
    expect((await advance(run)).at(-1).diverged).toBe(false);
    run.dispose();
  });
});

test.each([
  [{ learningRat: 1 }, /^train: unknown option "learningRat"; did you mean "learningRate"/],
  [{ learningRate: Number.NaN }, /^train: learningRate must be .* got NaN/],
  [{ steps: 2.5 }, /^train: steps must be .* got 2.5/],
  [{ warmup: -1 }, /^train: warmup must be .* got -1/],
  [{ schedule: "cosin" }, /^train: schedule .* did you mean "cosine"/],
  [{ text: undefined }, /^train: text must be/],
  [{ model: { width: 64, heads: 5 } }, /^train: .*heads.*5.*width.*64/],
])("refuses %o", (options, message) => {
  expect(refusal(() => simd.train({ ...tiny, ...options })).message).toMatch(message);
});
