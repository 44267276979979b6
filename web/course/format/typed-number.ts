// A number as a figure prints it, or as a student anywhere types or pastes it.
import { quoteText } from "../../kit/errors.ts";
import { refuse } from "./refusal.ts";

/** What figures print after a number. */
const PRINTED_UNITS = ["%", "×", "°", "ms", "s", "nats"];
const POWER = /(?:^|[×x*·⋅])10(?:\^|\*\*)[({]?([+-]?\d+)[)}]?$|e([+-]?\d+)$/i;
/** Thousands, or as in India hundreds above the first thousand. `g` stands for the separator. */
const GROUPED = /^(?:[1-9]\d{0,2}(?:g\d{3})+|[1-9]\d?(?:g\d{2})+g\d{3})$/;

/** Unicode puts each script's digits in order, from zero, and some scripts' side by side. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(code - before - 1))) before++;
  return String(before % 10);
}

function plain(text: string): string {
  return text
    .replace(/\p{Cf}/gu, "")
    .replace(/[⁺⁻⁰¹²³⁴-⁹]+/g, "^$&")
    .normalize("NFKC")
    .replace(/\p{Nd}/gu, asciiDigit)
    .replace(/[\p{Pd}−]/gu, "-")
    .replace(/[٫。]/g, ".")
    .replaceAll("،", ",")
    .replaceAll("٪", "%")
    .replace(/[٬’]|(?<=\d)\s+(?=\d)/g, "'")
    .replace(/\s/g, "");
}

/** Undefined unless `text` ends with `unit`, whose powers may be written as m², m^2 or m2. */
function before(unit: string, text: string): string | undefined {
  const letters = [...plain(unit).replace(/[\^*]/g, "")].map((letter) => letter.replace(/[$()+./?[\\\]{|}]/, "\\$&"));
  return letters.length ? new RegExp(`^(.+?)${letters.join("[\\^*]*")}$`).exec(text)?.[1] : undefined;
}

/** The digits as JavaScript writes them, if they make sense with this decimal mark. */
function withMark(digits: string, mark: "." | ","): string[] {
  const [whole = "", fraction = "", ...more] = digits.split(mark);
  const separator = /\D/.exec(whole)?.[0];
  const isWhole = !separator || (/[.,']/.test(separator) && GROUPED.test(whole.replaceAll(separator, "g")));
  const isFraction = /^(?:\d{3}')*\d*$/.test(fraction) && more.length === 0;
  return isWhole && isFraction && /\d/.test(digits)
    ? [`${whole.replace(/\D/g, "")}.${fraction.replaceAll("'", "")}`]
    : [];
}

/**
 * Each number that `typed` can mean, the likeliest first: "1,250" is 1250 or 1.25. It may end with the question's
 * `unit`. Throws if it is no number.
 */
export function readingsOf(typed: string, unit = ""): [number, ...number[]] {
  const whole = plain(typed);
  const bare = (unit ? [unit] : PRINTED_UNITS).map((each) => before(each, whole)).find(Boolean) ?? whole;
  const [, sign = "", unsigned = ""] = /^[=≈~]?([+-]?)(.*)$/.exec(bare) ?? [];
  const power = POWER.exec(unsigned);
  const exponent = Number(power?.[1] ?? power?.[2] ?? 0);
  const digits = unsigned.startsWith("10") && power?.index === 0 ? "1" : unsigned.slice(0, power?.index);
  const written = [...withMark(digits, "."), ...withMark(digits, ",")];
  // Nobody groups the thousands of 3.100×10⁻⁷.
  const meant = power && written.length > 1 ? [digits.replace(",", ".")] : written;
  // Where the question has no unit, "7%" may answer for a percentage or for a share.
  const exponents = !unit && whole.endsWith("%") ? [exponent - 2, exponent] : [exponent];
  const values = exponents.flatMap((each) => meant.map((text) => Number(`${sign}${text}e${each}`) + 0));
  const [first, ...others] = new Set(values.filter(Number.isFinite));
  return [first ?? refuse(`${quoteText(typed.trim())} is not a number, such as 0.25 or 3e-5`), ...others];
}
