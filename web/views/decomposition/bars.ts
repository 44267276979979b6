import { range } from "d3-array";
import type { Decomposition } from "normlab";
import { type Field, fieldOf, worked } from "../../kit/result-field.ts";
import type { Settings } from "./options.ts";

/** More bands than this cannot be told apart, and more bars than this are thinner than their outlines. */
const MAX_BANDS = 24;
const MAX_BARS = 48;

/** The terms `first` to `last`, drawn as one. Term 0 is the input. */
export interface Band {
  first: number;
  last: number;
  label: string;
}

export interface Bar {
  layer: number;
  total: number;
  /** By band, as far as this layer has them. */
  parts: number[];
  fields: { total: Field<number>; parts: Field<number>[] };
}

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export function bandsOf(layers: number): Band[] {
  const size = Math.ceil(layers / MAX_BANDS);
  const bands = Array.from({ length: Math.ceil(layers / size) }, (_, index) => {
    const [first, last] = [index * size + 1, Math.min((index + 1) * size, layers)];
    return { first, last, label: first === last ? `layer ${first}` : `layers ${first}–${last}` };
  });
  return [{ first: 0, last: 0, label: "input" }, ...bands];
}

export const barStride = (layers: number) => Math.ceil(layers / MAX_BARS);

/** Evenly spaced boundaries that end with `last`. */
export function layersWithBars(last: number, stride: number): number[] {
  return Array.from({ length: Math.floor(last / stride) + 1 }, (_, index) => (last % stride) + index * stride);
}

const numberIn = ({ value = Number.NaN }: Field<number>) => value;

export function barAt(result: Decomposition, layer: number, bands: Band[], kind: Settings["bars"]): Bar {
  const whole = fieldOf(result);
  const terms =
    kind === "norms"
      ? whole.at("contributionNorms").placed({ name: "Layer", at: layer })
      : whole.at("contributions").along("Layer", layer);
  const parts = bands
    .filter(({ first }) => first <= layer)
    .map(({ first, last }) => {
      const own = range(first, Math.min(last, layer) + 1).map((term) => terms.at(term));
      return own.length === 1 ? terms.at(first) : worked(sum(own.map(numberIn)), "sum", ...own);
    });
  const total = whole.at("totals").along("Layer", layer);
  return { layer, total: numberIn(total), parts: parts.map(numberIn), fields: { total, parts } };
}
