// What a release is held to. A later release may add cases, but never changes one.
import { readdirSync, readFileSync } from "node:fs";
import { analysisCases } from "./analysis-cases.ts";
import { pictureCases } from "./picture-cases.ts";
import {
  batchOf,
  deepFields,
  digest,
  fields,
  LATER_PRESETS,
  named,
  PRESETS,
  PROGRAMS,
  SHAPE,
  TEXT,
} from "./support.ts";
import { trainingCases } from "./training-cases.ts";

const SCALES = { skipScale: 1.3, branchScale: 0.7, inputScale: 0.6, branchInitGain: 0.9 };
const NORM_CHOICES = Array.from({ length: 8 }, (_, bits) => ({
  inputNorm: Boolean(bits & 1),
  branchNorm: Boolean(bits & 2),
  sumNorm: Boolean(bits & 4),
}));
const EVERY_NORM = NORM_CHOICES[7];
const PLACEMENTS = [
  ...PRESETS,
  ...NORM_CHOICES.flatMap((norms) => [norms, { ...norms, ...SCALES }]),
  ...["block", "channel"].flatMap((learnedScale) => [
    { learnedScale },
    { learnedScale, ...EVERY_NORM, ...SCALES },
    { learnedScale, inputNorm: true, skipScale: -1, branchScale: 0 },
  ]),
  { skipScale: 0 },
  { inputNorm: true, branchScale: -1, inputScale: -1 },
];
const OPTIONS = [
  { norm: "rms" },
  { norm: "dyt" },
  { norm: "dyt", placement: EVERY_NORM, finalNorm: true, embeddingNorm: true },
  { eps: 0.1, finalNorm: false },
  { activation: "gelu" },
  { activation: "gelu-tanh", bias: true },
  { activation: "swiglu" },
  { activation: "swiglu", bias: true, placement: "post" },
  { positions: "rope", ropeBase: 100 },
  { qkNorm: true },
  { qkNorm: true, positions: "rope", kvHeads: 1, norm: "rms" },
  { causal: false, embeddingNorm: true, tokenTypes: 2, placement: "post" },
  { tiedHead: true },
  { init: "normal", initStd: 0.1, initGain: 2 },
  { init: "gpt2", seed: 7, placement: "deepnorm" },
  { initGain: 1e-9, placement: "post", layers: 40, init: "normal" },
  { layers: 1, width: 1, heads: 1, hidden: 1 },
  { layers: 2, width: 64, heads: 4, hidden: 300 },
];
const LATER_OPTIONS = [
  { activation: "silu", qkvBias: true, positions: "none" },
  { activation: "geglu", attentionCap: 0.5, logitCap: 2, embeddingScale: 3 },
  { firstPosition: 2, headSize: 4, attentionScale: 0.3 },
  { qkNorm: true, qkNormSpan: "token", window: 3 },
  { positions: "rope", window: 4, windowRopeBase: 50, ropeShare: 0.7, ropeSlowdown: 2 },
  { positions: "rope", ropeSlowdown: 8, ropeShortWave: 8, ropeLongWave: 400 },
];
const SCHEDULES = [
  { warmup: 4 },
  { warmup: 2, schedule: "cosine" },
  { clip: 0.5, weightDecay: 0.3, seed: 5, batchSize: 5 },
  { learningRate: 1e4, model: { placement: "none" } },
];

const LATER_FAMILIES =
  "distilbert gemma2 gemma3 gpt-neox gpt-neox-serial llama3 mistral olmo2 qwen2 qwen3 roberta".split(" ");
const CHECKPOINTS = new URL("../api/fixtures/checkpoints/", import.meta.url);

function measureModel(lab, config, batch = batchOf(3, 9, 13)) {
  const model = lab.createModel({ vocab: 13, ...SHAPE, ...config });
  const start = { names: digest(Object.keys(model.parameters())), parameters: digest(model.parameters()) };
  const steps = Array.from({ length: 3 }, () => model.step(batch, { learningRate: 0.01 }));
  const result = {
    ...start,
    finalNorm: model.config.finalNorm,
    parameterCount: model.parameterCount,
    loss: String(steps[2].loss),
    steps: digest(steps),
    logits: digest(model.forward(batch)),
    states: digest(model.hiddenStates(batch)),
    gradients: digest(model.gradients(batch)),
    profile: fields(model.profile(batch)),
  };
  model.dispose();
  return result;
}

async function measureRun(lab, { model, ...options }) {
  const run = lab.train({ text: TEXT, steps: 8, batchSize: 3, ...options, model: { ...SHAPE, ...model } });
  const points = [];
  for await (const { step, loss, learningRate, gradientNorm, diverged } of run) {
    points.push([step, loss, learningRate, gradientNorm, diverged]);
    if (step === 3) points.push([run.evaluate(), run.sample({ length: 4 })]);
  }
  const result = {
    points: digest(points),
    heldOutLoss: String(run.evaluate()),
    sample: run.sample({ length: 24, prompt: "Call", temperature: 0.8, seed: 3 }),
    profile: digest(["loss", "stream", "weightGradient", "updateSize"].map((key) => run.profile()[key])),
    parameters: digest(run.parameters()),
  };
  run.dispose();
  return result;
}

function measureTextbook(lab, placement) {
  const stack = { placement, layers: 9, width: 13, tokens: 3 };
  const block = lab.transformerBlock({ placement, width: 7 });
  const x = lab.randn([3, 7]);
  return {
    wiring: digest(lab.wiring(placement, { layers: 9 })),
    growth: fields(lab.activationGrowth({ ...stack, inputLength: "sqrt-width", branchGain: 0.7 })),
    decomposition: fields(lab.residualDecomposition(stack)),
    precision: fields(lab.precision(stack)),
    traces: digest(["single", "transformer"].map((kind) => lab.traceBlock({ placement, block: kind }).sublayers)),
    block: digest([block.weights, block.forward(x), block.forward({ ...x, data: Float32Array.from(x.data) })]),
  };
}

function measureNorms(lab, Floats) {
  const x = { shape: [3, 7], data: Floats.from(lab.randn([3, 7]).data) };
  const [gamma, beta] = [1, 2].map((seed) => lab.randn([7], { seed }).data);
  const sublayer = (h) => ({ ...h, data: h.data.map((value) => value * Math.abs(value)) });
  return fields({
    layerNorm: lab.layerNorm(x, { gamma, beta, eps: 0.01 }),
    rmsNorm: lab.rmsNorm(x, { gamma }),
    preNormBlock: lab.preNormBlock(x, sublayer, { gamma, beta }),
    postNormBlock: lab.postNormBlock(x, sublayer, { gamma, beta }),
    weights: lab.initPreNormWeights({ width: 5 }),
  });
}

async function measureCheckpoint(lab, name) {
  const read = (file) => readFileSync(new URL(`${name}/${file}`, CHECKPOINTS));
  const weights = readdirSync(new URL(name, CHECKPOINTS)).filter((file) => file.endsWith(".safetensors"));
  const config = read("config.json");
  const batch = { inputs: batchOf(2, 7, 11).inputs };
  const measure = async (model) => {
    const result = {
      states: digest(model.hiddenStates(batch)),
      profile: fields(model.profile(batch, { seed: 1 })),
      skips: fields(await model.skipBlocks(batch)),
    };
    model.dispose();
    return result;
  };
  return {
    loaded: await measure(await lab.loadCheckpoint({ config, weights: weights.map(read) })),
    twin: await measure(lab.createRandomTwin({ config, seed: 2 })),
  };
}

async function inspectCheckpoint(lab, name) {
  const read = (file) => readFileSync(new URL(`${name}/${file}`, CHECKPOINTS));
  const weights = readdirSync(new URL(name, CHECKPOINTS)).filter((file) => file.endsWith(".safetensors"));
  const files = { config: read("config.json"), weights: weights.map(read) };
  const batch = { inputs: batchOf(2, 7, 11).inputs };
  const tapped = { taps: ["blocks.0.attention.weights"], gradients: true };
  const { config, ...described } = lab.describeCheckpoint({ config: files.config, streamed: true });
  const { placement: _, ...options } = config;
  const {
    config: __,
    normGains,
    ...streamed
  } = await lab.inspectCheckpoint({ ...files, ...batch, ...tapped, skipBlocks: true });
  using model = await lab.loadCheckpoint(files);
  return {
    ...described,
    options,
    streamed: deepFields(streamed),
    normGains: [digest(normGains), digest(model.normGains())],
    trace: deepFields(model.trace(batch, tapped)),
    logits: model.objective === "language-model" && digest(model.forward(batch)),
  };
}

async function measureGrid(lab) {
  const cells = [];
  const grid = { text: TEXT, model: SHAPE, steps: 6, values: [1, 2], learningRates: [0.01, 0.1] };
  for await (const cell of lab.stability(grid)) cells.push(fields(cell));
  return { ...cells };
}

/** The run whose weights file is kept. */
export async function exportedRun(lab) {
  const model = { context: 8, layers: 4, width: 6, heads: 1, hidden: 5, placement: "mix" };
  const run = lab.train({ text: TEXT, steps: 5, model });
  for await (const _ of run);
  const weights = { parameters: run.parameters(), config: run.config, vocabulary: run.text.vocabulary };
  run.dispose();
  return weights;
}

const later = [...[...LATER_PRESETS, ...PROGRAMS].map((placement) => ({ placement })), ...LATER_OPTIONS];
const configs = [...PLACEMENTS.map((placement) => ({ placement })), ...OPTIONS, ...later];

/** By name: a function from the SIMD128 engine, with the module's exports beside its own, to what is recorded. */
export const cases = Object.fromEntries([
  ...configs.flatMap((config) => ["f32", "f64"].map((dtype) => named("model", { ...config, dtype }, measureModel))),
  ...[{ kvHeads: 1 }, { causal: false, dtype: "f64" }].map((config) =>
    named("a long context", config, (lab) =>
      measureModel(lab, { ...config, context: 331, layers: 2 }, batchOf(2, 331, 13)),
    ),
  ),
  named("a vocabulary that is scored in slices", { vocab: 2 ** 18, layers: 1, width: 3, hidden: 2 }, (lab, config) => {
    using model = lab.createModel({ ...SHAPE, ...config, tiedHead: true });
    return fields([0, 1].map(() => model.step(batchOf(5, 9, config.vocab), { learningRate: 0.01 })));
  }),
  ...[...PRESETS.map((placement) => ({ placement })), ...OPTIONS].map((model) => named("run", { model }, measureRun)),
  ...SCHEDULES.map((options) => named("run", options, measureRun)),
  ...PLACEMENTS.map((placement) => named("textbook", placement, measureTextbook)),
  named("textbook", { skipScale: 1e100 }, measureTextbook),
  named("norms", "f32", (lab) => measureNorms(lab, Float32Array)),
  named("norms", "f64", (lab) => measureNorms(lab, Float64Array)),
  ...["bert", "gpt2", "gpt2-untied", "llama", "llama-headless", "llama-sharded"].map((name) =>
    named("checkpoint", name, measureCheckpoint),
  ),
  named("profile", { seeds: 3 }, async (lab, options) => {
    const { mean, std } = await lab.profile({ ...options, text: TEXT, model: SHAPE });
    return { mean: fields(mean), std: fields(std) };
  }),
  named("stability", {}, measureGrid),
  ...later.map((model) => named("run", { model }, measureRun)),
  ...LATER_FAMILIES.map((name) => named("checkpoint", name, measureCheckpoint)),
  ...["bert", "gpt2", "llama-sharded", ...LATER_FAMILIES].map((name) => named("inspection", name, inspectCheckpoint)),
  ...pictureCases,
  ...trainingCases,
  ...analysisCases,
]);
