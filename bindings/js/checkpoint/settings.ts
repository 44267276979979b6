import { decode } from "../readers/encoding.ts";
import { type Check, describe, expected, isRecord, type Place, refuse, within } from "../schema.ts";
import { foreignFile } from "./foreign-file.ts";
import { asBytes } from "./source.ts";

/** The entries of a config.json, or of an object inside it. As in transformers, a key that is left out has a default. */
export class Settings {
  readonly place: Place;
  readonly #values: Record<string, unknown>;

  constructor(values: Record<string, unknown>, place: Place) {
    this.#values = values;
    this.place = place;
  }

  /** Undefined for a null as well, which is how Python writes "not set". */
  get(key: string): unknown {
    return Object.hasOwn(this.#values, key) ? (this.#values[key] ?? undefined) : undefined;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  /** For the keys where None means "off", and not the default. */
  isNull(key: string): boolean {
    return Object.hasOwn(this.#values, key) && this.#values[key] === null;
  }

  /** Where a family has a name of its own for a key, transformers takes the common one too, and prefers it. */
  preferred(common: string, own: string): string {
    return this.has(common) ? common : own;
  }

  /** These entries, and where they are silent, the other's. */
  over(other: Settings): Settings {
    return this.keys().length === 0 ? other : new Settings({ ...other.#values, ...this.#values }, this.place);
  }

  keys(): string[] {
    return Object.keys(this.#values);
  }

  count(key: string, fallback: number, limit = Number.MAX_SAFE_INTEGER): number {
    const value = this.get(key) ?? fallback;
    if (typeof value !== "number" || !Number.isInteger(value) || value < 1) this.#wrong(key, "a positive integer");
    return value <= limit ? value : expected(within(this.place, key), `at most ${limit}`, value, "limit");
  }

  index(key: string, fallback: number): number {
    const value = this.get(key) ?? fallback;
    return typeof value === "number" && Number.isInteger(value) && value >= 0
      ? value
      : this.#wrong(key, "an integer from 0");
  }

  /** A count that splits `total`, as heads split the width. */
  divisor(key: string, fallback: number, total: number, totalKey: string): number {
    const value = this.count(key, fallback);
    if (total % value === 0) return value;
    refuse(within(this.place, key), `(${value}) must divide ${totalKey} (${total})`, "format");
  }

  positive(key: string, fallback?: number): number {
    const value = this.get(key) ?? fallback;
    const isPositive = typeof value === "number" && Number.isFinite(value) && value > 0;
    return isPositive ? value : this.#wrong(key, "a number above 0");
  }

  flag(key: string, fallback: boolean): boolean {
    const value = this.get(key) ?? fallback;
    return typeof value === "boolean" ? value : this.#wrong(key, "true or false");
  }

  section(key: string): Settings {
    const value = this.get(key) ?? {};
    return isRecord(value) ? new Settings(value, within(this.place, key)) : this.#wrong(key, "an object");
  }

  choice<T>(key: string, fallback: string, choices: Readonly<Record<string, T>>): T {
    const value = this.get(key) ?? fallback;
    if (typeof value === "string" && Object.hasOwn(choices, value)) return choices[value] as T;
    this.#unsupported(key, `only ${Object.keys(choices).map(describe).join(", ")}`);
  }

  /** A list of so many choices, if there is one. */
  choices<T>(key: string, count: number, choices: Readonly<Record<string, T>>): T[] | undefined {
    const list = this.get(key);
    if (list === undefined) return undefined;
    if (!Array.isArray(list) || list.length !== count) this.#wrong(key, `a list of ${count}, one for each layer`);
    return list.map((entry) => new Settings({ [key]: entry }, this.place).choice(key, "", choices));
  }

  /** Refuses a setting that has any value but the one that is implemented. */
  require(key: string, implemented: string | number | boolean): void {
    if (this.has(key) && this.get(key) !== implemented) this.#unsupported(key, `only ${describe(implemented)}`);
  }

  /** Refuses a setting unless it is left out or empty. */
  forbid(key: string, feature: string): void {
    const value = this.get(key);
    const isEmpty = value === undefined || (typeof value === "object" && Object.keys(value as object).length === 0);
    if (!isEmpty) this.#unsupported(key, `no ${feature}`);
  }

  #wrong(key: string, what: string): never {
    expected(within(this.place, key), what, this.get(key), "format");
  }

  #unsupported(key: string, supported: string): never {
    refuse(
      within(this.place, key),
      `is ${describe(this.get(key))}, but normlab implements ${supported}`,
      "unsupported",
    );
  }
}

/** Python writes NaN and Infinity into JSON. As strings they are refused only in a setting that is read. */
function quoteNonFinite(text: string): string {
  return text.replace(/"(?:[^"\\]|\\.)*"?|(-?Infinity|NaN)/g, (match, bare) => (bare ? `"${bare}"` : match));
}

function parseJson(text: string, place: Place, file: string): unknown {
  if (text.trim() === "") refuse(place, "is empty", "format");
  try {
    return JSON.parse(quoteNonFinite(text.replace(/^\ufeff/, "")));
  } catch (error) {
    const foreign = foreignFile(new TextEncoder().encode(text.slice(0, 200)));
    refuse(
      place,
      foreign ?? `must be the contents of ${file}, and is not JSON (${(error as Error).message.replace(/\s+/g, " ")})`,
      "format",
    );
  }
}

/** A JSON file of this name, as text, as bytes or parsed. */
export function jsonFile(file: string): Check<Record<string, unknown>> {
  return (value, place) => {
    const bytes = asBytes(value);
    const given = bytes ? decode(bytes, place, "words").text : value;
    if (typeof given !== "string")
      return isRecord(given) ? given : expected(place, `${file} as text, as bytes or parsed`, value);
    const parsed = parseJson(given, place, file);
    return isRecord(parsed) ? parsed : expected(place, "a JSON object", parsed, "format");
  };
}

export const settings: Check<Settings> = (value, place) => new Settings(jsonFile("config.json")(value, place), place);
