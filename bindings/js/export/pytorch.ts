import { describeCorpus, openCorpus } from "../api/corpus.ts";
import { readTraining, usualMomentum } from "../checks/training.ts";
import type { Core } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { type ModelOption, modelOptions } from "../model-options.ts";
import { kindOf, taskVocabulary } from "../training/data.ts";
import { defaultText } from "../training/default-text.ts";
import type { ResolvedTrainOptions, TrainingRun } from "../types/experiments.ts";
import type { ResolvedConfig } from "../types/model.ts";
import { corePlacement } from "../wiring/program.ts";
import { isRun, readModel } from "./config.ts";
import { forwardCode } from "./forward-code.ts";
import type { Literal } from "./python.ts";
import { storedProgram } from "./safetensors.ts";
import { fillScript } from "./script.ts";

const operation = "toPyTorch";

/** The table's rows after `seed` are newer than version 1 of the weights, whose files may therefore lack them. */
const LATER_OPTIONS = Object.fromEntries(
  Object.entries<ModelOption>(modelOptions)
    .slice(Object.keys(modelOptions).indexOf("seed") + 1)
    .flatMap(([name, option]) => (name === "placement" ? [] : [[name, option.default]])),
);

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const fieldsOf = (values: Record<string, Literal>) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [snakeCase(name), value]));

function readRun(run: TrainingRun<unknown>) {
  const { model, options } = readTraining(operation, { ...run.options, model: run.config });
  return { model, options, data: run.data, vocabulary: run.text.vocabulary };
}

function textVocabulary(core: Core, text: string): string[] {
  const corpus = openCorpus(core, operation, new TextEncoder().encode(text));
  try {
    return describeCorpus(corpus).vocabulary;
  } finally {
    corpus.delete();
  }
}

function readOptions(core: Core, value: unknown) {
  const { model, options, ...given } = readTraining(operation, value);
  // With no data, any vocab will do: the script takes its own from the file that it is given.
  const { text = model.vocab ? "" : defaultText, tokens, task } = given;
  const data = kindOf(operation, tokens || task ? given : { ...given, text });
  const vocabulary = task ? taskVocabulary(operation, task, model.context) : textVocabulary(core, text);
  const vocab = Math.max(1, model.vocab ?? 0, tokens?.vocab ?? vocabulary.length);
  return { model: { ...model, vocab }, options, data, vocabulary };
}

/** A size that has its usual value is left to follow the others, when a flag changes those. */
function configFields({ placement: _, ...config }: ResolvedConfig) {
  const kvHeads = config.kvHeads === config.heads ? null : config.kvHeads;
  return fieldsOf({ ...config, kvHeads, hidden: config.hidden === 4 * config.width ? null : config.hidden });
}

function recipeFields({ monitor: _, betas: [beta1, beta2], clip, ...recipe }: ResolvedTrainOptions) {
  const momentum = recipe.momentum === usualMomentum(recipe.optimizer) ? null : recipe.momentum;
  return fieldsOf({ ...recipe, beta1, beta2, momentum, clip: clip ?? null });
}

/** The core's names for the parts of each kind of block. Eight layers have every kind that such a wiring has. */
function roleNames(core: Core, { placement, width }: ResolvedConfig): Record<string, string[]> {
  const { operations } = unwrap(operation, core.circuit(corePlacement(placement), 8, width));
  const parts = operations.filter((each) => ["norm", "sublayer", "numbers"].includes(each.class));
  const blocks = [...new Set(parts.map(({ block }) => block))].map((each) =>
    parts.filter(({ block }) => block === each),
  );
  return Object.fromEntries(
    blocks.map((calls) => [
      calls.map(({ verb }) => verb).join(" "),
      calls.map(({ tap }) => snakeCase(tap.split(".").slice(2, -1).join("."))),
    ]),
  );
}

export function toPyTorch(core: Core, value: unknown): string {
  const { model, options, data, vocabulary } = isRun(value) ? readRun(value) : readOptions(core, value);
  const { config, program } = readModel(core, model, { operation, name: "model" });
  return fillScript({
    defaults: {
      Config: configFields(config),
      Recipe: { ...recipeFields(options), data, keep_line_endings: vocabulary.includes("\r") },
    },
    regions: forwardCode(program, core.functions()),
    constants: {
      ROLE_NAMES: program.releasedNames ? roleNames(core, config) : {},
      LATER_OPTIONS,
      PROGRAM: program.releasedNames ? null : storedProgram(program),
      PLACEMENT: config.placement as Literal,
    },
  });
}
