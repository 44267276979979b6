// Lists, loops, shared weights and values of any width. tests/reference holds whole programs against PyTorch.
import { describe, expect, test } from "vitest";
import { batch, errorOf, tiny } from "./core-support.ts";
import { simd as lab } from "./engines.ts";

const configOf = (program: string, more = {}) => ({ ...tiny, ...more, placement: { program } });
const shapesOf = (program: string, more = {}) => lab.describeModel(configOf(program, more)).shapes;

/** The numbers of a value that is the same for every token, as the last line names it `v`. */
function numbersOf(lines: string, dtype = "f64"): number[] {
  using model = lab.createModel(configOf(`${lines}\nv = detach(v)`, { dtype }));
  const tap = "blocks.0.detach1.output";
  return [...model.trace(batch, { taps: [tap] }).values[tap].data];
}

describe("lists mean what they mean in Python", () => {
  test.each([
    ["[1, 2] + [3] * 2 + 0 * [4] + [5] * -1", [1, 2, 3, 3]],
    ["[a[0], a[-1], a[True], len(a), sum(a), max(a), min(a[2:])]", [10, 50, 20, 5, 150, 50, 30]],
    ["a[1:3] + a[:-3] + a[3:] + a[9:] + a[-9:1]", [20, 30, 10, 20, 40, 50, 10]],
    ["a[::2] + a[::-2] + a[3:0:-1] + a[:1:-3] + a[-9::-1] + a[9:3:-1]", [10, 30, 50, 50, 30, 10, 40, 30, 20, 50, 50]],
    ["range(7, 0, -3)", [7, 4, 1]],
    ["range(10)[1::4]", [1, 5, 9]],
    ["[i * j for i in range(1, 4) if i != 2 for j in range(i)]", [0, 0, 3, 6]],
    ["[i + p * q for i, (p, q) in enumerate(zip(a, [1, 2]), 5)]", [15, 46]],
    ["[a for a in a[:2]] + a[-1:]", [10, 20, 50]],
    ["[l for l in range(2, 4)] + [l]", [2, 3, 0]],
    ["[row[1] for row in [[1, 2], (3, 4)]]", [2, 4]],
    ["[sum(i * i for i in range(4)), sum([])]", [14, 0]],
    ["[1 if l else 2 if d else 1 / 0, 6 * (l == 0) - 3]", [2, 3]],
    ["[20 in a, 21 in a, 2 not in range(2)]", [1, 0, 1]],
    ["[abs(-2), exp(0), a[abs(-1)], relu(-3)]", [2, 1, 20, 0]],
  ])("%s is %j", (list, numbers) =>
    expect(numbersOf(`a = [10, 20, 30, 40, 50]\nv = vector(${list})`)).toEqual(numbers),
  );

  test.each([
    ["a, b = 1, 2; a, b = b, a + b; v = vector([a, b])", [2, 3]],
    ["[a], (b, c), = [1], [2, 3]; v = vector((c, b, a))", [3, 2, 1]],
    ["a = [1]; b = a; a += [2]; v = vector(a + b)", [1, 2, 1]],
    ["a = []\nfor i in 3, 4:\n  a += [i]\nv = vector(a + [i])", [3, 4, 4]],
    ["mean, exp, blend, len, shared = 1, 2, 3, 4, 5; v = vector([mean, exp, blend, len, shared])", [1, 2, 3, 4, 5]],
  ])("%j gives %j", (lines, numbers) => expect(numbersOf(lines)).toEqual(numbers));
});

describe("values", () => {
  const erf = [-0.9999779095030014, -0.5204998778130465, 0.001128378790969237, 0.4283923550466685, 0.8427007929497149];
  const known: [string, number[]][] = [
    ["vector([1, 6]) / vector([4, 3]) + 8 / vector([2])", [4.25, 6]],
    ["vector([4, 9]) ** 0.5 + vector([-3, 2]) ** 2 + vector([-2, 1]) ** 3", [3, 8]],
    [
      "cat([sqrt(vector([9])), log(vector([1])), exp(vector([-50, 1])), abs(vector([-2]))])",
      [3, 0, Math.exp(-50), Math.E, 2],
    ],
    ["erf(vector([-3, -0.5, 0.001, 0.4, 1]))", erf],
    ["cat([tanh(vector([log(2)])), sigmoid(vector([log(3)])), relu(vector([-1, 2]))])", [0.6, 0.75, 0, 2]],
    ["cat([gelu(vector([sqrt(2)])), silu(vector([log(3)]))])", [(1 + erf[4]) / Math.SQRT2, 0.75 * Math.log(3)]],
    ["mean(vector([1, 2, 6]))", [3]],
    ["softmax(vector([1000, 1000 + log(3), -1000]))", [0.25, 0.75, 0]],
    ["cat(split(vector(range(6)), 3)[::-1])", [4, 5, 2, 3, 0, 1]],
    ["blend(vector([2, 3]), [vector([1, 10]), vector([100])])", [302, 320]],
    // Columns give [[1/4, 1/3], [3/4, 2/3]], and then the rows are divided.
    ["sinkhorn(log(vector([1, 2, 3, 4])), 1)", [3 / 7, 4 / 7, 9 / 17, 8 / 17]],
    ["sinkhorn(vector([900, 900, -900, -900]), 20)", [0.5, 0.5, 0.5, 0.5]],
    ["norm(vector([3e3, 4e3]), center=False, gain=sqrt(0.5))", [0.6, 0.8]],
    ["norm(vector([3e3, 4e3]), center=True, affine=False)", [-1, 1]],
    ["learned([1, 2]) + learned(3, 2)", [4, 5]],
  ];

  test("every curve of the table has known values here", () => {
    const curves = lab.functions().filter((row) => row.class === "curve" && row.usage);
    expect(curves.filter(({ name }) => !known.some(([value]) => value.includes(`${name}(`)))).toEqual([]);
  });

  test.each(known)("%s is %j", (value, numbers) => {
    // A float holds 1000 + log 3 to four decimals.
    for (const [dtype, tolerance] of [
      ["f64", 1e-10],
      ["f32", value.startsWith("softmax") ? 1e-4 : 1e-6],
    ] as const) {
      const got = numbersOf(`v = ${value}`, dtype);
      expect(got).toHaveLength(numbers.length);
      for (const [index, wanted] of numbers.entries())
        expect(Math.abs(got[index] - wanted)).toBeLessThanOrEqual(tolerance * Math.abs(wanted));
    }
  });

  test("LayerNorm by hand is LayerNorm", () => {
    const byHand = "c = x - mean(x)\nx = x + F(c / sqrt(mean(c ** 2) + 1e-5))";
    const [mine, theirs] = [byHand, "x = x + F(norm(x))"].map((program) => {
      using model = lab.createModel(configOf(program, { dtype: "f64", finalNorm: true }));
      return model.profile(batch).streamGradient[0];
    });
    expect(mine).toBeCloseTo(theirs, 10);
  });

  test("q, k and v take the place of their matrices, and a gate of 1 changes nothing", () => {
    const program = "x = x + attention(x, k=linear(x), gate=vector([1]), q=linear(x), v=linear(x))";
    using given = lab.createModel(configOf(program, { layers: 1, qkNorm: true }));
    using usual = lab.createModel(configOf("x = x + attention(x)", { layers: 1, qkNorm: true }));
    const renamed = Object.entries(usual.parameters()).map(([name, tensor]) => [
      name.replace(/attention\.([kqv])\./, (_, part) => `linear${"kqv".indexOf(part) + 1}.`),
      tensor,
    ]);
    expect(Object.keys(given.parameters()).sort()).toEqual(renamed.map(([name]) => name).sort());
    given.setParameters(Object.fromEntries(renamed));
    expect(given.forward(batch)).toEqual(usual.forward(batch));
  });

  test("out_gain scales only the last matrix", () => {
    const [half, whole] = ["out_gain=0.5", "gain=1"].map((keyword) => {
      using model = lab.createModel(configOf(`x = x + F(x, ${keyword})`));
      return model.parameters();
    });
    for (const [name, { data }] of Object.entries(whole))
      expect(half[name].data).toEqual(data.map((value) => (/\.(out|down)\./.test(name) ? value / 2 : value)));
  });
});

describe("shared", () => {
  const looped = "f, n = shared(ffn), shared(norm)\nfor l in range(L):\n  x = x + f(n(x)) + ffn(n(norm(x)))";

  test("the first call makes the parameters, and later ones take no number", () => {
    const names = Object.keys(shapesOf(looped, { norm: "rms" })).filter((name) => /gain|down/.test(name));
    expect(names).toEqual([
      ...["norm1.gain", "ffn.down.weight", "norm2.gain", "ffn2.down.weight"].map((name) => `blocks.0.${name}`),
      ...["norm1.gain", "ffn.down.weight"].map((name) => `blocks.1.${name}`),
    ]);
  });

  test("every call has taps of its own", () => {
    using model = lab.createModel(configOf(looped));
    expect(new Set(model.taps()).size).toBe(model.taps().length);
    expect(model.taps()).toEqual(expect.arrayContaining(["blocks.1.ffn2.hidden", "blocks.1.norm3.output"]));
  });

  test("a later call keeps the keywords and the width that it leaves out", () => {
    const program = "f = shared(linear); x = x + mean(f(x, 3, gain=2) + f(x))";
    expect(shapesOf(program)["blocks.0.linear1.weight"]).toEqual([tiny.width, 3]);
  });
});

test.each([
  ["xs = [x]; x = xs[1]", 18, "outside this list of 1 at l = 0"],
  ["x = [x, x][L / 2]", 14, "to divide, write //"],
  ["x = x[0]", 5, "split(v, parts)[i]"],
  ["xs = [x]; xs[0] = x", 13, "make a new one"],
  ["xs = [x]; xs.append(x)", 13, "xs += [u]"],
  ["xs = [x] + x", 10, "write xs + [u]"],
  ["xs = [x] * 0.5", 12, "whole number"],
  ["xs = [x] + (x,)", 10, "one kind"],
  ["a, b = [x]", 1, "2 names here for 1 items"],
  ["z = zip([1], [2])", 5, 'only after the "in"'],
  ["x = [x)", 5, 'add a "]"'],
  ["x = x if l", 11, '"else"'],
  ["x = x if x else x", 10, "must be a constant"],
  ["for i in range(L): x = x + ffn(x)", 5, "counts with l"],
  ["for d in [1]: x = x", 5, "belongs to the language"],
  ["x = [x]", 1, "x must be a stream"],
  ["x = x + linear(x, 3)", 7, "[tokens, 6] and [tokens, 3] do not fit"],
  ["x = linear(x, 2.5)", 15, "whole number of 1 or more"],
  ["x = 2 ** x", 7, "exp(v * log(a))"],
  ["x = sum(x)", 9, "mean(v) * d"],
  ["x = cat([])", 9, "empty"],
  ["x = split(x, 4)[0]", 14, "6 channels do not split into 4"],
  ["x = blend(learned(1, 3), [x, x])", 11, "each of the 2 values, but have 3"],
  ["x = blend([1, 1], [x, x])", 11, "vector(list)"],
  ["x = sinkhorn(x, 2)", 14, "n * n channels"],
  ["x = softmax(x, dim=-1)", 16, "takes no keyword"],
  ["x = norm(x, gain=2, affine=False)", 21, "has no gain"],
  ["x = attention(x, v=linear(x, 3))", 5, "v must have 6 channels"],
  ["x = attention(x, gate=2)", 23, "must be a value"],
  ["mean = mean(x)", 8, "mean has no value"],
  ["gelu = x; x = gelu(x)", 15, "give the variable another name"],
  ["f = shared(tanh)", 12, "no parameters to share"],
  ["f = shared(norm(x))", 5, "shared takes one function"],
  ["f = shared(norm); x = f(x) + f(mean(x))", 30, "other widths"],
  ["f = shared(ffn); x = f(x) + f(x, inner_norm=True)", 29, "other keywords"],
  ["x = 2(x)", 5, "must be a function"],
])("%j is refused at column %i", (program, column, advice) => {
  expect(errorOf(() => shapesOf(program))).toMatchObject({
    code: "invalid-argument",
    line: 1,
    column,
    problem: expect.stringContaining(advice),
  });
});

test.each([
  "a = [0] * 10 ** 12",
  "a = range(10 ** 9)",
  "for i in range(99): a = a + a",
  "for i in range(99): a = [a]",
  "a = [0 for i in range(9999) for j in range(9999)]",
  "for i in range(9999): b = sum([1] * 999)",
  "for i in range(99): x = cat([x, x])",
  "x = linear(x, 10 ** 9)",
  "x = linear(linear(x, 60000), 60000)",
  "x = x * sinkhorn(learned(0), 10 ** 9)",
])("the runaway %j is refused with its line", (line) => {
  expect(errorOf(() => shapesOf(`a = [1]\n${line}`))).toMatchObject({ code: "limit", line: 2 });
});

test("a hint mends a slip of the hand, and never points at other mathematics", () => {
  const hintFor = (word: string) => /did you mean "(\w+)"/.exec(errorOf(() => shapesOf(`x = ${word}(x)`)).problem)?.[1];
  const others =
    "sin tan sinh atanh rsqrt log2 log1p exp2 expm1 erfc elu selu prelu glu geglu softmin median amax sign";
  expect(`${others} std var cumsum bilinear logsigmoid`.split(" ").filter(hintFor)).toEqual([]);
  const slips = {
    tahn: "tanh",
    sigmod: "sigmoid",
    sofmax: "softmax",
    atention: "attention",
    concat: "cat",
    Mean: "mean",
  };
  expect(Object.keys(slips).map(hintFor)).toEqual(Object.values(slips));
  expect(errorOf(() => shapesOf("x = ffn(x, gate=x)")).problem).not.toContain("did you mean");
});
