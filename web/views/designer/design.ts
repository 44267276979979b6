import { type CatalogueEntry, type Lab, NormlabError, type Placement, type Wiring, wiringProgram } from "normlab";
import { isProgram, presets } from "../../kit/charts/index.ts";
import { formatPlacement, parsePlacement, programOf } from "../../kit/index.ts";
import { blocksOf, presetWiredAs, type Sizes } from "./equation/slots.ts";

export const OWN_DESIGN = "Your design";

export interface Design {
  /** The preset that it is, by name or by having the same wiring in every block. */
  preset: CatalogueEntry | undefined;
  name: string;
  program: string;
  /** One wiring if all blocks are alike, else one for each. None if it does not fit the one equation. */
  blocks: Wiring[];
}

/** What the engine has against a program's text at these sizes. */
export function mistakeIn(lab: Lab, placement: Placement, { layers, width }: Sizes): NormlabError | null {
  try {
    // This lowers the program as `lab.circuit` does, but takes a sixth of the time, since it hands back so little.
    if (isProgram(placement)) lab.wiring(placement, { layers, width });
    return null;
  } catch (error) {
    if (!(error instanceof NormlabError)) throw error;
    const isBeyondTheEquation = error.code === "unsupported";
    return isBeyondTheEquation ? null : error;
  }
}

export function designOf(lab: Lab, placement: Placement, sizes: Sizes): Design {
  const blocks = blocksOf(lab, placement, sizes);
  const program = programOf(placement);
  if (isProgram(placement)) return { preset: undefined, name: placement.name || OWN_DESIGN, program, blocks };
  const presetName = typeof placement === "string" ? placement : presetWiredAs(lab, blocks[0] as Wiring, sizes);
  const preset = presets().find(({ name }) => name === presetName);
  return { preset, name: preset?.label ?? OWN_DESIGN, program, blocks };
}

/** A name that the reader has given stays with the design, whatever they change. */
const ownName = ({ preset, name }: Design) => (preset || name === OWN_DESIGN ? undefined : name);

/** The design with another text, which is a preset if it spells one. */
export function retyped(design: Design, program: string): Placement {
  const name = ownName(design);
  const preset = name ? undefined : presets().find((entry) => entry.program === program);
  return preset?.name ?? { program, name: name ?? OWN_DESIGN };
}

/** The design with every block wired this way. With no name of its own, it is a preset or a wiring as in a link. */
export function rewired(lab: Lab, design: Design, wiring: Wiring, sizes: Sizes): Placement {
  const name = ownName(design);
  if (name) return { program: wiringProgram(wiring), name };
  return presetWiredAs(lab, wiring, sizes) ?? parsePlacement(formatPlacement(wiring), "design");
}
