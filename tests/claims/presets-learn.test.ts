import { defaultText as text } from "normlab";
import { expect, test } from "vitest";
import { relaxedSimd, simd } from "../api/engines.ts";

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

// The control has nothing to hold its stream, and starts from a loss of over 60.
test.each(simd.catalogue())(
  "every preset but none learns at the default rate with a warm-up: $name",
  async ({ name }) => {
    // Post-norm is the touchiest, and gets the default batch.
    const [batchSize, context] = name === "post" ? [8, 32] : [4, 16];
    const model = { placement: name, context };
    expect(await learns({ steps: 300, warmup: 100, batchSize, model })).toBe(name !== "none");
  },
);

test("under small initial weights, Dynamic Tanh gets going only with its recipe", async () => {
  const getsGoing = (model) => learns({ steps: 1500, warmup: 200, model: { init: "normal", ...model } });
  expect([await getsGoing({ norm: "dyt" }), await getsGoing({ placement: "dyt" })]).toEqual([false, true]);
});
