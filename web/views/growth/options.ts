import {
  choiceOption,
  inputLengthOption,
  layersOption,
  logOption,
  matrixOption,
  modelOptions,
  placementsOption,
  type SettingsOf,
  stackOptions,
  textOption,
  tokensOption,
} from "../../kit/index.ts";

const stack = stackOptions();
const textbook = { when: { stack: "textbook" } };
const transformer = { when: { stack: "transformer" } };

export const options = {
  layers: layersOption({ default: 24, slider: [1, 384] }),
  stack: choiceOption({
    label: "Stack",
    help: "The textbook's stack of tanh layers, or a real transformer at initialisation.",
    choices: { textbook: "Textbook", transformer: "Transformer" },
    default: "textbook",
    primary: true,
  }),
  inputLength: inputLengthOption(textbook),
  placements: placementsOption({ default: ["pre", "post"], primary: true }),
  ...modelOptions({ width: 64, heads: 4, context: 32 }, transformer),
  width: { ...stack.width, when: [{ stack: "transformer" }, { input: "" }] },
  tokens: tokensOption({ when: { stack: "textbook", input: "" } }),
  std: { ...stack.std, ...textbook },
  seed: stack.seed,
  log: logOption("Draws a logarithmic y axis."),
  input: matrixOption(textbook),
  text: textOption(transformer),
};

export type Settings = SettingsOf<typeof options>;
