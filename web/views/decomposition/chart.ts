import * as Plot from "@observablehq/plot";
import {
  addOverflowMarks,
  addReadout,
  axes,
  type Chart,
  colourScale,
  colours,
  drawable,
  type Frame,
  formatFixed,
  formatNumber,
  plot,
  resolveX,
  resolveY,
  spreadLabels,
  textWidth,
} from "../../kit/charts/index.ts";
import { type Band, type Bar, barStride, sum } from "./bars.ts";

const LABEL_HEIGHT = 14;

export interface StackedBars {
  layers: number;
  bands: Band[];
  bars: Bar[];
  totals: number[];
  yLabel: string;
  overflowLayer: number | null;
}

/** Positive parts pile up from zero, and negative ones hang below it. */
function stack({ layer, parts }: Bar) {
  const reached = { up: 0, down: 0 };
  return parts.map((value, band) => {
    const side = value < 0 ? "down" : "up";
    const from = reached[side];
    reached[side] += value;
    return { layer, band, from, to: reached[side] };
  });
}

/** The last bar's total, and as many of its bands as have room, always with the input. */
function endLabels({ bars, bands }: StackedBars, room: number) {
  const last = bars.at(-1);
  if (!last) return [];
  const every = Math.ceil(last.parts.length / Math.max(2, room - 2));
  const named = stack(last)
    .filter(({ band }) => band % every === 0)
    .map(({ band, from, to }) => ({
      y: (from + to) / 2,
      text: band === 0 ? `input ${formatFixed(to)}` : (bands[band]?.label ?? ""),
      strong: band === 0,
    }));
  return [...named, { y: last.total, text: `total ${formatFixed(last.total)}`, strong: true }];
}

function addBarReadout(chart: Chart, { bars, bands }: StackedBars): void {
  const [x, y] = [chart.scale("x"), chart.scale("y")];
  if (!x || !y || bars.length === 0) return;
  addReadout(chart, (pointerX, pointerY) => {
    const distance = (bar: Bar) => Math.abs(x.apply(bar.layer) - pointerX);
    const bar = bars.reduce((best, next) => (distance(next) < distance(best) ? next : best));
    const height: number = y.invert?.(pointerY);
    const band = stack(bar).find(({ from, to }) => (height - from) * (height - to) <= 0)?.band;
    const part = (index: number) => ({
      label: bands[index]?.label ?? "",
      value: bar.parts[index] ?? 0,
      field: bar.fields.parts[index],
    });
    const total = { label: "total", value: bar.total, field: bar.fields.total };
    const pointed = band === undefined ? total : part(band);
    const rows = [
      total,
      { label: "bars together", value: sum(bar.parts) },
      ...[...new Set([band ?? 0, 0])].map(part),
    ].map(({ label, value }) => ({ label, value: formatNumber(value) }));
    const title = bar.layer ? `After layer ${bar.layer}` : "The input";
    return { x: x.apply(bar.layer), y: pointerY, title, rows, pointed };
  });
}

export function stackedBars(frame: Frame, spec: StackedBars): Chart {
  const { layers, bands, bars, totals, overflowLayer } = spec;
  const stride = barStride(layers);
  const segments = bars.flatMap(stack).filter(({ to }) => drawable(to, {}));
  const heights = [0, ...totals, ...segments.map(({ to }) => to)];
  const x = resolveX(frame, { label: "Layer", integer: true, min: -0.6 * stride, max: layers + 0.6 * stride }, []);
  const lowest = Math.min(...segments.map(({ to }) => to));
  const y = resolveY(frame, { label: spec.yLabel, min: lowest < 0 ? undefined : 0 }, heights);
  const base = axes(x, y);
  const { ramp } = colourScale({ label: "" }, []);
  // Viridis without its darkest and lightest ends, which would vanish on one theme or the other.
  const fill = (band: number) =>
    band === 0 ? colours["series-5"] : ramp(0.25 + (0.65 * (band - 1)) / Math.max(bands.length - 2, 1));

  const [top, bottom] = [base.marginTop, frame.height - base.marginBottom];
  const scaleY = Plot.scale({ y: { type: "linear", domain: y.domain, range: [bottom, top] } });
  const labels = endLabels(spec, (bottom - top) / (LABEL_HEIGHT + 2)).filter((label) => drawable(label.y, {}));
  const placed = spreadLabels(
    labels.map((label) => ({ target: scaleY.apply(label.y), size: LABEL_HEIGHT })),
    top - LABEL_HEIGHT,
    bottom + LABEL_HEIGHT / 2,
  );
  const line = totals.map((total, layer) => [layer, drawable(total, {}) ? total : Number.NaN]);

  const chart = plot(frame, {
    ...base,
    marginRight: Math.max(16, ...labels.map(({ text }) => textWidth(text, 12, 600) + 8)),
    marks: [
      base.marks,
      Plot.rect(segments, {
        x1: ({ layer }) => layer - 0.4 * stride,
        x2: ({ layer }) => layer + 0.4 * stride,
        y1: "from",
        y2: "to",
        fill: { value: ({ band }) => fill(band), scale: null },
        stroke: colours.background,
        strokeWidth: 0.5,
        clip: true,
      }),
      lowest < 0 ? Plot.ruleY([0], { stroke: colours.muted }) : null,
      Plot.line(line, { stroke: colours.background, strokeWidth: 4, clip: true }),
      Plot.line(line, { stroke: colours.text, strokeWidth: 2, clip: true }),
      bars.length <= 25 ? Plot.dot(bars, { x: "layer", y: "total", r: 3, fill: colours.text, clip: true }) : null,
      labels.map(({ text, strong }, index) =>
        Plot.text([text], {
          y: scaleY.invert?.(placed[index]),
          frameAnchor: "right",
          textAnchor: "start",
          dx: 4,
          fill: index === 0 ? fill(0) : strong ? colours.text : colours.muted,
          fontWeight: strong ? 600 : 400,
        }),
      ),
    ],
  });
  addOverflowMarks(chart, [{ label: "", style: { colour: colours.error }, overflowAt: overflowLayer }]);
  addBarReadout(chart, spec);
  return chart;
}
