// What a study found, what limits that, and its method.
import { isTask, TASKS } from "../training/tasks.ts";
import { MOST_WIDENINGS, TUNING_SEEDS } from "./search.ts";
import type { StudiedWiring, StudyDesign, StudyRow, StudyRun } from "./types.ts";

type Outcome = StudyDesign & { finished: boolean; rows: StudyRow[]; runs: StudyRun[] };

/** A rival is larger, or slower, from these multiples of the baseline. Timings are noisy, and counts are not. */
const LARGER = 1.01;
const SLOWER = 1.2;
const SOLVED = 0.99;

const list = (items: readonly (string | number)[]) => new Intl.ListFormat("en-GB").format(items.map(String));
const count = (value: number) => value.toLocaleString("en-GB");
const plural = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const twoDigits = (value: number) => Math.abs(value).toPrecision(2);
const depthsOf = (layers: readonly number[]) => `${list(layers)} ${layers.join() === "1" ? "layer" : "layers"}`;
const depthsIn = (rows: readonly { layers: number }[]) => depthsOf([...new Set(rows.map(({ layers }) => layers))]);

/** "post at 4 and 8 layers; none at 8 layers" */
function places(rows: readonly { wiring: string; layers: number }[]): string {
  const names = [...new Set(rows.map(({ wiring }) => wiring))];
  return names.map((name) => `${name} at ${depthsIn(rows.filter(({ wiring }) => wiring === name))}`).join("; ");
}

const testsOf = ({ runs }: Outcome) => runs.filter(({ stage }) => stage === "test");
const baselineOf = ({ wirings }: StudyDesign) => wirings[0] as StudiedWiring;

/** The test runs that did not diverge, but have learnt less than needs any depth, and in words what they never did. */
function unlearnt(study: Outcome): { runs: StudyRun[]; feat: string } {
  const { kind } = study.data;
  const tests = testsOf(study).filter(({ diverged }) => !diverged);
  if (isTask(kind)) {
    const least = TASKS[kind].learningAccuracy;
    const runs = tests.filter(({ accuracy = 1 }) => accuracy <= least);
    return { runs, feat: `passed an accuracy of ${least}, from which the task counts as learnt` };
  }
  const tables = new Map(study.wirings.map(({ name, letterPairLoss }) => [name, letterPairLoss]));
  const pairs = kind === "text" ? "letter pairs" : "token pairs";
  return {
    runs: tests.filter(({ wiring, loss }) => loss >= (tables.get(wiring) as number)),
    feat: `beat a table of ${pairs}, whose loss is ${baselineOf(study).letterPairLoss.toFixed(3)}`,
  };
}

function rivalInWords(study: Outcome, name: string): string {
  const clause = (verdict: StudyRow["verdict"], words: string) => {
    const rows = study.rows.filter((row) => row.wiring === name && row.verdict === verdict);
    const isClear = verdict === "better" || verdict === "worse";
    const sizes = isClear ? ` (by ${list(rows.map(({ difference }) => twoDigits(difference)))} nats)` : "";
    return rows.length > 0 ? [`${words} at ${depthsIn(rows)}${sizes}`] : [];
  };
  const clauses = [
    ...clause("better", "is better"),
    ...clause("worse", "is worse"),
    ...clause("unclear", "shows no clear difference"),
    ...clause(null, "cannot be judged, since test runs diverged,"),
  ];
  return `Against ${baselineOf(study).name}, ${name} ${clauses.join(", and ")}.`;
}

export function finding(study: Outcome): string {
  if (!study.finished)
    return `The study is unfinished after ${plural(study.runs.length, "run")}, so it has no verdict.`;
  const { runs, feat } = unlearnt(study);
  const survivors = testsOf(study).filter(({ diverged }) => !diverged);
  const warning = `No test run ${feat}. These models have learnt too little for a ranking to mean much: try more steps or more data.`;
  const rivals = study.wirings.slice(1).map(({ name }) => name);
  const isUnclear = (name: string) => study.rows.every((row) => row.wiring !== name || row.verdict === "unclear");
  const alike = rivals.filter(isUnclear).length > 1 ? rivals.filter(isUnclear) : [];
  return [
    ...(runs.length > 0 && runs.length === survivors.length ? [warning] : []),
    ...rivals.filter((name) => !alike.includes(name)).map((name) => rivalInWords(study, name)),
    ...(alike.length > 0 ? [`There is no clear difference from ${baselineOf(study).name} for ${list(alike)}.`] : []),
  ].join(" ");
}

/** Each rival whose measure is at least `from` times the baseline's at the greatest depth, with that ratio. */
function exceeding(study: Outcome, measure: "parameterCount" | "stepSeconds", from: number): string {
  const [baseline, ...rivals] = study.rows.filter(({ layers }) => layers === study.layers.at(-1));
  const ratios = rivals.map((row) => ({ name: row.wiring, ratio: row[measure] / (baseline as StudyRow)[measure] }));
  const digits = measure === "stepSeconds" ? 1 : 2;
  return list(
    ratios.filter(({ ratio }) => ratio >= from).map(({ name, ratio }) => `${name} (${ratio.toFixed(digits)} times)`),
  );
}

function divergence(study: Outcome): string {
  const inTests = study.rows
    .filter(({ diverged }) => diverged > 0)
    .map((row) => `${row.diverged} of ${study.seeds} for ${places([row])}`);
  return inTests.length > 0
    ? `Test runs diverged, which leaves no interval and no verdict: ${inTests.join("; ")}.`
    : "";
}

export function limitsOf(study: Outcome): string[] {
  const { rows, wirings, data } = study;
  const baseline = baselineOf(study);
  const where = (some: readonly StudyRow[] | StudyRun[], words: string) =>
    some.length > 0 && `${words}: ${places(some)}.`;
  const namesWhere = (holds: (wiring: StudiedWiring) => boolean) => list(wirings.filter(holds).map(({ name }) => name));
  const dietOf = ({ model, train }: StudiedWiring) => [train.steps, train.batchSize, model.context].join();

  const failed = unlearnt(study);
  const neverLearnt = `${count(failed.runs.length)} of ${plural(testsOf(study).length, "test run")} never ${failed.feat}`;
  const divergedTuning = study.runs.filter(({ stage, diverged }) => stage === "tune" && diverged);
  const solvedAt = (depth: number) => rows.every(({ layers, accuracy }) => layers !== depth || accuracy > SOLVED);
  const solved = study.layers.filter(solvedAt);
  const deepest = `At ${depthsOf(study.layers.slice(-1))}, against ${baseline.name}`;
  const larger = exceeding(study, "parameterCount", LARGER);
  const slower = exceeding(study, "stepSeconds", SLOWER);
  const otherDiet = namesWhere((wiring) => dietOf(wiring) !== dietOf(baseline));
  const unmasked = data.kind !== "chains" && namesWhere(({ model }) => model.causal === false);
  return [
    failed.runs.length === testsOf(study).length
      ? failed.runs.length > 0 && `${neverLearnt}.`
      : where(failed.runs, neverLearnt),
    divergence(study),
    where(divergedTuning, `${plural(divergedTuning.length, "tuning run")} diverged, and such rates ranked last`),
    where(
      rows.filter(({ atEdge }) => atEdge),
      "The best rate is at an edge of the search, so a better one may lie beyond it",
    ),
    where(
      rows.filter(({ verdict, low, high }) => verdict === "unclear" && (low > 0 || high < 0)),
      `With ${study.seeds} seeds, these intervals leave out zero, but not by enough to hold after Holm's correction`,
    ),
    where(
      rows.filter(({ dataError, standardError }) => dataError > standardError),
      "The test data adds more noise than the seeds do, and the intervals leave that out, so use more of it",
    ),
    where(
      rows.filter(({ low, high }) => low === 0 && high === 0),
      "What sets these apart has no effect, since they have exactly the baseline's losses",
    ),
    solved.length > 0 && `Every wiring solves the task at ${depthsOf(solved)}, so make it harder.`,
    larger && `${deepest}, there are more parameters in ${larger}.`,
    slower && `${deepest}, a step takes longer for ${slower}. The comparison is at equal steps, not equal time.`,
    otherDiet && `The steps, batch size or context of ${otherDiet} differ from the baseline's, and so do the batches.`,
    unmasked && `Without the causal mask, ${unmasked} can see the token that is to be predicted.`,
    `The largest model has ${count(Math.max(...rows.map((row) => row.parameterCount)))} parameters. Rankings may not carry over to larger models or longer runs.`,
  ].filter((limit): limit is string => Boolean(limit));
}

function dataInWords({ data: { kind, length } }: StudyDesign): string {
  if (isTask(kind)) return `The task is ${kind}, whose training, validation and test sequences are drawn apart.`;
  const corpus = kind === "text" ? `a text of ${plural(length, "character")}` : plural(length, "token");
  return `The data is ${corpus}, split 80, 10 and 10% into training, validation and test data.`;
}

const OPTIMISERS = { adam: "Adam", sgd: "SGD", muon: "Muon" };

export function method(study: StudyDesign): string {
  const { name, model, train, testSequences } = baselineOf(study);
  const comparisons = (study.wirings.length - 1) * study.layers.length;
  const recipes = study.wirings
    .filter(({ own }) => Object.keys(own).length > 0)
    .map(({ name, own }) => `For ${name}, ${list(Object.entries(own).map(([key, value]) => `${key} is ${value}`))}.`);
  return [
    dataInWords(study),
    `The baseline, ${name}, has width ${model.width} and context ${model.context}, and trains with ${OPTIMISERS[train.optimizer]} for ${plural(train.steps, "step")} of ${plural(train.batchSize, "sequence")}.`,
    ...recipes,
    `For each wiring and depth, the learning rate was chosen on validation data, with ${TUNING_SEEDS} seeds that were used for nothing else.`,
    `Rates were a factor of 2 apart, round ${train.learningRate}, and the search was widened up to ${MOST_WIDENINGS} times while the best was at an edge.`,
    `Then ${study.seeds} fresh seeds were trained at that rate, and scored on ${plural(testSequences, "test sequence")} that nothing else had read.`,
    "A seed gives every wiring the same batches and matrices, so each seed's difference from the baseline was taken, with the 95% t interval of their mean.",
    `“Better” and “worse” mean p < 0.05 after Holm's correction over ${plural(comparisons, "comparison")}.`,
    "The intervals are unadjusted, and hold for the chosen rates.",
    `Every run was trained by the ${study.engine} engine.`,
  ].join(" ");
}
