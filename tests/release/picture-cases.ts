// The measurements behind the pictures, and the circuits and taps that they rest on.
import {
  batchOf,
  deepFields,
  digest,
  LATER_PRESETS,
  named,
  PRESETS,
  PROGRAMS,
  SHAPE,
  TEXT,
  trained,
} from "./support.ts";

const BATCH = batchOf(2, 9, 13);
const PLACEMENTS = [...PRESETS, ...LATER_PRESETS, ...PROGRAMS];
const CONFIGS = [
  ...PLACEMENTS.map((placement) => ({ placement })),
  { placement: { inputNorm: true, sumNorm: true, skipScale: 1.3, branchScale: 0.7, learnedScale: "channel" } },
  { placement: "post", dtype: "f64", norm: "rms", causal: false, embeddingNorm: true },
  { norm: "dyt", positions: "rope", kvHeads: 1, qkNorm: true, window: 4 },
];

function picturesOf(lab, subject) {
  const [tokens] = BATCH.inputs;
  return deepFields({
    walk: lab.streamWalk(subject, tokens),
    open: lab.gradientRoads(subject, BATCH),
    closed: lab.gradientRoads(subject, BATCH, { branches: "closed" }),
    attention: lab.insideAttention(subject, tokens),
  });
}

function measureModel(lab, config) {
  using model = lab.createModel({ vocab: 13, ...SHAPE, layers: 4, ...config });
  // Some wirings start as the identity.
  model.step(BATCH, { learningRate: 0.01 });
  return picturesOf(lab, model);
}

async function measureRun(lab, model) {
  using run = await trained(lab.train({ text: TEXT, steps: 4, model: { ...SHAPE, ...model } }));
  return picturesOf(lab, run);
}

function measureNorm(lab, norm) {
  const long = [1, 2].map((seed) => lab.randn([37], { seed }).data);
  const vectors = [
    [3.2, -0.8, 0.6],
    [1e-4, 0, 3e-4],
    [-500, 2, 900],
  ];
  return deepFields({
    short: lab.probeNorm({ vectors, gradient: [-0.1, -1.4, 0.7], norm }),
    long: lab.probeNorm({ vectors: long, gradient: lab.randn([37]).data, norm }),
  });
}

function measureCircuit(lab, placement) {
  const circuit = deepFields(lab.circuit(placement, { layers: 4, width: 18 }));
  // A preset's text may be laid out anew.
  const { line: _, column: __, ...operations } = circuit.operations;
  return typeof placement === "string" ? { ...circuit, operations } : circuit;
}

function measureTaps(lab, placement) {
  using model = lab.createModel({ vocab: 13, ...SHAPE, layers: 1, placement });
  const taps = model.taps();
  const { values, gradients, loss } = model.trace(BATCH, { taps, gradients: true });
  return { loss: digest(loss), ...Object.fromEntries(taps.map((tap) => [tap, digest([values[tap], gradients[tap]])])) };
}

export const pictureCases = [
  ...CONFIGS.map((config) => named("pictures", config, measureModel)),
  named("pictures of a run", { placement: "sandwich" }, measureRun),
  ...["layer", "rms", "dyt"].map((norm) => named("probeNorm", norm, measureNorm)),
  ...PLACEMENTS.map((placement) => named("circuit", placement, measureCircuit)),
  ...PLACEMENTS.map((placement) => named("taps", placement, measureTaps)),
];
