import type { DepthMeasurement } from "../../kit/checkpoints/depth.ts";
import type { ModelFacts } from "../../kit/checkpoints/open-model.ts";
import { MODEL_KEYS } from "../../kit/checkpoints/options.ts";
import * as is from "../../kit/shapes.ts";

const grid = is.list(is.numbers);
const files = is.partOf<Pick<ModelFacts, "url" | "weightFiles" | "modelType" | "isStreamed" | "tokenizerDoubt">>()({
  url: is.nullable(is.text),
  weightFiles: is.list(is.text),
  modelType: is.text,
  isStreamed: is.optional(is.boolean()),
  tokenizerDoubt: is.optional(is.nullable(is.text)),
});

/** A model that was measured on the held-out sequences of its training. */
const heldOut = is.object({
  data: is.oneOf(["text", "tokens", "induction", "chains"]),
  /** Both are null for a file of weights alone. */
  step: is.nullable(is.number),
  verdict: is.nullable(is.verdict),
  /** Null for a text. */
  accuracy: is.nullable(is.number),
});
export type HeldOut = is.TypeOf<typeof heldOut>;

const about = is.object({
  card: is.oneOf(MODEL_KEYS),
  name: is.text,
  config: is.object({ placement: is.placement, ...is.each(is.number, "layers", "vocab") }),
  /** Null for a model that was trained here. */
  files: is.nullable(files),
  /** One of these two is null. `inputs` are the passage's ids, in rows. */
  heldOut: is.nullable(heldOut),
  passage: is.nullable(is.object({ inputs: grid, truncated: is.boolean() })),
});
export type Measured = is.TypeOf<typeof about> & DepthMeasurement;

const model = is.partOf<Measured>()({
  ...about.entries,
  measure: is.oneOf(["loss", "output-change"]),
  ...is.each(is.number, "tokens", "loss", "spareCount", "withoutSpare"),
  ...is.each(is.numbers, "lens", "silenced", "swapped", "spare"),
  ...is.each(grid, "angles", "effect"),
  sequence: is.object({ labels: is.list(is.text), targets: is.list(is.nullable(is.number)) }),
  guesses: is.list(is.list(is.guess)),
});

/** Those of the two models that have been trained or loaded. */
export const shape = is.object({ models: is.list(model) });
export type Result = is.TypeOf<typeof shape>;
