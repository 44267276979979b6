import { defaultText as text } from "normlab";
import { describe, expect, test } from "vitest";
import { simd } from "./engines.ts";

// reference.test.ts holds each preset against a model written from its source.
const catalogue = simd.catalogue();

test("the catalogue starts with the ten placements, and no two entries are alike", () => {
  expect(simd.placements()).toHaveLength(10);
  expect(catalogue.slice(0, 10)).toMatchObject(simd.placements());
  for (const field of ["name", "label", "description", "program"])
    expect(new Set(catalogue.map((entry) => entry[field])).size, field).toBe(catalogue.length);
});

test.each([
  ["Hyper-Connections", "hyper-dynamic"],
  ["Attention Residuals", "attnres"],
  ["ResFormer", "value-residual"],
])("a paper's name, %s, points to the preset %s", (placement, name) => {
  expect(() => simd.circuit(placement, { layers: 2 })).toThrow(`did you mean "${name}"?`);
});

describe.each(catalogue)("$name", ({ name, program }) => {
  test("its program alone gives its losses", async () => {
    async function losses(placement) {
      using run = simd.train({ text, steps: 5, model: { placement, layers: 4, width: 8, context: 8, dtype: "f64" } });
      for await (const _ of run);
      return run.history.map(({ loss }) => loss);
    }
    // Under other names, the parameters lie in another order, which changes the rounding of sums over them.
    expect(await losses({ program })).toEqual((await losses(name)).map((loss) => expect.closeTo(loss, 12)));
  });
});
