// An assignment's file: its shape, and reading and writing it. docs/assignments.md describes it.
import * as v from "valibot";
import { parse, stringify, type YAMLError } from "yaml";
import { asError, quoteText } from "../../kit/errors.ts";
import { digest } from "./digest.ts";
import { type Formula, readFormula } from "./formula.ts";
import { marginOf, readNumber, readValues } from "./numbers.ts";
import { fillIn } from "./placeholders.ts";
import { at, refuse } from "./refusal.ts";

const VERSION_KEY = "normlab-assignment";
const VERSION = "1";
const MAX_LENGTH = 2 ** 20;

export const LETTERS = [..."ABCDEFGHIJ"];

const text = v.pipe(v.string("must be text"), v.trim());
const filled = v.pipe(text, v.nonEmpty("must not be empty"));
const name = v.pipe(text, v.regex(/^[a-z]\w{0,39}$/, "must be a small letter, then any letters, digits or _"));
const id = v.pipe(text, v.regex(/^[a-z\d][\w.-]{0,19}$/i, "must be up to 20 letters or digits, such as a or 2b"));
const flag = v.pipe(
  v.union([v.boolean(), v.pipe(text, v.regex(/^(true|false|yes|no)$/i))], "must be true or false"),
  v.transform((given) => /^[ty]/i.test(String(given))),
);
const marked = { id, answer: v.optional(filled), points: v.optional(filled) };

/** An item's kind is the one of these keys that it has. */
const ITEMS = {
  text: v.object({ text: filled }),
  figure: v.object({
    figure: name,
    link: filled,
    set: v.optional(v.record(text, text, "must hold lines such as layers: 16")),
    hidden: v.optional(flag),
  }),
  number: v.object({ number: filled, ...marked, tolerance: filled, unit: v.optional(text) }),
  choice: v.object({
    choice: filled,
    ...marked,
    options: v.pipe(
      v.array(filled, "must be a list"),
      v.check(({ length }) => length >= 2 && length <= LETTERS.length, `must be from 2 to ${LETTERS.length}`),
    ),
  }),
  essay: v.object({ essay: filled, id }),
};

const HEAD = v.object({
  name: v.pipe(filled, v.maxLength(200, "must be at most 200 characters")),
  practice: v.optional(flag),
  vary: v.optional(v.record(name, v.union([text, v.array(text)], "must be a list or a range"), "must hold names")),
  items: v.pipe(v.array(v.unknown(), "must be a list"), v.maxLength(200, "must be at most 200")),
});

export type Kind = keyof typeof ITEMS;
export type ItemOf<Of extends Kind> = v.InferOutput<(typeof ITEMS)[Of]>;
export type Item = ItemOf<Kind>;
export type FigureItem = ItemOf<"figure">;
/** A question that the engine marks. */
export type Closed = ItemOf<"number" | "choice">;
export type Question = Closed | ItemOf<"essay">;
export type Assignment = Omit<v.InferOutput<typeof HEAD>, "items"> & { items: Item[] };

const KINDS = Object.keys(ITEMS) as Kind[];

export const kindOf = (item: object) => KINDS.find((kind) => kind in item);
export const figuresOf = ({ items }: Assignment) => items.filter((item) => "figure" in item);
export const questionsOf = ({ items }: Assignment) => items.filter((item) => "id" in item);
export const isClosed = (item: Item): item is Closed => "number" in item || "choice" in item;
export const pointsOf = ({ points = "1" }: Closed) => readNumber(points);
export const promptOf = (item: Question) =>
  "number" in item ? item.number : "choice" in item ? item.choice : item.essay;

/** In a choice's answer, a letter stands for its option. */
export function answerOf(assignment: Assignment, question: Closed): Formula {
  const letters = "choice" in question ? LETTERS.slice(0, question.options.length) : [];
  const names = [...figuresOf(assignment).map(({ figure }) => figure), ...Object.keys(assignment.vary ?? {})];
  return readFormula(question.answer ?? refuse("it is missing"), [...letters, ...names]);
}

function shaped<Shape extends v.GenericSchema & { entries: object }>(shape: Shape, given: object) {
  const known = Object.keys(shape.entries);
  for (const key of Object.keys(given)) if (!known.includes(key)) refuse(`unknown key ${quoteText(key, known)}`);
  const { output, issues } = v.safeParse(shape, given);
  if (!issues) return output as v.InferOutput<Shape>;
  const [issue] = issues;
  // Without quotes, YAML takes a text that holds ": " or begins with "{" for a map.
  const hint = issue.type === "string" && issue.received === "Object" ? ": put it in quotes" : "";
  return refuse(`${v.getDotPath(issue)} ${issue.input === undefined ? "is missing" : issue.message}${hint}`);
}

export function shapedItem(item: unknown): Item {
  const kind = typeof item === "object" && item && kindOf(item);
  return kind ? shaped(ITEMS[kind], item) : refuse(`it must begin with one of ${KINDS.join(", ")}`);
}

export function checkVaried({ vary = {} }: Assignment): void {
  for (const [key, values] of Object.entries(vary)) at(`Varied value ${key}`, () => readValues(values));
}

export function checkItem(assignment: Assignment, item: Item): void {
  const firsts = Object.entries(assignment.vary ?? {}).map(([key, given]) => [key, readValues(given).at(0)] as const);
  const { link: _, answer: __, set = {}, ...others } = item as Partial<FigureItem & Closed>;
  for (const written of [...Object.values(set), ...Object.values(others).flat()])
    if (typeof written === "string") fillIn(written, new Map(firsts));
  if ("link" in item && /\{\{\s*\w+\s*\}\}/.test(item.link)) refuse("a varied value goes under set, not in the link");
  if ("tolerance" in item) at("tolerance", () => marginOf(item.tolerance, 1));
  if (!isClosed(item)) return;
  at("points", () => pointsOf(item) >= 0 || refuse("they cannot be negative"));
  if (item.answer !== undefined) at("answer", () => answerOf(assignment, item));
}

export function placeOf(item: Item, index: number): string {
  return "figure" in item ? `Figure ${item.figure}` : "id" in item ? `Question ${item.id}` : `Item ${index + 1}`;
}

/** Throws for whatever is wrong that can be seen without an engine. */
export function checkAssignment(given: object): Assignment {
  const head = shaped(HEAD, given);
  const items = head.items.map((item, index) => at(`Item ${index + 1}`, () => shapedItem(item)));
  const assignment = { ...head, items };
  checkVaried(assignment);

  const twice = (names: string[]) => names.find((each, index) => names.indexOf(each) < index);
  const sharedName = twice([...Object.keys(head.vary ?? {}), ...figuresOf(assignment).map(({ figure }) => figure)]);
  if (sharedName) refuse(`two figures or varied values are called ${quoteText(sharedName)}`);
  const sharedId = twice(questionsOf(assignment).map((question) => question.id));
  if (sharedId) refuse(`two questions have the id ${quoteText(sharedId)}`);
  if (questionsOf(assignment).length === 0) refuse("it has no question");
  for (const [index, item] of items.entries()) at(placeOf(item, index), () => checkItem(assignment, item));
  return assignment;
}

export const looksLikeAssignment = (file: string) => new RegExp(`^[ \t\ufeff{"]*${VERSION_KEY}"? *:`, "m").test(file);

function parseYaml(file: string): unknown {
  // Text that is copied from a web page has no-break spaces in its indents and after its keys.
  const plain = file
    .replace(/\r\n?/g, "\n")
    // So may a code block's fence come along. Its lines stay, for the line numbers of errors.
    .replace(/^```\w*$/gm, "")
    .replace(/^[ \u00a0-]*([\w-]+:\u00a0)?/gm, (lead) => lead.replaceAll("\u00a0", " "));
  try {
    // Every value stays the text that was typed, so that 1.10 or No is not taken for something else.
    return parse(plain, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    const [problem = ""] = asError(error).message.split(":\n");
    const isLayout = /TAB|INDENT|DUPLICATE/.test((error as Partial<YAMLError>).code ?? "");
    return refuse(isLayout ? problem : `${problem}. Text that holds ": " or begins with a symbol needs quotes`);
  }
}

export function readAssignment(file: string): Assignment {
  if (/^\s*<!doctype html/i.test(file)) refuse("it is a web page, and the assignment is the .yaml file");
  if (!looksLikeAssignment(file)) refuse(`it is no assignment, which begins with "${VERSION_KEY}: ${VERSION}"`);
  if (file.length > MAX_LENGTH) refuse("it is over 1 MB");
  const { [VERSION_KEY]: version, ...rest } = { ...(parseYaml(file) as Record<string, unknown>) };
  if (version !== VERSION) refuse(`${VERSION_KEY} must be ${VERSION} (a later format needs a later normlab)`);
  return checkAssignment(rest);
}

export function writeAssignment({ name, practice, vary = {}, items }: Assignment): string {
  const file = { [VERSION_KEY]: VERSION, name, practice, vary: Object.keys(vary).length ? vary : undefined, items };
  // This schema has only text.
  const asText = (_key: unknown, value: unknown) => (typeof value === "boolean" ? String(value) : value);
  return stringify(file, asText, { schema: "failsafe", lineWidth: 0, aliasDuplicateObjects: false });
}

/** Without the answers, and without the figures that only they need. */
export function studentsCopy(assignment: Assignment): Assignment {
  const items = assignment.items.filter((item) => !("figure" in item && item.hidden));
  return { ...assignment, items: items.map((item) => (isClosed(item) ? { ...item, answer: undefined } : item)) };
}

/** Changes with a student's figures and answer boxes, but not with the prose, the answers or the tolerances. */
export function editionOf(assignment: Assignment): string {
  const copy = studentsCopy(assignment);
  return digest(
    Object.entries(copy.vary ?? {}).sort(),
    figuresOf(copy).map(({ link, set = {} }) => [link, Object.entries(set).sort()]),
    questionsOf(copy).map((question) => [question.id, "options" in question ? question.options : kindOf(question)]),
  );
}
