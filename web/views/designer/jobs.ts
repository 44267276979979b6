import type { ModelConfig } from "normlab";
import { measureWires } from "../../kit/circuit/measure.ts";
import { type Schematic, schematicOf } from "../../kit/circuit/schematic.ts";
import type { JobContext } from "../../kit/work.ts";

export interface Wires {
  schematic: Schematic;
  /** For each of its operations: see `measureWires`. */
  sizes: number[];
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
  const built = lab.createModel(config);
  try {
    return { schematic, sizes: measureWires(lab, built, schematic, { inputs: [characters.map(tokenOf)] }) };
  } finally {
    built.dispose();
  }
}
