import { hubOption, sourceOptions } from "../../kit/checkpoints/options.ts";
import {
  booleanOption,
  choiceOption,
  integerOption,
  logOption,
  type SettingsOf,
  seedOption,
  stringOption,
} from "../../kit/index.ts";
import { pointerOption } from "../../kit/snapshots/options.ts";

export const LONGEST_PROGRAM = 65_536;

function programOption(label: string) {
  const help = "A rewiring, which is measured beside the model as it was trained. Empty is none.";
  return {
    ...stringOption({ label, help, default: "", maxLength: LONGEST_PROGRAM }),
    control: undefined,
    ownControl: true,
  };
}

/** Unlike the pointers into snapshots, these need the model to run again. */
const focusOption = (label: string, help: string) => ({
  ...pointerOption({ label, help, min: 1, max: 8192 }),
  redrawOnly: false,
});
const BLOCK_HELP = "The block whose attention map and wiring are drawn. Auto is the middle one.";
const HEAD_HELP = "The head whose map is drawn. Auto is the one that gives the first token most.";

export const CHARTS = {
  overview: "Overview",
  outliers: "Outliers",
  attention: "Attention",
  norms: "Norms",
  all: "All",
};

export const options = {
  ...sourceOptions("distilbert/distilgpt2", "sentence-transformers/all-MiniLM-L6-v2"),
  text: stringOption({
    label: "Your sentence",
    help: "The text that both models read. It never leaves the browser.",
    default: "Some years ago I thought I would sail about a little and see the watery world.",
    maxLength: 20_000,
    rows: 2,
    primary: true,
  }),
  programA: programOption("First model's rewiring"),
  programB: programOption("Second model's rewiring"),
  charts: {
    ...choiceOption({
      label: "Charts",
      help: "Which are drawn. The data table and the files hold the numbers of all.",
      choices: CHARTS,
      default: "overview",
      redrawOnly: true,
    }),
    control: undefined,
    ownControl: true,
  },
  blockA: focusOption("First model's block", BLOCK_HELP),
  headA: focusOption("First model's head", HEAD_HELP),
  blockB: focusOption("Second model's block", BLOCK_HELP),
  headB: focusOption("Second model's head", HEAD_HELP),
  twin: booleanOption({
    label: "Compare with random weights",
    help: "Also measures each architecture at its random initialisation.",
    default: true,
    primary: true,
  }),
  skips: booleanOption({
    label: "Skip each block",
    help: "Also runs each model once for every block, without it. In a large model, that is most of the work.",
    default: true,
  }),
  log: logOption("Draws magnitudes and gradients on logarithmic scales.", { default: true, primary: true }),
  tokens: integerOption({
    label: "Most tokens",
    help: "A longer text is cut to this many tokens, or to the model's context.",
    default: 128,
    min: 2,
    max: 1024,
    stops: [8, 16, 32, 64, 128, 256, 512, 1024],
  }),
  seed: seedOption({ help: "Draws the random weights, and the projection of an encoder's output." }),
  hub: hubOption(),
};

export type Settings = SettingsOf<typeof options>;
export const PROGRAM_KEYS = { modelA: "programA", modelB: "programB" } as const;
export const FOCUS_KEYS = {
  modelA: { block: "blockA", head: "headA" },
  modelB: { block: "blockB", head: "headB" },
} as const;
