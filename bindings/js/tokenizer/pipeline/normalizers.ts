import { ByteLevelPreTokenizer } from "@huggingface/tokenizers";
import { type Component, type Makers, make, type Pattern } from "./file.ts";
import { compile, SPACE, spansOf, trimEnd, trimStart } from "./patterns.ts";
import { precompiled } from "./precompiled.ts";

export type Normalizer = (text: string) => string;

export interface BertSettings {
  clean_text?: boolean;
  handle_chinese_chars?: boolean;
  strip_accents?: boolean | null;
  lowercase?: boolean;
}

const CHINESE =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;

const bytes = new ByteLevelPreTokenizer({ type: "ByteLevel", use_regex: false });
/** Writes each byte of the UTF-8 as a printable character. */
export const asBytes: Normalizer = (text) => bytes.pre_tokenize_text(text).join("");

/** A character at a time, so that a word's last Σ becomes σ and not ς. */
const lowercase: Normalizer = (text) => Array.from(text, (character) => character.toLowerCase()).join("");

const inTurn =
  (...steps: (Normalizer | false | undefined)[]): Normalizer =>
  (text) =>
    steps.reduce((done: string, step) => (step ? step(done) : done), text);

const MAKERS: Makers<Normalizer> = {
  Sequence: ({ normalizers }: { normalizers: Component[] }) => inTurn(...normalizers.map(normalizer)),
  ...Object.fromEntries(["NFC", "NFD", "NFKC", "NFKD"].map((form) => [form, () => (text) => text.normalize(form)])),
  Lowercase: () => lowercase,
  StripAccents: () => (text) => text.replace(/\p{M}/gu, ""),
  ByteLevel: () => asBytes,
  Strip: (sides: { strip_left: boolean; strip_right: boolean }) =>
    inTurn(sides.strip_left && trimStart, sides.strip_right && trimEnd),
  Prepend:
    ({ prepend }: { prepend: string }) =>
    (text) =>
      text && prepend + text,
  Replace({ pattern, content }: { pattern: Pattern; content: string }) {
    const found = compile(pattern);
    return (text) => text && spansOf(text, found).reduce((all, span) => all + (span.isMatch ? content : span.text), "");
  },
  BertNormalizer: (bert: BertSettings) =>
    inTurn(
      bert.clean_text && ((text) => text.replace(/(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\ufffd]/gu, "").replace(SPACE, " ")),
      bert.handle_chinese_chars && ((text) => text.replace(CHINESE, " $& ")),
      (bert.strip_accents ?? bert.lowercase) && ((text) => text.normalize("NFD").replace(/\p{Mn}/gu, "")),
      bert.lowercase && lowercase,
    ),
  Nmt: () => (text) =>
    text
      .replace(/[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]/g, " ")
      .replace(/(?=[^\0\x80-\x8e\x90-\x9e])\p{Cc}/gu, ""),
  Precompiled: ({ precompiled_charsmap }: { precompiled_charsmap: string }) => precompiled(precompiled_charsmap),
};

export function normalizer(entry: Component | null | undefined): Normalizer {
  return entry ? make("normalizer", MAKERS, entry) : (text) => text;
}
