import type { AddedToken } from "./file.ts";
import { escaped, trimEnd, trimStart, WORD } from "./patterns.ts";
import type { Piece } from "./pre-tokenizers.ts";

const [WORD_AT_END, WORD_AT_START] = [new RegExp(`[${WORD}]$`, "u"), new RegExp(`^[${WORD}]`, "u")];

/** Cuts these tokens out of a piece, and leaves their ids in their places. */
export function tokenFinder(tokens: readonly AddedToken[]): (piece: Piece) => (Piece | number)[] {
  const byContent = new Map(tokens.filter(({ content }) => content).map((token) => [token.content, token]));
  const longestFirst = [...byContent.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(escaped).join("|") || "(?!)", "g");
  return ({ text, isFirst }) => {
    const parts: (Piece | number)[] = [];
    let end = 0;
    const keep = (between: string) => between && parts.push({ text: between, isFirst: isFirst && end === 0 });
    for (const { 0: content, index } of text.matchAll(pattern)) {
      const { id, single_word, lstrip, rstrip } = byContent.get(content) as AddedToken;
      const [before, after] = [text.slice(end, index), text.slice(index + content.length)];
      if (single_word && (WORD_AT_END.test(text.slice(0, index)) || WORD_AT_START.test(after))) continue;
      keep(lstrip ? trimEnd(before) : before);
      parts.push(id);
      end = text.length - (rstrip ? trimStart(after) : after).length;
    }
    keep(text.slice(end));
    return parts;
  };
}
