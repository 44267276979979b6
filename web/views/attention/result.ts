import { NormlabError, type ResolvedConfig } from "normlab";
import * as is from "../../kit/shapes.ts";

/** More would be too small to label. */
export const MOST_TOKENS = 48;
/** In all the pictures of one result. */
export const NUMBERS_KEPT = 4e6;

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

type Sizes = Pick<ResolvedConfig, "layers" | "heads" | "context">;

export const numbersInFrame = ({ layers, heads, context }: Sizes) =>
  layers * (heads + 1) * Math.min(context, MOST_TOKENS) ** 2;

export function requireFewMaps(sizes: Sizes, frames: number): void {
  if (frames * numbersInFrame(sizes) <= NUMBERS_KEPT) return;
  const problem = `${sizes.layers} layers of ${sizes.heads} heads make too many maps to keep. Use fewer of either.`;
  throw new NormlabError("invalid-argument", problem);
}
