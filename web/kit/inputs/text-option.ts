import { defaultText, limits } from "normlab";
import { formatCount, plural } from "../charts/index.ts";
import { rejectText } from "../errors.ts";
import { literal } from "../literal.ts";
import type { Option, OptionBasics } from "../options/option.ts";
import { jobsIn } from "../work.ts";
import { type PickerKind, picker } from "./picker.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("inputs");
export const DEFAULT_TEXT_NAME = "moby-dick";

/** "UTF-16" for either order of bytes, and "Windows-1250". */
const nameOf = (encoding: string) =>
  encoding
    .toUpperCase()
    .replace(/(?<=16)[LB]E/, "")
    .replace("WINDOWS", "Windows");

/** The rules that this text runs into, if any. */
function rulesFor(length: number, distinct: number, context: unknown): string[] {
  const rules: string[] = [];
  if (distinct > limits.characters) {
    const kept = limits.characters - 1;
    rules.push(`The ${kept} most frequent get a token each, and the other ${formatCount(distinct - kept)} share one.`);
  }
  if (typeof context === "number" && length <= context)
    rules.push("It is too short to fill the context, so it is used whole.");
  if (typeof context === "number" && length < 2 * (context + 1))
    rules.push(`Training at this context needs ${formatCount(2 * (context + 1))} characters or more.`);
  return rules;
}

const counts = (length: number, distinct: number) =>
  `${plural(length, "character")}, ${formatCount(distinct)} distinct`;
let defaultCounts: string | undefined;

const kind: PickerKind = {
  noun: "text",
  placeholder: "Paste or type your own text in any script, or drop a file. It stays in your browser.",
  fallback: {
    value: defaultText,
    describe() {
      defaultCounts ??= counts([...defaultText].length, new Set(defaultText).size);
      return `Moby-Dick, chapters 1–4: ${defaultCounts}.`;
    },
  },
  fallbackLabel: "Back to Moby-Dick",
  async read(source, _hints, work, signal) {
    const { value, encoding, length, distinctCharacters } = await work.run(jobs.text, source, { signal });
    const size = `${counts(length, distinctCharacters)}${encoding ? `; read as ${nameOf(encoding)}` : ""}.`;
    return { value, describe: ({ context }) => [size, ...rulesFor(length, distinctCharacters, context)].join(" ") };
  },
};

/** The reader's text. The setting is the text itself. */
export function textOption(spec: Partial<OptionBasics<string>> = {}): Option<string> {
  const accepts = `"${DEFAULT_TEXT_NAME}", or text of up to ${limits.textLength} characters`;
  return {
    label: "Text",
    help: "The text to measure or train on.",
    default: defaultText,
    ...spec,
    accepts,
    parse(text, name) {
      if (text.length > limits.textLength) rejectText(name, accepts, text);
      return text === DEFAULT_TEXT_NAME ? defaultText : text;
    },
    format: (text) => (text === defaultText ? DEFAULT_TEXT_NAME : text),
    brief: (text) => (text === defaultText ? DEFAULT_TEXT_NAME : `own text (${plural(text.length, "character")})`),
    ...picker(kind),
  };
}

/** Statements that declare `text`. */
export function textCode(text: string): string {
  return text === defaultText
    ? 'const { defaultText: text } = await import("normlab");'
    : `const text = ${literal(text)};`;
}
