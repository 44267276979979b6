import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  formatFixed,
  formatNumber,
  formatTick,
  resolveAxis,
  scaleOf,
  spreadLabels,
} from "../../web/kit/charts/index.ts";
import { literal, variable } from "../../web/kit/literal.ts";
import { readSettings, schemaOf } from "../../web/widget/settings/settings.ts";
import { jsonFile } from "../../web/widget/share/saved.ts";
import { csvFile } from "../../web/widget/share/texts.ts";

test("numbers are written for people", () => {
  const numbers = [19.4812, 0.0028868, 1250.4, -3.1e-7, 999.99, 0, Number.NaN, Number.NEGATIVE_INFINITY];
  expect(numbers.map((value) => formatNumber(value))).toEqual([
    "19.48",
    "0.002887",
    "1,250",
    "−3.100×10⁻⁷",
    "1,000",
    "0",
    "undefined",
    "−∞",
  ]);
  expect([0.003, 20, 100, 1e-6, 2.5e9].map(formatTick)).toEqual(["0.003", "20", "100", "10⁻⁶", "2.5×10⁹"]);
  expect([8, 0.0004].map((value) => formatFixed(value))).toEqual(["8.00", "0.000400"]);
});

test("an axis has a usable range and few ticks, whatever its values and ends", () => {
  const end = fc.option(fc.double(), { nil: undefined });
  const axis = fc.record({ label: fc.constant(""), log: fc.boolean(), integer: fc.boolean(), min: end, max: end });
  const property = fc.property(axis, fc.array(fc.double()), (spec, values) => {
    const { domain, ticks } = resolveAxis(spec, values, 6, 0.05);
    expect(domain.every(Number.isFinite) && domain[0] < domain[1]).toBe(true);
    expect(!spec.log || domain[0] > 0).toBe(true);
    expect(ticks.length).toBeLessThan(14);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("a log axis spaces decades evenly, both ways, and has no tick where it has no place", () => {
  const axis = resolveAxis({ label: "", log: true, ticks: [-1, 0, 1, 10, Number.NaN] }, [1, 100], 3);
  const toY = scaleOf(axis, 300, 100);
  expect(axis.ticks).toEqual([1, 10]);
  expect([1, 10, 100].map(toY)).toEqual([300, 200, 100].map((place) => expect.closeTo(place, 9)));
  expect(toY.invert(150)).toBeCloseTo(10 ** 1.5, 9);
});

test("labels never overlap or leave their room", () => {
  const labels = fc.array(fc.record({ target: fc.integer({ min: 0, max: 300 }), size: fc.constantFrom(16, 30) }), {
    maxLength: 10,
  });
  const property = fc.property(labels, (wishes) => {
    const spans = spreadLabels(wishes, 0, 300)
      .map((centre, index) => [centre - wishes[index].size / 2, centre + wishes[index].size / 2])
      .sort(([a], [b]) => a - b);
    const edges = [0, ...spans.flat(), 300];
    expect(edges.every((edge, index) => index === 0 || edge >= edges[index - 1] - 1e-9)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("labels that collide follow their ranks, and the others stay at their targets", () => {
  const wishes = [20, 100, 102].map((target, index) => ({ target, size: 16, rank: -index }));
  expect(spreadLabels(wishes, 0, 300)).toEqual([20, 109, 93]);
});

test("a literal evaluates to its value, and cannot end a script", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("</script>", '"); evil(); ("', "\u2028"));
  const property = fc.property(
    fc.array(fc.record({ text, size: fc.integer() }, { noNullPrototype: true })),
    (value) => {
      expect(new Function(`return ${literal(value)}`)()).toEqual(value);
      expect(literal(value)).not.toContain("<");
    },
  );
  fc.assert(property, { seed: 1 });
  expect(literal({ text: variable("text"), input: undefined })).toBe("{ text }");
});

describe("files", () => {
  const schema = schemaOf("growth");
  const settings = readSettings(schema, (name) => (name === "input" ? "=1+1,\n@x" : null)).values;
  const table = () => ({
    columns: ["=A1", "x"],
    rows: [
      ["@cmd", -1.5],
      [" +1", Number.NaN],
      ["a;=B2", null],
      ['say "hi"', 2],
    ],
  });
  const result = { values: Float32Array.of(1, Number.NaN, Number.POSITIVE_INFINITY) };
  const computed = { schema, settings, engine: "simd", complete: true, result, figure: { table } };

  test("a CSV file holds no formula, and its numbers stay numbers", () => {
    const [origin, options, ...rows] = csvFile(computed).trimEnd().split("\r\n");
    expect(origin).toMatch(/^# normlab \d[^,;"]*$/);
    expect(options).toMatch(/^# v=1&layers=24&[^,;"]*$/);
    expect(rows).toEqual(["'=A1,x", "'@cmd,-1.5", "' +1,NaN", "a;'=B2,", '"say ""hi""",2']);
  });

  test("a JSON file tells NaN from infinity", () => {
    expect(JSON.parse(jsonFile(computed)).result).toEqual({ values: [1, "NaN", "Infinity"] });
  });
});
