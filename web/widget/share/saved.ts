// The JSON file of a figure: writing it, and reading it back.
import { NormlabError } from "normlab";
import * as v from "valibot";
import { type Draft, problemText, quoteText } from "../../kit/index.ts";
import { readFile } from "../../kit/inputs/files.ts";
import type { Shown } from "../history/results.ts";
import { FORMAT_VERSION, readSettings, type Schema, schemaOf, spellOut } from "../settings/settings.ts";
import { type ComputedFigure, version } from "./computed-figure.ts";

export interface Saved {
  schema: Schema;
  /** Every option, by its attribute's name. */
  texts: Record<string, string>;
  /** Null for a figure that had not been computed. */
  shown: Shown | null;
  drafts: Record<string, Draft>;
  /** The result of the figure inside it. */
  inner?: Shown;
}

/** What a file is written from. */
export interface Contents extends Omit<ComputedFigure, "figure"> {
  drafts?: Readonly<Record<string, Draft>>;
  inner?: Contents;
}

export const draftsShape = v.record(
  v.string(),
  v.object({ text: v.string(), over: v.optional(v.string()), problem: v.optional(v.string()) }),
);

const NOT_FINITE = ["NaN", "Infinity", "-Infinity"];

const envelope = v.object({
  view: v.string(),
  engine: v.picklist(["simd", "relaxed-simd"]),
  complete: v.boolean(),
  settings: v.record(v.string(), v.string()),
  result: v.unknown(),
  drafts: v.optional(draftsShape, {}),
  inner: v.optional(v.unknown()),
});

/** JSON has no NaN or infinity, and null would not tell them apart. */
function keepNumbers(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

export function description({ schema, settings, engine, complete }: Omit<ComputedFigure, "figure" | "result">) {
  const texts = spellOut(schema, settings);
  return { normlab: version, v: Number(FORMAT_VERSION), view: schema.name, engine, complete, settings: texts };
}

function fields(contents: Contents): object {
  const { result, drafts = {}, inner } = contents;
  const typed = Object.keys(drafts).length > 0 ? drafts : undefined;
  return { ...description(contents), result, drafts: typed, inner: inner && fields(inner) };
}

export function jsonFile(contents: Contents, indent = 2): string {
  return `${JSON.stringify(fields(contents), keepNumbers, indent)}\n`;
}

function refusal(name: string, cause: unknown): NormlabError {
  const problem = v.isValiError(cause)
    ? `it is damaged at ${quoteText(v.getDotPath(cause.issues[0]) ?? "")}`
    : problemText(cause);
  return new NormlabError("format", `Could not open ${name}: ${problem.replace(/[^.?]$/, "$&.")}`, { cause });
}

/** Unlike `instanceof`, this knows a file of another window. */
export const isBlob = (source: unknown): source is Blob => typeof (source as Blob | null)?.arrayBuffer === "function";

export async function savedText(source: string | Blob | object, name: string): Promise<string> {
  if (typeof source === "string") return source;
  try {
    return isBlob(source) ? (await readFile(source)).text : JSON.stringify(source, keepNumbers);
  } catch (error) {
    throw refusal(name, error);
  }
}

function parse(text: string) {
  const foreign = "it is not a figure that normlab saved. The menu's “JSON” makes one";
  let file: { normlab?: unknown; v?: unknown } | null;
  try {
    file = JSON.parse(text);
  } catch {
    throw new Error(/^\s*\{\s*"normlab"/.test(text) ? "it was cut short, or is no longer JSON" : foreign);
  }
  if (file?.normlab === undefined) throw new Error(foreign);
  const schema = schemaOf(String((file as { view?: unknown }).view), String(file.v));
  return { ...v.parse(envelope, file), schema };
}

function withNumbers(result: unknown): unknown {
  return JSON.parse(JSON.stringify(result), (_key, value) => (NOT_FINITE.includes(value) ? Number(value) : value));
}

function read(text: string, name: string, wanted: string | null): Saved {
  const { schema, engine, complete, settings: given, result: written, drafts, inner } = parse(text);
  if (wanted !== null && wanted !== schema.name)
    throw new Error(`it holds a “${schema.name}” figure, and this is a “${wanted}” figure`);
  const unknown = Object.keys(given).find((option) => !schema.keys.has(option));
  if (unknown !== undefined) throw new Error(`it has the option ${quoteText(unknown)}, which may need a later normlab`);
  const { values: settings, problems } = readSettings(schema, (option) => given[option]);
  for (const problem of problems.values()) throw problem;
  const texts = spellOut(schema, settings);
  const rest = {
    schema,
    texts,
    drafts,
    inner: inner === undefined ? undefined : (read(JSON.stringify(inner), name, null).shown ?? undefined),
  };
  if (written === null) return { ...rest, shown: null };

  const { result } = v.parse(v.object({ result: schema.view.shape }), { result: withNumbers(written) });
  try {
    const figure = schema.view.present(result, settings, () => {});
    figure.table();
    if (globalThis.document) for (const { draw } of figure.panels) draw({ width: 600, height: 300 });
  } catch (cause) {
    throw new Error("its result does not fit its settings", { cause });
  }
  return { ...rest, shown: { schema, result, settings, saved: { name, engine, complete } } };
}

/** Refuses, under `name`, all but a whole figure of the `wanted` view, or of any if that is null. */
export function readSaved(text: string, name: string, wanted: string | null): Saved {
  try {
    return read(text, name, wanted);
  } catch (error) {
    throw refusal(name, error);
  }
}
