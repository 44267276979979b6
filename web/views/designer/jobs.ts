import { findings, type Lab, type ModelConfig, NormlabError } from "normlab";
import { measureWires } from "../../kit/circuit/measure.ts";
import { type Schematic, schematicOf } from "../../kit/circuit/schematic.ts";
import type { Stuck } from "../../kit/circuit/stuck.ts";
import type { JobContext } from "../../kit/work.ts";
import type { Wires } from "./result.ts";

function stuckIn(lab: Lab, config: ModelConfig, schematic: Schematic): Stuck {
  try {
    return findings.stuckParts(schematic, lab.stuckCalls(config));
  } catch (error) {
    // The check needs twice the memory of the profile.
    if (error instanceof NormlabError && error.code === "limit") return {};
    throw error;
  }
}

/** What flows through a model, as it reads the start of the text. */
export function measure(
  { model, text }: { model: Omit<ModelConfig, "vocab">; text: string },
  { lab }: JobContext,
): Wires {
  const { vocabulary } = lab.describeText(text);
  const characters = [...text.slice(0, 2 * model.context)].slice(0, model.context);
  // Rare characters share the last token.
  const tokenOf = (character: string) => (vocabulary.indexOf(character) + 1 || vocabulary.length) - 1;
  const config = { ...model, vocab: vocabulary.length };
  const schematic = schematicOf(lab, config);
  const stuck = stuckIn(lab, config, schematic);
  const built = lab.createModel(config);
  try {
    return { schematic, ...stuck, sizes: measureWires(lab, built, schematic, { inputs: [characters.map(tokenOf)] }) };
  } finally {
    built.dispose();
  }
}
