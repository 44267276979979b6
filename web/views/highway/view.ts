import { defineView, is } from "../../kit/index.ts";
import { snapshotControls, snapshotStyles } from "../../kit/snapshots/controls.ts";
import { compute, cost } from "./compute.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { type Result, recordedSteps } from "./result.ts";

const junction = is.operationWith({ block: is.nullable(is.number), road: is.text });
const wiring = is.object({ junctions: is.list(junction), output: is.number, boundaryJunctions: is.numbers });
const flow = is.object({ ...is.each(is.numbers, "boundaries", "totals"), wires: is.list(is.numbers) });
const frame = is.object({ ...is.each(is.number, "step", "loss"), ...is.each(flow, "open", "closed") });

export default defineView<typeof options, Result>({
  title: "The gradient's roads",
  description:
    "A stack's wiring, with each wire as thick as the gradient that flows back along it, before training and during it.",
  options,
  styles: snapshotStyles,
  cost,
  compute,
  shape: is.object({ runs: is.list(is.object({ placement: is.placement, wiring, frames: is.list(frame) })) }),
  present,
  controller: (host) => ({
    above: () =>
      snapshotControls(host, recordedSteps(host.result), "Train these models, and watch their wires change."),
  }),
});
