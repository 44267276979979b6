// What a mean hides: single tokens, and single channels.
import { sum } from "d3-array";
import {
  colours,
  lineChart,
  type Marks,
  type Plane,
  referenceStyle,
  type Series,
  textMark,
  withHalo,
} from "../../kit/charts/index.ts";
import type { Panel } from "../../kit/index.ts";
import { layerAxis, type Shown, sharedAxis, spanOf } from "./lines.ts";
import * as story from "./story.ts";

const RANKS = [
  ["Largest", undefined],
  ["Second", "7 4"],
  ["Third", "2 3"],
] as const;

/** The second is for a model that has the first. */
const FIRST_TOKEN_COLOURS = [colours["series-5"], colours["series-8"]];

export function medianPanels(models: Shown[], log: boolean): Panel[] {
  const seriesOf = ({ style: { colour }, trained: { profile } }: Shown): Series[] => [
    {
      label: "First token",
      style: { colour: FIRST_TOKEN_COLOURS.find((each) => each !== colour) as string, dash: "7 4" },
      y: profile.firstStream ?? [],
    },
    { label: "Mean", style: { colour }, y: profile.stream },
    { label: "Median token", style: { colour: colours.muted, width: 1.25 }, y: profile.medianStream ?? [], dots: true },
  ];
  const y = sharedAxis("Magnitude", models.flatMap(seriesOf), log);
  // The three often meet at the last layer, so their labels follow how they run before it.
  const ranked = (line: Series) => ({ ...line, rank: -sum(Array.from(line.y), Math.log) });
  return models.map((model) => ({
    title: `${model.name}: mean, median and first token`,
    summary: story.medianFinding(model),
    span: spanOf(models),
    draw: (frame) => lineChart(frame, { x: layerAxis([model]), y, series: seriesOf(model).map(ranked) }),
  }));
}

function peakLabel({ toX, toY }: Plane, model: Shown): Marks {
  const peak = story.peakOf(model);
  if (!peak) return null;
  const anchor = peak.layer > model.config.layers / 2 ? "end" : "start";
  const [x, y] = [toX(peak.layer), toY(Math.abs(peak.value)) - 9];
  return withHalo(textMark(`channel ${peak.channel}`, x, y, { anchor, colour: colours.text }));
}

export function channelPanels(models: Shown[], log: boolean): Panel[] {
  const seriesOf = ({ style: { colour }, trained: { profile } }: Shown): Series[] => [
    ...RANKS.map(([label, dash], rank) => ({
      label,
      style: { colour, dash, width: rank === 0 ? 2 : 1.25 },
      y: profile.largestChannels?.map((entries) => Math.abs(entries[rank]?.value ?? Number.NaN)) ?? [],
    })),
    { label: "Median entry", style: referenceStyle, y: profile.medianEntry ?? [] },
  ];
  const axis = sharedAxis("Size of an entry", models.flatMap(seriesOf), log);
  // The label above the peak needs room.
  const y = { ...axis, max: log ? 2 * axis.max : axis.max };
  return models.map((model) => ({
    title: `${model.name}: the three largest channels`,
    summary: story.channelFinding(model),
    span: spanOf(models),
    draw: (frame) =>
      lineChart(frame, {
        x: layerAxis([model]),
        y,
        series: seriesOf(model),
        marks: (plane) => peakLabel(plane, model),
      }),
  }));
}
