import type { Junction } from "normlab";
import type { Operation } from "../../kit/circuit/schematic.ts";
import * as is from "../../kit/shapes.ts";

/** Here a `weight` is the index of a junction. */
type DrawnJunction = Junction & Pick<Operation, "class" | "label" | "weight">;

const wiring = is.object({
  junctions: is.list(is.operationWith<DrawnJunction>({ block: is.nullable(is.number), road: is.text })),
  output: is.number,
  boundaryJunctions: is.numbers,
});
const flow = is.object({ ...is.each(is.numbers, "boundaries", "totals"), wires: is.list(is.numbers) });
/** The loss is that on the held-out sequence whose gradient is drawn. */
const moment = is.object({ ...is.each(is.number, "step", "loss"), ...is.each(flow, "open", "closed") });
const run = is.object({ placement: is.placement, wiring, frames: is.list(moment) });
export const shape = is.object({ runs: is.list(run) });

export type RoadMap = is.TypeOf<typeof wiring>;
export type Flow = is.TypeOf<typeof flow>;
export type Moment = is.TypeOf<typeof moment>;
export type Run = is.TypeOf<typeof run>;
export type Result = is.TypeOf<typeof shape>;

export const recordedSteps = (result: Result | null) =>
  result?.runs.flatMap(({ frames }) => frames.map(({ step }) => step)) ?? [];
