import { formatWiring, parseWiring } from "normlab";
import { describe, expect, test } from "vitest";
import { batch, errorOf, tiny } from "./core-support.ts";
import { simd as lab } from "./engines.ts";

const configOf = (program: string, more = {}) => ({ ...tiny, ...more, placement: { program } });
const namesOf = (program: string, more = {}) => Object.keys(lab.describeModel(configOf(program, more)).shapes);
const text = "Call me Ishmael. ".repeat(8);

function lossOf(config) {
  using model = lab.createModel(config);
  return model.gradients(batch).loss;
}

/** What the language makes of a constant, in each of three blocks. */
const valuesOf = (constant: string) =>
  lab.wiring({ program: `x = (${constant}) * x + F(x)` }, { layers: 3, width: 12 }).map((block) => block.skipScale);

describe("constants mean what they mean in Python", () => {
  test.each([
    ["-2 ** 2", -4],
    ["2 ** -1", 0.5],
    ["2 ** 3 ** 2", 512],
    ["10 - 3 - 2", 5],
    ["12 / 3 / 2", 2],
    ["-7 // 2", -4],
    ["-7 % 3", 2],
    ["7 % -3", -2],
    ["7.5 // 2 + 7.5 % 2", 4.5],
    ["1 // 0.1", 9],
    ["3 > 2 > 1", 1],
    ["3 > 2 == 1", 0],
    ["not 1 == 2", 1],
    ["0 or 5", 5],
    ["2 and 3", 3],
    ["0 and 1 / 0", 0],
    ["1 > 2 > nothing", 0],
    ["1 or 0 and 0", 1],
    ["True + True - False", 2],
    ["min(3, d, 4,) + max(L, 1) + sqrt(4) + log(1)", 8],
    ["1. + .5 + 25E-2 + 00 + 01.0", 2.75],
    ["- - +3", 3],
  ])("%s is %d", (constant, value) => expect(valuesOf(constant)).toEqual([value, value, value]));

  test("l counts the blocks from 0", () => expect(valuesOf("l")).toEqual([0, 1, 2]));
});

test.each([
  [
    "the loops written out",
    "for l in range(L):\n  for F in attention, ffn:\n    x = x + F(norm(x))",
    { finalNorm: true },
  ],
  ["the sublayers by name", "x += attention(norm(x)); x += ffn(norm(x));", {}],
  [
    "a common indent, tabs and Windows line endings",
    "\r\n\t for F in (attention, ffn):\r\n\t \tx += F(norm(x))\r\n  ",
    {},
  ],
  [
    "a byte order mark, comments and one-line bodies",
    "\uFEFF# é 😀\nif True: x += F(norm(x)) # (\n   # c\nelse: x = 1",
    {},
  ],
  ["lines that go on", "x = (x +  # more\n  F(norm(\nx))) \\\n  * 1", {}],
])("%s give pre-norm's loss", (_, program, more) => {
  expect(lossOf(configOf(program, more))).toBe(lossOf(tiny));
});

test("calls are numbered as they finish, afresh in each block, with one count outside the blocks", () => {
  const program = `
    a = learned(1); x = norm(x)
    for l in range(L):
        x = norm(x + learned(0, d) * linear(norm(x), 1)) + ffn(ffn(x))
        if l == 1: unused = norm(x)
    x = a * learned(2) * norm(x)`;
  const inBlock = ["learned1", "norm1.gain", "linear1.weight", "norm2.gain"];
  const ffns = ["ffn.up", "ffn.down", "ffn2.up", "ffn2.down"].map((name) => `${name}.weight`);
  expect(namesOf(program, { norm: "rms", positions: "rope", heads: 1, tiedHead: true })).toEqual([
    ...["embed.tokens", "learned1", "norm1.gain"],
    ...[...inBlock, ...ffns].map((name) => `blocks.0.${name}`),
    ...[...inBlock, ...ffns, "norm3.gain"].map((name) => `blocks.1.${name}`),
    ...["learned2", "norm2.gain"],
  ]);
  using model = lab.createModel(configOf(program));
  expect(model.gradients(batch).gradients["blocks.1.norm3.gain"].data).toEqual(new Float32Array(tiny.width));
});

test.each([
  ["x = x + F(norm(x))", true],
  ["x = norm(x + F(x))", false],
  ["x = 1 * norm(x + F(x))", true],
  ["x = x + F(x, inner_norm=True)", false],
  ["if l == 0: x = x + F(norm(x))", false],
  ["for l in range(L): x = x + ffn(norm(x))", false],
])("the final norm of %j is on: %s", (program, finalNorm) => {
  expect(lab.describeModel(configOf(program)).config.finalNorm).toBe(finalNorm);
});

test.each([
  ["", 1, 1, "empty"],
  ["x = x + F(nrom(x))", 1, 11, '"nrom" is not a function; did you mean "norm"?'],
  ["x = x + mlp(LayerNorm(x))", 1, 9, 'did you mean "ffn"?'],
  ["if 0: x = dropout(x)", 1, 11, "write one of F, norm, attention"],
  ["x = x + F(x) / l", 1, 14, "no finite number at l = 0"],
  ["x = x * sqrt(0.5 - l)", 1, 9, "no finite number at l = 1"],
  ["x = x * (-8) ** 0.5", 1, 14, "no finite number"],
  ["x = x * 1e999", 1, 9, "no finite number"],
  ["x = x // 2", 1, 7, "works only on constants"],
  ["x = x ^ 2", 1, 7, "write a power as **"],
  ["x = x − F(x)", 1, 7, "type a plain -"],
  ["x = 2x", 1, 5, "a product as 2 * x"],
  ["x = 010 * x", 1, 5, "cannot start with 0"],
  ["stream = x\nx = x + straem", 2, 9, 'did you mean "stream"?'],
  ["if l == 1: y = x\nx = x + y", 2, 9, "at l = 0"],
  ["x = l * x\nfor l in range(L): x = x", 1, 5, "l has no value yet"],
  ["for l in range(L):\n  x = x + F(x)", 2, 11, "for F in attention, ffn:"],
  ["for l in range(3): x = x", 1, 16, "for l in range(L):"],
  ["for F in ffn, attention: x = F(x)", 1, 10, "for F in attention, ffn:"],
  ["if 1:\n  for l in range(L): x = x", 2, 3, "only once"],
  ["for l in range(L): x = x\nfor l in range(L): x = x", 2, 1, "only once"],
  ["if x: x = x", 1, 4, "must be a constant"],
  ["if l:\nx = x", 2, 1, "an indented line"],
  ["x = x\n  x = x", 2, 3, "opens no block"],
  ["if l:\n\tx = x\n        x = x", 3, 9, "indent"],
  ["x = norm(x + F(x)", 1, 9, "never closed"],
  ["x = x + F(x))", 1, 13, "closes nothing"],
  ["import torch", 1, 1, "an assignment"],
  ["x = torch.tanh(x)", 1, 10, "by its name alone"],
  ["d = 3", 1, 1, "belongs to the language"],
  ["norm = x", 1, 1, "belongs to the language"],
  ["h = norm", 1, 5, "call it"],
  ["x = linear(x, 1)", 1, 1, "x must be a stream"],
  ["x = x + norm(x, x)", 1, 9, "write norm(v)"],
  ["x = x + F(x, qk_norm=True)", 1, 14, '"qk_norm" is not a keyword of ffn'],
  ["x = x + F(x, gian=2)", 1, 14, 'did you mean "gain"?'],
  ["x = x + F(x, gain=1, gain=2)", 1, 22, "given twice"],
  ["if 0: x = ffn(x, True=1)", 1, 18, "the name of a keyword"],
  ["a = 2; a **= 2", 1, 10, "write it out"],
])("%j is refused at line %i, column %i", (program, line, column, advice) => {
  expect(errorOf(() => lab.train({ text, model: { placement: { program } } }))).toMatchObject({
    code: "invalid-argument",
    path: "model.placement.program",
    line,
    column,
    problem: expect.stringContaining(advice),
    message: expect.stringContaining(`train: model.placement.program, line ${line}, column ${column}: `),
  });
});

test.each([
  ["characters", 8192, (count) => `x = x #${"😀".repeat(count - 7)}`],
  ["levels of nesting", 64, (count) => `x = ${"(".repeat(count)}x${")".repeat(count)}`],
  ["operators in one expression", 1022, (count) => `x = x${" + x".repeat(count)}`],
  ["operations in two blocks", 2 ** 17, (count) => `for i in range(${count}): x = -x`],
])("%s: %i are taken, and one more is past the limit", (_, most, programOf) => {
  expect(namesOf(programOf(most))).toContain("embed.tokens");
  const { code, line, column } = errorOf(() => namesOf(programOf(most + 1)));
  expect([code, line >= 1, column >= 1]).toEqual(["limit", true, true]);
});

test("a circuit lists what a program does, with each operation's place in the text and its tap", () => {
  const program = "a = learned(0.5)\nfor l in range(L):\n  x = a * x - ffn(x) / (l + 1)";
  const { operations, ...stages } = lab.circuit({ program }, { layers: 2 });
  expect(stages).toEqual({ stageEnds: [2, 6, 10, 10], boundaries: [0, 5, 9], output: 9 });
  expect(operations.slice(6)).toMatchObject([
    { verb: "product", inputs: [1, 5], shape: "stream", block: 1, line: 3, column: 9 },
    { verb: "ffn", inputs: [5], tap: "blocks.1.ffn.output", column: 15 },
    { verb: "scale", inputs: [7], factor: 0.5, offset: 0 },
    { verb: "sum", inputs: [6, 8], factor: -1 },
  ]);
  for (const placement of [{ program }, ...lab.catalogue().map(({ name }) => name)]) {
    using model = lab.createModel({ ...tiny, placement });
    const taps = lab.circuit(placement, { layers: tiny.layers, width: tiny.width }).operations.map(({ tap }) => tap);
    expect(model.taps()).toEqual(expect.arrayContaining(taps));
  }
});

test("the module takes the widget's strings", () => {
  const custom = "custom:sum-norm:skip-scale=1.5:learned-scale=block";
  const wiring = { sumNorm: true, skipScale: 1.5, learnedScale: "block" };
  expect(parseWiring(custom)).toEqual(wiring);
  expect(parseWiring(formatWiring(parseWiring(custom)))).toEqual(wiring);
  expect(lab.describeModel({ ...tiny, placement: custom })).toEqual(lab.describeModel({ ...tiny, placement: wiring }));
  expect(errorOf(() => parseWiring("custom:sumnorm")).message).toContain('did you mean "sum-norm"?');
  expect(errorOf(() => parseWiring("custom:skip-scale=")).message).toContain("skip-scale=NUMBER");
});

describe("a program works wherever a placement does", () => {
  const placement = { program: "h = norm(x); x += attention(h) + ffn(h)", name: "Parallel" };
  const model = { layers: 2, width: 8, context: 8, placement };

  test("in profile, train, stability and toSafetensors", async () => {
    const { mean } = await lab.profile({ text, model, seeds: 1 });
    using run = lab.train({ text, model, steps: 3, batchSize: 4 });
    expect(run.profile().stream[0]).toBeCloseTo(mean.stream[0], 0);
    const losses = (await Array.fromAsync(run)).map(({ loss }) => loss);
    const grid = { text, model, steps: 3, learningRate: 3e-3 };
    expect(await Array.fromAsync(lab.stability(grid))).toMatchObject([{ placement, losses }]);
    const file = lab.toSafetensors({ parameters: run.parameters(), config: run.config });
    expect(new TextDecoder().decode(file)).toContain("attention(h) + ffn(h)");
  });

  test("a grid names the placement that fails at one of its depths before it trains", () => {
    const placements = ["pre", { program: "x = x + F(x) / (L - 4)" }];
    const grid = { text, placements, values: [2, 4, 8] };
    expect(errorOf(() => lab.stability(grid))).toMatchObject({ path: "placements[1].program", line: 1, column: 14 });
  });

  test("on the textbook's stack, F is the one layer", () => {
    const growthOf = (each) => lab.activationGrowth({ placement: each });
    expect(growthOf({ program: "for F in attention, ffn: x += F(norm(x))" })).toEqual(growthOf("pre"));
    const twoStreams = "y = x\nfor l in range(L):\n  for F in attention, ffn: y = y + F(norm(y))\n  x = 1 * y";
    expect(growthOf({ program: twoStreams })).toEqual(growthOf("pre"));
    expect(lab.precision({ placement: { program: twoStreams } })).toEqual(lab.precision({ placement: "pre" }));
  });

  test.each([
    () => lab.activationGrowth({ placement }),
    () => lab.activationGrowth({ placement: { program: "x += F(x, inner_norm=True)" } }),
    () => lab.precision({ placement: { program: "x += linear(x)" } }),
    () => lab.residualDecomposition({ placement: { program: "x = tanh(x + F(x))" } }),
    () => lab.traceBlock({ placement, block: "transformer" }),
    () => lab.transformerBlock({ placement: { program: "x += attention(x)" } }),
    () => lab.wiring(placement, { layers: 1 }),
    () => lab.wiring({ program: "x = x + learned(0) * F(x)" }, { layers: 1 }),
  ])("what a simpler model cannot mean is unsupported: %#", (call) => {
    expect(errorOf(call)).toMatchObject({ code: "unsupported", path: "placement.program", line: 1 });
  });
});

test("an update is what becomes of a sublayer's first call before it meets another stream, and NaN with none", () => {
  const program = "u = 3 * norm(ffn(x)); x = x + u * sigmoid(linear(u, 1)) + ffn(x)";
  using model = lab.createModel(configOf(program));
  const profile = model.profile(batch);
  const { values } = model.trace(batch, { taps: ["blocks.1.product1.output"] });
  expect(profile.ffnUpdate[1]).toBeCloseTo(lab.summarize(values["blocks.1.product1.output"]).magnitude, 12);
  for (const field of ["attentionUpdate", "maxAttentionLogit", "attentionEntropy"])
    expect(profile[field]).toEqual([Number.NaN, Number.NaN]);
});

test.each([
  ["x = x + u * sigmoid(u)", "product1"],
  ["x = x + sigmoid(linear(u)) * u", "product1"],
  ["unused = 100 * u; x = x + u", "ffn"],
  ["x = sigmoid(linear(u, 1)) * x + tanh(u)", "tanh1"],
])("the update in %j is not a gate, or a value that goes nowhere", (rest, operation) => {
  using model = lab.createModel(configOf(`u = ffn(x); ${rest}`));
  const taps = ["blocks.0.ffn.update", `blocks.0.${operation}.output`];
  const [update, wanted] = Object.values(model.trace(batch, { taps }).values);
  expect(update).toEqual(wanted);
});

test("with its branches detached, pre-norm hands the gradient down unchanged", () => {
  using model = lab.createModel(configOf("x = x + detach(F(norm(x)))", { layers: 6 }));
  const { streamGradient, weightGradient, stream } = model.profile(batch);
  expect(new Set(streamGradient).size).toBe(1);
  expect(weightGradient).toEqual(Array(6).fill(0));
  using whole = lab.createModel({ ...tiny, layers: 6 });
  expect(stream).toEqual(whole.profile(batch).stream);
});
