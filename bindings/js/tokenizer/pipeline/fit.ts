// Whether a tokenizer belongs to a model. Neither file names the other, so this goes by what they must agree on.
import { type AddedToken, Unusable } from "./file.ts";
import { sizeWith, type Vocabulary } from "./vocabulary.ts";

/** The embedding's rows, and the entries of config.json. */
export interface ModelFacts {
  vocab: number;
  config: { get(key: string): unknown };
}

interface Tokens {
  words: Vocabulary;
  added: readonly AddedToken[];
  decode(ids: number[]): string;
}

/** Embeddings are padded, Qwen's by hundreds of rows. The rounder the size in binary, the more it may hide. */
const mostPadding = (rows: number) => Math.max(64, Math.min(4 * (rows & -rows), 0.03 * rows));
const ROLES = { eos_token_id: "ends a text", bos_token_id: "starts a text", pad_token_id: "pads a text" };

const count = (value: number) => value.toLocaleString("en");

/** Configs often keep a default that means nothing, so one special token in its place is enough. */
function misplacedToken({ words, added, decode }: Tokens, { vocab, config }: ModelFacts) {
  const claims = Object.entries(ROLES)
    .flatMap(([key, role]) => [config.get(key)].flat().map((id) => ({ id: id as number, role })))
    .filter(({ id }) => Number.isInteger(id) && id >= 0 && id < vocab);
  const addedAt = (id: number) => added.find((token) => token.id === id);
  const [claim] = claims;
  if (!claim || !added.some(({ special }) => special) || claims.some(({ id }) => addedAt(id)?.special)) return null;
  const text = addedAt(claim.id)?.content ?? (claim.id < words.size ? decode([claim.id]) : undefined);
  const found = text === undefined ? "no such token" : `the ordinary “${text}” there`;
  return `config.json says that token ${claim.id} ${claim.role}, but tokenizer.json has ${found}`;
}

/** Refuses a tokenizer that cannot be the model's, and gives any reason to doubt one that can. */
export function doubtAbout(tokens: Tokens, model: ModelFacts): string | null {
  const { words, added } = tokens;
  const size = sizeWith(added, words);
  const sizes = `has ${count(size)} tokens, but the model has ${count(model.vocab)}`;
  if (words.size > model.vocab) throw new Unusable("format", `${sizes}, so it is from another model`);
  // A special token may lie beyond the embedding, as one for images does in a model of text alone.
  const isTooLarge = added.some(({ id, special }) => id >= model.vocab && !special);
  const isTooSmall = model.vocab - size > mostPadding(model.vocab);
  const reason = isTooLarge || isTooSmall ? `tokenizer.json ${sizes}` : misplacedToken(tokens, model);
  return reason && `The tokenizer seems to be from another model: ${reason}. If so, this model is reading nonsense.`;
}
