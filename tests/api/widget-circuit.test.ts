// The wiring diagram's layout and numbers, and the designer's history.
import { expect, test } from "vitest";
import { describeCircuit } from "../../web/kit/circuit/describe.ts";
import { layOut } from "../../web/kit/circuit/layout.ts";
import { measureWires } from "../../web/kit/circuit/measure.ts";
import { isParameter, schematicOf } from "../../web/kit/circuit/schematic.ts";
import { jsonFile, readSaved } from "../../web/widget/share/saved.ts";
import { simd as lab } from "./engines.ts";
import { randomProgram } from "./random-programs.ts";
import { runView } from "./run-view.ts";

const MODEL = { vocab: 5, context: 4, layers: 3, width: 8, heads: 2 };

function diagramOf(program: string, block = 1, layers = 3) {
  const schematic = schematicOf(lab, { ...MODEL, layers, placement: { program } });
  return { schematic, layout: layOut({ schematic, block, program, normName: "LayerNorm" }) };
}

/** What is wrong with a layout, in words. */
function faultsOf({ schematic: { operations, boundaries }, layout }, block: number): string[] {
  const faults = [];
  const parts = layout.cells.filter(({ part }) => part);
  if (/NaN|undefined|Infinity/.test(layout.wires.map(({ path }) => path).join())) faults.push("a broken path");
  for (const a of parts) {
    const fits = a.x - a.width / 2 >= layout.left && a.x + a.width / 2 <= layout.left + layout.width;
    if (!fits || a.y > layout.height) faults.push(`${a.value} is outside`);
    for (const b of layout.cells)
      if (a !== b && a.y === b.y && Math.abs(a.x - b.x) < (a.width + b.width) / 2) faults.push(`${a.value} is hit`);
  }
  // A wire starts at the cell that makes its value, above its tip.
  for (const { value, path, tip } of layout.wires) {
    const starts = ({ value: made, x, y }) => made === value && path.startsWith(`M${x} ${y}V`) && y < tip.y;
    if (!layout.cells.some(starts)) faults.push(`the wire of ${value} starts nowhere`);
  }
  // Each wire stands for edges of the circuit, and each edge into a drawn operation has a wire, unless it is a weight.
  const edges = new Set();
  for (const { value, to, bundle, edges: own } of layout.wires)
    for (const { reader, port } of own) {
      edges.add(`${reader} ${port}`);
      const isShared = bundle || layout.cells.some((cell) => cell.value === value && cell.part?.kind === "weighted");
      if (operations[reader].inputs[port] !== value && !isShared) faults.push(`${to.value} reads ${value}`);
    }
  const isDrawn = (value) => layout.cells.some((cell) => cell.value === value);
  for (const { value } of parts)
    for (const [port, input] of operations[value].inputs.entries()) {
      const isInnerSum = operations[input].verb === "sum" && !isDrawn(input);
      const isWritten = isParameter(operations[input]) || input === operations[value].weight;
      if (!isInnerSum && !isWritten && !edges.has(`${value} ${port}`)) faults.push(`${value} has no wire ${port}`);
    }
  const mixes = operations.some(({ weight }) => weight !== undefined);
  for (const [value, operation] of operations.entries()) {
    const isFolded = isParameter(operation) || operation.verb === "sum" || (mixes && operation.class !== "sublayer");
    const isUnreadX = boundaries.some((x) => x >= value && !isDrawn(x) && operations[x].block === operation.block);
    const isSparePart = operation.verb === "split" && !operations.some(({ inputs }) => inputs.includes(value));
    if (operation.block === block && !isFolded && !isUnreadX && !isSparePart && !isDrawn(value))
      faults.push(`${value} is missing`);
  }
  return faults;
}

test.each(lab.catalogue())("$name is laid out whole, with x straight, and nearly fits a phone", ({ program }) => {
  for (const [block, layers] of [
    [0, 2],
    [1, 2],
    [0, 48],
    [30, 48],
    [47, 48],
  ]) {
    const diagram = diagramOf(program, block, layers);
    expect(faultsOf(diagram, block)).toEqual([]);
    expect(diagram.layout.cells.filter(({ name, x }) => name === "x" && x !== 0)).toEqual([]);
    // 360 px less the widget's padding, with the diagram shrunk by a fifth at most.
    expect(diagram.layout.width).toBeLessThan(328 / 0.8);
  }
});

const partsOf = (name: string, block: number, layers: number) => {
  const { layout } = diagramOf(lab.catalogue().find((preset) => preset.name === name).program, block, layers);
  return { ...layout, parts: layout.cells.filter(({ part }) => part?.block === block) };
};

test("four streams are four straight lanes, and their weights' arithmetic is folded away", () => {
  const { cells, parts } = partsOf("mhc-dynamic", 1, 3);
  const sublayer = (label) => [
    "Blend of 4: Sigmoid, per token",
    "LayerNorm: ",
    `${label}: `,
    ...Array(4).fill("Blend of 4: Sinkhorn, per token"),
    "× 4 weights: Sigmoid, per token",
    ...Array(4).fill("Sum: "),
  ];
  expect(parts.map(({ part }) => `${part.label}: ${part.notes}`).sort()).toEqual(
    [...sublayer("Attention"), ...sublayer("Feed-forward")].sort(),
  );
  const lanes = cells.filter(({ role }) => role === "entry").slice(1, 5);
  const mixing = parts.filter(({ bank, part }) => bank || part.kind === "sum");
  expect([...new Set(mixing.map(({ x }) => x))]).toEqual(lanes.map(({ x }) => x));
});

test("a blend over earlier layers is one part, and they are one bundle", () => {
  const { cells, parts } = partsOf("attnres", 30, 48);
  const labels = ["LayerNorm", "Attention", "Blend of 62", "LayerNorm", "Feed-forward", "Blend of 63"];
  expect(parts.map(({ part }) => part.label)).toEqual(labels);
  expect(cells.find(({ bundle }) => bundle).bundle).toBe(61);
});

test("any program is laid out whole", () => {
  const odd = ["x = x", "x = x + x", "x = x * x - x - x", "u = ffn(x)", "x = 1 - x", "x = learned(1) - x"];
  const long = `h = x\n${"x = x + tanh(h)\nh = h + x\n".repeat(80)}`;
  for (const program of [...odd, long, ...Array.from({ length: 100 }, (_, seed) => randomProgram(seed))])
    for (const block of [0, 1, 2]) expect(faultsOf(diagramOf(program, block), block), program).toEqual([]);
});

test("the steps name both streams, the norms inside a sublayer, what is learned and what is subtracted", () => {
  const program = `h = x
for l in range(L):
    a = learned(0.5)
    h = h - a * attention(x, v_norm=True, gain=2)
    x = x + h + x`;
  const { layout } = diagramOf(program, 1, 2);
  expect(describeCircuit(layout, { colour: "" }).slice(1)).toEqual([
    "Step 2: h from block 1.",
    "Step 3: x from block 1.",
    "Step 4, line 4: Attention (v norm, gain 2) from step 3.",
    "Step 5, line 4: learned × 0.5 from step 4.",
    "Step 6, line 4: Sum from step 2 and minus step 5.",
    "Step 7, line 5: Sum from step 3 and step 6 and step 3.",
  ]);
  expect(layout.cells.find(({ part }) => part?.kind === "gain").part.lines).toEqual([4, 3]);
});

test.each(["pre", "rezero", "mhc"])("the wires of %s carry the magnitudes that its profile has", (placement) => {
  const config = { ...MODEL, placement };
  const [model, schematic] = [lab.createModel(config), schematicOf(lab, config)];
  const inputs = [[0, 3, 1, 4]];
  const sizes = measureWires(lab, model, schematic, { inputs });
  const { stream, outputMagnitude } = model.profile({ inputs, targets: inputs });
  model.dispose();
  const measured = [...schematic.boundaries, schematic.output].map((value) => sizes[value]);
  expect(measured).toEqual([...stream, outputMagnitude].map((size) => expect.closeTo(size, 5)));
});

test("wires are measured up to an overflow", async () => {
  const { result } = await runView(lab, { view: "designer", design: "{x = 1e30 * x}", layers: "2", seeds: "1" });
  expect(result.wires.sizes.map(Number.isNaN)).toEqual([false, false, true]);
});

test("a design's file holds its program and its wires", async () => {
  const design = "Side {h = norm(x); x += attention(h) + ffn(h)}";
  const computed = await runView(lab, { view: "designer", design, layers: "2", width: "8", seeds: "1" });
  expect(computed.figure.caption).toMatch(/^The wiring is a program of 1 line\. Side: /);
  expect(computed.figure.panels[0]).toMatchObject({ title: "Side", summary: computed.settings.design.program });
  expect(readSaved(jsonFile(computed), "it", "designer").shown.result).toEqual(computed.result);
});
