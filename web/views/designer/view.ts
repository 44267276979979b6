import { stuckShape } from "../../kit/circuit/stuck.ts";
import { defineView, is } from "../../kit/index.ts";
import { runShape } from "../../kit/profiles/run.ts";
import { compute, cost, pytorch } from "./compute.ts";
import { Designer, linkWithDrafts } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { raceAttributes } from "./race.ts";
import { styles } from "./styles.ts";

const wires = is.object({ schematic: is.schematic, sizes: is.numbers, ...stuckShape });

export default defineView({
  title: "Placement designer",
  description:
    "A wiring to write as a program or to switch by hand, with its measured diagram, its profile beside other placements, a race, a study and a PyTorch script.",
  options,
  styles,
  cost,
  compute,
  shape: is.object({
    preset: is.nullable(is.text),
    blocks: is.list(is.wiring),
    runs: is.list(runShape),
    program: is.optional(is.text),
    wires: is.optional(wires),
  }),
  controller: (host) => new Designer(host),
  present,
  pytorch,
  inner: raceAttributes,
  linkWithDrafts,
});
