// The train view, and the stability view's free axes, without a browser.
import { defaultText, modelOptions } from "normlab";
import { describe, expect, test } from "vitest";
import { reach } from "../../web/kit/training/chains.ts";
import { overrides } from "../../web/kit/training/overrides.ts";
import { openRun } from "../../web/views/train/jobs.ts";
import { optionsOfRun } from "../../web/views/train/options.ts";
import { present } from "../../web/views/train/present.ts";
import { Race } from "../../web/views/train/race.ts";
import { thinned } from "../../web/views/train/records.ts";
import { describeRuns } from "../../web/views/train/run-looks.ts";
import { formatRuns } from "../../web/views/train/run-text.ts";
import { fileName, openSavedRun } from "../../web/views/train/saved-run.ts";
import { jobs } from "../../web/widget/runtime.ts";
import { ThisThread } from "../../web/workers/thread.ts";
import { createWork } from "../../web/workers/work.ts";
import { simd as lab } from "./engines.ts";
import { readAttributes, runView } from "./run-view.ts";

const TINY = { view: "train", layers: "2", width: "8", context: "12", "batch-size": "2", steps: "6" };
const model = { layers: 2, width: 8, context: 12 };
const race = (attributes: object) => runView(lab, { ...TINY, ...attributes });
const settingsOf = (attributes: object) => readAttributes(lab, { ...TINY, ...attributes }).settings;

async function trained(options: object, until = Number.POSITIVE_INFINITY) {
  const run = lab.train({ model, steps: 6, batchSize: 2, monitor: true, ...options });
  for await (const { step } of run) if (step === until) break;
  return run;
}

describe("a run's own options", () => {
  test("cover every option of a model and of its training", async () => {
    using run = await trained({ text: defaultText });
    const renamed = { hidden: "ffnWidth", learningRate: "rate", betas: "beta1" };
    const all = [...Object.keys(modelOptions), ...Object.keys(run.options)].map((name) => renamed[name] ?? name);
    expect(all.filter((key) => !(key in overrides))).toEqual(["placement", "monitor"]);
  });

  test("give the run of lab.train, however long the others are", async () => {
    const own = "post optimizer=sgd momentum=0.5 zLoss=0.01 layers=3 qk-norm eps=0.001 tied-head=true steps=4 seed=7";
    const { result, figure } = await race({ runs: `pre; ${own}` });
    const config = { ...model, placement: "post", layers: 3, qkNorm: true, eps: 0.001, tiedHead: true, seed: 7 };
    const training = { optimizer: "sgd", momentum: 0.5, zLoss: 0.01, steps: 4, seed: 7 };
    using run = await trained({ text: defaultText, model: config, ...training });
    expect(result).toMatchObject({ step: 6, finished: true });
    expect(result.runs[1].losses).toEqual(run.history.map(({ loss }) => loss));
    expect(result.runs[1].monitors).toEqual(run.history.map(({ step, monitor }) => ({ step, ...monitor })));
    expect(figure.table().rows.at(-1).slice(3)).toEqual([null, null]);
  });

  test.each([
    ["pre layers=1; pre layers=2", ["Pre-norm with 1 layer", "Pre-norm with 2 layers"]],
    ["post; post optimizer=muon warmup=0", ["Post-norm", "Post-norm with Muon without warm-up"]],
    ["pre qk-norm; pre positions=none", ["Pre-norm with QK-norm", "Pre-norm without positions"]],
    ["pre norm=rms z-loss=1e-4; post norm=rms", ["Pre-norm with z-loss 0.0001", "Post-norm"]],
    ["pre schedule=cosine; pre clip=off", ["Pre-norm with cosine schedule", "Pre-norm without gradient clipping"]],
  ])("are named where they differ: %s", (runs, labels) => {
    const parsed = settingsOf({ runs }).runs;
    expect(describeRuns(parsed).map(({ label }) => label)).toEqual(labels);
    expect(settingsOf({ runs: formatRuns(parsed) }).runs).toEqual(parsed);
  });

  test.each([
    ["pre optimiser=muon", /did you mean "optimizer"/],
    ["pre layers", /layers= with a value/],
    ["pre rate=1 learning-rate=2", /at most once/],
    ["pre beta1=1", /run 1\): beta1 must be a number from 0 to/],
  ])("%s is refused", (runs, message) => {
    expect(() => settingsOf({ runs })).toThrow(message);
  });
});

test("induction has RoPE and 800 steps unless told otherwise", () => {
  const read = (attributes) => readAttributes(lab, { view: "train", task: "induction", ...attributes }).settings;
  expect(read({})).toMatchObject({ steps: 800, positions: "rope" });
  expect(read({ steps: "400", positions: "learned" })).toMatchObject({ steps: 400, positions: "learned" });
});

test("a race on induction charts the run's accuracy, and marks its guesses", async () => {
  const { result, figure } = await race({ task: "induction", runs: "pre" });
  using run = await trained({ task: "induction" });
  const [own] = result.runs;
  expect(own.accuracies).toEqual(run.history.map(({ accuracy }) => accuracy));
  expect(own.guesses.at(-1)).toEqual({ step: 6, ...run.guesses() });
  expect(figure.caption).toContain(`stalled at an accuracy of ${run.accuracy().toFixed(2)}`);
  expect(figure.caption).not.toMatch(/letter/i);
  expect(figure.panels.map(({ title }) => title)).toEqual(
    expect.arrayContaining(["Accuracy", "Guesses on a fresh sequence, at step 6"]),
  );
  expect(figure.code()).not.toMatch(/\btext\b/);
});

test("a race on chains has the task's recipe, and charts its accuracy by links", async () => {
  const { settings } = readAttributes(lab, { view: "train", task: "chains" });
  using plain = lab.train({ task: "chains" });
  using viewed = lab.train(optionsOfRun(settings, { placement: "pre" }));
  expect([viewed.options, viewed.config]).toEqual([plain.options, plain.config]);

  const { result, figure } = await race({ task: "chains", chains: "2", runs: "pre" });
  using run = await trained({ task: "chains", chains: 2 });
  expect(result.runs[0].heldOut.at(-1).byLinks).toEqual(run.accuracyByLinks());
  expect(figure.panels.map(({ title }) => title)).toContain("Accuracy by the number of links, at step 6");
  expect(figure.caption).toContain("With over 90% accuracy, Pre-norm follows 0 links.");
});

test.each([
  [[1, 0.95, 0.9, 1], "2 links"],
  [[1, 1, 1, 0], "3 links or more"],
  [[Number.NaN], "0 links"],
])("accuracies of %j reach %s, where too few positions have four", (accuracies, words) => {
  const byLinks = accuracies.map((accuracy, at) => ({ links: at + 1, accuracy, positions: at < 3 ? 50 : 5 }));
  expect(reach(byLinks)).toBe(words);
});

test("the caption says who has beaten the table of letter pairs", async () => {
  // After an "a", only the letter before it tells what comes next.
  const { figure, result } = await race({
    text: "aab".repeat(200),
    steps: "150",
    runs: "pre rate=0.01; pre rate=1e-9",
  });
  expect(result.runs[0].letterPairLoss).toBeCloseTo((2 / 3) * Math.LN2, 1);
  expect(figure.caption).toMatch(
    /letter pairs gives 0\.4\d on held-out text, and Pre-norm at rate 0\.01 has beaten it/,
  );
  const sweep = result.runs.map(({ finalLoss }) => finalLoss.toFixed(2));
  expect(figure.panels.at(-1).summary).toContain(`Pre-norm: ${sweep[1]} at 10⁻⁹`);
});

test.each([400, 5000, 100_000])("of %i steps' monitors under 400 are kept, whatever the pace", (steps) => {
  const all = Array.from({ length: steps }, (_, index) => ({ step: index + 1 }));
  let kept = [];
  for (let from = 0; from < steps; from += 37) kept = thinned([...kept, ...all.slice(from, from + 37)], steps);
  expect(kept).toEqual(thinned(all, steps));
  expect(kept.length).toBeLessThan(400);
  expect([kept[63].step, kept.at(-1).step]).toEqual([64, steps]);
});

describe("a saved run", () => {
  const thread = new ThisThread(jobs, async () => lab);
  const work = createWork(
    { cores: 1, lend: (_purpose, _signal, use) => use(thread) },
    new AbortController().signal,
    () => true,
  );
  const open = (bytes, attributes = {}) =>
    openSavedRun(new File([bytes], "a.safetensors"), settingsOf(attributes), work, new AbortController().signal);

  test.each([
    [{ text: defaultText, model: { ...model, placement: "post" }, warmup: 3 }, "post"],
    [{ task: "induction", optimizer: "muon", model: { ...model, seed: 4, eps: 0.01 } }, "pre weight-seed=4 eps=0.01"],
    [{ task: "chains", chains: 5 }, "pre"],
    [
      { text: defaultText, model: { ...model, placement: { program: "x = x + F(x)", name: "Mine" } } },
      "Mine {x = x + F(x)}",
    ],
  ])("goes on to the end of one that never stopped, under settings that give the same", async (options, runs) => {
    using whole = await trained(options);
    using half = await trained(options, 3);
    const { race, changes } = await open(half.save(), { layers: "5", runs: "pre; post", steps: "99" });
    const settings = { ...settingsOf({}), ...changes };
    expect([race.result.step, formatRuns(changes.runs)]).toEqual([3, runs]);
    const losses = whole.history.map(({ loss }) => loss);
    expect((await race.advance(settings, 99)).runs[0]).toMatchObject({ losses, monitors: { length: 6 } });
    race.close();
    using again = await trained({ ...optionsOfRun(settings, settings.runs[0]) });
    expect(again.history.map(({ loss }) => loss)).toEqual(losses);
  });

  test("that had ended gets as many steps again, unless its schedule has run out", async () => {
    for (const [schedule, steps] of [
      ["constant", 12],
      ["cosine", 6],
    ]) {
      using run = await trained({ text: defaultText, schedule });
      const { race, changes } = await open(run.save());
      expect([changes.steps, race.result.finished]).toEqual([steps, steps === 6]);
      race.close();
    }
  });

  test("is refused with the cause, and leaves no model behind", async () => {
    using run = await trained({ text: defaultText }, 2);
    using onTokens = await trained({ tokens: { ids: Array(99).fill(1), vocab: 2 } }, 2);
    const flipped = run.save().map((byte, at, { length }) => (at === length - 9 ? byte ^ 1 : byte));
    const before = lab.memory().used;
    await expect(open(flipped)).rejects.toThrow(/damaged.*checksum/);
    await expect(open(lab.toSafetensors(run))).rejects.toThrow("weights alone");
    await expect(open(onTokens.save())).rejects.toThrow("token ids");
    await expect(open(run.save(), { text: "other ".repeat(30) })).rejects.toThrow(
      /not what this run was trained on.*under More/,
    );
    expect(lab.memory().used).toBe(before);
  });

  test.each(["constant", "cosine"])(
    "follows a change of its steps under a %s schedule, as its call does",
    async (schedule) => {
      const [before, after] = ["6", "9"].map((steps) => settingsOf({ runs: "pre", schedule, steps }));
      const race = new Race(work);
      await race.advance(before, 4);
      expect(race.canFollow(settingsOf({ runs: "pre", steps: "3" }))).toBe(false);
      expect(await race.advance(after, 0)).toMatchObject({ step: 4, finished: false });
      const result = await race.advance(after, 99);
      race.close();

      const figure = present(result, after, () => {});
      const printed = [];
      const call = figure.code().replace(/const .*import\("normlab"\);/, "");
      await new (async () => {}).constructor("lab", "text", "console", call)(lab, defaultText, {
        log: (...all) => printed.push(all),
      });
      expect(printed[0].slice(-2)).toEqual([result.runs[0].heldOut.at(-1).loss, result.runs[0].losses]);
      expect([result.step, result.finished]).toEqual([9, true]);
      expect(figure.caption.includes("the schedule for 6 steps up to step 4")).toBe(schedule === "cosine");
    },
  );

  test("holds the step that its name says", async () => {
    const race = new Race(work);
    await race.advance(settingsOf({ runs: "pre" }), 4);
    const { step, content } = await race.file(0, "run");
    race.close();
    expect([step, (await lab.loadWeights(content)).run.step]).toEqual([4, 4]);
    expect(fileName("../Mine: <b> at rate 10⁻⁹", 4, "run")).toBe("mine-b-at-rate-10−9-step-4.run.safetensors");
  });
});

describe("a grid of any two options", () => {
  const grid = (attributes) =>
    runView(lab, { ...TINY, view: "stability", mode: "any", placements: "post", ...attributes });

  test("names them, and trains the runs of lab.train", async () => {
    const axes = { rows: "z-loss", "row-values": "0,0.1", columns: "ffn-width", "column-values": "4,8" };
    const { result, figure } = await grid({ ...axes, "learning-rate": "0.02", cell: "post,4,0.1" });
    const own = { model: { ...model, placement: "post", hidden: 4 }, zLoss: 0.1, learningRate: 0.02 };
    using run = await trained({ text: defaultText, ...own });
    const cell = result.cells.find(({ value, column }) => value === 0.1 && column.value === 4);
    expect(cell.losses).toEqual(run.history.map(({ loss }) => loss));
    expect(figure.table().columns.slice(1, 3)).toEqual(["Z-loss", "Feed-forward width"]);
    expect(figure.panels.map(({ title }) => title).slice(1)).toEqual([
      "Training loss at feed-forward width 4, z-loss 0.1",
      "Post-norm: final training loss by feed-forward width",
    ]);
  });

  test.each([
    [{ rows: "rate" }, /both “Learning rate”/],
    [{ rows: "layers", "row-values": "1.5" }, /Each value of “Layers” must be an integer/],
    [{ rows: "widht" }, /did you mean "width"/],
  ])("refuses %o before the start", (attributes, message) => {
    expect(() => settingsOf({ view: "stability", mode: "any", autoplay: "", ...attributes })).toThrow(message);
  });
});

test("a race evaluates its run no more often for being advanced in short rounds", async () => {
  async function evaluations(stepsPerRound: number) {
    let count = 0;
    const train = (options) => {
      const run = lab.train(options);
      return Object.create(run, { evaluate: { value: () => ++count && run.evaluate() } });
    };
    const context = { lab: { ...lab, train }, signal: new AbortController().signal, pause: async () => {} };
    const session = openRun({ text: defaultText, steps: 80, model: { layers: 1, width: 8, heads: 1 } }, context);
    for (let target = stepsPerRound; target <= 80; target += stepsPerRound)
      await session.advance({ target, steps: 80 }, context);
    session.dispose();
    return count;
  }
  expect([await evaluations(1), await evaluations(80)]).toEqual([21, 21]);
});
