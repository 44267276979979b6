import {
  byLayer,
  type Frame,
  formatNumber,
  formatTick,
  type LineChart,
  type Look,
  last,
  layerAxis,
  lineChart,
  type Series,
  withLooks,
} from "../../kit/charts/index.ts";
import type { Figure, Panel } from "../../kit/index.ts";
import { codeOfCalls } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf, type WithField } from "../../kit/result-field.ts";
import { callsOf, type Result } from "./compute.ts";
import type { Settings } from "./options.ts";
import { errorStory, formatError, lostStory } from "./story.ts";

type Run = WithField<Result["runs"][number]> & Look;

const COLUMNS = {
  error: "error",
  inputOnlyError: "error, input only",
  lostUpdates: "lost updates",
  largest: "largest element",
} as const;

function errorSeries({ label, style, field, overflowLayer }: Run): Series[] {
  return [
    { label, style, ...byLayer(field.at("error")), overflowAt: overflowLayer },
    {
      label: `${label}, input only`,
      style: { colour: style.colour, dash: "1 3", width: 1.25 },
      ...byLayer(field.at("inputOnlyError")),
    },
  ];
}

const hasMeans = ({ meanLostUpdates }: Run) => meanLostUpdates.every(({ first, last }) => last > first);

/** Each layer faintly, under the means over neighbouring layers, if there are layers enough for those. */
function lostSeries(run: Run): Series[] {
  const { label, style, lostUpdates, meanLostUpdates } = run;
  if (!hasMeans(run)) return [{ label, style, y: lostUpdates }];
  const x = meanLostUpdates.map(({ first, last }) => (first + last) / 2);
  return [
    { label: "", style: { colour: style.colour, width: 1, opacity: 0.25 }, y: lostUpdates },
    { label, style, x, y: meanLostUpdates.map(({ mean }) => mean) },
  ];
}

export function present(result: Result, settings: Settings): Figure {
  const { layers, format } = settings;
  const runs = withLooks(fieldOf(result).at("runs").entries());
  const formatMax = runs[0]?.formatMax ?? Number.NaN;
  const errors = runs.map((run) => errorStory(run, format)).join(" ");
  const lost = lostStory(runs);
  // The other formats reach 10³⁸, which would flatten the lines for nothing.
  const showsRange = format === "fp16" || runs.some(({ overflowLayer }) => overflowLayer !== null);
  const ranAtAll = runs.some(({ meanLostUpdates }) => meanLostUpdates.length > 0);
  const peaks = runs.map(
    ({ label, largest }) => `${label} ${formatNumber(Math.max(...largest.filter(Number.isFinite)))}`,
  );

  const chartOf = (chart: Omit<LineChart, "x">) => (frame: Frame) =>
    lineChart(frame, { x: layerAxis(layers), ...chart });
  const errorPanel: Panel = {
    title: `Distance from the f64 run, with the stream in ${format}`,
    summary: `Relative error by layer, each beside a control in which only the input is rounded. ${errors}`,
    draw: chartOf({ y: { label: "Relative error", log: true }, series: runs.flatMap(errorSeries) }),
  };
  const lower = { span: showsRange && ranAtAll ? "half" : "full", height: 190 } as const;
  const lostPanel: Panel = {
    ...lower,
    title: "Updates that are rounded away",
    summary: `The share of elements that each layer left unchanged. ${lost || errors}`,
    draw: chartOf({
      y: {
        label: `Elements unchanged${runs.some(hasMeans) ? ": each layer, and local means" : ""}`,
        min: 0,
        format: (share) => `${formatTick(100 * share)}%`,
      },
      series: runs.flatMap(lostSeries),
    }),
  };
  const rangePanel: Panel = {
    ...lower,
    title: `Room before ${format} overflows`,
    summary: `The largest element by layer, against ${format}'s ${formatTick(formatMax)}. Peaks: ${peaks.join(", ")}.`,
    draw: chartOf({
      y: { label: "Largest element in f64", log: true },
      series: runs.map(({ label, style, field }) => ({ label, style, ...byLayer(field.at("largest")) })),
      points: runs.flatMap(({ overflowLayer: x, style }) => (x === null ? [] : [{ x, y: formatMax, style }])),
      rules: [{ y: formatMax, label: `${format} limit` }],
    }),
  };

  return {
    panels: [errorPanel, ...(ranAtAll ? [lostPanel] : []), ...(showsRange ? [rangePanel] : [])],
    facts: runs.map(({ label, style, error, overflowLayer, field }) => ({
      label: `${label} error`,
      style,
      value: overflowLayer === null ? formatError(last(error)) : `overflowed at layer ${overflowLayer}`,
      field: field.at("error").last(),
      tolerance: "5%",
    })),
    caption: [errors, lost, `Each tanh layer computes in f64; only the stream between layers is rounded to ${format}.`]
      .filter(Boolean)
      .join(" "),
    table: () => {
      const names = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
      return tableOf(
        ["Layer", ...runs.flatMap(({ label }) => names.map((name) => `${label}: ${COLUMNS[name]}`))],
        Array.from({ length: layers + 1 }, (_, layer) => [
          layer,
          ...runs.flatMap(({ field }) => names.map((name) => field.at(name).along("Layer", layer))),
        ]),
      );
    },
    code: () => codeOfCalls(callsOf(settings), ...Object.keys(COLUMNS), "overflowLayer"),
  };
}
