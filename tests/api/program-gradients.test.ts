import { expect, test } from "vitest";
import { mapTensor } from "./core-support.ts";
import { simd as lab } from "./engines.ts";
import { randomProgram, rareWords } from "./random-programs.ts";

const SHAPE = { vocab: 7, context: 5, layers: 2, width: 8, heads: 2, hidden: 5, dtype: "f64" };
// No ReLU, whose kink a finite difference can straddle.
const STYLES = [
  { activation: "gelu" },
  { activation: "swiglu", norm: "rms", positions: "rope", kvHeads: 1 },
  { activation: "gelu-tanh", norm: "dyt", bias: true, causal: false, tiedHead: true },
];
const batch = {
  inputs: [
    [0, 1, 2, 3],
    [6, 6, 5, 0],
  ],
  targets: [
    [1, 2, 3, 4],
    [6, 5, 0, 2],
  ],
};
const STEP = 1e-5;

const CASES = Array.from({ length: 150 }, (_, seed) => {
  const style = STYLES[seed % STYLES.length];
  return { seed, style, program: randomProgram(seed, { smooth: true, kvWidth: style.kvHeads ? "d // 2" : "d" }) };
});

test("the random programs use every smooth function of the language, and every keyword", () => {
  const programs = CASES.map(({ program }) => program);
  expect(rareWords(lab, programs)).toEqual(["relu(", "detach("]);
});

test.each(CASES)("finite differences confirm random program $seed", ({ seed, style, program }) => {
  using model = lab.createModel({ ...SHAPE, ...style, seed, placement: { program } });
  let draws = 1000 * seed;
  const moved = (tensor, by, direction) => mapTensor(tensor, (value, at) => value + by * direction.data[at]);
  const noise = ({ shape }) => lab.randn(shape, { seed: draws++ });
  // Away from the start, where gains of 1 and biases of 0 would hide mistakes.
  const start = Object.entries(model.parameters()).map(([name, tensor]) => [name, moved(tensor, 0.2, noise(tensor))]);
  model.setParameters(Object.fromEntries(start));
  const { gradients } = model.gradients(batch);

  for (const [name, tensor] of start) {
    const direction = noise(tensor);
    const lossAt = (distance) => {
      model.setParameters({ [name]: moved(tensor, distance, direction) });
      return model.gradients(batch).loss;
    };
    // Of the fourth order, since a norm of a small stream bends sharply.
    const measured = (8 * (lossAt(STEP) - lossAt(-STEP)) - (lossAt(2 * STEP) - lossAt(-2 * STEP))) / (12 * STEP);
    model.setParameters({ [name]: tensor });
    const claimed = gradients[name].data.reduce((sum, slope, at) => sum + slope * direction.data[at], 0);
    expect(Math.abs(claimed - measured), `${name} in\n${program}`).toBeLessThan(1e-6 * Math.abs(measured) + 1e-9);
  }
});
