// The numbers of an assignment's file: points, a tolerance and a range of values.
import { quoteText } from "../../kit/errors.ts";
import { refuse } from "./refusal.ts";
import { readingsOf } from "./typed-number.ts";

/** Twelve digits hide the error of 0.1 + 0.2. */
export const tidy = (value: number) => Number(value.toPrecision(12));

/** An instructor's number must have one meaning. A point is a decimal point. */
export function readNumber(typed: string, unit = ""): number {
  const [value, other] = readingsOf(typed, unit);
  if (!unit && /%/.test(typed)) refuse(`${quoteText(typed.trim())} is not a number, such as 0.25 or 3e-5`);
  if (other !== undefined && typed.includes(",")) {
    const text = typed.trim();
    refuse(`write ${text.replace(",", "")} or ${text.replace(",", ".")}, since the comma could mean either`);
  }
  return value;
}

/** How far from `expected` an answer may be, by a tolerance such as "0.05" or "10%". */
export function marginOf(tolerance: string, expected: number): number {
  const size = readNumber(tolerance.replace(/^\s*(±|\+\/?-)/, ""), "%");
  if (size < 0) refuse("it cannot be negative");
  return tolerance.includes("%") ? Math.abs((size * expected) / 100) : size;
}

/** What a varied value may be. */
export interface Values {
  count: number;
  at(index: number): string;
}

const RANGE = /^(\S+) to (\S+)(?: by (\S+))?$/;

/** A bare comma may be a decimal one, or part of a value such as "pre,post", where something else parts the values. */
const separatorIn = (list: string) => (/;|,\s/.test(list.trim()) ? /;|,\s/ : ",");

/** Rounded to twelve digits of the larger term, so that -0.3 + 3 × 0.1 is 0. */
function stepped(from: number, distance: number): number {
  const size = Math.max(Math.abs(from), distance);
  const decimals = 11 - Math.floor(Math.log10(size));
  const sum = from + distance;
  return tidy(Math.abs(sum) < size && decimals >= 0 && decimals <= 100 ? Number(sum.toFixed(decimals)) : sum);
}

/** Takes a list, "12, 16, 20", "12 to 20" or "1 to 3 by 0.1". */
export function readValues(given: string | readonly string[]): Values {
  const range = typeof given === "string" && RANGE.exec(given.trim().replace(/\s+/g, " "));
  if (range) {
    const [from, to, by] = [range[1], range[2], range[3]].map((text = "1") => readNumber(text)) as Triple;
    const count = Math.floor(tidy((to - from) / by)) + 1;
    if (!(by > 0 && count >= 2 && count <= 1e6)) refuse('a range needs from 2 to a million values: "1 to 3 by 0.1"');
    return { count, at: (index) => String(stepped(from, index * by)) };
  }
  const list = (typeof given === "string" ? given.split(separatorIn(given)) : given).map((text) => text.trim());
  if (list.length < 2 || list.includes(""))
    refuse('it needs two values or more, as in "12, 16, 20", or a range, as in "1 to 3 by 0.1"');
  return { count: list.length, at: (index) => list[index] ?? "" };
}

type Triple = [number, number, number];
