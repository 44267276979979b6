import { type ErrorDetails, type NormlabErrorCode, refusal } from "./errors.ts";
import { suggestion } from "./suggestions.ts";

export { suggestion };

/** Where a value stands in a call, for messages: operation "train", name "model.width". */
export interface Place {
  operation: string;
  name: string;
}

/** Returns the checked value or throws a NormlabError. */
export type Check<T> = ((value: unknown, place: Place) => T) & {
  /** Of an object: its keys, to recognise one that was put beside it. */
  keys?: readonly string[];
};
export type Checked<Fields> = { [Key in keyof Fields]: Fields[Key] extends Check<infer T> ? T : never };

const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice("[object ".length, -1);

export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === "function") return "a function";
  if (typeof value === "bigint") return `${value}n`;
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (typeof value !== "object" || value === null) return String(value);
  if (isRecord(value)) return "an object";
  return `${/^[AEIO]/.test(kindOf(value)) ? "an" : "a"} ${kindOf(value)}`;
}

/** A value as an error's `got`. */
function asGot(value: unknown): ErrorDetails["got"] {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? value : describe(value);
}

export function refuse(
  { operation, name }: Place,
  problem: string,
  more: NormlabErrorCode | (ErrorDetails & { code?: NormlabErrorCode }) = {},
): never {
  const { code = "invalid-argument", ...details } = typeof more === "string" ? { code: more } : more;
  throw refusal(code, { operation, path: name || undefined, problem, ...details }, name || "the options");
}

export function expected(place: Place, what: string, value: unknown, code?: NormlabErrorCode, hint = ""): never {
  refuse(place, `must be ${what}, got ${describe(value)}${hint}`, { code, expected: what, got: asGot(value) });
}

export function within({ operation, name }: Place, key: string | number): Place {
  return { operation, name: typeof key === "number" ? `${name}[${key}]` : name ? `${name}.${key}` : key };
}

export function integer(min: number, max: number): Check<number> {
  return (value, place) =>
    typeof value === "number" && Number.isInteger(value) && value >= min && value <= max
      ? value
      : expected(place, `an integer from ${min} to ${max}`, value);
}

/** A positive integer whose upper bound is one of normlab's limits. */
export function size(limit: number): Check<number> {
  return (value, place) => {
    if (typeof value !== "number" || !Number.isInteger(value) || value < 1)
      expected(place, "a positive integer", value);
    return value <= limit ? value : expected(place, `at most ${limit}`, value, "limit");
  };
}

function numberWhere(what: string, holds: (value: number) => boolean): Check<number> {
  return (value, place) =>
    typeof value === "number" && Number.isFinite(value) && holds(value) ? value : expected(place, what, value);
}

export const finite = numberWhere("a finite number", () => true);
export const positive = numberWhere("a finite number above 0", (value) => value > 0);
export const nonNegative = numberWhere("a finite number, 0 or more", (value) => value >= 0);
export const seed = integer(0, 2 ** 32 - 1);

export const boolean: Check<boolean> = (value, place) =>
  typeof value === "boolean" ? value : expected(place, "true or false", value);

export const string: Check<string> = (value, place) =>
  typeof value === "string" ? value : expected(place, "a string", value);

export const abortSignal: Check<AbortSignal> = (value, place) =>
  typeof (value as AbortSignal | null | undefined)?.throwIfAborted === "function"
    ? (value as AbortSignal)
    : expected(place, "an AbortSignal", value);

export function callback<Signature>(): Check<Signature> {
  return (value, place) => (typeof value === "function" ? (value as Signature) : expected(place, "a function", value));
}

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Check<Choice> {
  return (value, place) => {
    if (choices.includes(value as Choice)) return value as Choice;
    const hint = typeof value === "string" ? suggestion(value, choices) : "";
    expected(place, `one of ${choices.map((choice) => `"${choice}"`).join(", ")}`, value, undefined, hint);
  };
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

export function listOf<T>(item: Check<T>, limit: number): Check<T[]> {
  return (value, place) => {
    if (!isList(value) || value.length === 0) expected(place, "an array with at least one entry", value);
    if (value.length > limit) expected(place, `at most ${limit} entries long`, value, "limit");
    return Array.from(value, (entry, index) => item(entry, within(place, index)));
  };
}

export function distinct<Item>(item: Check<Item>, limit: number): Check<Item[]> {
  return (value, place) => {
    const items = listOf(item, limit)(value, place);
    const seen = new Set<string>();
    for (const entry of items.map((entry) => JSON.stringify(entry))) {
      if (seen.has(entry)) refuse(place, `must not repeat an entry, got ${entry} twice`);
      seen.add(entry);
    }
    return items;
  };
}

/** For an option that is checked once others are known. */
export const later: Check<unknown> = (value) => value;

export function optional<T>(check: Check<T>): Check<T | undefined> {
  return (value, place) => (value === undefined ? undefined : check(value, place));
}

export function withDefault<T>(check: Check<T>, fallback: NoInfer<T>): Check<T> {
  return (value, place) => (value === undefined ? fallback : check(value, place));
}

/** Not a Map, a Promise or the like, which have no keys and would pass for empty options. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return kindOf(value) === "Object";
}

/** An options object. It may be left out; an unknown key is refused, with the known name that was likely meant. */
export function object<Fields extends Record<string, Check<unknown>>>(fields: Fields): Check<Checked<Fields>> {
  const known = Object.keys(fields);
  return (value, place) => {
    const given = value === undefined ? {} : value;
    if (!isRecord(given)) expected(place, "an object", value);
    for (const key of Object.keys(given))
      if (!known.includes(key)) {
        const path = within(place, key).name;
        const owner = known.find((field) => fields[field]?.keys?.includes(key));
        const hint = owner ? `; did you mean "${owner}.${key}"?` : suggestion(key, known);
        const problem = `unknown option ${describe(path)}${hint}`;
        const details = { operation: place.operation, path, problem, expected: `one of ${known.join(", ")}`, got: key };
        throw refusal("invalid-argument", details, "");
      }
    const entries = Object.entries(fields).map(([key, check]) => [key, check(given[key], within(place, key))]);
    return Object.fromEntries(entries) as Checked<Fields>;
  };
}

export function readOptions<Fields extends Record<string, Check<unknown>>>(
  operation: string,
  value: unknown,
  fields: Fields,
): Checked<Fields> {
  return object(fields)(value, { operation, name: "" });
}
