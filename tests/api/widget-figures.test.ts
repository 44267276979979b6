import { defaultText } from "normlab";
import { expect, test } from "vitest";
import { levels } from "../../web/kit/training/loss-chart.ts";
import { simd } from "./engines.ts";
import { runView } from "./run-view.ts";

const run = (query: string) => runView(simd, Object.fromEntries(new URLSearchParams(`view=${query}`)));

test("a stream that shrinks does so by a factor above 1", async () => {
  const { figure } = await run("growth&placements=post&layers=1&input-length=32");
  expect(figure.caption).toContain("shrinks from 32.00 to 8.00, by a factor of 4.00.");
});

test("a variance that equals its prediction is neither above nor below it", async () => {
  const { figure } = await run("init&layers=1&width=1&heads=1&matrix-width=1");
  expect(figure.caption).toContain("Normal ends on it, and GPT-2 ends on it.");
});

test("the loss charts' summaries say that a run overflowed", async () => {
  const { figure } = await run("train&runs=none&init-gain=1000&steps=2");
  for (const { summary } of figure.panels.slice(0, 2)) expect(summary).toContain("No norm overflowed at step 1");
});

test("on a short text, the race ranks all runs on held-out text and names memorising", async () => {
  const { figure, result } = await run(
    `train&layers=1&steps=150&runs=pre;pre rate=0.0003&text=${defaultText.slice(0, 400)}`,
  );
  const [fast, slow] = result.runs.map(({ heldOut }) => heldOut.at(-1).loss);
  expect(result.runs[0].verdict).toBe("learning");
  expect(fast).toBeGreaterThan(Math.max(slow, result.letterFrequencyLoss));
  expect(figure.caption).toContain("at rate 0.0003 has the lowest held-out loss");
  expect(figure.caption).toContain("a sign of memorising");
});

test("a run that explodes is off the others' colour scale, and has not stalled", async () => {
  const { figure } = await run("train&runs=pre;none warmup=50&layers=24&steps=4&batch-size=1");
  expect(figure.panels.slice(2, 4).map(({ title }) => title)).toEqual([
    "Pre-norm",
    "No norm with warm-up 50 (peaks above the scale)",
  ]);
  expect(figure.caption).toMatch(/No norm with warm-up 50 diverged to .*/);
});

test("a run whose warm-up outlasts it says so", async () => {
  const { figure } = await run("train&runs=pre warmup=200&layers=1&steps=4");
  expect(figure.caption).toContain("before its warm-up had ended");
});

test("a hundredfold fall in the gradient is not put down to noisy seeds", async () => {
  const { figure } = await run("designer&design=none&layers=24");
  expect(figure.caption).toMatch(/No norm: the weights' gradient falls from/);
});

test("a grid claims no rate that was too low to learn at", async () => {
  const { figure } = await run("stability&placements=pre&depths=1&rates=0.00001,0.01&steps=60");
  expect(figure.caption).toContain("with 1 layer only at rate 0.01");
});

test("one rate is no range", async () => {
  const { figure } = await run("stability&mode=compare&placements=pre&rates=0.01&layers=1&steps=50&seeds=2");
  expect(figure.facts.at(-1).value).toBe("0.01, the only one tried");
});

test.each(["text", "paper"])("a sweep's call (%s) gives its means and slopes, as seeds wrap", async (setup) => {
  const query = `gradients&setup=${setup}&placements=post&mode=depths&depths=2,3&width=8&seed=4294967295&seeds=2&text=${"abcd".repeat(20)}`;
  const { figure, result } = await run(query);
  const logged = [];
  const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
  await AsyncFunction("lab", "console", figure.code())(simd, { log: (...line) => logged.push(line) });
  const printed = JSON.stringify(logged);
  for (const { mean } of result.runs)
    for (const values of Object.values(mean)) expect(printed).toContain(JSON.stringify(values));
  expect(result.fits).toHaveLength(3);
  for (const { statistic, slope } of result.fits) expect(printed).toContain(`"${statistic}",{"slope":${slope},`);
});

test("gradients gives the module's profile of the reader's text", async () => {
  const text = "It was the best of times, it was the worst of times.";
  const { result } = await run(
    `gradients&width=16&heads=2&context=8&layers=5&seeds=3&seed=7&placements=post&text=${text}`,
  );
  const model = { layers: 5, width: 16, heads: 2, context: 8, placement: "post", seed: 7 };
  const { mean, std } = result.runs[0];
  expect(await simd.profile({ model, text, seeds: 3, seed: 7 })).toMatchObject({ mean, std });
});

test("at 96 layers the caption tells post-norm's collapse from DeepNorm's", async () => {
  const { figure } = await run("gradients&width=16&heads=2&context=8&layers=96&placements=post,deepnorm");
  expect(figure.caption).toMatch(
    /Post-norm: .*collapse onto one direction.*DeepNorm: .*end with a similarity of 0\.[01]/,
  );
});

test("GPT-2's scaling makes the variance independent of depth", async () => {
  const { result, figure } = await run("init");
  expect(figure.caption).toContain("The textbook's code scales only the feed-forward projection");
  expect(result.weights.ffProj.std / 0.002887).toBeCloseTo(1, 1);
  for (const { streamVariance, predictedVariance, branchVariance } of [result.normal, result.gpt2]) {
    expect(predictedVariance[24] / (streamVariance[0] + 48 * branchVariance)).toBeCloseTo(1, 6);
    expect(Math.abs(streamVariance[24] / predictedVariance[24] - 1)).toBeLessThan(0.2);
  }
  const shallow = (await run("init&layers=6")).result;
  const byDepth = (init: string) => result[init].streamVariance[24] / shallow[init].streamVariance[6];
  expect(byDepth("normal")).toBeGreaterThan(3);
  expect(Math.abs(byDepth("gpt2") - 1)).toBeLessThan(0.15);
});

test("precision separates sensitivity from rounding that adds up", async () => {
  const { caption } = (await run("precision")).figure;
  expect(caption).toContain("error of 0.054; rounding only the input gives 0.0029, so it is mostly rounding");
  expect(caption).toContain("error of 1.4; rounding only the input gives 0.95, so it is mostly sensitivity");
  expect(caption).toContain("7.0% of Pre-norm's elements");
});

test("an overflow in a run's last update is reported, in a race and in a grid", async () => {
  const race = await run("train&runs=none&layers=2&steps=1&learning-rate=1e12");
  expect(race.result.runs[0].losses.every(Number.isFinite)).toBe(true);
  expect(race.figure.caption).toContain("No norm diverged: it overflowed at step 1.");
  const grid = await run("stability&placements=none&depths=2&steps=1&rates=1e12");
  expect(grid.result.cells).toMatchObject([{ verdict: "diverged" }]);
});

test("a table of letter pairs that is worse than letter frequencies is no bar, and its line is the upper one", async () => {
  const text = "The quick brown fox jumps over the lazy dog, and then it naps a while. We go on.";
  const tiny = { layers: "1", width: "8", context: "8", steps: "3", runs: "pre" };
  const { result, figure } = await runView(simd, { view: "train", ...tiny, text });
  const baselines = { ...result, ...result.runs[0], task: "text" };
  expect(baselines.letterPairLoss).toBeGreaterThan(baselines.letterFrequencyLoss);
  expect(figure.caption).toMatch(
    /letter pairs gives [\d.]+ on held-out text, which is no better than letter frequencies/,
  );
  expect(figure.caption).not.toContain("beaten");
  expect(levels(baselines).map(({ label }) => label)).toEqual(["Letter pairs, held out", "Letter frequencies"]);
});

test.each([
  { gradient: "1,1,1" },
  { gradient: "0.1,0.1,0.1", vector: "0.3,-7,900" },
  { gradient: "0.7,0.7,0.7", vector: "0.1,0.1,0.1" },
  { vector: "1,1,1" },
  { vector: "0.1,0.1,0.1" },
  { vector: "1,2,3", gradient: "1,-2,1" },
  { vector: "1,0,0", gradient: "0,0.3,0.7", norm: "rms" },
  { vector: "36,37,-35", norm: "dyt" },
])("geometry shows no rounding as a measurement: %j", async (attributes) => {
  const { result, figure } = await runView(simd, { view: "geometry", ...attributes });
  const entries = result.probes.flatMap(({ centred, output, kept, passed }) => [centred, output, kept, passed].flat());
  expect(entries.filter((entry) => entry !== 0 && Math.abs(entry) < 1e-13)).toEqual([]);
  const words = [
    figure.caption,
    ...figure.facts.map(({ value }) => value),
    ...figure.panels.map(({ summary }) => summary),
  ];
  expect(words.join(" ")).not.toMatch(/10⁻¹[⁰-⁹¹²³]/);
});
