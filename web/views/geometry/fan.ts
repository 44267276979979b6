// A walk through many dimensions, laid flat. Each move and the origin make a triangle, and a triangle is flat: so the
// triangles can be laid side by side, hinged at the origin, with every side and every corner as it really is.
import type { Move, Walk } from "normlab";

/** Beyond this the fan would close, and its end would seem to come back to its start. */
const WIDEST_FAN = (5 / 3) * Math.PI;

type Point = readonly [x: number, y: number];

export interface Leaf {
  move: Move;
  from: Point;
  to: Point;
}

/** It starts to the left of the origin, and opens clockwise on a page whose y runs down. */
export function fanOf({ start, moves }: Walk): Leaf[] {
  const leaves: Leaf[] = [];
  let angle = 0;
  for (const move of moves) {
    // A triangle with a corner at the origin has no angle there.
    angle += move.turn || 0;
    if (!(angle <= WIDEST_FAN && Number.isFinite(move.length))) break;
    const to = [-move.length * Math.cos(angle), -move.length * Math.sin(angle)] as const;
    leaves.push({ move, from: leaves.at(-1)?.to ?? [-start, 0], to });
  }
  return leaves;
}
