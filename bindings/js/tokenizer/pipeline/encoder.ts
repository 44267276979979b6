// The components of a tokenizer.json, in order. @huggingface/tokenizers has them all, but its ids part from those of
// Python's `tokenizers` in most of them (docs/checkpoints.md). So it gives the models and translates patterns, and the
// components round them are in this folder.
import { tokenFinder } from "./added-tokens.ts";
import type { AddedToken, TokenizerFile } from "./file.ts";
import { normalizer } from "./normalizers.ts";
import { inTurn, type Piece, pieceNormalizer, preTokenizer, toBytes } from "./pre-tokenizers.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** Gives a text's ids, without the special tokens round it. */
export function encoder(file: TokenizerFile, { encode }: Vocabulary): (text: string) => number[] {
  const normalize = normalizer(file.normalizer);
  const added = file.added_tokens ?? [];
  const isNormalized = ({ normalized, special }: AddedToken) => normalized ?? !special;
  const findRaw = tokenFinder(added.filter((token) => !isNormalized(token)));
  const findNormalized = tokenFinder(
    added.filter(isNormalized).map((token) => ({ ...token, content: normalize(token.content) })),
  );
  const wordsOf = inTurn(
    pieceNormalizer(file.piece_normalizer),
    preTokenizer(file.pre_tokenizer),
    file.model.byte_level && toBytes,
  );

  function normalized({ text, isFirst }: Piece): Piece {
    const [opening = ""] = text;
    return { text: normalize(text), isFirst: isFirst && normalize(opening) !== "" };
  }

  return (text) =>
    findRaw({ text, isFirst: true })
      .flatMap((part) => (typeof part === "number" ? part : findNormalized(normalized(part))))
      .flatMap((part) => (typeof part === "number" ? part : wordsOf(part).flatMap((word) => encode(word.text))));
}
