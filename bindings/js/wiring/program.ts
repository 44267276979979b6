import type { CorePlacement } from "../engine/core.ts";
import { limits } from "../limits.ts";
import type { Placement } from "../types/placement.ts";
import { wiringProgram } from "./equation.ts";

/** For a placement that has been checked. */
export function corePlacement(placement: Placement): CorePlacement {
  if (typeof placement === "string") return placement;
  if (!("program" in placement)) return { program: wiringProgram(placement), releasedNames: true };
  // Of a text that is far too long, the core needs only enough to say where it passes the limit.
  return { program: placement.program.slice(0, 4 * limits.programLength), releasedNames: false };
}
