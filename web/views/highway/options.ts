import type { Placement, TrainOptions } from "normlab";
import {
  choiceOption,
  integerOption,
  layersOption,
  logOption,
  modelConfig,
  modelOptions,
  placementsOption,
  type SettingsOf,
  textOption,
} from "../../kit/index.ts";
import { snapshotOptions } from "../../kit/snapshots/options.ts";
import { frameSteps } from "../../kit/snapshots/record.ts";
import { MAX_STEPS } from "../../kit/training/options.ts";

export const options = {
  placements: placementsOption({ default: ["pre", "post"], maxLength: 3, primary: true }),
  layers: layersOption({ default: 8, max: 128, stops: [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96] }),
  branches: choiceOption({
    label: "Branches",
    help: "Closed lets no gradient into a sublayer, in the measurement alone: the forward pass and the training stay as they are.",
    choices: { open: "Open", closed: "Closed" },
    default: "open",
    primary: true,
    redrawOnly: true,
  }),
  ...snapshotOptions,
  warmup: { ...snapshotOptions.warmup, primary: true },
  steps: integerOption({
    label: "Steps",
    help: "The length of the training.",
    default: 400,
    min: 1,
    max: MAX_STEPS,
    stops: [20, 50, 100, 200, 400, 800],
  }),
  log: logOption("A wire's thickness follows the logarithm of its gradient."),
  ...modelOptions({ width: 32, heads: 2, context: 32 }),
  text: textOption(),
};

export type Settings = SettingsOf<typeof options>;

export const stepsOf = ({ train, steps }: Settings) => frameSteps(train ? steps : 0, 20);

export function runOptions(settings: Settings, placement: Placement): TrainOptions {
  const { layers, text, steps, batchSize, learningRate, warmup, seed } = settings;
  const model = { placement, layers, ...modelConfig(settings), seed };
  return { model, text, steps, batchSize, learningRate, warmup, seed };
}
