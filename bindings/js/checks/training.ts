import { limits } from "../limits.ts";
import {
  abortSignal,
  boolean,
  type Check,
  type Checked,
  expected,
  integer,
  isList,
  isRecord,
  later,
  listOf,
  nonNegative,
  object,
  oneOf,
  optional,
  positive,
  readOptions,
  refuse,
  seed,
  size,
  string,
  withDefault,
  within,
} from "../schema.ts";
import { TASK_NAMES, TASKS, withRecipe } from "../training/tasks.ts";
import type { ResolvedTrainOptions, TrainOptions } from "../types/experiments.ts";
import type { ModelConfig } from "../types/model.ts";
import { CONFIG_KEYS } from "./config.ts";

export const text: Check<string> = (value, place) => {
  const checked = string(value, place);
  if (checked.length > limits.textLength)
    refuse(place, `must have at most ${limits.textLength} characters, got ${checked.length}`, "limit");
  return checked;
};

/** Fills in the sizes of a character model. Its other keys are checked with the whole config, once vocab is known. */
export const textModel: Check<Omit<ModelConfig, "vocab"> & { vocab?: number }> = (value = {}, place) => {
  if (!isRecord(value)) expected(place, "an object", value);
  const { context = 32, layers = 8, width = 32, heads = 2 } = value as Partial<ModelConfig>;
  return { ...value, context, layers, width, heads };
};
textModel.keys = CONFIG_KEYS;

/** A copy of a list of token ids. */
export function idsBelow(vocab: number): Check<Int32Array> {
  return (value, place) => {
    if (!isList(value)) expected(place, "an array of ids", value);
    if (value.length > limits.textLength) expected(place, `at most ${limits.textLength} ids long`, value, "limit");
    const ids = new Int32Array(value.length);
    for (let at = 0; at < ids.length; at++) {
      const id = value[at];
      if (typeof id !== "number" || !Number.isInteger(id) || id < 0 || id >= vocab)
        expected(within(place, at), `an integer from 0 to ${vocab - 1}`, id);
      ids[at] = id;
    }
    return ids;
  };
}

const tokens: Check<{ ids: Int32Array; vocab: number }> = (value, place) => {
  const { ids, vocab } = object({ ids: later, vocab: size(limits.vocab) })(value, place);
  return { ids: idsBelow(vocab)(ids, within(place, "ids")), vocab };
};

export const share: Check<number> = (value, place) =>
  typeof value === "number" && value >= 0 && value < 1 ? value : expected(place, "a number from 0 to below 1", value);

const betas: Check<readonly [number, number]> = (value, place) => {
  if (!isList(value) || value.length !== 2) expected(place, "two numbers, such as [0.9, 0.98]", value);
  return Object.freeze(listOf(share, 2)(value, place) as [number, number]);
};

/** A run has exactly one. */
export const dataFields = { text: optional(text), tokens: optional(tokens), task: optional(oneOf(TASK_NAMES)) };

export const stepFields = {
  learningRate: nonNegative,
  clip: optional(positive),
  weightDecay: withDefault(nonNegative, 0),
  optimizer: withDefault(oneOf(["adam", "sgd", "muon"]), "adam"),
  betas: withDefault(betas, Object.freeze([0.9, 0.98] as const)),
  adamEps: withDefault(positive, 1e-8),
  momentum: optional(share),
  zLoss: withDefault(nonNegative, 0),
};

export const usualMomentum = (optimizer: string) => (optimizer === "muon" ? 0.95 : 0.9);

export function withStepDefaults<Given extends Checked<typeof stepFields>>(given: Given): Given & { momentum: number } {
  return { ...given, momentum: given.momentum ?? usualMomentum(given.optimizer) };
}

/** How a run goes, whatever its model. */
export const scheduleFields = {
  ...stepFields,
  steps: optional(size(limits.steps)),
  batchSize: withDefault(size(limits.batchSize), 8),
  learningRate: withDefault(nonNegative, 3e-3),
  warmup: withDefault(integer(0, limits.steps), 0),
  schedule: withDefault(oneOf(["constant", "cosine", "trapezoid"]), "constant"),
  seed: withDefault(seed, 0),
  monitor: withDefault(boolean, false),
  chains: optional(integer(2, TASKS.chains.answers.length)),
};
export type Schedule = Checked<typeof scheduleFields>;

export function withScheduleDefaults({ chains, ...given }: Schedule): ResolvedTrainOptions {
  return Object.freeze({ ...withStepDefaults(given), steps: given.steps ?? 400, ...(chains && { chains }) });
}

/** All of train's options. */
export const trainFields = {
  ...scheduleFields,
  ...dataFields,
  model: textModel,
  /** They are checked once the model is known. */
  parameters: later as Check<TrainOptions["parameters"]>,
  signal: optional(abortSignal),
};

/** Checks train's options, and fills in the defaults, of which a task has its own. */
export function readTraining(operation: string, value: unknown) {
  const given = readOptions(operation, withRecipe(value), trainFields);
  const { text, tokens, task, model, parameters, signal, ...schedule } = given;
  return {
    text,
    tokens,
    task,
    chains: given.chains,
    model,
    parameters,
    signal,
    options: withScheduleDefaults(schedule),
  };
}
