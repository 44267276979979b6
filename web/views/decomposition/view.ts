import { costOfCalls, defineView } from "../../kit/index.ts";
import { callsOf, compute, shape } from "./compute.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

export default defineView({
  title: "What the stream is made of",
  description: "The pre-norm stream after each layer, split into the input and each layer's output.",
  options,
  cost: (settings, lab) => costOfCalls(callsOf(settings), lab),
  compute,
  shape,
  present,
});
