import { describe, expect, test } from "vitest";
import { tiny } from "./checkpoint/files.ts";
import { simd as lab } from "./engines.ts";

const batch = { inputs: [[1, 2, 3, 4, 5]], targets: [[2, 3, 4, 5, 6]] };
const lines = (...all: string[]) => all.join("\n");
const eachBlock = (...body: string[]) =>
  lines("for l in range(L):", "    b = blocks[l]", ...body.map((line) => `    ${line}`));

/** With gains and learned values that differ from block to block, as after training. */
function shaken(placement, config = {}) {
  const model = lab.createModel({ vocab: 7, context: 5, layers: 3, width: 8, heads: 2, placement, ...config });
  for (let step = 0; step < 2; step++) model.step(batch, { learningRate: 0.05 });
  return model;
}

const AWKWARD = {
  "calls in a growing list": lines(
    "blocks = [linear(x)]",
    "for l in range(L):",
    "    blocks += [ffn(x)]",
    "    x = sum(learned(0.5) * norm(b) for b in blocks)",
    "x = sum([norm(x) for _ in range(2)])",
  ),
  "a number that differs by block": lines("if l % 2 == 1:", "    x = norm(x)", "x = x + F(norm(x), gain=l + 1)"),
  "shared functions in a list": lines(
    "fs, g = [shared(ffn), shared(ffn)], shared(norm)",
    "for l in range(L):",
    "    if l == 7:",
    "        x = attention(g(x))",
    "    for f in fs[::-1][:1 + l % 2]:",
    "        x = x - (f(g(x)) - x) / (2 - (-1) ** l) ** -(1 if not l else 2)",
  ),
};

describe("a model's own program", () => {
  test.each([
    ...lab.catalogue().map(({ name }) => [name, name]),
    ...Object.entries(AWKWARD).map(([name, program]) => [name, { program }]),
  ])("changes no bit of %s", (_, placement) => {
    using model = shaken(placement);
    using same = model.rewire(model.program);
    expect(same.forward(batch)).toEqual(model.forward(batch));
    expect(same.program).toBe(model.program);
  });

  test("reads as one would write it", () => {
    using pre = shaken("pre");
    const block = eachBlock("x = x + b.attention(b.norm1(x))", "x = x + b.ffn(b.norm2(x))");
    expect(pre.program).toBe(lines(block, "x = final_norm(x)"));
    using looped = shaken({ program: lines("f = shared(ffn)", "for l in range(L):", "    x = x + f(x, gain=2)") });
    expect(looped.program).toBe(eachBlock("x = x + blocks[0].ffn(x)"));
  });
});

test.each(["pre", "post", "rezero", "lns", "dyt", "sandwich"])("whole blocks give the profile of %s", (placement) => {
  using model = shaken(placement, { dtype: "f64" });
  using same = model.rewire(model.program.replace(/(?<=blocks\[l\]\n)( {4}.*\n?)+/, "    x = b(x)\n"));
  const [got, expected] = [same.profile(batch), model.profile(batch)];
  expect(got).toMatchObject({ loss: expected.loss, stream: expected.stream, streamGradient: expected.streamGradient });
  expect(got.weightGradient).toEqual(expected.weightGradient.map((norm) => expect.closeTo(norm, 9)));
});

test("moving the norms behind the sums gives the post-norm model that has those weights", () => {
  using pre = shaken("pre");
  using post = lab.createModel({ ...pre.config, placement: "post", finalNorm: true });
  const renamed = Object.entries(pre.parameters()).map(([name, tensor]) => [
    name.replace("inputNorm", "sumNorm"),
    tensor,
  ]);
  post.setParameters(Object.fromEntries(renamed));
  using moved = pre.rewire(
    lines(eachBlock("x = b.norm1(x + b.attention(x))", "x = b.norm2(x + b.ffn(x))"), "x = final_norm(x)"),
  );
  expect(moved.forward(batch)).toEqual(post.forward(batch));
});

test("a rewiring shares the weights, which outlast the original and go with the last that uses them", async () => {
  const { used } = lab.memory();
  const run = lab.train({ text: "abcdefg".repeat(9), steps: 3, model: { layers: 2, width: 8, context: 5 } });
  const first = run.rewire("for l in range(L): x = blocks[0](x)");
  const second = first.rewire(run.program);
  for await (const _ of run);
  const [logits, use] = [run.forward(batch), await run.depthUse(batch)];
  run.dispose();
  first.dispose();
  expect([second.forward(batch), await second.depthUse(batch)]).toEqual([logits, use]);
  expect(second.step).toBeUndefined();
  second.dispose();
  expect(lab.memory().used).toBe(used);
});

test("a part keeps its window, held and streamed", async () => {
  const { config, weights, batch } = tiny("gemma2");
  using model = await lab.loadCheckpoint({ config, weights });
  const program = model.program.replace("blocks[l]", "blocks[L - 1 - l]");
  using byParts = model.rewire(program);
  using whole = model.rewire("for l in range(L): x = blocks[L - 1 - l](x)\nx = final_norm(x)");
  expect(byParts.forward(batch)).toEqual(whole.forward(batch));
  expect(byParts.forward(batch)).not.toEqual(model.forward(batch));
  const asked = { ...batch, predictions: { boundary: 1 }, depthUse: true };
  expect(await lab.inspectCheckpoint({ config, weights, program, ...asked })).toEqual(await byParts.inspect(asked));
  expect(lab.describeCheckpoint({ config }).program).toBe(model.program);
  expect(() => lab.describeCheckpoint({ config, program: "x = x" })).toThrow("describeCheckpoint: program, line 1");
});

test.each([
  ["pre", "x = blocks[l](x)", "line 1, column 1: a rewiring writes its loop out"],
  ["pre", eachBlock("x = norm(x)"), "line 3, column 9: a rewiring can make no new parameters"],
  ["pre", eachBlock("x = x * learned(1)"), "such as blocks[l].learned1"],
  ["pre", eachBlock("x = b.atention(x)"), 'not a part of block 0; did you mean "attention"?'],
  ["pre", eachBlock("x = blocks[l + 1](x)"), "at l = 2"],
  ["pre", eachBlock("x = b.ffn(x, inner_norm=True)"), "other keywords than the one in the model"],
  ["pre", eachBlock("x = b.norm1(cat([x, x]))"), "other widths than the one in the model"],
  ["pre", eachBlock("x = x.norm1"), 'what stands before "." must be a block'],
  ["pre", eachBlock("x = b + 1"), "but is a block"],
  ["pre", eachBlock("x = b(x, x)"), "takes one argument"],
  ["pre", eachBlock("x = outside.norm1(x)"), "outside the blocks, where there are none"],
  ["pre", eachBlock("x = next(iter([]))"), "no items left"],
  ["post", eachBlock("x = final_norm(x)"), "has no norm before its head"],
  ["residual", eachBlock("x = b(x)"), "more than x passes between this model's blocks"],
  ["pre", 3, "program must be a string"],
])("on %s, %j is refused", (placement, program, message) => {
  using model = shaken(placement);
  expect(() => model.rewire(program)).toThrow(message);
  expect(() => model.rewire(program)).toThrow(expect.objectContaining({ operation: "rewire", path: "program" }));
});

test("an ordinary program has no parts", () => {
  expect(() => shaken({ program: "x = blocks[l].ffn(x)" })).toThrow('"." is not part of the language');
});
