// The exported script takes the engine's run, step for step, for every preset and option.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "normlab";
import { beforeAll, describe, expect, test } from "vitest";
import { largestDifference } from "../api/core-support.ts";
import { commands, temporaryFolder, writeFolder } from "./support.ts";

const lab = await load();
const root = temporaryFolder();

const PROSE = readFileSync(new URL("../../LICENSE", import.meta.url), "utf8").repeat(3);
const SCRIPTS = 'Naïve café\r\n白鯨 🐋 Ｗ кит "quoted" \\ '.repeat(800);
// 700 characters, many of them equally rare, so that the rule for ties matters.
const THOUSANDS = Array.from({ length: 3000 }, (_, i) => String.fromCodePoint(0x4e00 + ((i * 37) % 700))).join("");
const EVERY_NORM = { inputNorm: true, branchNorm: true, sumNorm: true };
const GAINS = "x += attention(norm(x), gain=3, qk_gain=0.5) + ffn(x, gain=-2) + linear(x, gain=0.25) * linear(x, 1)";
const DETACHED = "x = x + F(norm(x)) + detach(linear(x))";
const SLIDING = { program: "x += norm(attention(norm(x), sliding=l % 2 == 0))\nx += norm(ffn(norm(x)))" };
const GEMMA = {
  placement: SLIDING,
  window: 4,
  activation: "geglu",
  headSize: 10,
  attentionScale: 0.5,
  embeddingScale: 3,
};
const LLAMA3 = { positions: "rope", ropeBase: 100, ropeSlowdown: 8, ropeShortWave: 8, ropeLongWave: 40 };
const TOKENS = { ids: Array.from({ length: 600 }, (_, i) => i ** 3 % 601), vocab: 700 };

const SETTINGS = [
  ...lab.catalogue().map(({ name }) => ({ name, model: { placement: name, layers: 5 } })),
  { name: "own scales", model: { placement: { ...EVERY_NORM, skipScale: 1.5, branchScale: -0.5, inputScale: 0.25 } } },
  { name: "own learned scale", model: { placement: { learnedScale: "block", branchScale: 0.3, branchInitGain: 0.5 } } },
  { name: "a custom string", model: { placement: "custom:input-norm:branch-scale=0.5" } },
  { name: "post as a program", model: { placement: { program: "x = norm(x + F(x))" }, layers: 5 } },
  { name: "own gains", model: { placement: { program: GAINS }, init: "gpt2", initGain: 2, bias: true } },
  { name: "decay of a detached matrix", weightDecay: 3, model: { placement: { program: DETACHED } } },
  { name: "rms and swiglu", model: { norm: "rms", activation: "swiglu", hidden: 40, eps: 0.1, init: "gpt2" } },
  { name: "dyt and gelu", model: { norm: "dyt", activation: "gelu", placement: EVERY_NORM, finalNorm: true } },
  { name: "biases", model: { bias: true, activation: "gelu-tanh", init: "normal", initStd: 0.1, initGain: 2 } },
  { name: "rope and qk-norm", model: { positions: "rope", ropeBase: 100, qkNorm: true, initGain: 0.5 } },
  { name: "grouped heads and a tied head", model: { heads: 4, kvHeads: 2, tiedHead: true, init: "normal" } },
  { name: "an encoder", model: { placement: "post", causal: false, embeddingNorm: true, tokenTypes: 8 } },
  { name: "GPT-NeoX's start", model: { init: "neox", layers: 9, initGain: 2 } },
  { name: "no final norm", model: { positions: "rope", finalNorm: false } },
  { name: "warm-up", warmup: 7 },
  { name: "cosine", schedule: "cosine" },
  { name: "warm-up and cosine", warmup: 4, schedule: "cosine" },
  { name: "trapezoid", warmup: 10, schedule: "trapezoid" },
  { name: "another seed", seed: 4294967295 },
  { name: "clipping", clip: 0.5 },
  { name: "weight decay", weightDecay: 3, model: { bias: true } },
  { name: "no positions and silu", model: { positions: "none", activation: "silu" } },
  { name: "capped scores", model: { attentionCap: 0.7, positions: "rope" } },
  { name: "capped scores, grouped and unmasked", model: { attentionCap: 2, heads: 4, kvHeads: 2, causal: false } },
  { name: "like Gemma", model: { ...GEMMA, positions: "rope", windowRopeBase: 7, ropeSlowdown: 3, logitCap: 2 } },
  { name: "like Gemma, capped", model: { ...GEMMA, attentionCap: 1.5, tiedHead: true, kvHeads: 1 } },
  { name: "like Llama 3, partly turned", model: { ...LLAMA3, ropeShare: 0.8, qkvBias: true, window: 5 } },
  { name: "like OLMo", model: { qkNorm: true, qkNormSpan: "token", kvHeads: 1, headSize: 6, placement: "subln" } },
  { name: "like RoBERTa, in a window", model: { firstPosition: 2, causal: false, window: 3 } },
  { name: "z-loss", zLoss: 0.1 },
  { name: "Adam's betas and eps", betas: [0.6, 0.8], adamEps: 0.01 },
  { name: "sgd", optimizer: "sgd", learningRate: 0.01 },
  { name: "sgd with every option", optimizer: "sgd", learningRate: 0.05, momentum: 0.5, weightDecay: 0.5, warmup: 5 },
  { name: "muon", optimizer: "muon" },
  { name: "muon with every option", optimizer: "muon", momentum: 0.5, betas: [0.6, 0.8], weightDecay: 3, warmup: 5 },
  { name: "muon with no matrix to move", optimizer: "muon", model: { placement: { program: "x = norm(x)" } } },
  { name: "ids", text: undefined, tokens: TOKENS },
  { name: "induction", text: undefined, task: "induction" },
  { name: "chains", text: undefined, task: "chains", chains: 4, warmup: 3 },
  { name: "spare tokens", model: { vocab: 100 } },
  { name: "several scripts", text: SCRIPTS },
  { name: "too many characters", text: `${THOUSANDS}${"\uFFFD".repeat(20)}` },
  { name: "the shortest text", text: PROSE.slice(0, 34) },
];

const CASES = SETTINGS.flatMap((settings) =>
  ["f32", "f64"].map((dtype) => ({
    ...settings,
    name: `${settings.name} in ${dtype}`,
    model: { ...settings.model, dtype },
  })),
);

/** Trains in the engine, and writes what a reader would download before and after. */
async function exportRun({ name, model: overrides, ...settings }) {
  const shape = { layers: 2, width: 32, heads: 2, context: 16 };
  const options = { text: PROSE, steps: 12, batchSize: 3, ...settings, model: { ...shape, ...overrides } };
  using run = lab.train(options);
  const [fresh, start] = [run.parameters(), lab.toSafetensors(run)];
  for await (const _ of run);
  expect(lab.toPyTorch(options)).toBe(lab.toPyTorch(run));
  const folder = writeFolder(join(root, name), {
    "train.py": lab.toPyTorch(run),
    "text.txt": options.text ?? JSON.stringify(options.tokens?.ids ?? []),
    "start.safetensors": start,
    "run.safetensors": run.save(),
  });
  const { config, history, text } = run;
  const [heldOutLoss, accuracy] = [run.evaluate(), run.accuracy()];
  return { folder, config, history, text, fresh, heldOutLoss, accuracy, trained: run.parameters() };
}

const results = new Map();

beforeAll(async () => {
  const runs = [];
  for (const settings of CASES) runs.push(await exportRun(settings));
  const jobs = runs.flatMap(({ folder, config }, index) => {
    const file = CASES[index].task ? "" : "text.txt";
    const lines = [
      "--weights run.safetensors --steps 0 --batch-size 64",
      "--weights start.safetensors --log-every 1 --save trained.safetensors --held-out-rows 1",
      `--steps 0 --save fresh.safetensors --held-out-rows 1 ${config.vocab === 100 ? "--vocab 100" : ""}`,
    ];
    return lines.slice(0, config.dtype === "f64" ? 3 : 1).map((line) => [folder, `${file} ${line}`]);
  });
  const outcomes = await commands(jobs);
  for (const [index, engine] of runs.entries()) {
    const [evaluation, training] = outcomes.filter((_, job) => jobs[job][0] === engine.folder);
    const saved = (name) => lab.loadWeights(readFileSync(join(engine.folder, `${name}.safetensors`)));
    results.set(CASES[index].name, { engine, evaluation, training, saved });
  }
});

function moments({ data }) {
  const { mean, std } = lab.summarize(data);
  return [mean, Math.hypot(mean, std)];
}

describe.each(CASES)("$name", ({ name, model, task }) => {
  test("gives the engine's held-out loss with the trained weights", () => {
    const { engine, evaluation } = results.get(name);
    expect(evaluation.refusal).toBeUndefined();
    expect(Math.abs(evaluation.heldOutLoss - engine.heldOutLoss)).toBeLessThan(1e-4);
    if (task) expect(evaluation.accuracies).toEqual([expect.closeTo(engine.accuracy, 3)]);
  });

  // Adam scales a gradient that is mere rounding noise up to a full step, so two f32 runs soon part.
  if (model.dtype === "f32") return;

  test("takes the engine's steps, on the engine's batches, and saves the weights that the engine reaches", async () => {
    const { engine, training, saved } = results.get(name);
    expect(training.losses).toHaveLength(12);
    expect(
      largestDifference(
        training.losses,
        engine.history.map(({ loss }) => loss),
      ),
    ).toBeLessThan(1e-6);
    if (task)
      expect(training.accuracies.slice(0, 12)).toEqual(engine.history.map((at) => expect.closeTo(at.accuracy, 3)));
    const { config, parameters } = await saved("trained");
    expect(config).toEqual(engine.config);
    for (const [parameter, { data }] of Object.entries(engine.trained))
      expect(largestDifference(parameters[parameter].data, data), parameter).toBeLessThan(1e-6);
  });

  test("has the engine's tokens, and draws its weights from the engine's distributions", async () => {
    const { engine, saved } = results.get(name);
    const { parameters, vocabulary = [] } = await saved("fresh");
    expect(vocabulary).toEqual(engine.text.vocabulary);
    for (const [parameter, tensor] of Object.entries(engine.fresh)) {
      const [[mean, rms], [torchMean, torchRms]] = [tensor, parameters[parameter]].map(moments);
      // Matrices are random: allow five standard errors of a difference. Vectors are constants.
      const noise = tensor.shape.length === 2 ? (5 * rms) / Math.sqrt(tensor.data.length) : 1e-12;
      expect(Math.abs(torchMean - mean), parameter).toBeLessThanOrEqual(Math.SQRT2 * noise);
      expect(Math.abs(torchRms - rms), parameter).toBeLessThanOrEqual(noise);
    }
  });
});
