import { join } from "node:path";
import { load } from "normlab";
import { beforeAll, expect, test } from "vitest";
import { largestDifference } from "../api/core-support.ts";
import { randomProgram, rareWords } from "../api/random-programs.ts";
import corners from "../reference/fixtures/programs.json" with { type: "json" };
import { initialValue } from "../reference/sketch.ts";
import { runJobs, temporaryFolder, torchName, writeFolder } from "./support.ts";
import { HARD_WIRINGS } from "./wirings.ts";

const lab = await load();
const root = temporaryFolder();

const SHAPE = { vocab: 7, context: 6, layers: 3, width: 8, heads: 2, hidden: 5 };
const BATCH = {
  inputs: [
    [0, 1, 2, 3, 6],
    [5, 5, 4, 0, 2],
  ],
  targets: [
    [1, 2, 3, 6, 0],
    [5, 4, 0, 2, 1],
  ],
};
const STYLES = [
  {},
  { norm: "rms", activation: "swiglu", positions: "rope", tiedHead: true, kvHeads: 1 },
  { norm: "dyt", activation: "gelu", causal: false, bias: true, qkNorm: true, window: 3 },
];

const SCRIPT_NAMES = [
  "self",
  "tokens",
  "made",
  "calls",
  "Calls",
  "int",
  "LAYERS",
  "WIDTH",
  "torch",
  "nn",
  "math",
  "power",
];
const RENAMED = ["my_self", "__a", "_Transformer__a", "my___a", "__class__"];
const ownNames = [...SCRIPT_NAMES, ...RENAMED];

const AWKWARD = {
  "the script's own names": [
    ...ownNames.map((name, index) => `${name} = ${index + 1} * (d > L)`),
    `x = x + F(norm(x)) * (${ownNames.map((name, index) => `${name} / ${index + 2}`).join(" + ")}) / 16`,
  ].join("\n"),
  "comments that try to get out": '# """\n# \\\nx = x + F(norm(x))  # "; raise SystemExit #',
  "truth values as numbers": "on = l > 0\nx = (True - x) - on - (not l) * F(x - (l == 1 or False), inner_norm=on)",
  "large whole numbers": "x = x + F(norm(x * 2 ** (70 + l) / 1180591620717411303424))",
  "sizes as formulas": "x = x + learned(True, d / 1) * linear(x, d / d) * F(x)",
  "no parameters": "x = tanh(x)",
  "large numbers with a point": "x = x + F(norm(x)) * (1e10 * 1e10 * 10.0 ** 20) / d ** 44 * 2 ** (l + 0.5)",
  "powers as counts": "xs = [x] * 2 ** l\nx = sum(xs[: 2 ** l]) / len(range(2 ** l)) + F(xs[2 ** l - 1])",
  "functions of constants":
    "c = [tanh(l), sigmoid(1), relu(-l), gelu(0.5), silu(2), sqrt(d), log(2), exp(60) / 1e26, erf(1)]\nx = x + F(x) * c[abs(-l)] * (sum(c) / 9 if sqrt(l) > 1 else 1)",
  "functions' names as variables":
    "mean, abs, sum, shared, vector, len = 1, 2, 3, 4, 5, 6\nx = x + F(x) * (mean + abs + sum + shared + vector + len) / 9",
  "a comprehension's own names":
    "a = [1, 2]\nfor l in range(L):\n  x = sum(x * l for l in a) / 3 + sum([ffn(x) * a for a in a if a not in (l,)]) + cat([x for x in split(x, 2)[::-1]])",
  "unpacking and loops":
    "a, b = x, -x\nfor l in range(L):\n  [a], (b, c), = [b], (a + ffn(a), 2)\n  for i, (p, q) in enumerate(zip([a, b], (c, l)), 1): x = x + p * q / i / 9\n  for j in range(l): u = j\nx = norm(x * u * i + b)",
  "choices in every place":
    "x = x + (F(x) if l else norm(x) if d > 1 else x) * (2 if (l if l > 1 else 0) else l > 0) * [i for i in ([1] if l else [2]) if (1 if l else d)][0]",
  "functions in lists":
    "fs = [shared(F) for i in range(2)]\nx = x + fs[l % 2](x) + (fs[0] if l else fs[1])(norm(x), inner_norm=False)",
  "vectors where tokens usually stand":
    "v = norm(learned(range(d)), gain=0.5)\nx = x + attention(x, q=v, k=linear(v), gate=learned(2), qk_norm=True) * mean(cat([x, v, vector((1, 2))])) + blend(softmax(learned([1, 2])), [v, mean(x)])",
  "a shared call that leaves out its keywords":
    "f, g = shared(attention), shared(linear)\nx = x + f(x, sliding=l == 0, v_norm=True) + f(-x) + mean(g(x, 3, gain=2) * g(norm(x)))",
};

const RANDOM = Array.from({ length: 150 }, (_, seed) => {
  const style = STYLES[seed % STYLES.length];
  const program = randomProgram(seed, { kvWidth: style.kvHeads ? "d // 2" : "d" });
  return { name: `random program ${seed}`, config: { ...SHAPE, ...style, placement: { program } } };
});

const CASES = [
  ...RANDOM,
  ...lab.catalogue().flatMap(({ name }) => [
    { name, config: { ...SHAPE, layers: 4, placement: name } },
    {
      name: `${name}, at another depth and width than it was exported with`,
      config: { ...SHAPE, layers: 9, placement: name },
      exportedAs: { layers: 2, width: 16 },
    },
  ]),
  ...corners.map(({ name, config }) => ({ name, config })),
  ...Object.entries(AWKWARD).map(([name, program]) => ({
    name,
    config: { ...SHAPE, window: 3, placement: { program } },
  })),
  ...Object.entries(HARD_WIRINGS).map(([name, program]) => ({
    name,
    config: { ...SHAPE, window: 3, placement: { program } },
    exportedAs: { layers: 2, width: 16 },
  })),
];

function exportModel({ config: given, exportedAs = {} }, index: number) {
  using model = lab.createModel({ ...given, dtype: "f64" });
  const { config } = model;
  const fresh = model.parameters();
  const parameters = Object.fromEntries(
    Object.entries(model.parameters()).map(([name, { shape }]) => [name, initialValue(name, shape)]),
  );
  model.setParameters(parameters);
  const sizes = Object.fromEntries(Object.keys(exportedAs).map((size) => [size, config[size]]));
  const folder = writeFolder(join(root, String(index)), {
    "train.py": lab.toPyTorch({ model: { ...config, ...exportedAs } }),
    "weights.safetensors": lab.toSafetensors({ parameters, config, vocabulary: ["a"] }),
  });
  return { folder, fresh, sizes, ...model.gradients(BATCH) };
}

let fromEngine: ReturnType<typeof exportModel>[];
let fromScripts: Awaited<ReturnType<typeof runJobs>>;

beforeAll(async () => {
  fromEngine = CASES.map(exportModel);
  fromScripts = await runJobs(
    "gradients.py",
    fromEngine.map(({ folder, sizes }) => ({ folder, sizes, batch: BATCH })),
  );
});

test("the random programs use every function of the language, and every keyword", () => {
  const programs = RANDOM.map(({ config }) => config.placement.program);
  expect(rareWords(lab, programs)).toEqual([]);
});

test.each(CASES.map((each, index) => ({ ...each, index })))(
  "the script gives the engine's loss, gradients and starting values: $name",
  ({ config, index }) => {
    const [engine, script, { program }] = [fromEngine[index], fromScripts[index], config.placement];
    expect(script.error, program).toBeUndefined();
    expect(Math.abs(script.loss / engine.loss - 1), program).toBeLessThan(1e-9);

    const gradients = Object.entries(engine.gradients);
    expect(Object.keys(script.gradients).sort(), program).toEqual(gradients.map(([name]) => torchName(name)).sort());
    const largest = Math.max(...gradients.map(([, { data }]) => Math.max(...data.map(Math.abs))));
    for (const [name, { data }] of gradients)
      expect(largestDifference(data, script.gradients[torchName(name)]), `${name} in\n${program}`).toBeLessThanOrEqual(
        1e-8 * largest,
      );

    for (const [name, { shape, data }] of Object.entries(engine.fresh)) {
      const where = `${name} in\n${program}`;
      if (shape.length === 1)
        expect(largestDifference(data, script.starts[torchName(name)]), where).toBeLessThan(1e-12);
      else expect(script.silent.includes(torchName(name)), where).toBe(data.every((value) => value === 0));
    }
  },
);
