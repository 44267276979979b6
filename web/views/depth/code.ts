// The "JavaScript call" that gives a figure's numbers.
import { closingCode, filesCode, filesIn, inBlocks } from "../../kit/checkpoints/files-code.ts";
import { literal, textCode, variable } from "../../kit/index.ts";
import { withDataAsCode } from "../../kit/training/overrides.ts";
import { runOptions, type Settings } from "./options.ts";
import type { Measured } from "./result.ts";

const MEASURE_RUN = ["console.log(await run.depthUse(run.heldOut()));", "run.dispose();"];

function runCode({ card, files, heldOut }: Measured, settings: Settings): string[] {
  if (!files) {
    const { declared, options } = withDataAsCode({ ...settings, autoplay: true }, [runOptions(settings, card)]);
    return [`${declared}const run = lab.train(${literal(options[0])});`, "for await (const _ of run);"];
  }
  const isText = heldOut?.data === "text";
  const declared = [...filesCode(files), ...(isText ? [textCode(settings.text)] : [])];
  if (heldOut?.step) return [...declared, `const run = await lab.resume(weights[0]${isText ? ", { text }" : ""});`];
  const chains = heldOut?.data === "chains" ? settings.chains : undefined;
  const data = isText ? { text: variable("text") } : { task: heldOut?.data, chains };
  return [
    ...declared,
    "const { config, parameters } = await lab.loadWeights(weights[0]);",
    `const run = lab.train(${literal({ ...data, model: variable("config"), parameters: variable("parameters") })});`,
  ];
}

function modelCode(model: Measured, settings: Settings): string[] {
  const { files, passage } = model;
  if (!files || !passage) return [...runCode(model, settings), ...MEASURE_RUN];
  return [
    ...filesCode(files),
    `const inputs = ${literal(passage.inputs)};`,
    `const { depthUse } = await lab.inspectCheckpoint({ ${filesIn(files)}, inputs, profile: false, depthUse: true });`,
    "console.log(depthUse);",
    ...closingCode(files),
  ];
}

export const code = (models: readonly Measured[], settings: Settings) =>
  inBlocks(models.map((model) => modelCode(model, settings)));
