import { findings } from "normlab";
import {
  byLayer,
  first,
  formatFixed,
  type Look,
  last,
  layerAxis,
  lineChart,
  plural,
  withLooks,
} from "../../kit/charts/index.ts";
import type { Figure } from "../../kit/index.ts";
import { codeOfCalls, matrixFacts } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf } from "../../kit/result-field.ts";
import { callsOf, type Result } from "./compute.ts";
import type { Settings } from "./options.ts";

type Run = Result["runs"][number] & Look;

const PRINTED = { textbook: ["magnitudes", "afterFinalNorm"], transformer: ["mean.stream", "mean.outputMagnitude"] };

const end = (run: Run) => last(run.magnitudes);

function story(run: Run): string {
  const [from, to, trend] = [first(run.magnitudes), end(run), findings.streamTrend(run)];
  if (trend === "overflowed") return `${run.label} overflowed at layer ${run.overflowLayer}.`;
  if (trend === "held")
    return `${run.label} holds the stream at ${formatFixed(to)}, about √d, from the first layer on.`;
  if (trend === "level") return `${run.label} ends about where it began, at ${formatFixed(to)}.`;
  const ratio = Math.max(to / from, from / to);
  const factor =
    Number.isFinite(ratio) && !findings.sameMagnitude(from, 1) ? `, by a factor of ${formatFixed(ratio)}` : "";
  return `${run.label} ${trend} from ${formatFixed(from)} to ${formatFixed(to)}${factor}.`;
}

export function present(result: Result, settings: Settings): Figure {
  const runs = withLooks(fieldOf(result).at("runs").entries());
  const sqrtWidth = runs[0]?.sqrtWidth ?? Number.NaN;
  const stories = runs.map(story).join(" ");
  const rescaled = runs.filter(
    (run) => run.overflowLayer === null && !findings.sameMagnitude(run.afterFinalNorm, end(run)),
  );
  const finalNorm = rescaled[0]
    ? ` A final norm (the ring) takes ${formatFixed(end(rescaled[0]))} to ${formatFixed(rescaled[0].afterFinalNorm)}.`
    : "";
  const stack = settings.stack === "textbook" ? "tanh layer" : "transformer block";

  return {
    panels: [
      {
        title: `The residual stream through ${plural(settings.layers, stack)}`,
        summary: `Magnitude by layer, beside √d = ${formatFixed(sqrtWidth)}. ${stories}`,
        draw: (frame) =>
          lineChart(frame, {
            x: layerAxis(settings.layers),
            y: { label: "Magnitude", log: settings.log, min: 0 },
            series: runs.map((run) => ({
              label: run.label,
              endLabel: `${run.label} ${formatFixed(end(run))}`,
              style: run.style,
              ...byLayer(run.field.at("magnitudes")),
              overflowAt: run.overflowLayer,
            })),
            rules: [{ y: sqrtWidth, label: `√d = ${formatFixed(sqrtWidth)}` }],
            points: rescaled.map(({ afterFinalNorm, style }, index) => ({
              x: settings.layers,
              y: afterFinalNorm,
              style,
              label: index === 0 ? "final norm" : "",
            })),
          }),
      },
    ],
    caption: `${stories}${finalNorm} Magnitude is the mean length of a token's vector.`,
    facts: matrixFacts(result.inputDescription),
    table: () =>
      tableOf(
        ["Layer", ...runs.map((run) => run.label)],
        [
          ...Array.from({ length: settings.layers + 1 }, (_, layer) => [
            layer,
            ...runs.map(({ field }) => field.at("magnitudes").along("Layer", layer)),
          ]),
          ["after any final norm", ...runs.map(({ field }) => field.at("afterFinalNorm"))],
        ],
      ),
    code: () => codeOfCalls(callsOf(settings), ...PRINTED[settings.stack]),
  };
}
