import { defineView, is } from "../../kit/index.ts";
import { snapshotStyles } from "../../kit/snapshots/controls.ts";
import { compute, cost } from "./compute.ts";
import { AttentionController, controllerStyles } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

const grid = is.list(is.numbers);
const frame = is.object({
  step: is.number,
  score: is.nullable(is.number),
  heads: is.list(is.list(is.object({ weights: grid, ...is.each(is.number, "maxScore", "peak", "stripe") }))),
  similarity: is.list(is.object({ cosines: grid, mean: is.number })),
});

export default defineView({
  title: "Inside a block",
  description:
    "The attention map and the token × token grid of similarity, by layer and head, for a fresh model, one in training or saved weights.",
  options,
  styles: [...snapshotStyles, controllerStyles],
  cost,
  compute,
  shape: is.object({
    tokens: is.list(is.text),
    ids: is.numbers,
    task: is.oneOf(["text", "induction", "chains"]),
    causal: is.boolean(),
    frames: is.list(frame),
  }),
  present,
  controller: (host) => new AttentionController(host),
});
