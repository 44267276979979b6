import { type Component, type Makers, make, type Pattern, refuse } from "./file.ts";
import { asBytes } from "./normalizers.ts";
import { compile, SPACE, type Span, spansOf, trimEnd, trimStart, WORD } from "./patterns.ts";

export interface Piece {
  text: string;
  /** Whether it begins where the whole text does. */
  isFirst: boolean;
}

export type PreTokenizer = (piece: Piece) => Piece[];

const PUNCTUATION = /[\p{P}!-/:-@[-`{-~]/gu;
const GPT2_WORDS = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

/** Whether two neighbours stay together. */
const JOINS: Record<string, (left: Span, right: Span) => boolean> = {
  Removed: () => false,
  Isolated: () => false,
  Contiguous: (left, right) => left.isMatch === right.isMatch,
  MergedWithPrevious: (left, right) => !left.isMatch && right.isMatch,
  MergedWithNext: (left, right) => left.isMatch && !right.isMatch,
};

function split(pattern: RegExp, behavior = "Isolated", invert = false): PreTokenizer {
  const joins = JOINS[behavior] ?? refuse(`the split behaviour ${JSON.stringify(behavior)}`);
  return ({ text, isFirst }) => {
    const spans = spansOf(text, pattern).map((span) => ({ ...span, isMatch: span.isMatch !== invert }));
    const pieces: Piece[] = [];
    for (const [index, span] of spans.entries()) {
      const [previous, open] = [spans[index - 1], pieces.at(-1)];
      if (previous && open && joins(previous, span)) open.text += span.text;
      else if (!(span.isMatch && behavior === "Removed"))
        pieces.push({ text: span.text, isFirst: isFirst && span.start === 0 });
    }
    return pieces;
  };
}

export const inTurn =
  (...steps: (PreTokenizer | false | undefined)[]): PreTokenizer =>
  (whole) =>
    steps.reduce((pieces: Piece[], step) => (step ? pieces.flatMap(step).filter(({ text }) => text) : pieces), [whole]);

const rewrite =
  (change: (text: string, isFirst: boolean) => string): PreTokenizer =>
  ({ text, isFirst }) => [{ text: change(text, isFirst), isFirst }];

function prefix(mark: string, scheme = "always"): PreTokenizer {
  if (!["always", "first", "never"].includes(scheme)) refuse(`the prepend scheme ${JSON.stringify(scheme)}`);
  const isWanted = (isFirst: boolean) => scheme === "always" || (scheme === "first" && isFirst);
  return rewrite((text, isFirst) => (isWanted(isFirst) && !text.startsWith(mark) ? mark + text : text));
}

const markSpaces = (mark: string) => rewrite((text) => text.split(" ").join(mark));
export const toBytes = rewrite(asBytes);

const MAKERS: Makers<PreTokenizer> = {
  Sequence: ({ pretokenizers }: { pretokenizers: Component[] }) => inTurn(...pretokenizers.map(preTokenizer)),
  Split: ({ pattern, behavior, invert }: { pattern: Pattern; behavior?: string; invert?: boolean }) =>
    split(compile(pattern), behavior, invert),
  Whitespace: () => split(new RegExp(`[${WORD}]+|[^${WORD}${SPACE.source}]+`, "gu"), "Removed", true),
  WhitespaceSplit: () => split(SPACE, "Removed"),
  CharDelimiterSplit: ({ delimiter }: { delimiter: string }) => split(compile({ String: delimiter }), "Removed"),
  Punctuation: ({ behavior }: { behavior?: string }) => split(PUNCTUATION, behavior),
  BertPreTokenizer: () => inTurn(split(SPACE, "Removed"), split(PUNCTUATION)),
  Digits: (digits: { individual_digits?: boolean }) => split(digits.individual_digits ? /\p{N}/gu : /\p{N}+/gu),
  FixedLength: ({ length = 5 }: { length?: number }) => split(new RegExp(`.{1,${length}}`, "gsu")),
  ByteLevel: ({ add_prefix_space, use_regex = true }: { add_prefix_space?: boolean; use_regex?: boolean }) =>
    inTurn(add_prefix_space && prefix(" "), use_regex && split(compile({ Regex: GPT2_WORDS })), toBytes),
  Metaspace: (meta: { replacement: string; prepend_scheme?: string; add_prefix_space?: boolean; split?: boolean }) =>
    inTurn(
      markSpaces(meta.replacement),
      prefix(meta.replacement, meta.add_prefix_space === false ? "never" : meta.prepend_scheme),
      meta.split !== false && split(compile({ String: meta.replacement }), "MergedWithNext"),
    ),
};

/** Version 2.0 takes these out of the pre-tokenizer, and runs them before it. */
const PIECE_MAKERS: Makers<PreTokenizer> = {
  PrefixSpace: () => prefix(" "),
  Metaspace: (meta: { replacement: string; prepend: string; whitespace_match?: string }) =>
    inTurn(
      meta.whitespace_match === "any_unicode" &&
        rewrite((text) => trimStart(trimEnd(text)).replace(/\p{White_Space}+/gu, " ")),
      markSpaces(meta.replacement),
      prefix(meta.replacement, meta.prepend),
    ),
};

export const preTokenizer = (entry: Component | null | undefined): PreTokenizer =>
  entry ? make("pre-tokenizer", MAKERS, entry) : inTurn();

export const pieceNormalizer = (entry: Component | null | undefined): PreTokenizer =>
  entry ? make("piece normalizer", PIECE_MAKERS, entry) : inTurn();
