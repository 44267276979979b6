import * as is from "../../kit/shapes.ts";

const grid = is.list(is.numbers);
const moment = is.object({
  step: is.number,
  /** Held out: the loss on a text, or the accuracy on a task. Null for a file. */
  score: is.nullable(is.number),
  heads: is.list(is.list(is.object({ weights: grid, ...is.each(is.number, "maxScore", "peak", "stripe") }))),
  similarity: is.list(is.object({ cosines: grid, mean: is.number })),
});
export type Moment = is.TypeOf<typeof moment>;

export const shape = is.object({
  /** What the model reads, and the same as ids. */
  tokens: is.list(is.text),
  ids: is.numbers,
  task: is.oneOf(["text", "induction", "chains"]),
  /** Whether a token sees only those up to itself. */
  causal: is.boolean(),
  frames: is.list(moment),
});
export type Result = is.TypeOf<typeof shape>;
