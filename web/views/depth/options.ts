import type { TrainOptions } from "normlab";
import { LENS_TOKENS } from "../../kit/checkpoints/depth.ts";
import { hubOption, MODEL_KEYS, type ModelKey, sourceOptions } from "../../kit/checkpoints/options.ts";
import { isLoadable, isOnHub, OWN_FILES, TRAINED } from "../../kit/checkpoints/source.ts";
import {
  integerOption,
  layersOption,
  type Option,
  type OptionTable,
  optional,
  placementOption,
  type SettingsOf,
  stringOption,
} from "../../kit/index.ts";
import { pointerOption } from "../../kit/snapshots/options.ts";
import { learningRateOption, trainingOptions } from "../../kit/training/options.ts";
import { trainOptionsOf } from "../../kit/training/overrides.ts";

const inEither = (wanted: unknown, also = {}) => MODEL_KEYS.map((key) => ({ ...also, [key]: wanted }));
const withCheckpoint = inEither({ words: "a checkpoint", holds: isLoadable });

/** They apply only while a model is trained here. */
const whileTraining = <Table extends OptionTable>(table: Table) =>
  Object.fromEntries(
    Object.entries(table).map(([key, option]) => [key, { ...option, when: inEither(TRAINED, option.when) }]),
  ) as OptionTable as Table;

/** A file that normlab saved is measured on the data that it learned. */
const withOwnFiles = <Value>(option: Option<Value>) => ({
  ...option,
  when: [...inEither(TRAINED, option.when), ...inEither(OWN_FILES)],
});

const { autoplay: _, task, chains, text, layers, ...recipe } = trainingOptions({ steps: 400, batchSize: 8 });
/** Without one, post-norm learns nothing, and has no use of its depth to show. */
const warmup = { ...recipe.warmup, default: 200 };

export const options = {
  ...sourceOptions(TRAINED, TRAINED),
  placementA: placementOption({ label: "First placement", default: "pre", primary: true, when: { modelA: TRAINED } }),
  placementB: placementOption({ label: "Second placement", default: "post", primary: true, when: { modelB: TRAINED } }),
  ...whileTraining({ task, layers }),
  chains: { ...withOwnFiles(chains), primary: { task: "chains" } },
  passage: stringOption({
    label: "Passage",
    help: "What a checkpoint reads. More tokens rank its blocks more surely. It never leaves the browser.",
    default:
      "The train from London arrived late, so we missed the last ferry and spent the night in a small hotel by the " +
      "harbour. In the morning the sea was calm. We crossed to France, ate lunch in Calais, and reached Paris just " +
      "before the sun went down.",
    maxLength: 20_000,
    rows: 2,
    primary: true,
    when: withCheckpoint,
  }),
  lensFrom: pointerOption(
    {
      label: "Lens from token",
      help: "The lens shows as many tokens as fit, from this one on.",
      min: 1,
      max: LENS_TOKENS,
    },
    "start",
  ),
  tokens: integerOption({
    label: "Most tokens",
    help: "A longer passage is cut to this many tokens. Beyond the model's context, it is read in equal pieces.",
    default: 256,
    min: 2,
    max: 4096,
    stops: [16, 32, 64, 128, 256, 512, 1024, 2048, 4096],
    when: withCheckpoint,
  }),
  layersB: optional(
    layersOption({ label: "Second model's layers", default: 8, primary: false, when: { modelB: TRAINED } }),
    "same",
  ),
  ...whileTraining({ learningRate: learningRateOption(), ...recipe, warmup }),
  text: withOwnFiles(text),
  hub: { ...hubOption(), when: inEither({ words: "on the Hub", holds: isOnHub }) },
};

export type Settings = SettingsOf<typeof options>;

export function runOptions(settings: Settings, key: ModelKey): TrainOptions {
  const { model, ...training } = trainOptionsOf({ ...settings, autoplay: true, rate: settings.learningRate });
  const own =
    key === "modelA"
      ? { placement: settings.placementA }
      : { placement: settings.placementB, layers: settings.layersB ?? settings.layers };
  return { model: { ...model, ...own }, ...training };
}
