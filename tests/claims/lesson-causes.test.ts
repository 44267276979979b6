// The lesson's causes, each tested by changing one thing. race.test.ts holds the race itself.
import { mean, median, pairs, range } from "d3-array";
import { defaultText as text } from "normlab";
import { describe, expect, test } from "vitest";
import { dot } from "../../web/views/geometry/space.ts";
import { relaxedSimd as lab } from "../api/engines.ts";

const SEEDS = [0, 1, 2];

async function untrained(program: string, layers: number, seeds: number) {
  const model = { placement: { program }, layers, width: 64, heads: 4 };
  return (await lab.profile({ model, text, batchSize: 4, seeds })).runs;
}

async function train(seed: number, model: object, options: object) {
  using run = lab.train({ text, model: { ...model, seed }, seed, monitor: true, ...options });
  const monitors = [];
  for await (const { monitor } of run) monitors.push(monitor);
  const heldOutLoss = run.evaluate();
  return { monitors, heldOutLoss, learns: heldOutLoss < lab.verdict(run).learningBelow };
}

const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

/** The mean over all tokens, in each token's place. */
function sharedPart({ data, shape }) {
  const width = shape.at(-1);
  const means = range(width).map((entry) => mean(range(entry, data.length, width), (at) => data[at]));
  return data.map((_, at) => means[at % width]);
}

const ownPart = (tensor) => sharedPart(tensor).map((shared, at) => tensor.data[at] - shared);

const lastOverFirst = (values: number[]) => values.at(-1) / values[0];
/** The median over the last twenty steps of the last block's reading over the first block's. */
const lateRatio = ({ monitors }, field: string) => median(monitors.slice(-20), (each) => lastOverFirst(each[field]));

// The stream's gradient at the first boundary over that at the last. The figures are PyTorch's medians of 8 seeds.
describe.each([
  { layers: 6, pre: 3, post: 1.2, postSkipOnly: 0.14 },
  { layers: 24, pre: 6.5, post: 1.7, postSkipOnly: 3e-5 },
  { layers: 96, pre: 16, post: 0.86, postSkipOnly: 9e-20 },
])("the gradient's roads through $layers untrained layers", ({ layers, pre, post, postSkipOnly }) => {
  const arriving = async (program: string, seeds = 5) =>
    (await untrained(program, layers, seeds)).map(({ streamGradient }) => 1 / lastOverFirst(streamGradient));
  const decadesFrom = (wanted: number, values: number[]) => Math.abs(Math.log10(median(values) / wanted));

  test("pre-norm's skip path delivers exactly all of it, and its branches add more", async () => {
    expect(await arriving("x = x + detach(F(norm(x)))", 2)).toEqual([1, 1]);
    expect(decadesFrom(pre, await arriving("x = x + F(norm(x))", 3))).toBeLessThan(0.5);
  });

  test("post-norm's skip path loses it, and its branches make up for that", async () => {
    const [closed, open] = [await arriving("x = norm(x + detach(F(x)))"), await arriving("x = norm(x + F(x))")];
    expect(decadesFrom(postSkipOnly, closed)).toBeLessThan(1);
    expect(decadesFrom(post, open)).toBeLessThan(1);
    if (layers === 96) expect(Math.max(...closed)).toBeLessThan(1e-12);
  });
});

describe("post-norm's gradient falls towards the first of 6 layers, as Xiong et al. report,", () => {
  const falls = async (program: string) =>
    (await untrained(program, 6, 5)).map(({ downGradient }) => lastOverFirst(downGradient));
  const decoder = (source: string) =>
    `x = norm(x + attention(x)); x = norm(x + attention(${source})); x = norm(x + ffn(x))`;

  test.each([
    ["when only the norms' factor is counted", "x = norm(x + F(detach(x)))", "x = norm(x + F(x))"],
    ["when a third branch returns no gradient", decoder("detach(x)"), decoder("x")],
  ])("%s, and not otherwise", async (_, changed, control) => {
    expect(Math.min(...(await falls(changed)))).toBeGreaterThan(3);
    expect(Math.max(...(await falls(control)))).toBeLessThan(2);
  });
});

describe.each(SEEDS)("seed %i", (seed) => {
  test.each([
    ["text", { text }],
    ["the race's task", { task: "induction" }],
  ])("on %s, post-norm's sublayers learn to add one vector to every token", async (_, data) => {
    using run = lab.train({ ...data, model: { placement: "post", layers: 8, seed }, seed, steps: 20 });
    const sums = run.taps().flatMap((tap) => tap.match(/^blocks.*sum\d(?=\.left)/) ?? []);
    const look = () => {
      const taps = sums.flatMap((name) => [`${name}.left`, `${name}.right`]);
      const { inputs, targets } = run.heldOut();
      const batch = { inputs: inputs.slice(0, 4), targets: targets.slice(0, 4) };
      const { values, gradients } = run.trace(batch, { taps, gradients: true });
      const streams = sums.map((name) => values[`${name}.left`]);
      const updates = sums.map((name) => values[`${name}.right`]);
      const arriving = sums.map((name) => gradients[`${name}.right`]);
      const ofNeighbours = (tensors) => mean(pairs(tensors.map(sharedPart), cosine));
      return {
        relativeLength: mean(updates, ({ data }, at) =>
          Math.sqrt(dot(data, data) / dot(streams[at].data, streams[at].data)),
        ),
        gradientsAlike: ofNeighbours(arriving),
        updatesAlike: ofNeighbours(updates),
        shared: mean(updates, (update) => cosine(sharedPart(update), update.data) ** 2),
        alongStream: mean(updates, (update, at) => cosine(update.data, streams[at].data)),
        ownPartsAlongStream: mean(updates, (update, at) => cosine(ownPart(update), ownPart(streams[at]))),
      };
    };
    const before = look();
    await Array.fromAsync(run);
    const after = look();
    expect(before.gradientsAlike).toBeGreaterThan(0.6);
    expect(Math.max(Math.abs(before.updatesAlike), Math.abs(before.alongStream))).toBeLessThan(0.15);
    expect(Math.min(after.updatesAlike, after.alongStream)).toBeGreaterThan(0.3);
    expect(after.relativeLength).toBeGreaterThan(1.1 * before.relativeLength);
    expect(1 - after.shared).toBeLessThan((1 - before.shared) / 2);
    expect(after.ownPartsAlongStream).toBeLessThan(after.alongStream / 2);
  });

  test("a starved pre-norm model learns, and its first block moves as far as its last", async () => {
    const placement = { program: "x = x / 2 + detach(x / 2) + F(norm(x))" };
    const run = await train(seed, { placement }, { steps: 150 });
    expect(lateRatio(run, "weightGradient")).toBeGreaterThan(200);
    expect(lateRatio(run, "updateRatio")).toBeLessThan(1.5);
    expect(run.learns).toBe(true);
  });

  test("a shorter memory in Adam moves post-norm's first block far more, and it still stalls", async () => {
    const usual = await train(seed, { placement: "post" }, { steps: 100 });
    const short = await train(seed, { placement: "post" }, { steps: 150, betas: [0.9, 0.9] });
    expect(lateRatio(usual, "updateRatio")).toBeGreaterThan(5);
    expect(lateRatio(short, "updateRatio")).toBeLessThan(lateRatio(usual, "updateRatio") / 5);
    expect(short.learns).toBe(false);
  });

  test("at a very high rate, scores blow up and the first layer's rows turn one-hot, unless QK-norm is on", async () => {
    const options = { steps: 200, warmup: 20, learningRate: 0.3 };
    const [off, on] = [
      await train(seed, { layers: 4 }, options),
      await train(seed, { layers: 4, qkNorm: true }, options),
    ];
    const largest = ({ monitors }) => Math.max(...monitors.at(-1).maxAttentionLogit);
    expect(Math.min(...off.monitors[0].attentionEntropy)).toBeGreaterThan(1.5);
    expect(off.monitors.at(-1).attentionEntropy[0]).toBeLessThan(0.05);
    expect(largest(off)).toBeGreaterThan(30 * largest(on));
    expect(on.heldOutLoss).toBeLessThan(off.heldOutLoss);
  });
});
