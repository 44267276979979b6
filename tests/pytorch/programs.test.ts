import { join } from "node:path";
import { load } from "normlab";
import { beforeAll, expect, test } from "vitest";
import { largestDifference } from "../api/core-support.ts";
import { randomProgram } from "../api/random-programs.ts";
import corners from "../reference/fixtures/programs.json" with { type: "json" };
import { initialValue } from "../reference/sketch.ts";
import { runJobs, temporaryFolder, torchName, writeFolder } from "./support.ts";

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
  { norm: "dyt", activation: "gelu", causal: false, bias: true, qkNorm: true },
];

const SCRIPT_NAMES = ["self", "tokens", "made", "calls", "Calls", "int", "LAYERS", "WIDTH", "torch", "nn", "math"];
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
};

const CASES = [
  ...Array.from({ length: 150 }, (_, seed) => ({
    name: `random program ${seed}`,
    config: { ...SHAPE, ...STYLES[seed % STYLES.length], placement: { program: randomProgram(seed) } },
  })),
  ...lab.catalogue().flatMap(({ name }) => [
    { name, config: { ...SHAPE, layers: 4, placement: name } },
    {
      name: `${name}, at another depth and width than it was exported with`,
      config: { ...SHAPE, layers: 9, placement: name },
      exportedAs: { layers: 2, width: 16 },
    },
  ]),
  ...corners.map(({ name, config }) => ({ name, config })),
  ...Object.entries(AWKWARD).map(([name, program]) => ({ name, config: { ...SHAPE, placement: { program } } })),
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
