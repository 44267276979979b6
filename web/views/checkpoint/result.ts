import type { NormGain } from "normlab";
import type { ModelFacts } from "../../kit/checkpoints/open-model.ts";
import { MODEL_KEYS } from "../../kit/checkpoints/options.ts";
import * as is from "../../kit/shapes.ts";
import type { Settings } from "./options.ts";

const byLayer = is.each(is.numbers, "stream", "streamGradient", "attentionUpdate", "ffnUpdate", "turn");
const entry = is.object(is.each(is.number, "channel", "token", "value"));

/** Here and below, a field is optional because the first release's saved results lack it. */
const profile = is.object({
  ...byLayer,
  tokenStream: is.list(is.numbers),
  loss: is.number,
  ...is.each(is.optional(is.numbers), "medianStream", "firstStream", "medianEntry", "allStreamsGradient"),
  largestChannels: is.optional(is.list(is.list(entry))),
  largestWriter: is.optional(
    is.list(is.nullable(is.object({ ...is.each(is.number, "block", "value"), sublayer: is.text }))),
  ),
  firstTokenAttention: is.optional(is.list(is.numbers)),
});

const measurement = is.object({
  profile,
  /** Null until the blocks have been skipped. */
  skips: is.nullable(is.object(is.each(is.numbers, "outputChange", "loss"))),
});
export type Measurement = is.TypeOf<typeof measurement>;

/** A block and one of its heads, from 0. */
const focus = is.object(is.each(is.number, "block", "head"));
export type Focus = is.TypeOf<typeof focus>;

const measured = is.object({
  card: is.optional(is.oneOf(MODEL_KEYS)),
  /** Only of a model that was measured under a rewiring. It has no twin, and no `wiring` to draw. */
  rewiring: is.optional(is.text),
  tokens: is.object({ ids: is.numbers, labels: is.list(is.text), truncated: is.boolean() }),
  trained: measurement,
  /** `[position]`: the likeliest next tokens. Empty for a model without a head. */
  guesses: is.optional(is.list(is.list(is.guess))),
  normGains: is.optional(is.byName(is.partOf<NormGain>()({ rms: is.number }))),
  /** `weights[query][key]` are empty in a block without attention. Null while it is still to come. */
  attention: is.optional(is.nullable(is.object({ ...focus.entries, weights: is.list(is.numbers) }))),
  /** The same architecture with random weights; null where that is off or still to come. */
  twin: is.nullable(measurement),
});
export type ModelResult = ModelFacts & is.TypeOf<typeof measured>;

const model = is.partOf<ModelResult>()({
  ...measured.entries,
  ...is.each(is.text, "name", "objective", "modelType"),
  url: is.nullable(is.text),
  isStreamed: is.optional(is.boolean()),
  tokenizerDoubt: is.optional(is.nullable(is.text)),
  start: is.optional(is.object({ known: is.boolean(), description: is.text })),
  weightFiles: is.list(is.text),
  config: is.object({
    ...is.each(is.number, "layers", "vocab"),
    ...is.each(is.boolean(), "causal", "embeddingNorm"),
    placement: is.placement,
    norm: is.oneOf(["layer", "rms", "dyt"]),
  }),
  wiring: is.optional(is.schematic),
});

/** Those of the two models that are loaded, each followed by its rewiring if it has one. */
export const shape = is.object({ models: is.list(model) });
export type Result = is.TypeOf<typeof shape>;

/** Without the measurements that have been turned off since they were taken. */
export function askedFor(known: ModelResult, { twin, skips }: Settings): ModelResult {
  const trimmed = (measurement: Measurement) => (skips ? measurement : { ...measurement, skips: null });
  return { ...known, trained: trimmed(known.trained), twin: twin && known.twin ? trimmed(known.twin) : null };
}
