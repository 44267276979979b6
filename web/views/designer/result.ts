import { stuckShape } from "../../kit/circuit/stuck.ts";
import { runShape } from "../../kit/profiles/run.ts";
import * as is from "../../kit/shapes.ts";

/** There is a size for each of the schematic's operations: see `measureWires`. */
const wires = is.object({ schematic: is.schematic, sizes: is.numbers, ...stuckShape });
export type Wires = is.TypeOf<typeof wires>;

export const shape = is.object({
  /** The name of the preset that the design matches. */
  preset: is.nullable(is.text),
  /** The design's wiring: one entry if all blocks are alike, else one for each. None beyond the one equation. */
  blocks: is.list(is.wiring),
  /** The design, then its rivals. */
  runs: is.list(runShape),
  /** The design's text, and what flows through it. Files from the first release have neither. */
  program: is.optional(is.text),
  wires: is.optional(wires),
});
export type Result = is.TypeOf<typeof shape>;
