import { type AttentionInside, NormlabError, type ResolvedConfig, type Task } from "normlab";

/** More would be too small to label. */
export const MOST_TOKENS = 48;
/** In all the pictures of one result. */
export const NUMBERS_KEPT = 4e6;

export interface Moment extends AttentionInside {
  step: number;
  /** Held out: the loss on a text, or the accuracy on a task. Null for a file. */
  score: number | null;
}

export interface Result {
  /** What the model reads, and the same as ids. */
  tokens: string[];
  ids: number[];
  task: "text" | Task;
  /** Whether a token sees only those up to itself. */
  causal: boolean;
  frames: Moment[];
}

type Sizes = Pick<ResolvedConfig, "layers" | "heads" | "context">;

export const numbersInFrame = ({ layers, heads, context }: Sizes) =>
  layers * (heads + 1) * Math.min(context, MOST_TOKENS) ** 2;

export function requireFewMaps(sizes: Sizes, frames: number): void {
  if (frames * numbersInFrame(sizes) <= NUMBERS_KEPT) return;
  const problem = `${sizes.layers} layers of ${sizes.heads} heads make too many maps to keep. Use fewer of either.`;
  throw new NormlabError("invalid-argument", problem);
}
