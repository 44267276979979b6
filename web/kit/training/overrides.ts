// What one run of a figure may have of its own, and the way between settings and the module's options.
import {
  type ModelOption,
  modelOptions,
  type ResolvedConfig,
  type ResolvedTrainOptions,
  type TrainOptions,
} from "normlab";
import { formatList, formatTick, plural } from "../charts/index.ts";
import {
  booleanOption,
  choiceOption,
  integerOption,
  numberOption,
  type Option,
  type SettingsOf,
  seedOption,
  textCode,
  variable,
} from "../index.ts";
import { rateOption, recipeOptions, type TrainingSettings } from "./options.ts";

const recipe = recipeOptions({ steps: 400, batchSize: 8 });

/** A model's options that go by another name here: HTML has taken "hidden", and "seed" draws the batches too. */
const RENAMED: Partial<Record<string, string>> = { hidden: "ffnWidth", seed: "weightSeed" };
const { placement: _, ...modelRows } = modelOptions;
const MODEL_KEYS = Object.keys(modelRows).map((name) => ({ name, key: RENAMED[name] ?? name }));

function optionOfRow({ type, label, help, choices, min = 0, max = 1e12, ...row }: ModelOption): Option<unknown> {
  if (choices) return choiceOption({ label, help, choices, default: String(row.default) });
  if (type === "flag") return booleanOption({ label, help, default: row.default === true });
  const spec = { label, help, min: min === Number.MIN_VALUE ? 1e-12 : min, max, default: Number(row.default ?? min) };
  return type === "number" ? numberOption(spec) : integerOption(spec);
}

const { warmup, init, ...rest } = recipe;
const named = { rate: rateOption(), warmup, init, ...rest, weightSeed: seedOption({ label: "Weight seed" }) };
const others = Object.entries(modelRows).filter(([name]) => !((RENAMED[name] ?? name) in named));

/** Every option of a model or of its training, in the order in which a run's text gives them. */
export const overrides: Readonly<Record<string, Option<unknown>>> = {
  ...named,
  ...Object.fromEntries(others.map(([name, row]) => [name, optionOfRow(row)])),
};
export const overrideKeys = Object.keys(overrides);

export type Overrides = Partial<SettingsOf<typeof named>> & { readonly [key: string]: unknown };

export function dataOf({ task, text, chains }: Pick<TrainingSettings, "task" | "text" | "chains">): TrainOptions {
  return task === "text" ? { text } : task === "chains" ? { task, chains } : { task };
}

export function trainOptionsOf(settings: TrainingSettings & Overrides): TrainOptions {
  const { rate, steps, batchSize, warmup, schedule, clip, weightDecay, seed } = settings;
  const { optimizer, beta1, beta2, adamEps, momentum, zLoss } = settings;
  const given = MODEL_KEYS.filter(({ key }) => settings[key] != null).map(({ name, key }) => [name, settings[key]]);
  return {
    model: { seed, ...Object.fromEntries(given) },
    ...dataOf(settings),
    ...{ steps, batchSize, learningRate: rate, warmup, schedule, clip: clip ?? undefined, weightDecay, seed },
    ...{ optimizer, betas: [beta1, beta2], adamEps, momentum: momentum ?? undefined, zLoss },
  };
}

/** Undoes `trainOptionsOf`, with a value for every option. */
export function overridesOf(config: ResolvedConfig, options: ResolvedTrainOptions): Overrides {
  const { learningRate, betas, clip, ...same } = options;
  const model = MODEL_KEYS.map(({ name, key }) => [key, config[name as keyof ResolvedConfig]]);
  return {
    ...same,
    ...Object.fromEntries(model),
    rate: learningRate,
    beta1: betas[0],
    beta2: betas[1],
    clip: clip ?? null,
  };
}

/** The name of an option as the module's grids take it. */
export function moduleName(key: string): string {
  return key === "rate" ? "learningRate" : key === "ffnWidth" ? "hidden" : key;
}

/** For a "JavaScript call": the statements that declare the data, and options that refer to it. */
export function withDataAsCode<Options extends TrainOptions>(settings: TrainingSettings, options: readonly Options[]) {
  if (settings.task !== "text") return { declared: "", options };
  const declared = `${textCode(settings.text)}\n`;
  return { declared, options: options.map((each) => ({ ...each, text: variable("text") })) };
}

/** A label inside a sentence. "QK-norm" and "Adam's epsilon" keep their capitals. */
export const inSentence = (label: string) => (/^(Adam|\w+[A-Z])/.test(label) ? label : label.toLowerCase());

const OFF_AT_ZERO = ["warmup", "weightDecay", "zLoss", "momentum", "attentionCap", "logitCap", "window"];

/** Something that a run has, or with `false` in front, lacks. */
function trait(key: string, value: unknown): [has: boolean, words: string] {
  const { label, format, choices } = overrides[key] as Option<unknown> & Pick<ModelOption, "choices">;
  const noun = inSentence(label);
  if (typeof value === "boolean") return [value, noun];
  if (value === "none" || format(value) === "off") return [false, noun];
  if (value === 0 && OFF_AT_ZERO.includes(key)) return [false, noun];
  if (key === "layers" || key === "heads" || key === "steps") return [true, plural(Number(value), key.slice(0, -1))];
  const choice = choices?.[String(value)];
  if (!choice) return [true, `${noun} ${typeof value === "number" ? formatTick(value) : format(value)}`];
  // "Muon" and "SwiGLU" speak for themselves, and "Cosine" does not.
  const isName = ["optimizer", "activation", "norm"].includes(key) || value === "rope";
  return [true, isName ? choice : `${choice.toLowerCase()} ${noun}`];
}

/** To follow a placement's name: "at rate 0.01 with Muon and warm-up 200". */
export function overridesInWords({ rate, init, ...rest }: Overrides): string {
  const traits = overrideKeys.filter((key) => rest[key] !== undefined).map((key) => trait(key, rest[key]));
  const listed = (has: boolean) => traits.filter((each) => each[0] === has).map((each) => each[1]);
  return [
    rate !== undefined && `at rate ${formatTick(rate)}`,
    listed(true).length > 0 && `with ${formatList(listed(true))}`,
    listed(false).length > 0 && `without ${formatList(listed(false), "disjunction")}`,
    init !== undefined && `from ${modelOptions.init.choices[init]} init`,
  ]
    .filter(Boolean)
    .join(" ");
}
