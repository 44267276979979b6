import type { Placement, PlannedCell } from "normlab";
import {
  choiceOption,
  formatPlacement,
  integerOption,
  kebabCase,
  listOption,
  type Option,
  type OptionBasics,
  parsePlacement,
  placementsOption,
  rejectText,
  type SettingsOf,
  splitList,
} from "../../kit/index.ts";
import { learningRateOption, rateOption, trainingOptions } from "../../kit/training/options.ts";
import { overrides } from "../../kit/training/overrides.ts";
import { studyFileOption } from "./study/option.ts";

/** More cells than this across a phone's screen would be too small to touch. */
const MAX_COLUMNS = 10;
const MAX_ROWS = 16;

export const MODES = {
  layers: { axis: "layers", label: "Rate against depth" },
  warmup: { axis: "warmup", label: "Rate against warm-up" },
  "init-gain": { axis: "initGain", label: "Rate against init gain" },
  compare: { axis: "seed", label: "Compare at my depth" },
  league: { axis: "seed", label: "League table" },
  study: { axis: "layers", label: "Study: which is better?" },
  any: { axis: null, label: "Any two options" },
} as const;
type Mode = keyof typeof MODES;

const allModes = Object.keys(MODES) as Mode[];
const unless = (...modes: Mode[]) => ({ mode: allModes.filter((mode) => !modes.includes(mode)) });

/** Whether the rows are seeds of one model, so that placements can be ranked. */
export const isComparison = ({ mode }: { mode: Mode }) => MODES[mode].axis === "seed";

/** An axis of the grid: rising, and with no value twice. */
function axisOption(item: Option<number>, spec: OptionBasics<readonly number[]>, maxLength = MAX_ROWS) {
  const list = listOption(item, { ...spec, maxLength });
  const parse = (text: string, name: string) => [...new Set(list.parse(text, name))].sort((a, b) => a - b);
  return { ...list, parse } satisfies Option<readonly number[]>;
}

const anyValue = rateOption({ min: 0 });

/** The data decides the vocabulary, and the "seed" axis already draws the weights. */
const numeric = Object.entries(overrides).filter(
  ([key, { accepts }]) => /^an? (integer|number)/.test(accepts) && key !== "vocab" && key !== "weightSeed",
);

/** For an axis whose values the reader has not typed yet. */
const SUGGESTED: Record<string, number[]> = {
  rate: [1e-3, 3e-3, 1e-2, 3e-2],
  layers: [2, 4, 8, 12],
  steps: [50, 100, 200, 400],
  warmup: [0, 50, 100, 200],
  clip: [0.01, 0.1, 1, 10],
  weightDecay: [0, 0.1, 1],
  beta1: [0, 0.5, 0.9, 0.99],
  beta2: [0.8, 0.95, 0.98, 0.999],
  adamEps: [1e-12, 1e-8, 1e-4],
  momentum: [0, 0.5, 0.9, 0.99],
  zLoss: [0, 1e-4, 0.01],
  batchSize: [1, 2, 4, 8],
  width: [8, 16, 32, 64],
  heads: [1, 2, 4],
  ffnWidth: [32, 64, 128],
  context: [8, 16, 32],
  initGain: [0.25, 0.5, 1, 2],
  attentionCap: [0, 5, 50],
  seed: [0, 1, 2],
};

/** The two options of a free axis: what it varies, and over which values. */
function freeAxis(side: "rows" | "columns", key: string, maxLength: number) {
  const [label, noun] = side === "rows" ? ["Rows", "Row"] : ["Columns", "Column"];
  const shown = { when: { mode: "any" }, primary: true };
  const choices = Object.fromEntries(numeric.map(([each, option]) => [each, option.label]));
  const choice = choiceOption({
    label,
    help: `The option that varies over the grid's ${side}.`,
    choices,
    default: key,
    ...shown,
  });
  // Its text is the option's name as an attribute.
  const names = numeric.map(([each]) => kebabCase(each));
  const accepts = `one of ${names.map((name) => `"${name}"`).join(", ")}`;
  const parse = (text: string, name: string) =>
    numeric[names.indexOf(kebabCase(text.trim()))]?.[0] ?? rejectText(name, accepts, text, names);
  const values = axisOption(
    anyValue,
    {
      label: `${noun} values`,
      help: "Unless given, they suit the option.",
      default: SUGGESTED[key] ?? [],
      defaultFor: (settings) =>
        SUGGESTED[String(settings[side])] ?? [Number(overrides[String(settings[side])]?.default)],
      ...shown,
    },
    maxLength,
  );
  return [{ ...choice, accepts, parse, format: kebabCase } satisfies Option<string>, values] as const;
}

export interface CellName {
  placement: Placement;
  /** The column's value, which is a learning rate unless the mode is "any". */
  column: number;
  value: number;
}

export const nameOf = ({ placement, learningRate, column, value }: PlannedCell): CellName => ({
  placement,
  column: column?.value ?? learningRate,
  value,
});

export function cellKey({ placement, column, value }: CellName): string {
  return [formatPlacement(placement), anyValue.format(column), value].join(",");
}

const CELL_FORM = 'a placement, a column\'s value and a row\'s, as in "post,0.003,8", or "none"';

const cellOption: Option<CellName | null> = {
  label: "Cell",
  help: "The cell whose loss curve is open.",
  default: null,
  redrawOnly: true,
  accepts: CELL_FORM,
  format: (cell) => (cell ? cellKey(cell) : "none"),
  parse(text, name) {
    if (["", "none"].includes(text.trim())) return null;
    const [placement = "", column = "", value, ...rest] = splitList(text, ",");
    if (value === undefined || rest.length > 0) rejectText(name, CELL_FORM, text);
    return {
      placement: parsePlacement(placement, name),
      column: anyValue.parse(column, name),
      value: anyValue.parse(value, name),
    };
  },
};

/** A study has fewer depths than a grid, and more seeds and longer runs. A task's own default comes first. */
function forStudy<Value>(option: Option<Value>, value: Value): Option<Value> {
  const help = `${option.help} For a study the default is "${option.format(value)}".`;
  const defaultFor: Option<Value>["defaultFor"] = (settings) =>
    option.defaultFor?.(settings) ?? (settings.mode === "study" ? value : undefined);
  return { ...option, help, defaultFor };
}

const training = trainingOptions({ steps: 250, batchSize: 4 });
const [rows, rowValues] = freeAxis("rows", "width", MAX_ROWS);
const [columns, columnValues] = freeAxis("columns", "rate", MAX_COLUMNS);

const ownOptions = {
  mode: choiceOption({
    label: "Question",
    help: "What varies over the grid. A comparison and a league table keep the model fixed and vary the seed. A study tunes each placement at each depth, and tests it against the first.",
    choices: Object.fromEntries(allModes.map((mode) => [mode, MODES[mode].label])) as Record<Mode, string>,
    default: "layers",
    primary: true,
  }),
  placements: placementsOption({ default: ["pre", "post"], primary: true }),
  rates: axisOption(
    rateOption(),
    {
      label: "Learning rates",
      help: "The grid's columns.",
      default: [5e-4, 1e-3, 3e-3, 1e-2, 3e-2, 1e-1],
      when: unless("any", "study"),
    },
    MAX_COLUMNS,
  ),
  depths: forStudy(
    axisOption(training.layers, {
      label: "Depths",
      help: "The grid's rows, in layers.",
      default: [2, 4, 8, 12],
      when: { mode: ["layers", "study"] },
    }),
    [2, 4],
  ),
  warmups: axisOption(training.warmup, {
    label: "Warm-ups",
    help: "The grid's rows, in steps of warm-up.",
    default: [0, 50, 100, 200],
    when: { mode: "warmup" },
  }),
  initGains: axisOption(training.initGain, {
    label: "Init gains",
    help: "The grid's rows, as multiples of the blocks' initial matrices.",
    default: [0.25, 0.5, 1, 2],
    when: { mode: "init-gain" },
  }),
  seeds: forStudy(
    integerOption({
      label: "Seeds",
      help: "How many seeds each placement is trained on at each rate, counting up from the seed.",
      default: 3,
      min: 2,
      max: MAX_ROWS,
      when: { mode: ["compare", "league", "study"] },
    }),
    5,
  ),
  columns,
  columnValues,
  rows,
  rowValues,
  learningRate: learningRateOption({
    help: "The rate, where it is neither axis. A study's search starts from it.",
    when: { mode: ["any", "study"] },
  }),
  ...training,
  layers: { ...training.layers, when: unless("layers", "study") },
  warmup: { ...training.warmup, when: unless("warmup") },
  initGain: { ...training.initGain, when: unless("init-gain") },
  steps: forStudy(training.steps, 400),
  batchSize: forStudy(training.batchSize, 8),
  cell: cellOption,
};

/** A study file says all but which text the reader has, and how the figure starts. */
const BESIDE_A_FILE = ["text", "autoplay", "cell"];

function withoutFile([key, option]: [string, Option<unknown>]) {
  const when = [option.when ?? {}].flat().map((condition) => ({ ...condition, study: "" }));
  return [key, BESIDE_A_FILE.includes(key) ? option : { ...option, when }];
}

export const options = {
  ...(Object.fromEntries(Object.entries<Option<unknown>>(ownOptions).map(withoutFile)) as typeof ownOptions),
  study: studyFileOption,
};

export const isStudy = ({ mode, study }: Settings) => mode === "study" || study !== "";

export type Settings = SettingsOf<typeof options>;
