// What the lesson's prose says of each figure, measured at the settings that stand in web/index.html.
// Figures that show one seed are measured on three. The other lesson-*.test.ts and race.test.ts hold the rest.
import { defaultText } from "normlab";
import { describe, expect, test } from "vitest";
import { relaxedSimd as lab } from "../api/engines.ts";
import { readAttributes, runView } from "../api/run-view.ts";
import { page, tries } from "./lesson-figures.ts";

const results = new Map();

/** `only` narrows lists of the figure's, such as its rates, to the entries that a claim is about. */
async function measure(name: string, only: Record<string, string> = {}, laterSeed = 0) {
  const { view, settings } = readAttributes(lab, tries.get(name));
  const attributes = { ...tries.get(name), seed: String(settings.seed + laterSeed) };
  for (const [option, entries] of Object.entries(only)) {
    const key = option.replace(/-(\w)/, (_, letter) => letter.toUpperCase());
    const listed = view.options[key].format(settings[key]).split(/[,;] ?/);
    expect(listed).toEqual(expect.arrayContaining(entries.split(/[,;] ?/)));
  }
  const key = JSON.stringify([name, only, laterSeed]);
  if (!results.has(key)) results.set(key, (await runView(lab, { ...attributes, ...only })).result);
  return results.get(key);
}

const runsOf = async (name: string, only?: Record<string, string>) => (await measure(name, only)).runs;
const meansOf = async (name: string) => (await runsOf(name)).map((run) => run.mean);

/** Runs the tests with the figure's own seed, and with the next two. */
function overSeeds(
  title: string,
  tests: (helpers: { measure: typeof measure; runsOf: typeof runsOf; laterSeed: number }) => void,
): void {
  describe.each([0, 1, 2])(`${title}, seed + %i`, (laterSeed) =>
    tests({
      laterSeed,
      measure: (name, only) => measure(name, only, laterSeed),
      runsOf: async (name, only) => (await measure(name, only, laterSeed)).runs,
    }),
  );
}

const last = (values) => values.at(-1);
const sum = (values: number[]) => values.reduce((total, value) => total + value);

function expectWithin(value: number, low: number, high: number): void {
  expect(value).toBeGreaterThan(low);
  expect(value).toBeLessThan(high);
}

function expectLevel({ magnitudes, sqrtWidth }): void {
  for (const magnitude of magnitudes.slice(1)) expect(magnitude).toBeCloseTo(sqrtWidth, 2);
}

test("every figure offers all its controls, and every prediction gives its reason", () => {
  for (const [name, { controls = "more" }] of tries) expect(controls, name).toMatch(/\bmore$/);
  expect(page.match(/<p data-reason>/g)).toHaveLength(page.match(/<norm-lab-predict/g).length);
});

test("every button's settings are valid, and start without a further click", () => {
  expect(tries.size).toBe(page.match(/<dt[ >]/g).length + 8);
  for (const attributes of tries.values()) {
    expect(readAttributes(lab, attributes).seconds, JSON.stringify(attributes)).toBeLessThan(30);
  }
});

test("each model's link is a valid setting of its figure, and agrees with its row", () => {
  const rows = [...page.matchAll(/"#figure-wiring" data-set="([^"]+)">.*?<td>(.*?)<.*?<td>(.*?)<.*?<td>(.*?)</gs)];
  expect(rows).toHaveLength(9);
  for (const [, query, place, norm, qkNorm] of rows) {
    const set = Object.fromEntries(new URLSearchParams(query.replaceAll("&amp;", "&")));
    const { settings } = readAttributes(lab, { ...tries.get("wiring: Default"), ...set });
    expect(settings).toMatchObject({ norm: norm.toLowerCase(), qkNorm: qkNorm === "Yes" });
    const { program } = lab.catalogue().find(({ name }) => name === set.design);
    expect([/F\(norm\(x\)\)|h = norm\(x\)/, /norm\(F\(/, /norm\(x \+/].map((form) => form.test(program))).toEqual(
      [/Before/, /on the update/i, /After/].map((words) => words.test(place)),
    );
  }
});

test("the prose states no measured number", () => {
  const prose = page.replace(/<[^>]*>/g, " ");
  expect(prose.replace(/sections 3.3 and 3.4|Transformers 5.17/g, "").match(/\d\.\d+|\d ?[%×]/g)).toBeNull();
});

test("the core takes at most twenty minutes, by the rule in docs/teaching.md", async () => {
  const core = page.slice(page.indexOf("<h1>"), page.indexOf('<div class="interlude">'));
  const count = (pattern: RegExp) => core.match(pattern).length;
  const read = [core.replace(/<(nav|noscript|norm-lab)[ >].*?<\/\1>|<[^>]*>/gs, " ")];
  for (const [, id] of core.matchAll(/id="figure-([\w-]+)"/g)) {
    const attributes = tries.get(`${id}: Default`);
    if (attributes.caption !== "none") read.push((await runView(lab, attributes)).figure.caption);
  }
  const seconds = {
    words: (60 * read.join(" ").match(/\S*\w\S*/g).length) / 200,
    figures: 60 * (count(/<figure/g) + count(/Press Play/g)),
    tries: 25 * count(/<dt data-set/g),
    predictions: 20 * count(/<norm-lab-predict/g),
  };
  expect(sum(Object.values(seconds)), JSON.stringify(seconds)).toBeLessThanOrEqual(20 * 60);
});

test("LayerNorm reaches a circle, RMSNorm a sphere and DyT a box, and a longer vector passes less gradient", async () => {
  const probesOf = async (name: string) => (await measure(name)).probes;
  const [layer, rms, dyt] = await Promise.all(
    ["geometry: Default", "norms: Default", "norms: Dynamic Tanh"].map(probesOf),
  );
  for (const [{ output }] of [layer, rms]) expect(Math.hypot(...output)).toBeCloseTo(Math.sqrt(3), 4);
  expect(sum(layer[0].output)).toBeCloseTo(0, 6);
  expect(Math.abs(sum(rms[0].output))).toBeGreaterThan(0.5);
  expect(Math.max(...dyt.flatMap(({ output }) => output.map(Math.abs)))).toBeLessThanOrEqual(1);
  const passed = layer.slice(1).map((probe) => Math.hypot(...probe.passed));
  expect(passed).toEqual(passed.toSorted((a, b) => b - a));
  expect(last(passed)).toBeLessThan(passed[0] / 50);
});

overSeeds("two wirings", ({ measure }) => {
  test("only pre-norm returns its input when the sublayer is silent", async () => {
    const result = await measure("block: Silence the sublayer");
    const [[pre], [post]] = [result.pre.sublayers, result.post.sublayers];
    expect(pre.output).toEqual(pre.input);
    expect(post.output.magnitude).toBeCloseTo(8, 3);
    expect(post.input.magnitude).not.toBeCloseTo(8, 2);
  });

  test("both sums are longer than the input, and post-norm pulls its sum back", async () => {
    const result = await measure("block: Default");
    const [[pre], [post]] = [result.pre.sublayers, result.post.sublayers];
    expect(pre.output.magnitude).toBeGreaterThan(1.05 * pre.input.magnitude);
    expect(post.sum.magnitude).toBeGreaterThan(1.05 * post.input.magnitude);
    expect(post.output.magnitude).toBeLessThan(post.sum.magnitude);
  });
});

test("the block of two sublayers shows the textbook's magnitudes", async () => {
  const { pre, post } = await measure("two-sublayers: Default");
  const wires = [pre.sublayers[0].input, pre.sublayers[1].output, post.sublayers[1].output];
  expect(wires.map(({ magnitude }) => magnitude.toFixed(4))).toEqual(["7.7756", "7.8477", "8.0000"]);
});

overSeeds("the stream grows", ({ measure, runsOf, laterSeed }) => {
  test("over twelve blocks, pre-norm's later updates turn it less, and post-norm's do not", async () => {
    const { result } = await runView(lab, { ...tries.get("walk: Default"), layers: "12", seed: String(laterSeed) });
    const [pre, post] = result.walks.map(({ moves }) => {
      const turns = moves.filter(({ kind }) => kind === "update").map(({ turn }) => turn);
      return sum(turns.slice(-2)) / sum(turns.slice(0, 2));
    });
    expect(pre).toBeLessThan(0.85);
    expect(post).toBeGreaterThan(0.85);
  });

  test("each update is nearly at right angles to the stream, and lengthens it", async () => {
    for (const { start, moves } of (await measure("walk: Default")).walks)
      for (const [at, { kind, length, distance }] of moves.entries()) {
        if (kind !== "update") continue;
        const before = moves[at - 1]?.length ?? start;
        expect(Math.abs(length ** 2 - before ** 2 - distance ** 2) / (2 * before * distance)).toBeLessThan(0.3);
        expect(length).toBeGreaterThan(before);
      }
  });

  test("every one of post-norm's pulls shrinks the stream, and it forgets sooner where it began", async () => {
    const [pre, post] = (await measure("walk: Default")).walks.map(({ moves }) => moves);
    for (const [at, { kind, length }] of post.entries())
      if (kind === "norm") expect(length).toBeLessThan(post[at - 1].length);
    expect(last(post).cosineWithStart).toBeLessThan(last(pre).cosineWithStart);
  });

  test.each(["growth: Default", "growth: A real transformer"])("%s", async (name) => {
    const [pre, post] = await runsOf(name);
    expect(last(pre.magnitudes)).toBeGreaterThan(2 * pre.sqrtWidth);
    expect(pre.afterFinalNorm).toBeCloseTo(pre.sqrtWidth, 2);
    expectLevel(post);
  });

  test("four times the depth roughly doubles it", async () => {
    const [[shallow], [deep, post]] = [await runsOf("growth: Default"), await runsOf("growth: Four times as deep")];
    expect(deep.magnitudes.length - 1).toBe(4 * (shallow.magnitudes.length - 1));
    expectWithin(last(deep.magnitudes) / last(shallow.magnitudes), 1.7, 2.3);
    expectLevel(post);
  });

  test("a longer input ends not much higher, by a far smaller factor", async () => {
    const [[short], [long]] = [await runsOf("growth: Default"), await runsOf("growth: A longer input")];
    const factor = ({ magnitudes }) => last(magnitudes) / magnitudes[0];
    expectWithin(last(long.magnitudes) / last(short.magnitudes), 1, 1.25);
    expect(factor(long)).toBeLessThan(factor(short) / 5);
  });

  test("each term's share shrinks, while the input keeps its length", async () => {
    const { totals, contributions, contributionNorms } = await measure("decomposition: Default");
    const end = totals.length - 1;
    expect(sum(contributions[end])).toBeCloseTo(totals[end], 10);
    for (let term = 0; term <= end / 2; term++)
      expect(contributions[end][term] / totals[end]).toBeLessThan(contributions[term][term] / totals[term]);
    expect(contributionNorms[0]).toBeCloseTo(totals[0], 10);
  });

  test("plain lengths overshoot by far", async () => {
    const { totals, contributionNorms } = await measure("decomposition: Stack plain lengths");
    expect(sum(contributionNorms)).toBeGreaterThan(3 * last(totals));
  });

  test("a late update is as long as the first, but a small share", async () => {
    const { totals, contributions, contributionNorms } = await measure("decomposition: Go deeper");
    expectWithin(last(contributionNorms) / contributionNorms[1], 0.85, 1.15);
    expect(Math.abs(last(last(contributions))) / last(totals)).toBeLessThan(0.05);
  });
});

describe("the gradient's roads", () => {
  const arriving = ({ frames }, roads: string) => frames.map((frame) => frame[roads].boundaries[0]);

  test("the closed branches leave all of pre-norm's gradient, and under a trillionth of post-norm's", async () => {
    const [pre, post] = await runsOf("highway: 1. Close the branches");
    expect(arriving(pre, "closed")).toEqual([1]);
    expect(arriving(post, "closed")[0]).toBeLessThan(1e-12);
    expectWithin(arriving(post, "closed")[0] ** (1 / 192), 0.7, 0.9);
    expectWithin(arriving(post, "open")[0], 0.1, 10);
  });

  const training = async (name: string, changes: Record<string, string>) =>
    (await runView(lab, { ...tries.get(name), ...changes })).result.runs.map((run) => arriving(run, "open"));

  test.each(["0", "1", "2"])("with seed %s, post-norm's first wire starves within twenty steps", async (seed) => {
    const [pre, post] = await training("highway: 3. Train", { seed, steps: "20" });
    expect(last(pre)).toBeGreaterThan(1);
    expect(last(post)).toBeLessThan(post[0] / 30);
  });

  test.each(["0", "1", "2"])("with seed %s, the tolls rise, and the branches repay no more", async (seed) => {
    const { result } = await runView(lab, { ...tries.get("highway: 3. Train"), seed, steps: "20", placements: "post" });
    const [open, closed] = ["open", "closed"].map((roads) => arriving(result.runs[0], roads));
    expect(last(closed)).toBeLessThan(closed[0] / 100);
    expect(last(open) / last(closed)).toBeLessThan((1.5 * open[0]) / closed[0]);
  });

  test.each(["0", "1", "2"])("with seed %s and a warm-up, it thins and then recovers", async (seed) => {
    const [post] = await training("highway: 4. Warm up", { seed, placements: "post" });
    expect(last(post)).toBeGreaterThan(10 * Math.min(...post));
    expectWithin(last(post) / post[0], 0.1, 10);
  });
});

// training-lab.test.ts and experiments.test.ts hold the accuracy of one, two and eight post-norm layers.
overSeeds("induction", ({ measure }) => {
  const stripe = ({ heads }) => Math.max(...heads.flat().map((head) => head.stripe));

  test("with one block, most of the attention misses the stripe, and most guesses are wrong", async () => {
    const end = last((await measure("induction: One block")).frames);
    expect(stripe(end)).toBeLessThan(0.5);
    expect(end.score).toBeLessThan(0.5);
  });

  test("stripes appear as accuracy jumps", async () => {
    const { frames } = await measure("induction: Two blocks");
    for (const frame of frames.filter(({ score }) => score < 0.2)) expect(stripe(frame)).toBeLessThan(0.35);
    expect(last(frames).score).toBeGreaterThan(0.9);
    expect(stripe(last(frames))).toBeGreaterThan(0.5);
  });
});

test.each([0, 1, 2])(
  "on induction with seed %i, eight post-norm layers collapse the tokens, and have no stripe",
  async (seed) => {
    const attributes = { ...tries.get("induction: Eight post-norm blocks"), seed: String(seed), steps: "100" };
    const { similarity, heads } = last((await runView(lab, attributes)).result.frames);
    expect(last(similarity).mean).toBeGreaterThan(0.99);
    for (const { stripe } of last(heads)) expect(stripe).toBeLessThan(0.2);
  },
);

test.each([0, 1, 2])("on induction with seed %i, eight pre-norm layers learn", async (seed) => {
  const { result } = await runView(lab, { ...tries.get("induction: Eight blocks"), seed: String(seed) });
  expect(last(result.frames).score).toBeGreaterThan(0.9);
});

describe("gradients at the start", () => {
  test("post-norm has larger last gradients, collapsed tokens and a larger first update", async () => {
    const [pre, post] = await meansOf("gradients: Default");
    expect(last(post.weightGradient)).toBeGreaterThan(3 * last(pre.weightGradient));
    expect(last(post.tokenSimilarity)).toBeGreaterThan(0.99);
    expect(post.updateSize).toBeGreaterThan(2 * pre.updateSize);
  });

  test("at 96 layers its first gradient has not vanished, but its tokens collapse early", async () => {
    const [{ mean }] = await runsOf("gradients: 96 layers", { placements: "post" });
    expectWithin(mean.weightGradient[0] / last(mean.weightGradient), 0.1, 10);
    expect(mean.tokenSimilarity[24]).toBeGreaterThan(0.99);
  });

  test("with depth, only pre-norm's last gradient falls, and post-norm's first update grows faster", async () => {
    const { fits } = await measure("gradients: Sweep the depth");
    const slopes = (statistic: string) => fits.filter((fit) => fit.statistic === statistic).map(({ slope }) => slope);
    const [[pre, post], updates] = [slopes("lastGradient"), slopes("updateSize")];
    expectWithin(pre, -0.6, -0.4);
    expectWithin(post, -0.15, 0.15);
    expect(updates[1]).toBeGreaterThan(updates[0] + 0.25);
  });

  test("small weights keep its tokens apart, and make its first update the smaller", async () => {
    const [pre, post] = await meansOf("gradients: Small initial weights");
    expect(last(post.tokenSimilarity)).toBeLessThan(0.2);
    expect(post.updateSize).toBeLessThan(pre.updateSize / 2);
  });
});

describe("the race on text", () => {
  /** The first steps of a race are the same whatever its length, since the rate is constant after the warm-up. */
  const opening = async (name: string, steps: number) =>
    (await runView(lab, { ...tries.get(name), steps: String(steps) })).result;

  // race.test.ts trains these to their end, and holds who stalls and who wins.
  test.each([
    ["collapse: Default", [{ placement: "pre" }, { placement: "post" }, { placement: "post", warmup: 200 }]],
    ["collapse: Small initial weights", ["pre", "post"].map((placement) => ({ placement, init: "normal" }))],
  ])("%s runs the module's default race", async (name, expected) => {
    expect(readAttributes(lab, tries.get(name)).settings).toMatchObject({ steps: 400, schedule: "constant" });
    const losses = [];
    for (const { warmup, ...model } of expected) {
      const run = lab.train({ model, text: defaultText, warmup, steps: 4 });
      for await (const _point of run);
      losses.push(run.history.map(({ loss }) => loss));
      run.dispose();
    }
    expect((await opening(name, 4)).runs.map((run) => run.losses)).toEqual(losses);
  });

  overSeeds("with two layers", ({ runsOf }) =>
    test("both learn, and there is little between them", async () => {
      const [pre, post] = await runsOf("collapse: Only two layers");
      expect([pre.verdict, post.verdict]).toEqual(["learning", "learning"]);
      expect(Math.abs(pre.finalLoss - post.finalLoss)).toBeLessThan(0.05);
    }),
  );

  test("at their best rates the two are close, but pre-norm works at a rate at which post-norm does not", async () => {
    const { comparison } = await measure("compare: Default", { rates: "0.003,0.01" });
    const [pre, post] = comparison.ranking.toSorted((a, b) => a.panel - b.panel);
    expect(Math.abs(pre.best.mean - post.best.mean)).toBeLessThan(0.1);
    expect([pre.workingRange.to, post.workingRange.to]).toEqual([0.01, 0.003]);
  });
});

overSeeds("initialisation", ({ measure }) => {
  test("the variance roughly follows its prediction, and grows far less when scaled", async () => {
    const { normal, gpt2 } = await measure("init: Default");
    for (const init of [normal, gpt2])
      expectWithin(last(init.streamVariance) / last(init.predictedVariance), 3 / 4, 4 / 3);
    expectWithin(last(gpt2.streamVariance), 1.5 * gpt2.streamVariance[0], last(normal.streamVariance) / 10);
  });

  test("four times the depth roughly quadruples it, unless it is scaled", async () => {
    const [shallow, deep] = [await measure("init: Default"), await measure("init: Four times as deep")];
    const factor = (init: string) => last(deep[init].streamVariance) / last(shallow[init].streamVariance);
    expectWithin(factor("normal"), 3, 5);
    expectWithin(factor("gpt2"), 0.9, 1.1);
  });
});

overSeeds("where training breaks", ({ measure }) => {
  const verdicts = async (name: string, only: Record<string, string>) =>
    (await measure(`stability: ${name}`, { placements: "post", ...only })).cells
      .toSorted((a, b) => a.value - b.value)
      .map(({ verdict }) => verdict);

  test("post-norm's highest working rate falls with depth, and pre-norm learns beyond it", async () => {
    expect(await verdicts("Default", { depths: "2,4", rates: "0.01" })).toEqual(["learning", "stalled"]);
    expect(await verdicts("Default", { depths: "4,8", rates: "0.003" })).toEqual(["learning", "stalled"]);
    expect(await verdicts("Default", { depths: "8", rates: "0.01", placements: "pre" })).toEqual(["learning"]);
  });

  test.each([
    ["Vary the warm-up", { warmups: "200" }],
    ["Vary the initial weights", { "init-gains": "0.25" }],
  ])("%s: it learns at the depth and rate at which it stalled", async (name, row) => {
    expect(await verdicts(name, { layers: "4", rates: "0.01", ...row })).toEqual(["learning"]);
  });
});

describe("the remedies", () => {
  test("smaller weights also shrink its first update", async () => {
    const update = async (initGain: number) => {
      const model = { placement: "post", layers: 4, width: 32, heads: 2, context: 32, initGain };
      return (await lab.profile({ model, text: defaultText, seeds: 4 })).mean.updateSize;
    };
    expect(await update(0.25)).toBeLessThan((await update(1)) / 2);
  });
});

overSeeds("precision", ({ runsOf }) => {
  test("at an everyday depth both errors are small and alike", async () => {
    const [pre, post] = (await runsOf("precision: Default")).map(({ error }) => last(error));
    expect(Math.max(pre, post)).toBeLessThan(0.02);
    expectWithin(post / pre, 0.8, 1.25);
  });

  test("at a thousand layers pre-norm's rounding adds up, and post-norm is sensitive", async () => {
    const [pre, post] = await runsOf("precision: A thousand layers");
    expect(sum(pre.lostUpdates)).toBeGreaterThan(3 * sum(post.lostUpdates));
    expect(last(post.error)).toBeGreaterThan(10 * last(pre.error));
    expect(last(pre.inputOnlyError)).toBeLessThan(last(pre.error) / 10);
    expect(last(post.inputOnlyError)).toBeGreaterThan(last(post.error) / 2);
  });

  test("huge updates overflow pre-norm in fp16, and nothing else", async () => {
    const overflows = async (name: string) => (await runsOf(name)).map(({ overflowLayer }) => overflowLayer !== null);
    expect(await overflows("precision: Overflow fp16")).toEqual([true, false]);
    expect(await overflows("precision: The same in bf16")).toEqual([false, false]);
  });
});

describe("modern placements", () => {
  const designs = async (name: string) =>
    (await runsOf(`designer: ${name}`, { rivals: "pre" })).map(({ mean }) => mean);

  test("a larger skip scale keeps the tokens apart, and a larger branch scale collapses them sooner", async () => {
    const collapse = async (name: string) => (await designs(name))[0].tokenSimilarity.findIndex((each) => each > 0.95);
    expect(last((await designs("Scale up the skip"))[0].tokenSimilarity)).toBeLessThan(0.3);
    expectWithin(await collapse("Scale up the branch"), 0, await collapse("Default"));
  });

  test("DeepNorm's first update is below pre-norm's", async () => {
    const [deepnorm, pre] = await designs("DeepNorm");
    expect(deepnorm.updateSize).toBeLessThan(pre.updateSize / 2);
  });

  test("large weights swell pre-norm's stream far beyond the sandwich's", async () => {
    const [sandwich, pre] = await designs("Sandwich, large weights");
    expect(last(pre.stream)).toBeGreaterThan(5 * last(sandwich.stream));
  });

  test("ReZero begins as the identity", async () => {
    const [{ stream, tokenSimilarity }] = await designs("ReZero");
    expect([last(stream), last(tokenSimilarity)]).toEqual([stream[0], tokenSimilarity[0]]);
  });
});
