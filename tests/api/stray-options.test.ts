import { expect, test } from "vitest";
import { tiny } from "./checkpoint/files.ts";
import { simd as lab } from "./engines.ts";

const sizes = { layers: 2, width: 8, heads: 2, context: 4 };
const inputs = { inputs: [[1, 2, 3]] };
const batch = { ...inputs, targets: [[2, 3, 1]] };
const { config, weights } = tiny("gpt2");

/** What comes before a method's options. */
const argumentsOf = (scored) => ({
  ...Object.fromEntries(
    ["forward", "hiddenStates", "trace", "skipBlocks", "predictions"].map((name) => [name, [inputs]]),
  ),
  ...Object.fromEntries(["gradients", "profile", "step", "depthUse"].map((name) => [name, [scored]])),
  setParameters: [{}],
  rewire: [""],
  encode: ["ab"],
  decode: [[0]],
});

test.each([
  ["a created model", async () => lab.createModel({ ...sizes, vocab: 4 }), batch],
  ["a run", async () => lab.train({ model: sizes, text: "abcd".repeat(9) }), batch],
  ["a rewired model", async () => lab.createModel({ ...sizes, vocab: 4 }).rewire("for l in range(L): x = x"), batch],
  ["a pretrained model", () => lab.loadCheckpoint({ config, weights }), inputs],
])("every method of %s refuses an option that it does not take", async (_, open, scored) => {
  using model = await open();
  const methods = Object.keys(model).filter((name) => typeof model[name] === "function");
  expect(methods.length).toBeGreaterThan(7);
  for (const name of methods) {
    const call = async () => model[name](...(argumentsOf(scored)[name] ?? []), { skip: 1 });
    await expect.soft(call(), name).rejects.toThrow(`${name}: unknown option "skip"`);
  }
  expect([inputs].map(model.forward)).toEqual([model.forward(inputs)]);
});
