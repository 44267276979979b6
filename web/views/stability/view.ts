import { css } from "lit";
import { type Computation, defineView, is } from "../../kit/index.ts";
import { guessesShape } from "../../kit/training/guesses.ts";
import { transportStyles } from "../../kit/training/transport.ts";
import { uses } from "./axes.ts";
import { compute, cost } from "./compute.ts";
import { controllerOf } from "./modes.ts";
import { isStudy, options } from "./options.ts";
import { present } from "./present.ts";
import * as study from "./study/compute.ts";
import { present as presentStudy, progressShape, studyShape } from "./study/present.ts";

const ownStyles = css`
  .study-files { margin-top: 10px; }
  @media print { .study-files { display: none; } }
  [data-cell] { cursor: pointer; outline: none; }
  [data-cell]:hover .ring { stroke-opacity: 0.6; }
  [data-cell]:focus-visible .ring { stroke-opacity: 1; stroke-width: 3; stroke-dasharray: 4 2; }
`;

const scores = is.each(
  is.number,
  "index",
  "panel",
  "learningRate",
  "value",
  "finalLoss",
  "heldOutLoss",
  "letterFrequencyLoss",
);
const cell = is.object({
  placement: is.placement,
  ...scores,
  verdict: is.verdict,
  rule: is.text,
  losses: is.numbers,
  column: is.optional(is.object({ value: is.number })),
  ...is.each(is.optional(is.number), "letterPairLoss", "finalAccuracy"),
  accuracies: is.optional(is.numbers),
  guesses: is.optional(is.object(guessesShape)),
});
const rate = is.object(is.each(is.number, "learningRate", "mean", "min", "max"));
const workingRange = is.nullable(is.object({ from: is.number, to: is.number }));
const ranking = is.list(is.object({ panel: is.number, rates: is.list(rate), best: is.nullable(rate), workingRange }));
const comparison = is.nullable(is.object({ ranking, summary: is.text }));

export default defineView({
  title: "Where training stops working",
  description:
    "A grid of short training runs per placement, over the learning rate and depth, or any two numeric options; or each placement at its own best rate, over several seeds, as a comparison, a league table or a study.",
  options,
  styles: [transportStyles, ownStyles],
  cost: (settings, lab) => (isStudy(settings) ? study.cost : cost)(settings, lab),
  compute: (settings, computation: Computation<study.Result>): Promise<study.Result> =>
    isStudy(settings) ? study.compute(settings, computation) : compute(settings, computation),
  shape: is.object({
    cells: is.list(cell),
    finished: is.boolean(),
    comparison,
    stepSeconds: is.optional(is.numbers),
    study: is.optional(studyShape),
    progress: is.optional(progressShape),
  }),
  present: (result, settings, change) =>
    result.study ? presentStudy(result.study, settings) : present(result, settings, change),
  controller: controllerOf,
  uses,
  waitsForClick: ({ autoplay }) => !autoplay,
  linkLeavesOut:
    "It holds the settings, not the result, so the runs have to be trained again. The HTML and JSON files hold both.",
});
