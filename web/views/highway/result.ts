import type { Placement, Roads } from "normlab";

export type RoadMap = Pick<Roads, "junctions" | "output" | "boundaryJunctions">;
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
