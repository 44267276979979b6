import { cardStyles } from "../../kit/checkpoints/card.ts";
import { MODEL_KEYS } from "../../kit/checkpoints/options.ts";
import { defineView, is } from "../../kit/index.ts";
import { compute, cost } from "./compute.ts";
import { DepthController } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

const grid = is.list(is.numbers);
const files = is.object({
  url: is.nullable(is.text),
  weightFiles: is.list(is.text),
  modelType: is.text,
  isStreamed: is.optional(is.boolean()),
  tokenizerDoubt: is.optional(is.nullable(is.text)),
});
const heldOut = is.object({
  data: is.oneOf(["text", "induction", "chains"]),
  ...is.each(is.nullable(is.number), "step", "accuracy"),
  verdict: is.nullable(is.verdict),
});
const model = is.object({
  card: is.oneOf(MODEL_KEYS),
  name: is.text,
  config: is.object({ placement: is.placement, ...is.each(is.number, "layers", "vocab") }),
  files: is.nullable(files),
  heldOut: is.nullable(heldOut),
  passage: is.nullable(is.object({ inputs: grid, truncated: is.boolean() })),
  measure: is.oneOf(["loss", "output-change"]),
  ...is.each(is.number, "tokens", "loss", "spareCount", "withoutSpare"),
  ...is.each(is.numbers, "lens", "silenced", "swapped", "spare"),
  ...is.each(grid, "angles", "effect"),
  sequence: is.object({ labels: is.list(is.text), targets: is.list(is.nullable(is.number)) }),
  guesses: is.list(is.list(is.guess)),
});

export default defineView({
  title: "Does it use its depth?",
  description:
    "Two models side by side, each trained here, saved earlier or pretrained: the loss when each block is silenced or " +
    "swapped, the angles between layers, each block's effect on later ones, and the likeliest next token at every layer.",
  options,
  styles: cardStyles,
  cost,
  compute,
  shape: is.object({ models: is.list(model) }),
  present,
  controller: (host) => new DepthController(host),
  linkLeavesOut:
    "It holds neither the models nor the result, so the models have to be trained or loaded again. The HTML and JSON files hold the result.",
});
