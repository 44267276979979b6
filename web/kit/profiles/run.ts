import * as is from "../shapes.ts";
import { MEASURED } from "./trial.ts";

const measures = is.object({
  ...is.each(is.numbers, ...MEASURED),
  allStreamsGradient: is.optional(is.numbers),
  updateSize: is.number,
});
export type Measures = is.TypeOf<typeof measures>;

/** A trial's outcome so far. */
export const runShape = is.object({
  placement: is.placement,
  layers: is.number,
  /** How many seeds `mean` and `std` cover. */
  seeds: is.number,
  ...is.each(measures, "mean", "std"),
  ...is.overflow,
  /** Which of the two models of Xiong et al. 2020 this is, if it meets all of that paper's assumptions. */
  paperModel: is.nullable(is.oneOf(["Pre-LN", "Post-LN"])),
});
export type Run = is.TypeOf<typeof runShape>;
