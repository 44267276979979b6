import type { TrainOptions } from "normlab";
import { booleanOption, choiceOption, integerOption, optional, type SettingsOf } from "../../kit/index.ts";
import { learningRateOption, MAX_STEPS, trainingOptions } from "../../kit/training/options.ts";
import { trainOptionsOf } from "../../kit/training/overrides.ts";
import { MONITORS, type MonitorName } from "./monitors.ts";
import { runsOption } from "./run-editor.ts";
import type { RunSpec } from "./run-text.ts";

const monitorNames = Object.keys(MONITORS) as MonitorName[];
const monitorLabels = Object.fromEntries(monitorNames.map((name) => [name, MONITORS[name].label]));
const forMonitors = { primary: true, redrawOnly: true, when: { heatMap: monitorNames } };

export const options = {
  runs: runsOption,
  learningRate: learningRateOption({ primary: true }),
  ...trainingOptions({ steps: 400, batchSize: 8 }),
  heatMap: choiceOption({
    label: "Monitor",
    help: "What is shown of each layer at each step. The wiring is its learned values and its blends' weights.",
    choices: { ...(monitorLabels as Record<MonitorName, string>), wiring: "Learned wiring", none: "None" },
    default: "gradient",
    primary: true,
    redrawOnly: true,
  }),
  monitorAs: choiceOption({
    label: "Shown as",
    help: "A map of layer against step, or a line for each layer.",
    choices: { map: "Map", lines: "Lines" },
    default: "map",
    ...forMonitors,
  }),
  logSteps: booleanOption({
    label: "Log steps",
    help: "A logarithmic step axis, which spreads out the first steps.",
    default: false,
    primary: true,
    redrawOnly: true,
  }),
  atStep: {
    ...optional(
      integerOption({
        label: "Look at step",
        help: "The step at which every layer's state is shown.",
        default: 1,
        min: 0,
        max: MAX_STEPS,
        redrawOnly: true,
      }),
      "latest",
    ),
    control: undefined,
    ownControl: true,
  },
  samples: booleanOption({
    label: "Samples",
    help: "Shows text written by each model as it learns, or its guesses at a sequence.",
    default: true,
    redrawOnly: true,
  }),
};

export type Settings = SettingsOf<typeof options>;

/** The shared settings, under a run's own. */
export const settingsOfRun = (settings: Settings, run: RunSpec) => ({
  ...settings,
  rate: settings.learningRate,
  ...run,
});

export function optionsOfRun(settings: Settings, run: RunSpec): TrainOptions {
  const { model, ...training } = trainOptionsOf(settingsOfRun(settings, run));
  return { model: { placement: run.placement, ...model }, ...training };
}

/** The length of the longest run. */
export const raceSteps = ({ runs, steps }: Settings) => Math.max(...runs.map((run) => run.steps ?? steps));
