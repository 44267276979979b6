import { type CatalogueEntry, type Lab, NormlabError, type Placement, type Wiring, wiringProgram } from "normlab";
import { isProgram, presets } from "../../kit/charts/index.ts";
import { formatPlacement, parsePlacement, programOf } from "../../kit/index.ts";

export const OWN_DESIGN = "Your design";

export type NormSlot = "inputNorm" | "branchNorm" | "sumNorm";
export type ScaleSlot = "inputScale" | "branchScale" | "skipScale";

export interface Sizes {
  layers: number;
  width: number;
}

export interface Design {
  /** The preset that it is, by name or by having the same wiring in every block. */
  preset: CatalogueEntry | undefined;
  name: string;
  program: string;
  /** One wiring if all blocks are alike, else one for each. None if it does not fit the one equation. */
  blocks: Wiring[];
}

const SCALE_STOPS = [0, 0.0001, 0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4, 6, 8];

/** Four significant digits, as the fields show them, are enough to match a preset. */
const SAME_SCALE = 5e-4;

/** What the engine has against a program's text at these sizes. */
export function mistakeIn(lab: Lab, placement: Placement, { layers, width }: Sizes): NormlabError | null {
  try {
    if (isProgram(placement)) lab.circuit(placement, { layers, width });
    return null;
  } catch (error) {
    if (error instanceof NormlabError) return error;
    throw error;
  }
}

function blocksOf(lab: Lab, placement: Placement, { layers, width }: Sizes): Wiring[] {
  try {
    const blocks = lab.wiring(placement, { layers, width });
    return new Set(blocks.map(formatPlacement)).size === 1 ? blocks.slice(0, 1) : blocks;
  } catch (error) {
    if (error instanceof NormlabError) return [];
    throw error;
  }
}

/** The presets that are one wiring throughout at these sizes. */
function plainPresets(lab: Lab, sizes: Sizes) {
  return lab.placements().flatMap(({ name }) => {
    const [wiring, other] = blocksOf(lab, name, sizes);
    return wiring && !other ? [{ name, wiring }] : [];
  });
}

function sameValue(a: unknown, b: unknown): boolean {
  return typeof a === "number" && typeof b === "number" ? Math.abs(a - b) <= SAME_SCALE * Math.abs(b) : a === b;
}

function presetWiredAs(lab: Lab, wiring: Wiring, sizes: Sizes): string | undefined {
  const fields = Object.keys(wiring) as (keyof Wiring)[];
  const matches = (other: Wiring) => fields.every((field) => sameValue(wiring[field], other[field]));
  return plainPresets(lab, sizes).find((preset) => matches(preset.wiring))?.name;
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

/** The next round value, or value that a preset has, above or below the wiring's. At either end it stays. */
export function stepScale(lab: Lab, wiring: Wiring, slot: ScaleSlot, direction: 1 | -1, sizes: Sizes): number {
  const value = wiring[slot];
  const stops = [...SCALE_STOPS, ...plainPresets(lab, sizes).map((preset) => preset.wiring[slot])].sort(
    (a, b) => a - b,
  );
  const next = direction > 0 ? stops.find((stop) => stop > value) : stops.findLast((stop) => stop < value);
  return next ?? value;
}
