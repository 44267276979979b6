// Vectors in three dimensions, and the eye that looks at them.
import { range, sum } from "d3-array";

export type Vector = readonly number[];

export const dot = (a: Vector, b: Vector) => sum(a, (entry, axis) => entry * (b[axis] as number));
export const length = (a: Vector) => Math.hypot(...a);
export const times = (factor: number, a: Vector) => a.map((entry) => factor * entry);
export const plus = (a: Vector, b: Vector, factor = 1) => a.map((entry, axis) => entry + factor * (b[axis] as number));
export const unit = (a: Vector) => times(1 / length(a), a);

/** Some dozens of a double's roundings, as a share of the numbers that were rounded. */
const NOISE = 1e-14;

/** Zeroes the entries that are only the rounding of numbers as large as `scale`. */
export const denoised = (a: Vector, scale: number) => a.map((entry) => (Math.abs(entry) <= NOISE * scale ? 0 : entry));

export const ORIGIN: Vector = [0, 0, 0];
export const AXES: readonly Vector[] = range(3).map((axis) => ORIGIN.with(axis, 1));
/** The scene's vertical, so that the plane on which entries sum to zero is its floor. */
export const ONES: Vector = unit([1, 1, 1]);
export const FLOOR = [unit([1, -1, 0]), unit([1, 1, -2])] as const;

/** An orthographic view. What lies in the plane of `right` and `up` is seen at its true length and angle. */
export interface Eye {
  right: Vector;
  up: Vector;
}

const rotated = ([a, b]: readonly [Vector, Vector], degrees: number) =>
  plus(times(Math.cos((degrees * Math.PI) / 180), a), b, Math.sin((degrees * Math.PI) / 180));

export const eyeAt = (turn: number, tilt: number): Eye => ({
  right: rotated(FLOOR, turn),
  up: rotated([ONES, rotated(FLOOR, turn + 90)], tilt),
});

/** Faces a plane that holds both vectors, with the first pointing right. */
export function eyeFacing(...vectors: [Vector, Vector]): Eye {
  const basis: Vector[] = [];
  for (const vector of [...vectors, ...AXES]) {
    const rest = basis.reduce((left, known) => plus(left, known, -dot(left, known)), vector);
    if (length(rest) > 1e-9 * length(vector)) basis.push(unit(rest));
  }
  return { right: basis[0] as Vector, up: basis[1] as Vector };
}

/** The part of a vector that points at the eye. */
export const depthOf = (vector: Vector, { right, up }: Eye) =>
  plus(plus(vector, right, -dot(vector, right)), up, -dot(vector, up));

export const circle = (plane: readonly [Vector, Vector], radius: number, centre = ORIGIN) =>
  range(0, 361, 5).map((degrees) => plus(centre, rotated(plane, degrees), radius));
