// Optimisers, kinds of data, monitors and grids. Prose, such as a verdict's `rule`, is left out: it may be reworded.
import { batchOf, deepFields, named, SHAPE, TEXT, trained } from "./support.ts";

const MODEL = { ...SHAPE, layers: 2 };
const TOKENS = { ids: batchOf(1, 300, 17).inputs[0], vocab: 17 };
export const DATA = { text: { text: TEXT }, tokens: { tokens: TOKENS }, induction: { task: "induction" } };

/** Each is also kept as a saved run, by this name. */
export const RUNS = {
  adam: { data: "text", betas: [0.8, 0.9], adamEps: 1e-6, zLoss: 0.01, clip: 1, schedule: "cosine", warmup: 2 },
  sgd: { data: "tokens", optimizer: "sgd", momentum: 0.8, learningRate: 0.05, weightDecay: 0.1 },
  muon: { data: "induction", optimizer: "muon", learningRate: 0.01, model: { placement: "gpas" } },
};

export function startRun(lab, { data, model, ...options }) {
  const small = { ...MODEL, width: 6, heads: 1, hidden: 5, ...model };
  return lab.train({ ...DATA[data], steps: 8, batchSize: 3, monitor: true, ...options, model: small });
}

/** All that a run says of itself. */
export function outcomeOf(lab, run) {
  const { history, options, text, data, diverged, parameterCount } = run;
  const heldOutLoss = run.evaluate();
  const { rule: _, ...verdict } = lab.verdict(run, { heldOutLoss });
  const guesses = run.guesses();
  const batch = { inputs: [guesses.inputs], targets: [guesses.targets] };
  return deepFields({
    ...{ history, options, text, data, diverged, parameterCount, heldOutLoss, verdict, guesses },
    accuracy: run.accuracy(),
    letterPairLoss: run.letterPairLoss(),
    sample: run.sample({ length: 9, seed: 1 }),
    letters: data === "text" && [run.encode("sail"), run.decode([1, 2, 3])],
    logits: run.forward(batch),
    states: run.hiddenStates(batch),
    profile: run.profile(batch),
    parameters: Object.values(run.parameters()),
    failures: lab.findings.failures(history),
  });
}

async function measureRun(lab, options) {
  using run = await trained(startRun(lab, options));
  return outcomeOf(lab, run);
}

async function measureWarmStart(lab, options) {
  using earlier = await trained(startRun(lab, options));
  return measureRun(lab, { ...options, parameters: earlier.parameters() });
}

async function cellsOf(grid) {
  const cells = [];
  for await (const cell of grid) cells.push(cell);
  return cells;
}

async function measureGrid(lab, { data, ...options }) {
  const grid = lab.stability({ ...DATA[data], model: MODEL, steps: 4, ...options });
  const { rule: _, ...cells } = deepFields(await cellsOf(grid));
  return { plan: deepFields(grid.plan), cells };
}

async function measureComparison(lab, options) {
  const cells = await cellsOf(lab.stability({ text: TEXT, model: MODEL, axis: "seed", values: [0, 1], ...options }));
  // Releases got clearWinner wrong, since they compared the seeds' ranges.
  return { ranking: deepFields(lab.comparePlacements(cells).ranking) };
}

export const trainingCases = [
  ...Object.values(RUNS).map((options) => named("training", options, measureRun)),
  named("training", { data: "text", optimizer: "muon", momentum: 0.5, model: { width: 20, hidden: 50 } }, measureRun),
  named("training", { data: "text", learningRate: 30, model: { placement: "none", layers: 4 } }, measureRun),
  named("warm start", { data: "text" }, measureWarmStart),
  ...[
    { data: "text", axis: "width", values: [6, 12], columnAxis: "beta2", columnValues: [0.5, 0.99] },
    { data: "induction", axis: "warmup", values: [0, 2], learningRates: [0.01, 1e12], placements: ["hybrid"] },
    { data: "tokens", axis: "initGain", values: [1, 2], learningRates: [0.01], only: [3, 0] },
  ].map((options) => named("grid", options, measureGrid)),
  named("comparison", { steps: 40, learningRates: [1e-9, 0.01, 0.02], placements: ["pre", "post"] }, measureComparison),
];
