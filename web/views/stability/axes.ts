// What the rows and the columns of a grid are, whichever mode chose them.
import type { StabilityAxis, StabilityOptions } from "normlab";
import { NormlabError } from "normlab";
import { formatTick } from "../../kit/charts/index.ts";
import { applies, type Option } from "../../kit/index.ts";
import { inSentence, moduleName, overrides, trainOptionsOf } from "../../kit/training/overrides.ts";
import { MODES, type Settings } from "./options.ts";

export interface GridAxis {
  /** Among `overrides`. */
  key: string;
  label: string;
  /** For a count of its values: "4 depths". */
  nouns: [one: string, many: string];
  values: readonly number[];
  name(value: number): string;
  /** "rate 0.003" */
  inWords(value: number): string;
}

const NOUNS: Record<string, string> = {
  rate: "learning rate",
  layers: "depth",
  warmup: "warm-up",
  initGain: "init gain",
  seed: "seed",
};

function gridAxis(key: string, values: readonly number[], { seed }: Settings): GridAxis {
  const label = overrides[key]?.label ?? key;
  const [noun, word] = [NOUNS[key], key === "rate" ? key : inSentence(label)];
  // A seed's value is an offset from the `seed` setting.
  const name = (value: number) => (key === "seed" ? String((seed + value) % 2 ** 32) : formatTick(value));
  const nouns: GridAxis["nouns"] = noun ? [noun, `${noun}s`] : [`value of ${word}`, `values of ${word}`];
  return { key, label, nouns, values, name, inWords: (value) => `${word} ${name(value)}` };
}

export function rowsOf(settings: Settings): GridAxis {
  if (settings.mode === "any") return gridAxis(settings.rows, settings.rowValues, settings);
  const seeds = Array.from({ length: settings.seeds }, (_, offset) => offset);
  const values = { layers: settings.depths, warmup: settings.warmups, initGain: settings.initGains, seed: seeds };
  const { axis } = MODES[settings.mode];
  return gridAxis(axis, values[axis], settings);
}

export function columnsOf(settings: Settings): GridAxis {
  const { mode, columns, columnValues, rates } = settings;
  return mode === "any" ? gridAxis(columns, columnValues, settings) : gridAxis("rate", rates, settings);
}

/** The lists take any numbers, since what is allowed depends on another setting. */
export function checkAxes(settings: Settings): void {
  const [rows, columns] = [rowsOf(settings), columnsOf(settings)];
  if (rows.key === columns.key)
    throw new NormlabError(
      "invalid-argument",
      `The rows and the columns are both “${rows.label}”. Choose another for one of them.`,
    );
  for (const { key, label, values } of [rows, columns]) {
    const option = overrides[key] as Option<unknown>;
    for (const value of values) option.parse(String(value), `Each value of “${label}”`);
    if (!applies(option, settings))
      throw new NormlabError(
        "invalid-argument",
        `“${label}” has no effect with this optimiser, so every cell along it would be the same. Choose another “Optimiser”, under More.`,
      );
  }
}

/** An axis takes the place of its option's own value. Seeds count up from theirs. */
export function uses(key: string, { mode, study, rows, columns }: Settings): boolean | undefined {
  const isAxis = key !== "seed" && [rows, columns].includes(key === "learningRate" ? "rate" : key);
  return mode === "any" && study === "" && isAxis ? false : undefined;
}

export function gridOptions(settings: Settings): StabilityOptions {
  const [rows, columns] = [rowsOf(settings), columnsOf(settings)];
  const axisOf = ({ key }: GridAxis) => moduleName(key) as StabilityAxis;
  return {
    ...trainOptionsOf({
      ...settings,
      rate: [rows.key, columns.key].includes("rate") ? undefined : settings.learningRate,
    }),
    placements: settings.placements,
    ...(columns.key === "rate"
      ? { learningRates: columns.values }
      : { columnAxis: axisOf(columns), columnValues: columns.values }),
    axis: axisOf(rows),
    values: rows.values,
  };
}
