// The wiring diagram's layout and numbers, and the designer's history.
import { expect, test } from "vitest";
import { describeCircuit } from "../../web/kit/circuit/draw.ts";
import { layOut } from "../../web/kit/circuit/layout.ts";
import { isParameter, measureWires, schematicOf } from "../../web/kit/circuit/measure.ts";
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
function faultsOf({ schematic: { operations }, layout }, block: number): string[] {
  const faults = [];
  const parts = layout.cells.filter(({ part }) => part);
  if (/NaN|undefined|Infinity/.test(layout.wires.map(({ path }) => path).join())) faults.push("a broken path");
  for (const a of parts) {
    const fits = a.x - a.width / 2 >= layout.left && a.x + a.width / 2 <= layout.left + layout.width;
    if (!fits || a.y > layout.height) faults.push(`${a.value} is outside`);
    for (const b of layout.cells)
      if (a !== b && a.y === b.y && Math.abs(a.x - b.x) <= (a.width + b.width) / 2) faults.push(`${a.value} is hit`);
  }
  // A wire starts at the cell that makes its value, above its tip.
  for (const { value, path, tip } of layout.wires) {
    const starts = ({ value: made, x, y }) => made === value && path.startsWith(`M${x} ${y}V`) && y < tip.y;
    if (!layout.cells.some(starts)) faults.push(`the wire of ${value} starts nowhere`);
  }
  // Each part reads what its operation does, where a sum that is not drawn stands for its terms.
  const isDrawn = (value) => layout.cells.some((cell) => cell.value === value);
  const read = (value) =>
    operations[value].inputs
      .filter((input) => !isParameter(operations[input]))
      .flatMap((input) => (isDrawn(input) || operations[input].verb !== "sum" ? [input] : read(input)));
  for (const { value, part } of parts) {
    const wired = layout.wires.filter(({ to }) => to.part === part).map((wire) => wire.value);
    if (String(wired) !== String(read(value))) faults.push(`${value} reads ${wired}, not ${read(value)}`);
  }
  for (const [value, operation] of operations.entries())
    if (operation.block === block && !isParameter(operation) && operation.verb !== "sum" && !isDrawn(value))
      faults.push(`${value} is missing`);
  return faults;
}

test.each(lab.catalogue())("$name is laid out whole, with x straight, and nearly fits a phone", ({ program }) => {
  for (const block of [0, 1, 2]) {
    const diagram = diagramOf(program, block);
    expect(faultsOf(diagram, block)).toEqual([]);
    expect(diagram.layout.cells.filter(({ name, x }) => name === "x" && x !== 0)).toEqual([]);
    // 360 px less the widget's padding, with the diagram shrunk by a tenth at most.
    expect(diagram.layout.width).toBeLessThan(328 / 0.9);
  }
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
    "Step 2: x from block 1.",
    "Step 3: h from block 1.",
    "Step 4, line 4: Attention v norm gain 2 of step 2.",
    "Step 5, line 4: learned × 0.5 of step 4.",
    "Step 6, line 4: sum of step 3 and minus step 5.",
    "Step 7, line 5: sum of step 2 and step 6 and step 2.",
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
