import {
  booleanOption,
  choiceOption,
  layersOption,
  listOption,
  modelOptions,
  numberOption,
  type Option,
  type OptionBasics,
  placementsOption,
  rejectText,
  type SettingsOf,
  seedOption,
  textOption,
} from "../../kit/index.ts";

const forNorm = { when: { mode: "norm" } };
const forWalk = { when: { mode: "walk" } };
const { norm, ...model } = modelOptions({ width: 64, heads: 4, context: 32 }, forWalk);

export const NORMS = { layer: "LayerNorm", rms: "RMSNorm", dyt: "DyT" };
export const LARGEST_ENTRY = 1000;
export const STEEPEST_TILT = 90;

function vectorOption(spec: OptionBasics<readonly number[]>): Option<readonly number[]> {
  const entry = numberOption({
    label: spec.label,
    help: spec.help,
    default: 0,
    min: -LARGEST_ENTRY,
    max: LARGEST_ENTRY,
  });
  const list = listOption(entry, { ...spec, ...forNorm, maxLength: 3 });
  const accepts = `3 values separated by commas, each ${entry.accepts}`;
  const parse = (text: string, name: string) => {
    const entries = list.parse(text, name);
    return entries.length === 3 ? entries : rejectText(name, accepts, text);
  };
  return { ...list, accepts, parse };
}

const angleOption = (spec: OptionBasics<number>, limit: number) =>
  numberOption({ ...spec, ...forNorm, min: -limit, max: limit, step: 1, redrawOnly: true });

export const options = {
  mode: choiceOption({
    label: "Show",
    help: "One vector through one norm, or one token's way through a stack.",
    choices: { norm: "One norm", walk: "A whole stack" },
    default: "norm",
    primary: true,
  }),
  norm: choiceOption({
    label: norm.label,
    help: norm.help,
    choices: NORMS,
    default: "layer",
    primary: true,
  }),
  vector: vectorOption({ label: "Vector", help: "The norm's input.", default: [3.2, -0.8, 0.6] }),
  gradient: vectorOption({ label: "Gradient", help: "What arrives at the norm's output.", default: [-0.1, -1.4, 0.7] }),
  backward: booleanOption({
    label: "Show the gradient",
    help: "Without it, the figure shows only where the norm takes the vector.",
    default: true,
    redrawOnly: true,
    ...forNorm,
  }),
  turn: angleOption({ label: "Turn", help: "Turns the scene about (1, 1, 1), in degrees.", default: 33 }, 180),
  tilt: angleOption({ label: "Tilt", help: "The eye's height, in degrees.", default: 30 }, STEEPEST_TILT),
  placements: placementsOption({ default: ["pre", "post"], maxLength: 3, primary: true, ...forWalk }),
  layers: layersOption({ default: 12, max: 256, slider: [1, 24], ...forWalk }),
  ...model,
  seed: seedOption(forWalk),
  text: textOption(forWalk),
};

export type Settings = SettingsOf<typeof options>;
