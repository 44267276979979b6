// The "JavaScript call" that gives a figure's numbers.
import { closingCode, filesCode, filesIn, inBlocks } from "../../kit/checkpoints/files-code.ts";
import { weightsTap } from "../../kit/checkpoints/measurer.ts";
import { literal } from "../../kit/index.ts";
import type { Measurement, ModelResult } from "./result.ts";

const tapsOf = ({ attention }: ModelResult) => (attention?.weights.length ? [weightsTap(attention.block)] : []);

const twinConfig = ({ modelType }: ModelResult) =>
  modelType === "normlab" ? 'config: { model_type: "normlab", ...model.config }' : "config";

function heldCode(model: ModelResult, seed: number): string[] {
  const { rewiring, guesses = [] } = model;
  const taps = tapsOf(model);
  const measure = (name: string, { skips }: Measurement) => [
    `console.log(${name}.profile(batch, ${literal({ seed })})${skips ? `, await ${name}.skipBlocks(batch)` : ""});`,
    `${name}.dispose();`,
  ];
  const twin = `const twin = lab.createRandomTwin({ ${twinConfig(model)}, seed: ${seed}, objective: ${literal(model.objective)} });`;
  const loaded = `await lab.loadCheckpoint({ ${filesIn(model)} });`;
  const looks = [
    "model.normGains()",
    ...(taps.length > 0 ? [`model.trace(batch, ${literal({ taps })}).values`] : []),
    ...(guesses.length > 0 ? ["model.predictions(batch)[0]"] : []),
  ];
  return [
    ...(rewiring
      ? [`const original = ${loaded}`, `const model = original.rewire(${literal(rewiring)});`, "original.dispose();"]
      : [`const model = ${loaded}`]),
    `console.log(${looks.join(", ")});`,
    ...measure("model", model.trained),
    ...(model.twin ? [twin, ...measure("twin", model.twin)] : []),
  ];
}

function streamedCode(model: ModelResult, seed: number): string[] {
  const { trained, twin, objective, rewiring, guesses = [] } = model;
  const inspect = (options: string, { skips }: Measurement) =>
    `await lab.inspectCheckpoint({ ${options}, ...batch, seed: ${seed}, skipBlocks: ${skips !== null} })`;
  const taps = tapsOf(model);
  const asked = literal({
    program: rewiring,
    taps: taps.length > 0 ? taps : undefined,
    predictions: guesses.length > 0,
  });
  const random = `${twinConfig(model)}, weights: "random", objective: ${literal(objective)}`;
  return [
    `const asked = ${asked};`,
    `const model = ${inspect(`${filesIn(model)}, ...asked`, trained)};`,
    "console.log(model);",
    ...(twin ? [`console.log(${inspect(random, twin)});`] : []),
    ...closingCode(model),
  ];
}

export function code(models: readonly ModelResult[], seed: number): string {
  return inBlocks(
    models.map((model) => [
      ...filesCode(model),
      `const batch = { inputs: [${literal(model.tokens.ids)}] };`,
      ...(model.isStreamed ? streamedCode : heldCode)(model, seed),
    ]),
  );
}
