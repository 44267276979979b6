// One monitor of every run: over all steps as a map or as lines, and at the scrubber's step as one chart.

import { extent, range } from "d3-array";
import {
  type Axis,
  byLayer,
  colours,
  drawable,
  type Frame,
  formatCount,
  formatNumber,
  type Look,
  lineChart,
  type Series,
} from "../../kit/charts/index.ts";
import type { Panel } from "../../kit/index.ts";
import type { WithField } from "../../kit/result-field.ts";
import { stepAxis } from "../../kit/training/loss-chart.ts";
import { type Scrubber, withCursor } from "../../kit/training/scrubber.ts";
import { MONITORS, rangeOf, sharedScale, type Track, trackOf } from "./monitors.ts";
import { raceSteps, type Settings } from "./options.ts";
import { recordAt } from "./records.ts";
import type { RunResult } from "./result.ts";
import { stepMap } from "./step-map.ts";

const MAX_LINES = 12;

type Tracked = Track & Look;

function atTheEnds({ firstLayer }: Track, values: readonly number[] = []): string {
  const [first, last] = [1 - firstLayer, -1].map((index) => formatNumber(values.at(index) ?? Number.NaN, 3));
  return `${first} in the first block and ${last} in the last`;
}

/** A map can show a value beyond its scale in the last colour, but a line would vanish. So its axis gives way. */
function withRoomFor(series: readonly Series[], y: Axis): Axis {
  const values = series.flatMap((line) => Array.from(line.y)).filter((value) => drawable(value, y));
  const [low = Number.NaN, high = Number.NaN] = extent(values);
  return { ...y, min: low < (y.min ?? low) ? undefined : y.min, max: high > (y.max ?? high) ? undefined : y.max };
}

function map(frame: Frame, { records, firstLayer, fieldAt }: Track, x: Axis, colour: Axis, scrubber: Scrubber) {
  const cellAt = (step: number, row: number) => fieldAt(step).along("Layer", row, firstLayer + row);
  return stepMap(frame, { records, x, y: { label: "Layer", first: firstLayer }, colour, fieldAt: cellAt }, scrubber);
}

/** The first block in the run's colour, the last in ink, and some of the others faintly. */
function lines(frame: Frame, { records, firstLayer, style, fieldAt }: Tracked, x: Axis, y: Axis, scrubber: Scrubber) {
  const last = firstLayer + (records[0]?.values.length ?? 0) - 1;
  const between = range(2, last, Math.ceil(last / MAX_LINES));
  const series = [...new Set([...between, last, 1])].map((layer): Series => {
    const isEnd = layer === 1 || layer === last;
    return {
      label: `Layer ${layer}`,
      endLabel: isEnd ? `Layer ${layer}` : "",
      style: isEnd
        ? { colour: layer === 1 ? style.colour : colours.text, width: layer === 1 ? 2 : 1.25 }
        : { colour: style.colour, width: 1, opacity: 0.3 },
      x: records.map(({ step }) => step),
      y: records.map(({ values }) => values[layer - firstLayer] ?? Number.NaN),
      fieldAt: (index) => fieldAt(records[index]?.step ?? 0).at(layer - firstLayer),
    };
  });
  return withCursor(lineChart(frame, { x, y: withRoomFor(series, y), series }), scrubber);
}

function statePanel(tracks: readonly Tracked[], y: Axis, subject: string, { step }: Scrubber): Panel {
  const states = tracks.flatMap((track) => {
    const record = recordAt(track.records, step);
    // A run that has ended early is shown as it ended.
    const label = record?.step === step ? track.label : `${track.label} (step ${record?.step})`;
    return record ? { ...track, label, values: record.values, field: track.fieldAt(record.step) } : [];
  });
  const series = states.map(({ label, style, firstLayer, values, field }): Series => {
    return { label, style, dots: values.length <= 24, ...byLayer(field, firstLayer) };
  });
  return {
    title: `${subject}, at step ${formatCount(step)}`,
    summary: `${states.map((state) => `${state.label}: ${atTheEnds(state, state.values)}`).join("; ")}.`,
    height: 220,
    holdsAxis: false,
    draw: (frame) => lineChart(frame, { x: { label: "Layer", integer: true }, y: withRoomFor(series, y), series }),
  };
}

export function monitorPanels(
  runs: readonly (WithField<RunResult> & Look)[],
  settings: Settings,
  scrubber: Scrubber,
): Panel[] {
  const { heatMap: name, monitorAs } = settings;
  if (name === "none" || name === "wiring") return [];
  const { subject } = MONITORS[name];
  const tracks = runs.map((run): Tracked => {
    const track = trackOf(run, name);
    return { label: track.isOfAllStreams ? `${run.label}, all streams` : run.label, style: run.style, ...track };
  });
  const scale = sharedScale(tracks, name);
  const x = stepAxis(raceSteps(settings), settings.logSteps);

  const overSteps = tracks.map((track): Panel => {
    const latest = track.records.at(-1);
    const remark = !latest
      ? " (not recorded)"
      : scale.log && rangeOf(track).high > (scale.max ?? 0)
        ? " (peaks above the scale)"
        : "";
    return {
      title: track.label + remark,
      summary: `${subject}, by step${latest ? `. At step ${latest.step} it is ${atTheEnds(track, latest.values)}` : ", was not recorded"}.`,
      span: runs.length === 1 ? "full" : runs.length % 3 === 0 || runs.length === 5 ? "third" : "half",
      height: monitorAs === "map" ? 170 : 200,
      holdsAxis: false,
      draw: (frame) => (monitorAs === "map" ? map : lines)(frame, track, x, scale, scrubber),
    };
  });
  return tracks.some(({ records }) => records.length > 0)
    ? [...overSteps, statePanel(tracks, scale, subject, scrubber)]
    : overSteps;
}
