// A design as the norms and scales of the one equation.
import { type Lab, NormlabError, type Placement, type Wiring } from "normlab";
import { formatPlacement } from "../../../kit/index.ts";

export type NormSlot = "inputNorm" | "branchNorm" | "sumNorm";
export type ScaleSlot = "inputScale" | "branchScale" | "skipScale";

export interface Sizes {
  layers: number;
  width: number;
}

const SCALE_STOPS = [0, 0.0001, 0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4, 6, 8];

/** Four significant digits, as the fields show them, are enough to match a preset. */
const SAME_SCALE = 5e-4;

export function blocksOf(lab: Lab, placement: Placement, { layers, width }: Sizes): Wiring[] {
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

export function presetWiredAs(lab: Lab, wiring: Wiring, sizes: Sizes): string | undefined {
  const fields = Object.keys(wiring) as (keyof Wiring)[];
  const matches = (other: Wiring) => fields.every((field) => sameValue(wiring[field], other[field]));
  return plainPresets(lab, sizes).find((preset) => matches(preset.wiring))?.name;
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
