// From a study's options to its rows. Whatever a run would refuse is refused here, before any is trained.
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { modelForText, requireRoom } from "../api/corpus.ts";
import { CONFIG_KEYS, configReader } from "../checks/config.ts";
import { dataFields, readTraining } from "../checks/training.ts";
import type { Core } from "../engine/core.ts";
import { NormlabError, refusal } from "../errors.ts";
import { limits } from "../limits.ts";
import { type ModelOption, modelOptions } from "../model-options.ts";
import {
  type Check,
  type Checked,
  distinct,
  integer,
  optional,
  positive,
  refuse,
  size,
  withDefault,
} from "../schema.ts";
import { taskVocabulary } from "../training/data.ts";
import type { BaseLab } from "../types/base-lab.ts";
import type { ResolvedTrainOptions } from "../types/experiments.ts";
import type { ResolvedConfig } from "../types/model.ts";
import { digestOf, ownData, type StudyData, trainersData } from "./data.ts";
import type { StudiedWiring, StudyDesign, StudyJob, StudyRun, StudyTrainer } from "./types.ts";
import { type GivenWiring, RUN_KEYS, wiringsCheck, withKeys } from "./wirings.ts";

const operation = "study";
const MAX_DEPTHS = 16;
export const MAX_HELD_OUT = 2 ** 20;
/** Rates differ far more than wirings do, so choosing one takes only this share of the sequences that a test does. */
const VALIDATION_SHARE = 0.25;

const depths: Check<number[]> = (value, place) =>
  typeof value === "number"
    ? [size(limits.layers)(value, place)]
    : distinct(size(limits.layers), MAX_DEPTHS)(value, place).sort((a, b) => a - b);

export const planFields = {
  ...dataFields,
  layers: optional(depths),
  seeds: withDefault(integer(2, limits.seeds), 5),
  heldOut: optional(size(MAX_HELD_OUT)),
  model: withKeys(CONFIG_KEYS),
  train: withKeys(RUN_KEYS),
  wirings: wiringsCheck,
};
type Given = Checked<typeof planFields> & { heldOut: number };

export type PlannedRun = Pick<StudyRun, "key" | "stage" | "wiring" | "layers" | "rate" | "seed"> & { job: StudyJob };

/** One wiring at one depth. */
export interface PlannedRow {
  wiring: StudiedWiring;
  layers: number;
  parameterCount: number;
  /** Of one run, as estimated. */
  seconds: number;
  /** `offset` is added to the study's seed. */
  run(stage: StudyRun["stage"], rate: number, offset: number): PlannedRun;
}

export interface Plan {
  design: StudyDesign;
  rows: PlannedRow[];
}

/** Runs `task`, and puts what it refuses in the study's terms: train's "warmup" is "train.warmup", or a wiring's own. */
function blaming<T>(wiring: GivenWiring, task: () => T): T {
  try {
    return task();
  } catch (error) {
    if (!(error instanceof NormlabError) || error.problem === undefined) throw error;
    const inRun = (error.path ?? "").replace(/^model\./, "");
    const [key = ""] = inRun.split(/[.[]/);
    const isOwn = key in wiring.own;
    let path = RUN_KEYS.includes(error.path?.split("[")[0] ?? "") ? `train.${inRun}` : error.path;
    if (key === "layers") path = key;
    if (isOwn) path = `${wiring.place.name}.${inRun}`;
    if (isOwn && key === "placement")
      path = inRun === "placement.program" ? wiring.programPath : inRun.replace(key, () => wiring.placementPath);
    const hasOptions = Object.keys(wiring.own).some((name) => name !== "placement");
    const problem = !isOwn && hasOptions ? `${error.problem} (in wiring "${wiring.name}")` : error.problem;
    throw refusal(error.code, { ...error.details, operation, path, problem }, error.bytes ? "" : path);
  }
}

/** Stored runs are found by this. Defaults are left out, so that an option added in a later release changes no key. */
function keyOf(design: StudyDesign, config: ResolvedConfig, options: ResolvedTrainOptions, scoring: unknown[]): string {
  const changed = (values: object, defaultOf: (name: string) => unknown) =>
    Object.entries(values)
      .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(defaultOf(name)))
      .sort(([a], [b]) => (a < b ? -1 : 1));
  const usual: Record<string, unknown> = readTraining(operation, {}).options;
  const model = changed(config, (name) => (modelOptions as Record<string, ModelOption>)[name]?.default);
  const run = changed(options, (name) => usual[name]);
  return digestOf(utf8ToBytes(JSON.stringify([design.engine, design.data, model, run, scoring])));
}

function optionsOf(given: Given, { own }: GivenWiring, layers: number | undefined) {
  const ownAmong = (keys: string[]) => Object.fromEntries(Object.entries(own).filter(([key]) => keys.includes(key)));
  const model = { ...given.model, ...ownAmong(CONFIG_KEYS), ...(layers && { layers }) };
  const read = readTraining(operation, { ...given.train, ...ownAmong(RUN_KEYS), task: given.task, model });
  positive(read.options.learningRate, { operation, name: "learningRate" });
  return read;
}

interface Planning {
  lab: BaseLab;
  core: Core;
  given: Given;
  data: StudyData;
  design: StudyDesign;
  trainer: StudyTrainer;
}

function planWiring({ lab, core, given, data, design, trainer }: Planning, wiring: GivenWiring) {
  const { text, tokens, task, heldOut } = given;
  const { model, options } = optionsOf(given, wiring, design.layers[0]);
  const vocab = task ? taskVocabulary(operation, task, model.context).length : data.vocab;
  const models = design.layers.map((layers) =>
    modelForText(configReader(core), operation, { ...model, layers }, vocab),
  );

  const { placement: _, ...own } = wiring.own;
  const { placement = "pre", layers: __, ...sizes } = model;
  const studied: StudiedWiring = structuredClone({
    name: wiring.name,
    placement,
    own,
    model: sizes,
    train: options,
    ...data.testPart(model.context),
  });

  return models.map(({ config, parameterCount }): PlannedRow => {
    if (!trainer.external) requireRoom(core, operation, config, options.batchSize, options);
    const { layers } = config;
    // Scoring a sequence costs about a third of training on it.
    const steps = options.steps + ((studied.testSequences / options.batchSize) * (1 + VALIDATION_SHARE)) / 2 / 3;
    const runs = new Map<string, PlannedRun>();
    function plan(stage: StudyRun["stage"], rate: number, offset: number): PlannedRun {
      const shifted = (seed: number) => (seed + offset) % 2 ** 32;
      const seeded = { ...config, seed: shifted(model.seed ?? options.seed) };
      const recipe = { ...options, learningRate: rate, seed: shifted(options.seed) };
      const part = stage === "tune" ? "validation" : "test";
      const sequences = stage === "tune" ? Math.ceil(heldOut * VALIDATION_SHARE) : heldOut;
      const key = keyOf(design, seeded, recipe, [part, sequences]);
      const job = { key, options: { ...recipe, model: seeded, text, tokens, task }, part, heldOut: sequences } as const;
      return { key, stage, wiring: wiring.name, layers, rate, seed: recipe.seed, job };
    }
    return {
      wiring: studied,
      layers,
      parameterCount,
      seconds: steps * lab.estimate({ ...options, model: config }).seconds,
      run(...which) {
        const run = runs.get(which.join()) ?? plan(...which);
        runs.set(which.join(), run);
        return run;
      },
    };
  });
}

/** Longer runs differ less from seed to seed, so they need more test data, and can afford it. */
function usualHeldOut({ train, task }: Checked<typeof planFields>): number {
  const { steps, batchSize } = readTraining(operation, { ...train, task }).options;
  return Math.min(MAX_HELD_OUT, Math.max(1024, Math.ceil((steps * batchSize) / 4)));
}

export function planStudy(lab: BaseLab, core: Core, asked: Checked<typeof planFields>, trainer: StudyTrainer): Plan {
  const baseline = asked.wirings[0] as GivenWiring;
  const given = { ...asked, heldOut: asked.heldOut ?? blaming({ ...baseline, own: {} }, () => usualHeldOut(asked)) };
  if (given.layers && given.model.layers !== undefined)
    refuse({ operation, name: "model.layers" }, "must be left out, since layers gives the depths");
  const { model, chains } = blaming(baseline, () => optionsOf(given, baseline, undefined));
  const layers = given.layers ?? [size(limits.layers)(model.layers, { operation, name: "model.layers" })];
  const data = trainer.tokens
    ? trainersData(given, trainer.tokens)
    : blaming(baseline, () => ownData(core, given, chains, model.context));
  try {
    const design = { engine: trainer.engine, data: data.description, wirings: [], layers, seeds: given.seeds };
    const planning = { lab, core, given, data, design, trainer };
    const rows = given.wirings.flatMap((wiring) => blaming(wiring, () => planWiring(planning, wiring)));
    return { design: { ...design, wirings: [...new Set(rows.map(({ wiring }) => wiring))] }, rows };
  } finally {
    data.close();
  }
}
