import { costOfCalls, defineView } from "../../kit/index.ts";
import { callsOf, compute, shape } from "./compute.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

export default defineView({
  title: "Activation growth",
  description:
    "The magnitude of the residual stream after each layer, beside √d and the value that a final norm leaves.",
  options,
  cost: (settings, lab) => costOfCalls(callsOf(settings), lab),
  compute,
  shape,
  present,
});
