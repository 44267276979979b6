import { chardet } from "jschardet";
import { type Check, expected, optional, type Place, refuse } from "../schema.ts";
import type { TextEncoding, TextReading } from "./types.ts";

/**
 * The encodings that the library chooses among, each with its name for TextDecoder. Any further code page would make more
 * short Windows-1252 texts pass for it, and tools/build/detector.ts bundles the statistics of these two alone.
 */
const DETECTED: Record<string, TextEncoding> = {
  ascii: "utf-8",
  "utf-8": "utf-8",
  "utf-8-sig": "utf-8",
  "utf-16": "utf-16le",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  cp1252: "windows-1252",
  cp1250: "windows-1250",
};

/** The two code pages are told apart by their languages, and a table of numbers has too few words for that. */
const CANDIDATES = {
  words: Object.keys(DETECTED),
  numbers: Object.keys(DETECTED).filter((name) => name !== "cp1250"),
};
type Content = keyof typeof CANDIDATES;

/** Undefined for bytes that are no text. */
function detect(bytes: Uint8Array, content: Content): TextEncoding | undefined {
  const options = { includeEncodings: CANDIDATES[content], compatNames: false, maxBytes: bytes.length + 1 };
  const { encoding } = chardet.detect(bytes, options);
  // The library has one name for both byte-order marks.
  return encoding === "utf-16" && bytes[0] === 0xfe ? "utf-16be" : DETECTED[encoding ?? ""];
}

/** The Encoding Standard's name for a label such as "latin1", if it has one. */
function standardName(label: unknown): TextEncoding | undefined {
  try {
    return typeof label === "string" ? new TextDecoder(label).encoding : undefined;
  } catch {
    return undefined;
  }
}

export const encodingOption: Check<TextEncoding | undefined> = optional(
  (value, place) => standardName(value) ?? expected(place, 'an encoding such as "utf-16le" or "windows-1250"', value),
);

function decoded(bytes: Uint8Array, encoding: TextEncoding, fatal: boolean): string {
  const decoder = new TextDecoder(encoding, { fatal });
  // In one piece, Node 20 decodes Windows-1252 as Latin-1, which has control codes for € and “.
  return decoder.decode(bytes, { stream: encoding === "windows-1252" });
}

/** CR, CR LF and CR CR LF become LF. On a million lines, a regular expression spends most of its time on garbage. */
function endLinesWithLf(text: string): string {
  const [CR, LF] = [13, 10];
  const units = new Uint16Array(text.length);
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    const leadsToLf = unit === CR && (text.startsWith("\n", index + 1) || text.startsWith("\r\n", index + 1));
    if (!leadsToLf) units[length++] = unit === CR ? LF : unit;
  }
  return new TextDecoder("utf-16le").decode(units.subarray(0, length));
}

/** Drops byte-order marks and DOS's end-of-file mark, and ends every line with "\n". */
export function tidyText(text: string): string {
  const body = (text.endsWith("\x1a") ? text.slice(0, -1) : text).replaceAll("\ufeff", "");
  return body.includes("\r") ? endLinesWithLf(body) : body;
}

export function decode(bytes: Uint8Array, file: Place, content: Content, given?: TextEncoding): TextReading {
  const encoding = given ?? detect(bytes, content) ?? refuse(file, "is binary data, not text", "format");
  try {
    return { text: tidyText(decoded(bytes, encoding, true)), encoding };
  } catch {
    const damaged = tidyText(decoded(bytes, encoding, false));
    const lines = damaged.slice(0, damaged.indexOf("\ufffd") + 1).split("\n");
    const where = `row ${lines.length}, column ${lines.at(-1)?.length}`;
    refuse(file, `is not valid ${encoding.toUpperCase()} at ${where}; save it again as UTF-8`, "format");
  }
}
