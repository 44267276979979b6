import { costOfCalls, defineView } from "../../kit/index.ts";
import { callsOf, compute, shape } from "./compute.ts";
import { options } from "./options.ts";
import { present } from "./present.ts";

export default defineView({
  title: "Precision",
  description:
    "The error from rounding the stream to bf16, fp16 or f32 after every layer, beside a control in which only the input is rounded.",
  options,
  cost: (settings, lab) => costOfCalls(callsOf(settings), lab),
  compute,
  shape,
  present,
});
