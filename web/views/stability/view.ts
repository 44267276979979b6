import { css } from "lit";
import { type Computation, defineView } from "../../kit/index.ts";
import { transportStyles } from "../../kit/training/transport.ts";
import { uses } from "./axes.ts";
import { compute, cost } from "./compute.ts";
import { controllerOf } from "./modes.ts";
import { isStudy, options } from "./options.ts";
import { present } from "./present.ts";
import type { Result } from "./result.ts";
import { shape } from "./result.ts";
import * as study from "./study/compute.ts";
import { present as presentStudy } from "./study/present.ts";

const ownStyles = css`
  .study-files { margin-top: 10px; }
  @media print { .study-files { display: none; } }
  [data-cell] { cursor: pointer; outline: none; }
  [data-cell]:hover .ring { stroke-opacity: 0.6; }
  [data-cell]:focus-visible .ring { stroke-opacity: 1; stroke-width: 3; stroke-dasharray: 4 2; }
`;

export default defineView({
  title: "Where training stops working",
  description:
    "A grid of short training runs per placement, over the learning rate and depth, or any two numeric options; or each placement at its own best rate, over several seeds, as a comparison, a league table or a study.",
  options,
  styles: [transportStyles, ownStyles],
  cost: (settings, lab) => (isStudy(settings) ? study.cost : cost)(settings, lab),
  compute: (settings, computation: Computation<Result>): Promise<Result> =>
    isStudy(settings) ? study.compute(settings, computation) : compute(settings, computation),
  shape,
  present: (result, settings, change) =>
    result.study ? presentStudy(result.study, settings) : present(result, settings, change),
  controller: controllerOf,
  uses,
  waitsForClick: ({ autoplay }) => !autoplay,
  linkLeavesOut:
    "It holds the settings, not the result, so the runs have to be trained again. The HTML and JSON files hold both.",
});
