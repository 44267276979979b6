import type { TrainOptions } from "normlab";
import {
  layersOption,
  modelConfig,
  modelOptions,
  type OptionTable,
  placementOption,
  type SettingsOf,
  stringOption,
  textOption,
} from "../../kit/index.ts";
import { pointerOption, snapshotOptions } from "../../kit/snapshots/options.ts";
import { frameSteps } from "../../kit/snapshots/record.ts";
import { learningRateOption, trainingOptions } from "../../kit/training/options.ts";
import { dataOf } from "../../kit/training/overrides.ts";
import { MOST_TOKENS, NUMBERS_KEPT, numbersInFrame } from "./sizes.ts";

const model = modelOptions({ width: 32, heads: 2, context: 32 });
const { task, chains, steps, positions, context, warmup, batchSize } = trainingOptions({ steps: 400, batchSize: 8 });
const ofFreshModel = {
  task,
  chains,
  placement: placementOption({ default: "pre", primary: true }),
  layers: layersOption({ default: 8, max: 96, slider: [1, 24], primary: false }),
  ...snapshotOptions,
  learningRate: learningRateOption({ primary: true }),
  warmup,
  batchSize,
  steps,
  ...model,
  context,
  qkNorm: { ...model.qkNorm, primary: true },
  positions,
};

/** A file settles these, so their controls go while one is open. */
const withoutFile = <Table extends OptionTable>(table: Table) =>
  Object.fromEntries(
    Object.entries(table).map(([key, option]) => [key, { ...option, when: { ...option.when, weights: "" } }]),
  ) as OptionTable as Table;

export const options = {
  ...withoutFile(ofFreshModel),
  text: textOption({ when: { task: "text", weights: "" } }),
  phrase: stringOption({
    label: "Phrase",
    help: `What the model reads in the pictures, up to its context or ${MOST_TOKENS} characters. Empty is a held-out sequence.`,
    default: "",
    maxLength: 1000,
    when: { task: ["text", "induction"] },
    primary: true,
  }),
  layer: pointerOption({
    label: "Layer",
    help: "The block to look into. Auto is the last, or for induction the one with the strongest stripe.",
    min: 1,
    max: 4096,
  }),
  head: pointerOption({
    label: "Head",
    help: "The head to look at. Auto is the first, or for induction as above.",
    min: 1,
    max: 4096,
  }),
  weights: {
    ...stringOption({
      label: "Weights",
      help: "The name of the file of weights that the reader has opened. A link does not hold the file.",
      default: "",
      maxLength: 255,
    }),
    control: undefined,
    ownControl: true,
  },
};

export type Settings = SettingsOf<typeof options>;

/** A larger model gets fewer pictures. */
export function stepsOf(settings: Settings): number[] {
  const count = Math.floor(NUMBERS_KEPT / 4 / numbersInFrame(settings));
  return frameSteps(settings.train ? settings.steps : 0, Math.max(1, Math.min(32, count)));
}

export function runOptions(settings: Settings): TrainOptions {
  const { placement, layers, batchSize, learningRate, warmup, seed } = settings;
  return {
    model: { placement, layers, ...modelConfig(settings), seed },
    ...dataOf(settings),
    steps: settings.steps,
    batchSize,
    learningRate,
    warmup,
    seed,
  };
}
