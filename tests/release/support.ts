// What the cases share. Records rest on all of it, so none of it changes.
import { createHash } from "node:crypto";

export const PRESETS = "pre post none sandwich branch deepnorm rezero layerscale mix lns".split(" ");
export const LATER_PRESETS = "parallel subln hybrid b2t residual siamese gpas hyper mhc highway keel dyt".split(" ");
export const PROGRAMS = [
  { name: "Half step", program: "x = x + F(norm(x)) / 2" },
  { program: "h = norm(x)\nx = x - 0.5 * attention(h, qk_norm=True) + tanh(linear(h)) * ffn(h, gain=2)" },
];

/** Sizes that fit no SIMD tile. */
export const SHAPE = { context: 11, layers: 5, width: 18, heads: 3, hidden: 21 };
export const TEXT =
  "Call me Ishmael. Some years ago, never mind how long precisely, I thought I would sail about. ".repeat(9);

const hash = (content) => createHash("sha256").update(content).digest("base64url").slice(0, 11);
const exactly = (_key, value) => {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  return typeof value === "number" ? String(value) : value;
};
/** Stands for every bit of a value, and for the order of its keys. */
export const digest = (value) => hash(JSON.stringify(value, exactly));
/** A digest for each field, so that a result may gain fields. */
export const fields = (result) =>
  Object.fromEntries(Object.entries(result).map(([key, value]) => [key, digest(value)]));

const isGroup = (value) => value?.constructor === Object && !ArrayBuffer.isView(value.data);
const pluck = (value, key) => (Array.isArray(value) ? value.map((entry) => pluck(entry, key)) : value?.[key]);

/** As `fields`, at every depth. A list of objects gives a digest for each of their fields. */
export function deepFields(value) {
  const keys = new Set([value].flat(Number.POSITIVE_INFINITY).filter(isGroup).flatMap(Object.keys));
  return keys.size
    ? Object.fromEntries([...keys].map((key) => [key, deepFields(pluck(value, key))]))
    : digest(value ?? null);
}

export function batchOf(rows, tokens, vocab) {
  const ids = (offset) =>
    Array.from({ length: rows }, (_, row) =>
      Array.from({ length: tokens }, (_, at) => (row + at + offset) ** 2 % vocab),
    );
  return { inputs: ids(0), targets: ids(1) };
}

export const named = (kind, settings, measure) => [
  `${kind} ${JSON.stringify(settings)}`,
  (lab) => measure(lab, settings),
];

/** Trains until `step`, or to the end. */
export async function trained(run, step = Number.POSITIVE_INFINITY) {
  for await (const point of run) if (point.step >= step) break;
  return run;
}
