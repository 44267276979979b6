import { defineView } from "../../kit/index.ts";
import { snapshotControls, snapshotStyles } from "../../kit/snapshots/controls.ts";
import { compute, cost } from "./compute.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { recordedSteps, shape } from "./result.ts";

export default defineView({
  title: "The gradient's roads",
  description:
    "A stack's wiring, with each wire as thick as the gradient that flows back along it, before training and during it.",
  options,
  styles: snapshotStyles,
  cost,
  compute,
  shape,
  present,
  controller: (host) => ({
    above: () =>
      snapshotControls(host, recordedSteps(host.result), "Train these models, and watch their wires change."),
  }),
});
