import type { Junction, Placement, Roads } from "normlab";
import type { Operation } from "../../kit/circuit/schematic.ts";

export interface RoadMap extends Pick<Roads, "output" | "boundaryJunctions"> {
  /** Here a `weight` is the index of a junction. */
  junctions: (Junction & Pick<Operation, "class" | "label" | "weight">)[];
}
export type Flow = Pick<Roads, "boundaries" | "totals" | "wires">;

export interface Moment {
  step: number;
  /** On the held-out sequence whose gradient is drawn. */
  loss: number;
  open: Flow;
  closed: Flow;
}

export interface Run {
  placement: Placement;
  wiring: RoadMap;
  frames: Moment[];
}

export interface Result {
  runs: Run[];
}

export const recordedSteps = (result: Result | null) =>
  result?.runs.flatMap(({ frames }) => frames.map(({ step }) => step)) ?? [];
