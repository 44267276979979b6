import { NormlabError, type ResolvedConfig } from "normlab";

/** More would be too small to label. */
export const MOST_TOKENS = 48;
/** In all the pictures of one result. */
export const NUMBERS_KEPT = 4e6;

type Sizes = Pick<ResolvedConfig, "layers" | "heads" | "context">;

export const numbersInFrame = ({ layers, heads, context }: Sizes) =>
  layers * (heads + 1) * Math.min(context, MOST_TOKENS) ** 2;

export function requireFewMaps(sizes: Sizes, frames: number): void {
  if (frames * numbersInFrame(sizes) <= NUMBERS_KEPT) return;
  const problem = `${sizes.layers} layers of ${sizes.heads} heads make too many maps to keep. Use fewer of either.`;
  throw new NormlabError("invalid-argument", problem);
}
