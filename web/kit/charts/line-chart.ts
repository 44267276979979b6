import { least } from "d3-array";
import { render, svg } from "lit";
import type { Field } from "../result-field.ts";
import { type Axis, drawable, type ResolvedAxis, resolveX, resolveY } from "./axes.ts";
import { formatNumber } from "./format.ts";
import { directLabels } from "./line-labels.ts";
import { bandMark, dotMarks, lineMark, ruleMark, textMark, withHalo } from "./marks.ts";
import { addOverflowMarks, type Overflow } from "./overflow-marks.ts";
import { type Chart, type Marks, type Plane, plot } from "./plot.ts";
import { addReadout, overlay } from "./readout.ts";
import { colours, type Frame, type SeriesStyle } from "./theme.ts";

export interface Series extends Overflow {
  /** Written at the line's end, clear of other labels. With "" the line has no label and no readout. */
  label: string;
  /** Longer words for the line's end only, such as its last value. */
  endLabel?: string;
  /** Where lines end together, the label of the lowest rank is at the top. */
  rank?: number;
  style: SeriesStyle;
  /** NaN leaves a gap. */
  y: ArrayLike<number>;
  /** The field that `y[index]` was read from. Without it, an assignment cannot ask for a point. */
  fieldAt?(index: number): Field<number> | undefined;
  /** 0, 1, 2 and so on unless given. */
  x?: ArrayLike<number>;
  /** A band around the line. */
  low?: ArrayLike<number>;
  high?: ArrayLike<number>;
  /** Marks each point. A line of one point is always marked. */
  dots?: boolean;
}

export interface LineChart {
  x: Axis;
  y: Axis;
  series: readonly Series[];
  /** Labelled horizontal lines, such as √d. */
  rules?: readonly { y: number; label: string }[];
  /** Single values, drawn as rings, that the axes make room for. */
  points?: readonly { x: number; y: number; style: SeriesStyle; label?: string }[];
  /** Drawn over the lines. */
  marks?(plane: Plane): Marks;
}

const RULE_STYLE: SeriesStyle = { colour: colours.muted, width: 1 };

type Point = { x: number; y: number; low: number; high: number };
type Line = Series & { points: Point[]; visible: Point[] };

function toLine(series: Series, chart: LineChart): Line {
  const shown = (value: number | undefined) => (drawable(value, chart.y) ? value : Number.NaN);
  const points = Array.from(series.y, (y, index) => ({
    x: series.x?.[index] ?? index,
    y: shown(y),
    low: series.low?.[index] ?? Number.NaN,
    high: shown(series.high?.[index]),
  })).filter(({ x }) => drawable(x, chart.x));
  return { ...series, points, visible: points.filter(({ y }) => !Number.isNaN(y)) };
}

function lineMarks(plane: Plane, { points, visible, style, dots, low }: Line, y: ResolvedAxis): Marks {
  // A band that reaches zero runs off the bottom of a log axis.
  const floored = (point: Point) => ({ ...point, low: Math.max(point.low, y.domain[0]) });
  return [
    low ? bandMark(plane, points.map(floored), style.colour, 0.14) : null,
    lineMark(plane, points, style),
    dots || visible.length === 1 ? dotMarks(plane, visible, style) : null,
  ];
}

function addLineReadout(chart: Chart, lines: Line[], x: ResolvedAxis, quantity: string): void {
  const { toX, toY, top, bottom } = chart.plane;
  const named = lines.filter(({ label, points }) => label && points.length);
  if (!named.length) return;
  addReadout(chart, (pointerX, pointerY) => {
    const distance = (point: Point) => Math.abs(toX(point.x) - pointerX);
    const nearest = (points: Point[]) => points.reduce((best, next) => (distance(next) < distance(best) ? next : best));
    const at = nearest(named.map(({ points }) => nearest(points))).x;
    const hits = named.flatMap(({ points, label, style, y, x: xs, fieldAt }) => {
      const point = points.find((candidate) => candidate.x === at);
      const index = xs ? Array.from(xs).indexOf(at) : at;
      const value = y[index] ?? Number.NaN;
      if (!point) return [];
      const pointed = { value, label: `${quantity}: ${label}`, field: fieldAt?.(index) };
      return [{ label, colour: style.colour, value: formatNumber(value), y: toY(point.y), pointed }];
    });
    const dots = hits
      .filter(({ y }) => y >= top && y <= bottom)
      .map(({ y, colour }) => svg`<circle cx=${toX(at)} cy=${y} r="3.5" fill=${colour} />`);
    const marker = svg`<path d="M${toX(at)} ${top}V${bottom}" stroke=${colours.border} />${dots}`;
    const pointed = least(hits, ({ y }) => Math.abs(y - pointerY))?.pointed;
    return { x: toX(at), y: pointerY, title: `${x.label} ${x.format(at)}`, rows: hits, marker, pointed };
  });
}

export const layerAxis = (layers: number | undefined): Axis => ({ label: "Layer", integer: true, min: 0, max: layers });

/** A line of one value for each layer, of which the first is `firstLayer`. */
export function byLayer(list: Field<readonly number[]>, firstLayer = 0): Pick<Series, "x" | "y" | "fieldAt"> {
  const y = list.value ?? [];
  const x = y.map((_, index) => firstLayer + index);
  return { x, y, fieldAt: (index) => list.along("Layer", index, firstLayer + index) };
}

/** A line with a band of one standard deviation. */
export function banded(mean: number[], std: number[]): Pick<Series, "y" | "low" | "high"> {
  const shifted = (sign: number) => mean.map((value, index) => value + sign * (std[index] ?? Number.NaN));
  return { y: mean, low: shifted(-1), high: shifted(1) };
}

/** Directly labelled lines, with bands, reference rules, overflow marks and a readout under the pointer. */
export function lineChart(frame: Frame, spec: LineChart): Chart {
  const { rules = [], points: extra = [] } = spec;
  const lines = spec.series.map((series) => toLine(series, spec));
  const all = lines.flatMap(({ points }) => points);
  const rings = extra.filter((point) => drawable(point.x, spec.x) && drawable(point.y, spec.y));
  const lows = spec.y.log ? all.map(({ y, low }) => Math.max(low, y / 3)) : all.map(({ low }) => low);
  const heights = [...all.flatMap(({ y, high }) => [y, high]), ...lows, ...[...rules, ...rings].map(({ y }) => y)];
  const positions = [...all, ...rings].map((point) => point.x);
  const x = resolveX(frame, spec.x, positions);
  const y = resolveY(frame, spec.y, heights);
  const inRange = (mark: { y: number }) => mark.y >= y.domain[0] && mark.y <= y.domain[1];
  const clip = all.some((point) => point.y < y.domain[0] || Math.max(point.y, point.high || point.y) > y.domain[1]);

  const anyVisible = lines.some(({ visible }) => visible.length > 0);
  const labelled = [
    // A line that overflowed is named where it stopped, and a chart with nothing to draw says why.
    ...lines
      .filter(({ overflowAt }) => anyVisible && overflowAt == null)
      .map(({ label, endLabel = label, style, rank, visible }) => ({
        label: endLabel,
        style,
        rank,
        end: visible.at(-1),
        isLine: true,
      })),
    ...rules.filter(inRange).map(({ label, y }) => ({ label, style: RULE_STYLE, end: { y }, isLine: false })),
    ...rings.filter(inRange).map(({ label = "", style, y }) => ({ label, style, end: { y }, isLine: false })),
  ].filter(({ label }) => label);
  const labels = directLabels(frame, labelled);
  const empty = all.length > 0 && lines.every(({ visible, overflowAt }) => !visible.length && overflowAt == null);
  const allZero = spec.y.log && spec.series.some((series) => Array.from(series.y).includes(0));
  const whyEmpty = allZero ? "zero: off a log scale" : "undefined here";

  function marks(plane: Plane): Marks {
    const { toX, toY, left, right, top, bottom } = plane;
    const drawn = lines.map((line) => lineMarks(plane, line, y));
    const ring = ({ x, y, style }: (typeof rings)[number]) =>
      svg`<circle cx=${toX(x)} cy=${toY(y)} r="4" fill=${colours.background} stroke=${style.colour} stroke-width="1.5" />`;
    return [
      rules.filter(inRange).map(({ y }) => ruleMark(plane, y, 0.55)),
      clip ? plane.clipped(drawn) : drawn,
      rings.filter(inRange).map(ring),
      spec.marks?.(plane) ?? null,
      empty ? withHalo(textMark(whyEmpty, (left + right) / 2, (top + bottom) / 2, { colour: colours.text })) : null,
    ];
  }
  const chart = plot({ ...frame, height: labels.height }, { x, y, ...labels.margins, marks });
  render(labels.draw(chart.plane), overlay(chart));
  addOverflowMarks(chart, lines);
  addLineReadout(chart, lines, x, spec.y.label);
  return chart;
}
