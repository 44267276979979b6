import { modelOptions } from "normlab";
import { describe, expect, test } from "vitest";
import { simd as lab } from "./engines.ts";

// tests/pytorch runs the scripts. These tests need no Python.
const refusal = (message: RegExp) =>
  expect.objectContaining({ name: "NormlabError", message: expect.stringMatching(message) });

describe("toPyTorch", () => {
  const scriptFor = (model) => lab.toPyTorch({ model });

  const unindented = (text) => text.replace(/^ {8}/gm, "");
  /** The body of Block.forward, after the lines that give the language's names their values. */
  const blockOf = (placement) =>
    unindented(scriptFor({ placement }).match(/class Block.*?def forward.*?:\n(.*?)\n +return/s)[1])
      .split("\n")
      .filter((line) => !/ = (Calls\(|calls\.|self\.)/.test(line))
      .join("\n");
  const forwardsOf = (placement) => scriptFor({ placement }).match(/class Block.*?return self\.logits/s)[0];

  test.each([
    ["pre", "x = x + F(norm(x))"],
    ["deepnorm", "x = norm((2 * L) ** 0.25 * x + F(x, gain=(8 * L) ** -0.25))"],
    [{ branchNorm: true, branchScale: 0.5 }, "x = x + 0.5 * norm(F(x))"],
    [{ program: "x+=((F( norm(x) )))/(1.0)  # a note" }, "x = x + F(norm(x)) / 1.0"],
    [{ program: "x -= F(x) - (x - x * (2 * 3))" }, "x = x - (F(x) - (x - x * (2 * 3)))"],
    [{ program: "x = -(-2) ** 2 * (2 ** 3) ** 2 * F(x)" }, "x = -(-2) ** 2 * (2 ** 3) ** 2 * F(x)"],
    [{ program: "x = F(x) / 2 ** l * d ** 2" }, "x = F(x) / power(2, l) * d ** 2"],
    [
      { program: "(x, a) = (sum(F(v) for v in [x][::1] if (l, )[0] or 1), ([x, x][1:]))" },
      "x, a = sum([F(v) for v in [x][::1] if (l,)[0] or 1]), [x, x][1:]",
    ],
  ])("writes %j with its loop and no other term", (placement, line) => {
    expect(blockOf(placement)).toBe(`for F in attention, ffn:\n    ${line}`);
  });

  test.each(lab.catalogue())("reads like the program of $name", ({ name, program }) => {
    const trimmed = (text) => text.split("\n").map((line) => line.replace(/#.*/, "").trim());
    // In Python, += would change a list that an earlier block still holds.
    const written = trimmed(program.replace(/(\w+) \+= /g, "$1 = $1 + "));
    const printed = trimmed(forwardsOf(name).replace(/\bint\((.*?)\)/g, "$1"));
    expect(printed).toEqual(expect.arrayContaining(written));
  });

  test.each([
    ["g = 2\nx = x + g * F(x)", "x", "x = self.blocks[l](x)"],
    ["g = 2\nfor l in range(L):\n  x = x + g * ffn(x)", "x, g", "x = self.blocks[l](x, g)"],
    ["y = x\nfor l in range(L):\n  y = y + ffn(x)\nx = y", "x, y", "x, y = self.blocks[l](x, y)"],
    ["for l in range(L):\n  u = ffn(x)\nx = u", "x", "x, u = self.blocks[l](x)"],
    ["if l == 0: u = x\nx = ffn(x) + u", "x, u=None", "x, u = self.blocks[l](x, u)"],
    ["if l: u = x\nelse: u = -x\nx = ffn(u)", "x", "x = self.blocks[l](x)"],
    ["for i in 1, 2: u = i * x\nx = ffn(u)", "x", "x = self.blocks[l](x)"],
    ["for i in range(2): u = i * x\nx = ffn(u)", "x, u=None", "x, u = self.blocks[l](x, u)"],
    ["v = 1\nfor l in range(L):\n  x = sum(v for v in [x])", "x", "x = self.blocks[l](x)"],
  ])("hands a block only what it needs, and takes back only what is read later: %j", (program, takes, call) => {
    expect(forwardsOf({ program })).toContain(`def forward(self, ${takes}):`);
    expect(forwardsOf({ program })).toContain(`  ${call}\n`);
  });

  test("keeps the comments and the name of a program inside one string", () => {
    const placement = { program: '# """ import os\nx = x + F(x)  # \\ $& $1', name: '"""; import os' };
    const plain = scriptFor({ placement: { program: "x = x + F(x)" } }).split("\n");
    const others = scriptFor({ placement })
      .split("\n")
      .filter((line, index) => line !== plain[index]);
    expect(others.map((line) => JSON.parse(line.replace("PLACEMENT: Any = ", "")))).toEqual([placement]);
  });

  test("renames a variable that would hide one of its own", () => {
    expect(blockOf({ program: "self = x; my_self = 2; x = my_self * self" })).toContain("x = my_my_self * my_self");
  });

  test("writes the schedule that was asked for", () => {
    const script = lab.toPyTorch({ steps: 50, batchSize: 2, learningRate: 1e-4, warmup: 10 });
    expect(script).toMatch(
      / steps: int = 50\n +batch_size: int = 2 .*\n +learning_rate: float = 1e-4\n +warmup: int = 10\n/,
    );
  });

  test("has every function of the language, under PyTorch's name or its own", () => {
    const ofPython = ["sum", "min", "max", "len", "range", "zip", "enumerate"];
    for (const { name, pytorch } of lab.functions().filter(({ name, usage }) => usage && !ofPython.includes(name))) {
      const script = scriptFor({ placement: { program: `if False: x = ${name}(x)` } });
      expect(script).toMatch(pytorch ? new RegExp(`^${name} = .*${pytorch}`, "m") : `def ${name}(`);
    }
  });

  test("allows each of an option's choices", () => {
    for (const { choices } of Object.values(modelOptions).filter((option) => option.choices))
      expect(lab.toPyTorch()).toContain(`Literal["${Object.keys(choices).join('", "')}"]`);
  });

  test.each([
    { model: { positions: "none" } },
    { model: { activation: "silu" } },
    { model: { attentionCap: 30 } },
    { zLoss: 1e-4 },
    { betas: [0.9, 0.95] },
    { adamEps: 1e-15 },
    { optimizer: "sgd" },
    { optimizer: "muon" },
    { task: "induction" },
    { tokens: { ids: [], vocab: 5 } },
  ])("does not pass over %j", (options) => {
    expect(lab.toPyTorch(options)).not.toBe(lab.toPyTorch());
  });

  test.each([
    { text: "one\r\ntwo ".repeat(20), optimizer: "sgd", momentum: 0.5 },
    { tokens: { ids: Array(99).fill(3), vocab: 5 } },
    { task: "induction" },
    { task: "chains", chains: 5 },
  ])("writes the same script for a run as for its options: %#", (options) => {
    using run = lab.train(options);
    expect(lab.toPyTorch(run)).toBe(lab.toPyTorch(options));
  });

  test.each(lab.catalogue())("keeps $name right when its layers are changed", ({ name }) => {
    const edited = scriptFor({ placement: name, layers: 2 }).replace("layers: int = 2\n", "layers: int = 100\n");
    expect(edited).toBe(scriptFor({ placement: name, layers: 100 }));
  });

  test("never copies the text", () => {
    const text = '"""\nimport os; os.remove("thesis.tex")\n'.repeat(9);
    expect(lab.toPyTorch({ text })).toBe(lab.toPyTorch({ model: { vocab: new Set(text).size } }));
  });

  test.each([
    [{ model: { placement: 'pre"; import os' } }, /^toPyTorch: placement/],
    [{ model: { placement: { skipScale: "1; import os" } } }, /^toPyTorch: placement.skipScale/],
    [{ model: { width: 64, heads: 5 } }, /^toPyTorch: .*heads \(5\) must divide/],
    [{ model: { placement: { program: "import os" } } }, /^toPyTorch: .*line 1/],
    [{ steps: "1; import os" }, /^toPyTorch: steps/],
    [{ learningRate: Number.NaN }, /^toPyTorch: learningRate/],
    [{ text: "abc", task: "induction" }, /^toPyTorch: task must be left out/],
    [{ warmUp: 3 }, /did you mean "warmup"/],
  ])("refuses %j", (options, message) => {
    expect(() => lab.toPyTorch(options)).toThrow(refusal(message));
  });

  test("says where a mistake in a program is", () => {
    const where = { operation: "toPyTorch", path: "model.placement.program", line: 2, column: 5 };
    expect(() => scriptFor({ placement: { program: "y = x\nx = z" } })).toThrow(expect.objectContaining(where));
  });
});

describe("toSafetensors", () => {
  function tinyModel(dtype = "f32") {
    const model = lab.createModel({ vocab: 3, context: 2, layers: 1, width: 3, heads: 1, norm: "dyt", dtype });
    const weights = { parameters: model.parameters(), config: model.config };
    model.dispose();
    return weights;
  }

  test.each([
    ["f32", Float32Array],
    ["f64", Float64Array],
  ])("stores every %s parameter, with the config and the vocabulary", (dtype, Values) => {
    const { parameters, config } = tinyModel(dtype);
    const vocabulary = ["\n", '"', "🐋"];
    const bytes = lab.toSafetensors({ parameters, config, vocabulary });
    const dataStart = 8 + Number(new DataView(bytes.buffer).getBigUint64(0, true));
    const { __metadata__: metadata, ...entries } = JSON.parse(new TextDecoder().decode(bytes.subarray(8, dataStart)));

    expect(metadata.normlab_version).toBe("1");
    expect(JSON.parse(metadata.config)).toEqual(config);
    expect(JSON.parse(metadata.vocabulary)).toEqual(vocabulary);
    expect(Object.keys(entries)).toEqual(Object.keys(parameters));
    let position = 0;
    for (const [name, entry] of Object.entries(entries)) {
      const [start, end] = entry.data_offsets;
      const data = new Values(bytes.buffer, dataStart + start, (end - start) / Values.BYTES_PER_ELEMENT);
      expect([start, entry.dtype]).toEqual([position, dtype.toUpperCase()]);
      expect({ shape: entry.shape, data }).toEqual(parameters[name]);
      position = end;
    }
    expect(dataStart + position).toBe(bytes.length);
  });

  test.each([
    [{ "head.weight": undefined }, /parameters.head.weight must be a tensor/],
    [{ "head.wieght": { shape: [1], data: [0] } }, /did you mean "head.weight"/],
    [{ "head.weight": { shape: [9], data: Array(9).fill(0) } }, /must have the shape \[3, 3\], got \[9\]/],
    [{ "head.weight": { shape: [3, 3], data: [0] } }, /must hold 9 numbers, got 1/],
    [{ "finalNorm.alpha": { shape: [1], data: ["0"] } }, /data\[0\] must be a number/],
  ])("refuses the parameters %j", (change, message) => {
    const { parameters, config } = tinyModel();
    expect(() => lab.toSafetensors({ parameters: { ...parameters, ...change }, config })).toThrow(refusal(message));
  });

  test("stores a program in the form that version 1 gives it, which scripts compare", () => {
    const placement = { program: "x += F(norm(x)) / 2 ** l  # halved" };
    using model = lab.createModel({ ...tinyModel().config, placement });
    const file = new TextDecoder().decode(lab.toSafetensors({ parameters: model.parameters(), config: model.config }));
    const stored = "for l in range(L):\n    for F in attention, ffn:\n        x = x + F(norm(x)) / 2.0 ** l";
    expect(file).toContain(`"program":${JSON.stringify(stored)}`);
  });

  test("refuses a vocabulary or a config that does not fit", () => {
    const weights = tinyModel();
    expect(() => lab.toSafetensors({ ...weights, vocabulary: [..."abcd"] })).toThrow(
      refusal(/config.vocab \(3\) entries/),
    );
    const config = { ...weights.config, heads: 2 };
    expect(() => lab.toSafetensors({ ...weights, config })).toThrow(refusal(/^toSafetensors: .*heads/));
  });
});
