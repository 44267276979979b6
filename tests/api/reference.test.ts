import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { initialValue, sketch } from "../reference/sketch.ts";
import { engines, simd } from "./engines.ts";

const cases = ["models", "papers", "programs"].flatMap((file) =>
  JSON.parse(readFileSync(new URL(`../reference/fixtures/${file}.json`, import.meta.url), "utf8")),
);

// Relative. The fixtures hold 11 digits. Ten Adam steps compound rounding, and updateSize is a small difference of logits.
const TOLERANCES = [
  { dtype: "f64", direct: 1e-9, compounded: 1e-7 },
  { dtype: "f32", direct: 1e-4, compounded: 2e-3 },
];

/** Names each number that is further than `allowed` from PyTorch's. In a fixture, null is an undefined statistic. */
function differences(name: string, actual: number | number[], wanted, allowed: (value: number) => number): string[] {
  const [got, want] = [[actual].flat(), [wanted].flat()];
  if (got.length !== want.length) return [`${name}: ${got.length} entries, expected ${want.length}`];
  return want.flatMap((value, index) => {
    const agrees = value === null ? Number.isNaN(got[index]) : Math.abs(got[index] - value) <= allowed(value);
    return agrees ? [] : [`${name}[${index}]: ${got[index]}, expected ${value}`];
  });
}

function tensorDifferences(name: string, tensor, wanted: number[], tolerance: number, floor = 0): string[] {
  return differences(name, sketch(tensor), wanted, () => tolerance * (wanted[0] + floor));
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

test("the fixtures cover every preset", () => {
  const covered = cases.map(({ config }) => config.placement);
  expect(covered).toEqual(expect.arrayContaining(simd.catalogue().map(({ name }) => name)));
});

describe.each(cases)("$name starts as PyTorch's model does", ({ config, starts, gains }) => {
  function freshParameters(overrides = {}) {
    using model = simd.createModel({ ...config, dtype: "f64", ...overrides });
    return model.parameters();
  }

  test("its learned scales", () => {
    const isScale = (name: string) => name in starts || /(learned\d+|branchScale)$/.test(name);
    const scales = Object.entries(freshParameters()).filter(([name]) => isScale(name));
    const values = scales.map(([name, { data }]) => [name, [...(Array.isArray(starts[name]) ? data : new Set(data))]]);
    const wanted = mapValues(starts, (start) => [start].flat().map((number) => expect.closeTo(number, 9)));
    expect(Object.fromEntries(values)).toEqual(wanted);
  });

  test("the sizes of its matrices", () => {
    const wide = { width: 60, heads: 1, kvHeads: 1, hidden: 60, init: "normal", initStd: 1 };
    for (const [name, { data }] of Object.entries(freshParameters(wide))) {
      if (!name.endsWith(".weight")) continue;
      const gain = gains[name] ?? 1;
      const standardError = gain / Math.sqrt(2 * data.length);
      expect(Math.abs(simd.summarize(data).std - gain), name).toBeLessThanOrEqual(5 * standardError);
    }
  });
});

describe.each(engines)("$build", (lab) => {
  describe.each(TOLERANCES)("$dtype agrees with PyTorch", ({ dtype, direct, compounded }) => {
    test.each(cases)("$name", ({ config, batch, step, shapes, ...wanted }) => {
      const model = lab.createModel({ ...config, dtype });
      onTestFinished(() => model.dispose());
      expect(mapValues(model.parameters(), ({ shape }) => shape)).toEqual(shapes);
      model.setParameters(mapValues(shapes, (shape, name) => initialValue(name, shape)));

      const logits = model.forward(batch);
      const { boundaries, output } = model.hiddenStates(batch);
      const { gradients } = model.gradients(batch);
      const profile = model.profile(batch);
      const steps = wanted.training.loss.map(() => model.step(batch, step));
      expect(Object.keys(profile).sort()).toEqual(Object.keys(wanted.profile).sort());

      // Some gradients, such as that of k's bias, are exactly 0 in theory and only rounding noise in practice.
      const gradientFloor = 0.01 * wanted.training.gradientNorm[0];
      // A mean cosine is a sum of terms of size 1 that cancel.
      const scaleOf = (field: string, value: number) => (field === "tokenSimilarity" ? 1 : Math.abs(value));
      expect([
        ...tensorDifferences("logits", logits, wanted.logits, direct),
        ...tensorDifferences("output", output, wanted.output, direct),
        ...wanted.boundaries.flatMap((want, l) => tensorDifferences(`boundary ${l}`, boundaries[l], want, direct)),
        ...Object.keys(shapes).flatMap((name) =>
          tensorDifferences(`gradient of ${name}`, gradients[name], wanted.gradients[name], direct, gradientFloor),
        ),
        ...Object.entries(wanted.profile).flatMap(([field, want]) => {
          const tolerance = field === "updateSize" ? compounded : direct;
          return differences(`profile.${field}`, profile[field], want, (value) => tolerance * scaleOf(field, value));
        }),
        ...Object.entries(wanted.training).flatMap(([field, want]) => {
          const got = steps.map((result) => result[field]);
          return differences(`step.${field}`, got, want, (value) => compounded * value);
        }),
      ]).toEqual([]);
    });
  });
});
