import { cardStyles } from "../../kit/checkpoints/card.ts";
import { MODEL_KEYS } from "../../kit/checkpoints/options.ts";
import { defineView, is } from "../../kit/index.ts";
import { programEditorStyles } from "../../kit/program-editor.ts";
import { pickerStyles } from "./chart-picker.ts";
import { compute } from "./compute.ts";
import { CheckpointController } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { linkWithDrafts, rewirerStyles } from "./rewirer.ts";

const byLayer = is.each(is.numbers, "stream", "streamGradient", "attentionUpdate", "ffnUpdate", "turn");
const entry = is.object(is.each(is.number, "channel", "token", "value"));
const profile = is.object({
  ...byLayer,
  tokenStream: is.list(is.numbers),
  loss: is.number,
  ...is.each(is.optional(is.numbers), "medianStream", "firstStream", "medianEntry"),
  largestChannels: is.optional(is.list(is.list(entry))),
  largestWriter: is.optional(
    is.list(is.nullable(is.object({ ...is.each(is.number, "block", "value"), sublayer: is.text }))),
  ),
  firstTokenAttention: is.optional(is.list(is.numbers)),
});
const measurement = is.object({ profile, skips: is.nullable(is.object(is.each(is.numbers, "outputChange", "loss"))) });
const attention = is.object({ ...is.each(is.number, "block", "head"), weights: is.list(is.numbers) });
const model = is.object({
  ...is.each(is.text, "name", "objective", "modelType"),
  card: is.optional(is.oneOf(MODEL_KEYS)),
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
  normGains: is.optional(is.byName(is.object({ rms: is.number }))),
  tokens: is.object({ ids: is.numbers, labels: is.list(is.text), truncated: is.boolean() }),
  rewiring: is.optional(is.text),
  trained: measurement,
  guesses: is.optional(is.list(is.list(is.guess))),
  attention: is.optional(is.nullable(attention)),
  twin: is.nullable(measurement),
});

export default defineView({
  title: "Inside pretrained models",
  description:
    "One or two pretrained models of any size on the reader's sentence, from the Hub or from files: their guesses, the " +
    "stream and its outliers, what each block does to it, the gradients, attention and the norms, beside the same " +
    "architecture with random weights or under the reader's rewiring. Nothing downloads without a click.",
  options,
  styles: [cardStyles, pickerStyles, programEditorStyles, rewirerStyles],
  cost: () => 0,
  compute,
  shape: is.object({ models: is.list(model) }),
  present,
  linkWithDrafts,
  controller: (host) => new CheckpointController(host),
  linkLeavesOut:
    "It holds neither the models nor the result, so the models have to be loaded again. The HTML and JSON files hold the result.",
});
