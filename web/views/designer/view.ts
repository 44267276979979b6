import { defineView } from "../../kit/index.ts";
import { compute, cost, pytorch } from "./compute.ts";
import { Designer, linkWithDrafts } from "./controller.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";
import { raceAttributes } from "./race.ts";
import { shape } from "./result.ts";
import { styles } from "./styles.ts";

export default defineView({
  title: "Placement designer",
  description:
    "A wiring to write as a program or to switch by hand, with its measured diagram, its profile beside other placements, a race, a study and a PyTorch script.",
  options,
  styles,
  cost,
  compute,
  shape,
  controller: (host) => new Designer(host),
  present,
  pytorch,
  inner: raceAttributes,
  linkWithDrafts,
});
