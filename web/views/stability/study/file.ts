// A study's file, which docs/study.md describes: reading it, and saying at which line a mistake stands.
import { NormlabError, type StudyOptions } from "normlab";
import { isMap, isScalar, isSeq, LineCounter, type Node, parseDocument, stringify } from "yaml";
import { asError, problemText, quoteText } from "../../../kit/errors.ts";

const VERSION_KEY = "normlab-study";
const VERSION = 1;
const KEYS = [
  VERSION_KEY,
  "text",
  "tokens",
  "task",
  "model",
  "train",
  "layers",
  "seeds",
  "heldOut",
  "wirings",
  "exact",
];
/** The module knows under which key any other option belongs, but these are for programs alone. */
const NOT_IN_FILES = ["earlier", "trainer", "signal"];
const JOINED = 'YAML joins these lines into one; to keep them apart, write "program: |" above them';
export const LONGEST_FILE = 2 ** 20;

export interface StudyFile {
  /** All but a text or tokens. They are checked by `lab.study`. */
  options: StudyOptions;
  /** The file that holds the text or the tokens, as it is named. */
  data: { kind: "text" | "tokens"; name: string } | undefined;
  exact: boolean;
  /** Throws, with the line of the option at this path. */
  refuse(path: string, problem: string): never;
  /** Runs `task`, and gives the line of any option that it refuses. */
  checking<T>(task: () => T): T;
}

interface Entry {
  /** Where its key starts. */
  offset: number;
  value: unknown;
}

/** Every option by its path, as the module's refusals write that. */
function entriesOf(node: unknown, path = ""): [string, Entry][] {
  const entry = (name: string, start: unknown, value: unknown): [string, Entry][] => [
    [name, { offset: (start as Node | null)?.range?.[0] ?? 0, value }],
    ...entriesOf(value, name),
  ];
  if (isSeq(node)) return node.items.flatMap((item, index) => entry(`${path}[${index}]`, item, item));
  return isMap(node) ? node.items.flatMap(({ key, value }) => entry(`${path && `${path}.`}${key}`, key, value)) : [];
}

/** The file's line and column of a place in a program, unless YAML has folded or unescaped its text. */
function placeInFile(source: string, lines: LineCounter, { value }: Entry, line: number, column: number) {
  if (!isScalar(value) || !value.range) return undefined;
  const [start, end] = value.range;
  const wanted = String(value.value).split("\n")[line - 1] ?? "";
  const isBlock = value.type === "BLOCK_LITERAL";
  if (!isBlock && (line > 1 || !source.slice(start, end).includes(wanted))) return undefined;
  const from = isBlock ? (lines.lineStarts[lines.linePos(start).line + line - 1] ?? end) : start;
  return lines.linePos(source.indexOf(wanted, from) + column - 1);
}

/** What YAML reads without complaint, but not as it was meant. */
function misreading(source: string, path: string, { value }: Entry): string | undefined {
  if (value === null)
    return `${quoteText(path)} has no value. In braces, a colon needs a space after it and a comma ends a value: write numbers without commas, and a program in quotes`;
  // A note would swallow the lines that are joined to it.
  if (path.startsWith("wirings.") && /#[^\n\\]*\n *\S/.test(joinedLines(source, value))) return `${path}: ${JOINED}`;
}

/** The text of a value whose lines YAML joins, and otherwise "". */
function joinedLines(source: string, value: unknown): string {
  if (!isScalar(value) || !value.range || value.type === "BLOCK_LITERAL") return "";
  const text = source.slice(value.range[0], value.range[1]).trim();
  return /\S *\n *\S/.test(text) ? text : "";
}

/** Mappings become plain objects, but the wirings stay a Map, which keeps the order of names such as "2". */
function plain(value: unknown, path: string): unknown {
  if (Array.isArray(value)) return value.map((item) => plain(item, `${path}[]`));
  if (!(value instanceof Map)) return value;
  const entries = Array.from(value, ([key, item]) => [String(key), plain(item, `${path}/${key}`)] as const);
  return path === "/wirings" ? new Map(entries) : Object.fromEntries(entries);
}

export const looksLikeStudy = (text: string) => new RegExp(`^[\\s{"']*${VERSION_KEY}["']?\\s*:`, "m").test(text);

/** `name` is what messages call the file. */
export function readStudyFile(text: string, name: string): StudyFile {
  // Text that is copied from a web page has no-break spaces in its indents.
  const source = text.replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  function fail(place: { line: number; col?: number }, problem: string, cause?: unknown): never {
    const code = cause instanceof NormlabError && cause.bytes !== undefined ? cause.code : "format";
    const where = `${name}, line ${place.line}${place.col ? `, column ${place.col}` : ""}`;
    throw new NormlabError(code, `${where}: ${problem}`, { cause });
  }
  if (text.length > LONGEST_FILE || !looksLikeStudy(source))
    fail({ line: 1 }, `this is no study file, which begins with "${VERSION_KEY}: ${VERSION}"`);

  const document = parseDocument(source, { lineCounter: lines, prettyErrors: false, merge: true });
  for (const { code, message, pos } of [...document.errors, ...document.warnings]) {
    const hint = /IMPLICIT|SCALAR_START|UNEXPECTED/.test(code) ? ". A program may need quotes round it" : "";
    fail(lines.linePos(pos[0]), message + hint);
  }
  const entries = entriesOf(document.contents);
  const nearest = (path: string) =>
    entries.findLast(([known]) => path === known || path.startsWith(`${known}.`) || path.startsWith(`${known}[`))?.[1];
  const lineOf = (path: string) => ({ line: Math.max(1, lines.linePos(nearest(path)?.offset ?? 0).line) });
  const refuse = (path: string, problem: string) => fail(lineOf(path), problem);
  for (const [index, [path, entry]] of entries.entries()) {
    // YAML tells the key 1 from "1", and a name does not.
    if (path.startsWith("wirings.") && entries.findIndex(([other]) => other === path) < index)
      refuse(path, `${path} is given twice`);
    const problem = misreading(source, path, entry);
    if (problem) refuse(path, problem);
  }

  function checking<T>(task: () => T): T {
    try {
      return task();
    } catch (error) {
      if (!(error instanceof NormlabError)) throw error;
      const { path = "", line, column = 1, problem } = error;
      const entry = nearest(path);
      if (path === "text" && !kind) refuse(path, "give the data: text or tokens with a file's name, or a task");
      if (line && joinedLines(source, entry?.value)) refuse(path, `${problemText(error)}. ${JOINED}`);
      const place = line && entry && placeInFile(source, lines, entry, line, column);
      return place ? fail(place, `${path}: ${problem}`, error) : fail(lineOf(path), problemText(error), error);
    }
  }

  let values: Record<string, unknown>;
  try {
    values = plain(document.toJS({ mapAsMap: true }), "") as Record<string, unknown>;
  } catch (error) {
    // An alias that names no anchor, or that holds itself.
    const alias = /\*[\w-]/.exec(source)?.index ?? 0;
    return fail(lines.linePos(alias), asError(error).message);
  }
  const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));
  const { [VERSION_KEY]: version, text: textName, tokens: tokensName, exact = false, ...options } = given;
  if (String(version) !== String(VERSION))
    refuse(VERSION_KEY, `${VERSION_KEY} must be ${VERSION} (a later format needs a later normlab)`);
  for (const key of NOT_IN_FILES) if (key in options) refuse(key, `unknown option ${quoteText(key, KEYS)}`);
  if (typeof exact !== "boolean") refuse("exact", "exact must be true or false");

  const [kind, second] = (["text", "tokens", "task"] as const).filter((key) => key in given);
  if (second) refuse(second, `${second} must be left out, since ${kind} is given`);
  const dataName = textName ?? tokensName;
  if (kind && typeof dataName === "object") refuse(kind, `${kind} must be the name of one file`);
  const data = kind === "text" || kind === "tokens" ? { kind, name: String(dataName) } : undefined;
  return { options: options as unknown as StudyOptions, data, exact: exact === true, refuse, checking };
}

export function writeStudyFile(options: object): string {
  return stringify({ [VERSION_KEY]: VERSION, ...options }, { lineWidth: 0, aliasDuplicateObjects: false });
}
