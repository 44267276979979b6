import { findings, type Placement } from "normlab";
import {
  banded,
  byLayer,
  describePlacements,
  first,
  formatFixed,
  formatNumber,
  type Look,
  last,
  layerAxis,
  lineChart,
  plural,
  type Series,
  sentences,
} from "../charts/index.ts";
import type { Fact, Panel, Table } from "../index.ts";
import { tableOf } from "../numbers-shown.ts";
import { type Field, fieldOf, type WithField } from "../result-field.ts";
import type { Run } from "./run.ts";
import { allStreamsNote, streamGradientField } from "./stream-gradient.ts";
import { MEASURED } from "./trial.ts";
import { withPlacement } from "./trials.ts";

export type LabelledRun = WithField<Run> & Look;
type Measure = (typeof MEASURED)[number];

const CHARTS: Record<Measure, { title: string; axis: string; perBlock?: true }> = {
  weightGradient: { title: "Gradient of each block's weights", axis: "Size", perBlock: true },
  downGradient: { title: "Gradient of each block's last matrix", axis: "Size", perBlock: true },
  streamGradient: { title: "Gradient flowing through the stream", axis: "Size" },
  stream: { title: "Size of the stream", axis: "Magnitude" },
  meanSquare: { title: "Mean square of the stream", axis: "Mean square" },
  tokenSimilarity: { title: "How alike the tokens are", axis: "Mean cosine" },
};

export const PANEL_HEIGHT = 240;

const ends = (values: number[], digits: number) =>
  [first(values), last(values)].map((end) => formatNumber(end, digits));

function overflowStory({ label, overflowLayer }: LabelledRun): string | undefined {
  return overflowLayer === null ? undefined : `${label} overflowed at layer ${overflowLayer}.`;
}

/** The runs that have begun, in the order of `placements` and with their looks. */
export function labelRuns(
  result: { runs: Run[] },
  placements: readonly Placement[],
  looks = describePlacements(placements),
) {
  const runs = fieldOf(result).at("runs").entries();
  return placements.flatMap((placement, index) =>
    withPlacement(runs, placement).map((run): LabelledRun => ({ ...run, ...(looks[index] as Look) })),
  );
}

const firstLayerOf = (measure: Measure) => (CHARTS[measure].perBlock ? 1 : 0);

/** The field that a run's chart and table show for a measure. */
function shownField(run: LabelledRun, part: "mean" | "std", measure: Measure) {
  return run.field.at(part).at(measure === "streamGradient" ? streamGradientField(run.mean) : measure) as Field<
    number[]
  >;
}

export function layerSeries(runs: LabelledRun[], measure: Measure): Series[] {
  return runs.map((run) => {
    const [mean, std] = [shownField(run, "mean", measure), shownField(run, "std", measure)];
    return {
      label: measure === "streamGradient" && run.mean.allStreamsGradient ? `${run.label}, all streams` : run.label,
      style: run.style,
      ...banded(mean.value ?? [], std.value ?? []),
      ...byLayer(mean, firstLayerOf(measure)),
      overflowAt: run.overflowLayer,
    };
  });
}

export function layerPanel(runs: LabelledRun[], measure: Measure, log: boolean): Panel {
  const { title, axis } = CHARTS[measure];
  const course = (run: LabelledRun) => {
    const values = shownField(run, "mean", measure).value ?? [];
    const [from, to] = ends(values, 3);
    const words = values.every(Number.isNaN) ? "is undefined" : `goes from ${from} to ${to}`;
    return overflowStory(run) ?? `${run.label} ${words}.`;
  };
  const range =
    measure === "tokenSimilarity" ? similarityRange(runs.flatMap((run) => run.mean[measure])) : { log, min: 0 };
  return {
    title,
    summary: `${axis} from the first layer to the last. ${runs.map(course).join(" ")}`,
    span: "half",
    height: PANEL_HEIGHT,
    draw: (frame) =>
      lineChart(frame, {
        x: layerAxis(runs[0]?.layers),
        y: { label: axis, ...range },
        series: layerSeries(runs, measure),
      }),
  };
}

/** 0 to 1, with a little room so that a line along either end is not cut off. */
export function similarityRange(cosines: number[]) {
  return { min: Math.min(-0.02, ...cosines.filter((cosine) => cosine < 0)), max: 1.02 };
}

function gradientStory(run: Run): string {
  const [from, to] = ends(run.mean.weightGradient, 2);
  const trend = findings.gradientTrend(run);
  if (trend === "overflowed") return trend;
  if (run.layers === 1) return `is ${from}`;
  if (trend === "level") return `is much the same in the first block (${from}) and the last (${to})`;
  if (trend === "noise") return `is ${from} in the first block and ${to} in the last, a gap within the seeds' noise`;
  return `${trend} from ${from} in the first block to ${to} in the last`;
}

function similarityStory(run: Run): string {
  const similarity = last(run.mean.tokenSimilarity);
  if (Number.isNaN(similarity)) return "token similarity is undefined";
  const value = formatFixed(similarity);
  return findings.tokensCollapsed(run.mean)
    ? `the tokens collapse onto one direction (similarity ${value})`
    : `the tokens end with a similarity of ${value}`;
}

export function layerStory(run: LabelledRun): string {
  const story = `${run.label}: the weights' gradient ${gradientStory(run)}, and ${similarityStory(run)}.`;
  return overflowStory(run) ?? sentences(story, run.mean.allStreamsGradient && allStreamsNote(run.label));
}

export function bandsNote(runs: Run[]): string {
  const seeds = Math.min(...runs.map((run) => run.seeds));
  return seeds > 1
    ? `Measured at initialisation: the mean of ${plural(seeds, "seed")}, with a band of one standard deviation.`
    : "Measured at initialisation, on one seed.";
}

export const UPDATE_NOTE = "The first update is how far one small Adam step moves the logits.";

export function updateFacts(runs: LabelledRun[]): Fact[] {
  return runs.map(({ label, style, mean, overflowLayer, field }) => ({
    label: `${label}, first update`,
    value: overflowLayer === null ? formatNumber(mean.updateSize, 2) : "overflowed",
    style,
    field: field.at("mean").at("updateSize"),
    tolerance: "5%",
  }));
}

export function layerTable(runs: LabelledRun[]): Table {
  const cells = (run: LabelledRun, layer: number) =>
    MEASURED.flatMap((measure) =>
      (["mean", "std"] as const).map((part) =>
        shownField(run, part, measure).along("Layer", layer - firstLayerOf(measure), layer),
      ),
    );
  return tableOf(
    ["Placement", "Layer", ...MEASURED.flatMap((measure) => [measure, `${measure} std`])],
    runs.flatMap((run) => run.mean.stream.map((_, layer) => [run.label, layer, ...cells(run, layer)])),
  );
}
