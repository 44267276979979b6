// What a race says of a wiring: what it has learned, and what it never can.
import { defaultText, findings } from "normlab";
import { describe, expect, test } from "vitest";
import { byLayers } from "../../web/views/train/wiring-rows.ts";
import { jsonFile, readSaved } from "../../web/widget/share/saved.ts";
import { simd as lab } from "./engines.ts";
import { runView } from "./run-view.ts";

const TINY = { layers: "2", width: "8", context: "12", "batch-size": "2" };
const model = { layers: 2, width: 8, context: 12 };
const race = (runs: string, more = {}) =>
  runView(lab, { view: "train", ...TINY, steps: "6", "heat-map": "wiring", runs, ...more });
const mapsOf = ({ figure }) => figure.panels.slice(2).map(({ title }) => title);

describe("the maps of a wiring", () => {
  test("hold the model's own numbers at each step, and come back from a file", async () => {
    const computed = await race("denseformer; pre");
    using run = lab.train({ text: defaultText, model: { ...model, placement: "denseformer" }, steps: 6, batchSize: 2 });
    for await (const _ of run);
    const [dense, pre] = computed.result.runs;
    const trained = [0, 1].map((block) => [...run.parameters()[`blocks.${block}.learned1`].data]);
    const start = [
      [0, 1],
      [0, 0, 1],
    ];
    expect(dense.learnedWiring[0]).toEqual({ step: 0, learned: start, blends: start });
    expect(dense.learnedWiring.at(-1)).toEqual({ step: 6, learned: trained, blends: trained });
    expect(trained).not.toEqual(start);
    expect(pre.learnedWiring).toEqual([]);
    expect(mapsOf(computed)).toEqual([
      expect.stringMatching(/^blend\(.*line 6, at step 6$/),
      "learned([0] * (l + 1) + [1]), line 6",
    ]);
    expect(readSaved(jsonFile(computed), "it", "train").shown.result).toEqual(computed.result);
  });

  test("are one for each call in the text, and name their run where several have some", async () => {
    const twice = "Twice {x = learned(1) * x + learned(1) * F(norm(x))}";
    expect(mapsOf(await race(`${twice}; layerscale`, { width: "32" }))).toEqual([
      "Twice: learned(1), line 1, column 5",
      "Twice: learned(1), line 1, column 22",
      "LayerScale: learned(1e-4, d), line 1: its mean",
    ]);
  });

  test("are said to be missing where there is nothing to map", async () => {
    const computed = await race("pre");
    expect(mapsOf(computed)).toEqual([]);
    expect(computed.figure.caption).toContain("No wiring here has a learned value or a blend");
  });

  test("keep each row at its layer, where layers differ in their calls", () => {
    const calls = [{ block: 1, name: "a" }, { block: 1, name: "b" }, { block: 3 }];
    const { rows, axis } = byLayers(calls);
    expect(rows).toEqual([calls[0], calls[1], undefined, undefined, calls[2], undefined]);
    expect([0, 1, 4].map((row) => [axis.first + row * axis.step, axis.nameOf(row)])).toEqual([
      [1.75, "2, a"],
      [2.25, "2, b"],
      [3.75, "4"],
    ]);
  });
});

describe.each([
  [
    "y = x + F(norm(x))",
    /cannot learn in its blocks: nothing leads from .*attention.* on line 1 to the x that the head reads/,
  ],
  [
    "x = x + F(norm(x), gain=0)",
    /cannot learn in its blocks: the gradient of .* on line 1 is zero for ever.*out_gain=0/,
  ],
])("%s", (program, words) => {
  test("is not called learning, though its loss would say so", async () => {
    const settings = { layers: "1", width: "16", steps: "150", "learning-rate": "0.02", "batch-size": "8" };
    const { result, figure } = await race(`Mine {${program}}`, settings);
    const [run] = result.runs;
    const byLoss = lab.verdict({ history: run.losses.map((loss) => ({ loss })), text: result });
    expect([byLoss.verdict, run.verdict, run.cannotLearn]).toEqual(["learning", "stalled", true]);
    expect(figure.caption).toMatch(words);
    expect(figure.caption).not.toMatch(/is learning/);
  });

  test("is flagged by the designer before any race, and in a grid", async () => {
    const { figure } = await runView(lab, { view: "designer", ...TINY, seeds: "1", design: `{${program}}` });
    expect(figure.caption).toMatch(words);
    const grid = { text: defaultText, model, placements: [{ program }], learningRates: [0.01], values: [1], steps: 2 };
    for await (const cell of lab.stability(grid)) expect(cell.cannotLearn).toBe(true);
    expect.assertions(2);
  });
});

test("a dead end beside a working block is named, and the block still counts", async () => {
  const { result, figure } = await race("Mine {x = x + attention(norm(x))\ny = ffn(x)}");
  expect(result.runs[0].cannotLearn).toBe(false);
  expect(figure.caption).toContain("Mine has parts that cannot learn: nothing leads from ffn on line 2 in 2 blocks");
});

test.each(["x = x + F(norm(x), out_gain=0)", "x = x + learned(0) * F(x)"])("%s only starts silent", async (program) => {
  const { result } = await race(`{${program}}`);
  expect(result.runs[0]).not.toHaveProperty("stuck");
});

// A verdict does not look for them in a preset.
test.each(lab.catalogue())("$name has no stuck part", ({ name }) => {
  const config = { ...model, layers: 4, heads: 2, vocab: 9, placement: name };
  const circuit = lab.circuit(name, { layers: 4, width: model.width });
  expect(findings.stuckParts(circuit, lab.stuckCalls(config))).toEqual({ stuck: [], cannotLearn: false });
});
