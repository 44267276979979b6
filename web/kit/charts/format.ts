const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const counts = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 0 });

function powerOfTen(exponent: string): string {
  const digits = String(Number(exponent)).replace(/\d/g, (digit) => SUPERSCRIPTS.charAt(Number(digit)));
  return `10${digits.replace("-", "⁻")}`;
}

/** 19.48, 0.002887, 1,250 or 3.100×10⁻⁷, to `digits` significant digits. NaN is "undefined". */
export function formatNumber(value: number, digits = 4): string {
  if (Number.isNaN(value)) return "undefined";
  if (value < 0) return `−${formatNumber(-value, digits)}`;
  if (value === 0) return "0";
  if (value === Number.POSITIVE_INFINITY) return "∞";
  if (value >= 1e6 || value < 1e-4) {
    const [mantissa, exponent = "0"] = value.toExponential(digits - 1).split("e");
    return `${mantissa}×${powerOfTen(exponent)}`;
  }
  const rounded = value.toPrecision(digits);
  return Number(rounded) >= 1000 || rounded.includes("e") ? formatCount(value) : rounded;
}

/** A fixed number of decimals, as the textbook prints them, unless that would hide the value or run long. */
export function formatFixed(value: number, decimals = 2): string {
  const size = Math.abs(value);
  const suits = size === 0 || (size >= 10 ** -decimals && size < 1e5);
  return suits ? value.toFixed(decimals).replace("-", "−") : formatNumber(value, 3);
}

/** As short as can be, for axes and settings: 0.003, 20, 10⁻⁶. */
export function formatTick(value: number): string {
  return formatNumber(value, 6)
    .replace(/(\.\d*?)0+(?=×|$)/, "$1")
    .replace(/\.(?=×|$)/, "")
    .replace(/^(−?)1×/, "$1");
}

/** A cell of the data table. */
export function formatCell(cell: string | number | null): string {
  if (typeof cell !== "number") return cell ?? "";
  return Number.isSafeInteger(cell) ? String(cell) : formatNumber(cell, 5);
}

/** 1,250 */
export const formatCount = (value: number) => counts.format(value);

/** 0.07 is "7.0%". */
export function formatPercent(share: number, digits = 2): string {
  return Number.isFinite(share) ? `${formatNumber(share * 100, digits)}%` : formatNumber(share);
}

export function formatBytes(bytes: number): string {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${formatTick(Number((bytes / 1000 ** power).toPrecision(3)))} ${units[power]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${formatCount(seconds / 3600)} h`;
}

/** "1 layer", "24 layers" */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** "a, b and c", or with "disjunction", "a, b or c". */
export function formatList(items: Iterable<string>, type: Intl.ListFormatType = "conjunction"): string {
  return new Intl.ListFormat("en-GB", { type }).format(items);
}

/** Ascending whole numbers, with their runs joined: "1, 3 to 6 and 9". */
export function formatRanges(numbers: readonly number[]): string {
  const starts = numbers.flatMap((number, index) => (numbers[index - 1] === number - 1 ? [] : index));
  const runs = starts.map((start, index) => numbers.slice(start, starts[index + 1]));
  return formatList(runs.flatMap((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run.map(String))));
}

/** NaN for an empty series, which then reads as an undefined statistic. */
export const first = (values: readonly number[]) => values[0] ?? Number.NaN;
export const last = (values: readonly number[]) => values.at(-1) ?? Number.NaN;

/** Those of the sentences that apply, as one paragraph. */
export const sentences = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" ");
