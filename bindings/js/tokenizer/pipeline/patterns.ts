// The file's patterns are written for Oniguruma or for Rust's fancy-regex. The library translates Oniguruma's classes
// and anchors. What it would only approximate is first rewritten here, or refused.
import { SplitPreTokenizer } from "@huggingface/tokenizers";
import { type Pattern, refuse } from "./file.ts";

/** Rust's \w. Oniguruma's has no joiners, and JavaScript's is ASCII. */
export const WORD = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}`;
/** JavaScript's \s and trim() take U+FEFF as well, and leave U+0085. */
export const SPACE = /\p{White_Space}/gu;
export const trimStart = (text: string) => text.replace(/^\p{White_Space}+/u, "");
export const trimEnd = (text: string) => text.replace(/(?<!\p{White_Space})\p{White_Space}+$/u, "");
export const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A group that ignores case, the start of any other, an escape, a class, or a character; and a possessive mark. */
const PART = /(\(\?i:[^)]*\)|\(\?.|\\[pPx]\{[^}]*\}|\\x\w\w|\\u\w{4}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.)([?*+]\+)?/gsu;
const INEXACT = /^(\(\?[^:=!<]|\\[GKRXNOyYgk\d])/;
const INEXACT_IN_RUST = /^\\[bBZ<>]|^\[.*(--|~~|\\[wW])/s;
const FROM_RUST: Record<string, string> = { "\\w": `[${WORD}]`, "\\W": `[^${WORD}]`, "^": "\\A", $: "\\z" };

/** The library folds ASCII only. Of its letters s and k have a third form, and a few pairs have a ligature. */
function caseless(group: string): string {
  const letters = group.slice("(?i:".length, -1);
  if (/[^a-z'|[\]]|s[st]|f[fil]/i.test(letters)) refuse(`${group} in a pattern`);
  return `(?i:${letters.replace(/s/gi, "[s\u017f]").replace(/k/gi, "[k\u212a]")})`;
}

/** A possessive repeat of one character is a greedy one that may not stop short. */
function possessive(atom: string, [repeat]: string): string {
  if (/^[(\])}]/.test(atom)) refuse(`the possessive ${atom}${repeat}+ in a pattern`);
  return repeat === "?" ? `(?:${atom}|(?!${atom}))` : `${atom}${repeat}(?!${atom})`;
}

function exact(source: string, isRust: boolean): string {
  if (isRust && /\{[\d,]+\}\+/.test(source)) refuse("a possessive count in a pattern");
  return source.replace(PART, (_, part: string, mark?: string) => {
    const isCaseless = part.startsWith("(?i:");
    if (!isCaseless && (INEXACT.test(part) || (isRust && INEXACT_IN_RUST.test(part)))) refuse(`${part} in a pattern`);
    const atom = isCaseless ? caseless(part) : (isRust && FROM_RUST[part]) || part;
    return mark ? possessive(atom, mark) : atom;
  });
}

export function compile(pattern: Pattern): RegExp {
  if ("String" in pattern) return new RegExp(escaped(pattern.String), "gu");
  const { pattern: source, syntax } =
    typeof pattern.Regex === "string" ? { pattern: pattern.Regex, syntax: "oniguruma" } : pattern.Regex;
  if (syntax !== "oniguruma" && syntax !== "fancy_regex") refuse(`a pattern in the syntax ${JSON.stringify(syntax)}`);
  // Version 2.0 is run by another engine, whose POSIX classes are ASCII in either syntax.
  if (source !== pattern.Regex && /\[:\^?[a-z]+:\]/.test(source)) refuse(`a POSIX class in the pattern ${source}`);
  const Regex = exact(source, syntax === "fancy_regex");
  try {
    return new SplitPreTokenizer({ type: "Split", pattern: { Regex }, behavior: "Isolated" }).pattern as RegExp;
  } catch {
    return refuse(`the pattern ${source}`);
  }
}

export interface Span {
  text: string;
  start: number;
  isMatch: boolean;
}

/** The whole text, as matches and what lies between them. */
export function spansOf(text: string, pattern: RegExp): Span[] {
  const spans: Span[] = [];
  let end = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    // Unlike JavaScript, the other engines find no empty match straight after another match.
    if (!found && index === end && spans.length > 0) continue;
    if (index > end) spans.push({ text: text.slice(end, index), start: end, isMatch: false });
    spans.push({ text: found, start: index, isMatch: true });
    end = index + found.length;
  }
  return end < text.length ? [...spans, { text: text.slice(end), start: end, isMatch: false }] : spans;
}
