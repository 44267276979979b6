// Draws what Xiong et al. 2020 predict. Only a run with a `paperModel` meets their assumptions.
import { xiong } from "normlab";
import {
  bandMark,
  colours,
  formatFixed,
  layerAxis,
  lineChart,
  plural,
  referenceStyle,
  type Series,
} from "../../kit/charts/index.ts";
import type { Panel } from "../../kit/index.ts";
import { type LabelledRun, layerPanel, layerSeries } from "../../kit/profiles/layer-figure.ts";
import type { Run } from "../../kit/profiles/run.ts";
import type { Fit } from "./compute.ts";

export const PAPER_SETUP =
  "This is the simplified model of Xiong et al. 2020: one unmasked head that attends evenly, square matrices and random inputs.";

const lowerBound = (layer: number) => xiong.meanSquareBounds(layer).low;
const upperBound = (layer: number) => xiong.meanSquareBounds(layer).high;

export function lemmaVerdict(runs: LabelledRun[]): string {
  const run = runs.find(({ paperModel }) => paperModel === "Pre-LN");
  if (!run) return "Lemma 2's band is for plain pre-norm, so it is not drawn.";
  const claim = `Lemma 2 predicts an expected mean square between 1 + l/2 and 1 + 3l/2 for pre-norm after l blocks`;
  if (run.seeds === 1) return `${claim}; one seed cannot test an expectation.`;
  const outside = xiong.layersOutsideBounds(run);
  const end = formatFixed(run.mean.meanSquare.at(-1) ?? Number.NaN, 1);
  return outside.length
    ? `${claim}. It ends at ${end}, and is over three standard errors outside that band at ${plural(outside.length, "layer")}.`
    : `${claim}. It ends at ${end}, and is within three standard errors of that band at every layer.`;
}

export function lemmaPanel(runs: LabelledRun[]): Panel {
  const panel = layerPanel(runs, "meanSquare", false);
  const run = runs.find(({ paperModel }) => paperModel === "Pre-LN");
  if (!run) return panel;
  const layers = run.mean.meanSquare.map((_, layer) => layer);
  const bounds = [
    { label: "Predicted max", style: referenceStyle, y: layers.map(upperBound) },
    { label: "Predicted min", style: referenceStyle, y: layers.map(lowerBound) },
  ];
  const band = layers.map((x) => ({ x, low: lowerBound(x), high: upperBound(x) }));
  return {
    ...panel,
    title: `${panel.title}, and Lemma 2's prediction`,
    summary: `${panel.summary} ${lemmaVerdict(runs)}`,
    draw: (frame) =>
      lineChart(frame, {
        x: layerAxis(run.layers),
        y: { label: "Mean square", min: 0 },
        series: [...bounds, ...layerSeries(runs, "meanSquare")],
        marks: (plane) => plane.clipped(bandMark(plane, band, colours.muted, 0.08)),
      }),
  };
}

/** Theorem 1 gives a slope but no constant, so its line is drawn through the middle of the fitted one. */
export function theoremLine(runs: Run[], fit: Fit): Series | undefined {
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first?.paperModel || !last || runs.some(({ paperModel }) => paperModel !== first.paperModel)) return undefined;
  const slope = xiong.gradientSlope[first.paperModel];
  const middle = Math.sqrt(first.layers * last.layers);
  const x = runs.map(({ layers }) => layers);
  const y = x.map((layers) => fit.coefficient * middle ** fit.slope * (layers / middle) ** slope);
  return { label: `Prediction: ${slope === 0 ? "level" : "1/√L"}`, style: referenceStyle, x, y };
}
