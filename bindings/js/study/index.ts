import type { Core } from "../engine/core.ts";
import { limits } from "../limits.ts";
import {
  abortSignal,
  boolean,
  type Check,
  callback,
  expected,
  isRecord,
  listOf,
  object,
  optional,
  readOptions,
  size,
  string,
  withDefault,
  within,
} from "../schema.ts";
import { isSavedNumber } from "../stability/verdict.ts";
import type { BaseLab } from "../types/base-lab.ts";
import { planFields, planStudy } from "./plan.ts";
import { scoreRun } from "./score.ts";
import { openStudy } from "./study.ts";
import type { StudyApi, StudyScore, StudyTrainer } from "./types.ts";

const MAX_JOBS = 1024;

const savedNumber: Check<number> = (value, place) =>
  isSavedNumber(value) ? ((value as number | null) ?? Number.NaN) : expected(place, "a number", value);
const savedNumbers = optional(listOf(savedNumber, Number.MAX_SAFE_INTEGER));

/** Takes the score out of a run, which may have been saved as JSON, and may have fields of a later release. */
const score: Check<StudyScore> = (value, place) => {
  if (!isRecord(value)) expected(place, "an object with a loss", value);
  const fields = {
    loss: savedNumber,
    diverged: optional(boolean),
    accuracy: optional(savedNumber),
    folds: savedNumbers,
    silencingCosts: savedNumbers,
    stepSeconds: optional(savedNumber),
  };
  const entries = Object.entries(fields).map(([key, check]) => [key, check(value[key], within(place, key))]);
  return Object.fromEntries(entries.filter(([, checked]) => checked !== undefined));
};

const earlierScores: Check<Map<string, StudyScore>> = (value = [], place) => {
  if (!Array.isArray(value)) expected(place, "an array of runs", value);
  return new Map(
    value.map((run, index) => {
      const at = within(place, index);
      return [string(run?.key, within(at, "key")), score(run, at)];
    }),
  );
};

const heldTokens = object({ length: size(Number.MAX_SAFE_INTEGER), vocab: size(limits.vocab), digest: string });

const trainerCheck: Check<StudyTrainer & { jobs: number }> = (value, place) => {
  if (!isRecord(value)) expected(place, "an object with engine and train", value);
  const train = callback<StudyTrainer["train"]>()(value.train, within(place, "train")).bind(value);
  return {
    engine: string(value.engine, within(place, "engine")),
    jobs: withDefault(size(MAX_JOBS), 1)(value.jobs, within(place, "jobs")),
    external: withDefault(boolean, false)(value.external, within(place, "external")),
    tokens: optional(heldTokens)(value.tokens, within(place, "tokens")),
    train: async (job, signal) => score(await train(job, signal), within(place, "train()")),
  };
};

export function studyApi(lab: BaseLab, core: Core): StudyApi {
  const here: StudyTrainer & { jobs: number } = {
    engine: lab.build,
    jobs: 1,
    train: (job, signal) => scoreRun(core, job, signal),
  };
  return {
    study(options) {
      const { earlier, trainer, signal, ...given } = readOptions("study", options, {
        ...planFields,
        earlier: earlierScores,
        trainer: withDefault(trainerCheck, here),
        signal: optional(abortSignal),
      });
      return openStudy(planStudy(lab, core, given, trainer), earlier, trainer, signal);
    },
    studyRun: async (job, options) =>
      scoreRun(core, job, readOptions("studyRun", options, { signal: optional(abortSignal) }).signal),
  };
}
