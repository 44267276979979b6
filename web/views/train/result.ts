import type { Monitor } from "normlab";
import { stuckShape } from "../../kit/circuit/stuck.ts";
import * as is from "../../kit/shapes.ts";
import { linksShape } from "../../kit/training/chains.ts";
import { guessesShape } from "../../kit/training/guesses.ts";

const step = is.number;

const monitor = is.partOf<{ step: number } & Monitor>()({
  step,
  ...is.each(is.numbers, "stream", "streamGradient", "tokenSimilarity", "weightGradient", "updateRatio"),
  ...is.each(is.numbers, "maxAttentionLogit", "attentionEntropy"),
  allStreamsGradient: is.optional(is.numbers),
});
export type MonitorRecord = is.TypeOf<typeof monitor>;

/** A list for each of the calls: a `learned`'s values, or their mean if they are many, and a blend's mean weights. */
const wiringRecord = is.object({ step, ...is.each(is.list(is.numbers), "learned", "blends") });
export type WiringRecord = is.TypeOf<typeof wiringRecord>;

const place = { block: is.nullable(is.number), ...is.each(is.number, "line", "column") };
/** In the order in which they run. A blend's sources are indices in `lab.circuit`. */
const wiringCalls = is.object({
  learned: is.list(is.object({ ...place, size: is.number })),
  blends: is.list(is.object({ ...place, sources: is.numbers })),
});
export type WiringCalls = is.TypeOf<typeof wiringCalls>;

/**
 * What is measured on the way. Each list only grows, but for `monitors`, which is `thinned`. A file from an earlier
 * release lacks those that have a default.
 */
const records = is.object({
  /** The training loss of steps 1, 2 and so on. */
  losses: is.numbers,
  /** For a task, the accuracy of the same steps. Otherwise it is empty, as is `guesses`. */
  accuracies: is.optional(is.numbers, []),
  heldOut: is.list(
    is.object({ step, loss: is.number, accuracy: is.optional(is.number), byLinks: is.optional(linksShape) }),
  ),
  /** Per block, on one fixed batch, at evenly spaced steps from 0. The similarity is that of the block's output. */
  profiles: is.list(is.object({ step, ...is.each(is.numbers, "weightGradient", "tokenSimilarity") })),
  monitors: is.optional(is.list(monitor), []),
  samples: is.list(is.object({ step, text: is.text })),
  guesses: is.optional(is.list(is.object({ step, ...guessesShape })), []),
  /** At the steps of the profiles, and at the last. Empty unless the run has `wiringCalls`. */
  learnedWiring: is.optional(is.list(wiringRecord), []),
});
export type Records = is.TypeOf<typeof records>;

const standing = is.object({
  /** By the steps taken so far. */
  verdict: is.verdict,
  finalLoss: is.number,
  /** The step that reached NaN or infinity, and so ended the run. */
  overflowStep: is.nullable(is.number),
  ...stuckShape,
});
export type Standing = is.TypeOf<typeof standing>;

/** Up to step `until`, the rate followed the schedule of a run of so many `steps`. */
const plan = is.object(is.each(is.number, "steps", "until"));
export type Plan = is.TypeOf<typeof plan>;

const run = is.object({
  ...records.entries,
  ...standing.entries,
  placement: is.placement,
  /** Only where the wiring calls `learned` or `blend`. */
  wiringCalls: is.optional(wiringCalls),
  /** On this run's own held-out windows. NaN for a task. */
  letterPairLoss: is.optional(is.number),
  /** Only where its steps were changed on the way, under a schedule that depends on them. */
  earlierPlans: is.optional(is.list(plan)),
});
export type RunResult = is.TypeOf<typeof run>;

export const shape = is.object({
  ...is.each(is.number, "step", "letterFrequencyLoss", "vocab", "distinctCharacters"),
  finished: is.boolean(),
  /** How verdicts are reached, in words. */
  rule: is.text,
  /** In the order of the `runs` option. */
  runs: is.list(run),
});
export type Result = is.TypeOf<typeof shape>;
