import {
  booleanOption,
  choiceOption,
  integerOption,
  logOption,
  type Option,
  rejectText,
  type SettingsOf,
  seedOption,
  stringOption,
  textBox,
} from "../../kit/index.ts";
import { pointerOption } from "../../kit/snapshots/options.ts";
import { isRevision, MAIN, OWN_FILES, readModelName, type Source } from "./source.ts";

/** The model's card changes it. */
function modelOption(label: string, id: string): Option<string> {
  const accepts = `a Hub id such as "${id}", its address, or "${OWN_FILES}"`;
  return {
    label,
    help: `The model to offer: one on the Hub, or "${OWN_FILES}" for the reader's own.`,
    default: id,
    ownControl: true,
    accepts,
    parse(text, name) {
      const model = readModelName(text) ?? rejectText(name, accepts, text);
      return model.revision ? `${model.id}@${model.revision}` : model.id;
    },
    format: (value) => value,
  };
}

function revisionOption(label: string): Option<string> {
  const accepts = 'a branch, a tag or a commit, such as "step1000"';
  return {
    label,
    help: 'Which version of the model, unless its address or "id@revision" says. Pythia has "step0" to "step143000".',
    default: MAIN,
    ownControl: true,
    accepts,
    parse(text, name) {
      const revision = text.trim() || MAIN;
      return isRevision(revision) ? revision : rejectText(name, accepts, text);
    },
    format: (value) => value,
  };
}

function hubOption(): Option<string> {
  const accepts = "an http or https address with no user name, query or fragment";
  return {
    label: "Hub address",
    help: "Where models are downloaded from: the Hugging Face Hub, or a mirror with the same paths.",
    default: "https://huggingface.co",
    accepts,
    parse(text, name) {
      const url = URL.canParse(text) ? new URL(text) : undefined;
      const isPlain = url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname;
      return isPlain ? url.href.replace(/\/+$/, "") : rejectText(name, accepts, text);
    },
    format: (value) => value,
    control: (props) => textBox(props, props.value),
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
  modelA: modelOption("First model", "distilbert/distilgpt2"),
  modelB: modelOption("Second model", "sentence-transformers/all-MiniLM-L6-v2"),
  revisionA: revisionOption("First model's revision"),
  revisionB: revisionOption("Second model's revision"),
  text: stringOption({
    label: "Your sentence",
    help: "The text that both models read. It never leaves the browser.",
    default: "Some years ago I thought I would sail about a little and see the watery world.",
    maxLength: 20_000,
    rows: 2,
    primary: true,
  }),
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
export const MODEL_KEYS = ["modelA", "modelB"] as const;
export type ModelKey = (typeof MODEL_KEYS)[number];
export const REVISION_KEYS = { modelA: "revisionA", modelB: "revisionB" } as const;
export const FOCUS_KEYS = {
  modelA: { block: "blockA", head: "headA" },
  modelB: { block: "blockB", head: "headB" },
} as const;

export function sourceOf(settings: Settings, key: ModelKey): Source {
  const { id = OWN_FILES, revision = settings[REVISION_KEYS[key]] } = readModelName(settings[key]) ?? {};
  return { hub: settings.hub, id, revision };
}

/** The inverse of `sourceOf`. */
export function settingsFor({ hub, id, revision }: Source, key: ModelKey): Partial<Settings> {
  if (id === OWN_FILES) return { [key]: id, [REVISION_KEYS[key]]: MAIN };
  return { hub, [key]: id, [REVISION_KEYS[key]]: revision };
}
