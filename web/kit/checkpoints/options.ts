// The options that say which two models a figure looks into.
import { formatList } from "../charts/index.ts";
import { type Option, rejectText, type SettingsOf, textBox } from "../index.ts";
import { isOnHub, isRevision, MAIN, NO_MODEL, OWN_FILES, readModelName, type Source, TRAINED } from "./source.ts";

/** What a card can stand for, other than a model of the Hub: the word, its entry in the list, and its meaning. */
const OTHERS = {
  [TRAINED]: ["Train one here", "for one that is trained here"],
  [OWN_FILES]: ["My own files", "for the reader's own"],
  [NO_MODEL]: ["None", "to leave it out"],
} as const;

export interface ModelOption extends Option<string> {
  /** Each word that it takes beside a Hub id, with its entry in the list. */
  others: [word: string, label: string][];
}

/** The model's card changes it. */
function modelOption(label: string, value: string, words: (keyof typeof OTHERS)[]): ModelOption {
  const quoted = words.map((word) => `"${word}"`);
  const accepts = `a Hub id such as "openai-community/gpt2", its address, ${formatList(quoted, "disjunction")}`;
  const meanings = words.map((word) => `"${word}" ${OTHERS[word][1]}`);
  return {
    label,
    help: `The model to offer: one on the Hub, ${formatList(meanings, "disjunction")}.`,
    default: value,
    others: words.map((word) => [word, OTHERS[word][0]]),
    ownControl: true,
    accepts,
    parse(text, name) {
      const model = readModelName(text) ?? rejectText(name, accepts, text);
      if (!isOnHub(model.id)) return words.find((word) => word === model.id) ?? rejectText(name, accepts, text);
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

export function hubOption(): Option<string> {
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

/** A view that offers `TRAINED` as the first model can train either. */
export function sourceOptions(first: string, second: string) {
  const words = first === TRAINED ? ([TRAINED, OWN_FILES] as const) : ([OWN_FILES] as const);
  return {
    modelA: modelOption("First model", first, [...words, NO_MODEL]),
    modelB: modelOption("Second model", second, [...words, NO_MODEL]),
    revisionA: revisionOption("First model's revision"),
    revisionB: revisionOption("Second model's revision"),
  };
}

export type SourceOptions = ReturnType<typeof sourceOptions>;
export type SourceSettings = SettingsOf<SourceOptions> & { readonly hub: string };

export const MODEL_KEYS = ["modelA", "modelB"] as const;
export type ModelKey = (typeof MODEL_KEYS)[number];
export const REVISION_KEYS = { modelA: "revisionA", modelB: "revisionB" } as const;

export function sourceOf(settings: SourceSettings, key: ModelKey): Source {
  const { id = OWN_FILES, revision = settings[REVISION_KEYS[key]] } = readModelName(settings[key]) ?? {};
  return { hub: settings.hub, id, revision };
}

/** The inverse of `sourceOf`. */
export function settingsFor({ hub, id, revision }: Source, key: ModelKey): Partial<SourceSettings> {
  if (!isOnHub(id)) return { [key]: id, [REVISION_KEYS[key]]: MAIN };
  return { hub, [key]: id, [REVISION_KEYS[key]]: revision };
}
