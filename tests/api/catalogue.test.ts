import { defaultText as text } from "normlab";
import { describe, expect, test } from "vitest";
import { relaxedSimd, simd } from "./engines.ts";

// reference.test.ts holds each preset against a model written from its source.
const catalogue = simd.catalogue();

/**
 * Whether the default model's held-out loss shows learning at some hundredth step after the warm-up. Batches are a
 * quarter of the default size unless told otherwise, which makes a run cheaper and learning no easier.
 */
async function learns({ model, ...options }): Promise<boolean> {
  using run = relaxedSimd.train({ text, batchSize: 4, ...options, model: { context: 16, ...model } });
  for await (const { step } of run)
    if (step > options.warmup && step % 100 === 0 && run.evaluate() < simd.verdict(run).learningBelow) return true;
  return false;
}

test("the catalogue starts with the ten placements, and no two entries are alike", () => {
  expect(simd.placements()).toHaveLength(10);
  expect(catalogue.slice(0, 10)).toMatchObject(simd.placements());
  for (const field of ["name", "label", "description", "program"])
    expect(new Set(catalogue.map((entry) => entry[field])).size, field).toBe(catalogue.length);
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

  // The control has nothing to hold its stream, and starts from a loss of over 60.
  test(`it ${name === "none" ? "fails" : "learns"} at the default rate with a warm-up`, async () => {
    // Post-norm is the touchiest, and gets the default batch.
    const [batchSize, context] = name === "post" ? [8, 32] : [4, 16];
    const model = { placement: name, context };
    expect(await learns({ steps: 300, warmup: 100, batchSize, model })).toBe(name !== "none");
  });
});

test("under small initial weights, Dynamic Tanh gets going only with its recipe", async () => {
  const getsGoing = (model) => learns({ steps: 1500, warmup: 200, model: { init: "normal", ...model } });
  expect([await getsGoing({ norm: "dyt" }), await getsGoing({ placement: "dyt" })]).toEqual([false, true]);
});
