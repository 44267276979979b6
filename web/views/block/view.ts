import { costOfCalls, defineView } from "../../kit/index.ts";
import { callsOf, compute, shape } from "./compute.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

export default defineView({
  title: "One block, two wirings",
  description: "Pre-norm and post-norm side by side, with the mean, std and magnitude on every wire.",
  options,
  cost: (settings, lab) => costOfCalls(callsOf(settings), lab),
  compute,
  shape,
  present,
});
