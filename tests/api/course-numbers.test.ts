import fc from "fast-check";
import { expect, test } from "vitest";
import { readNumber, readValues } from "../../web/course/format/numbers.ts";
import { fillIn } from "../../web/course/format/placeholders.ts";
import { markAnswer } from "../../web/course/marking/marks.ts";
import * as format from "../../web/kit/charts/format.ts";

const mark = (value: number, typed: string, unit?: string, tolerance = "0.001%") =>
  markAnswer({ number: "?", id: "a", tolerance, unit }, typed, { value });

test.each([
  [1234.5, ["1,234.5", "1.234,5", "1 234,5", "1\u202f234.5", "1'234.5", "1234,5", "1.2345e3", "١٬٢٣٤٫٥"]],
  [1234567, ["1,234,567", "1.234.567", "12,34,567", "1,234567×10⁶"]],
  [
    12.5,
    [
      "\u202d12.5\u202c",
      "12.5\u200b",
      "١٢٫٥",
      "۱۲٫۵",
      "१२.५",
      "１２．５",
      "𝟏𝟐.𝟓",
      "≈ 12.5",
      "12. 5",
      "12.5×",
      "12.5 ms",
    ],
  ],
  [-0.5, ["\u20100.5", "\u20110.5", "−0.5", "–0,5", "- .5", "\u200f-٠٫٥", "−50%", "-5 x 10^-1"]],
  [250000, ["250,000", "250.000", "250 000", "2.5E+5"]],
  [250, ["250,000", "250.000"]],
  [3.1e-7, ["3.100×10⁻⁷", "3,100×10⁻⁷", "3.1 * 10**(-7)"]],
  [-100, ["-10^2", "−10²"]],
])("%d is right as each of %j", (value, forms) => {
  for (const typed of forms) expect(mark(value, typed), typed).toMatchObject({ isRight: true, given: value });
});

test.each([
  ["m²", ["2.5 m²", "2.5 m^2", "2.5m2", "2,5 m**2", "2.5"]],
  ["m^2", ["2.5 m²"]],
  ["%", ["2.5 %", "٢٫٥٪"]],
  ["m/s (mean)", ["2.5 m/s (mean)"]],
  ["µs⁻¹", ["2.5 μs^-1"]],
])("2.5 with the unit %s is right as each of %j", (unit, forms) => {
  for (const typed of forms) expect(mark(2.5, typed, unit).isRight, typed).toBe(true);
});

test.each([
  [1250, "1,25"],
  [125, "0,125"],
  [3100e-7, "3.100×10⁻⁷"],
  [0.5, "-0.5"],
  [0.025, "2.5%", "%"],
])("%d is not %s", (value, typed, unit) =>
  expect(mark(value, typed, unit)).toMatchObject({ isRight: false, problem: undefined }),
);

test.each(["2²", "½", "1e999", "0x10", "1 2", "1,2,3", "1.2.3", "1,234,56", "12,34.5", "-", ".", "e5", "3 km", "1-2"])(
  "%s is no number",
  (typed) => expect(mark(1, typed).problem).toContain("is not a number"),
);

test("whatever a figure prints is right for the number that it stands for", () => {
  const sizes = fc.tuple(fc.double({ min: 1, max: 10, noNaN: true }), fc.integer({ min: -30, max: 30 }), fc.boolean());
  const printers = [
    format.formatNumber,
    format.formatTick,
    format.formatCell,
    (value) => format.formatPercent(value, 4),
  ];
  fc.assert(
    fc.property(sizes, ([digits, power, isNegative]) => {
      const value = (isNegative ? -digits : digits) * 10 ** power;
      for (const print of printers) expect(mark(value, print(value), "", "0.1%").isRight, print(value)).toBe(true);
      const count = Math.round(value % 1e15);
      expect(mark(count, format.formatCount(count)).isRight).toBe(true);
    }),
  );
});

test("an instructor's number has one meaning", () => {
  expect([readNumber("1.250"), readNumber("0,05"), readNumber("10.8 %", "%")]).toEqual([1.25, 0.05, 10.8]);
  expect(() => readNumber("1,250")).toThrow("write 1250 or 1.250");
  for (const text of ["", "10%"]) expect(() => readNumber(text)).toThrow("not a number");
});

test.each([
  ["-0.3 to 0.3 by 0.1", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"],
  ["-700.001 to 700 by 700.002", "-700.001 0.001"],
  ["1e-9 to 3e-9 by 1e-9", "1e-9 2e-9 3e-9"],
  ["12,16,20", "12 16 20"],
  ["12, 16, 20", "12 16 20"],
  ["0,5; 1,5", "0,5 1,5"],
  ["pre,post, pre,sandwich", "pre,post pre,sandwich"],
])("the values of %s are %s", (given, values) => {
  const { count, at } = readValues(given);
  expect(Array.from({ length: count }, (_, index) => at(index)).join(" ")).toBe(values);
});

test("a placeholder that comes to zero is 0", () => {
  expect(fillIn("{{3 * x - 0.3}}", new Map([["x", "0.1"]]))).toBe("0");
});
