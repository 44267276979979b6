import { limits } from "normlab";
import {
  batchSizeOption,
  booleanOption,
  integerOption,
  layersOption,
  modelOptions,
  type Option,
  optional,
  placementOption,
  placementsOption,
  type SettingsOf,
  seedOption,
  seedsOption,
  textOption,
} from "../../kit/index.ts";
import { rateOption, trainingOptions } from "../../kit/training/options.ts";

/** Its control is in the race. The profile does not depend on it. */
function ofRace(option: Option<number>, help = option.help): Option<number> {
  return { ...option, help: `For the race and the script. ${help}`, control: undefined, redrawOnly: true };
}

const { warmup, steps } = trainingOptions({ steps: 400, batchSize: 8 });
export const raceOptions = {
  learningRate: ofRace(rateOption()),
  warmup: ofRace(warmup),
  steps: ofRace(steps, "The length of each run."),
};

const block = optional(
  integerOption({
    label: "Block",
    help: "The block that the diagram shows in full. Auto is the middle one.",
    default: 1,
    min: 1,
    max: limits.layers,
    redrawOnly: true,
  }),
);

export const options = {
  design: placementOption({
    label: "Design",
    help: "The wiring in the editor. Choose a published one to start from.",
    default: "sandwich",
    primary: true,
  }),
  layers: layersOption({ default: 8, slider: [1, 96] }),
  rivals: placementsOption({
    label: "Compare with",
    help: "The placements that the design is measured beside and raced against.",
    default: ["pre", "post"],
    maxLength: 5,
  }),
  ...modelOptions({ width: 32, heads: 2, context: 32 }),
  batchSize: batchSizeOption({ default: 8 }),
  seeds: seedsOption({ help: "The models that the profile averages.", default: 4 }),
  seed: seedOption({ label: "First seed", help: "Draws the first model and its batch, and those of the race." }),
  text: textOption(),
  block: { ...block, control: undefined },
  race: {
    ...booleanOption({ label: "Race", help: "Whether the race is open.", default: false, redrawOnly: true }),
    control: undefined,
  },
  studying: {
    ...booleanOption({
      label: "Study",
      help: "Whether a study is open, in the race's place.",
      default: false,
      redrawOnly: true,
    }),
    control: undefined,
  },
  ...raceOptions,
};

export type Settings = SettingsOf<typeof options>;
