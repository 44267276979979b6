import { svg } from "lit";
import {
  addOverflowMarks,
  addReadout,
  barMarks,
  type Chart,
  colourScale,
  colours,
  dotMarks,
  drawable,
  type Frame,
  formatFixed,
  formatNumber,
  lineMark,
  MARGINS,
  type Marks,
  type Plane,
  plot,
  resolveX,
  resolveY,
  ruleMark,
  spreadLabels,
  textMark,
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
  const { toX, toY } = chart.plane;
  if (bars.length === 0) return;
  addReadout(chart, (pointerX, pointerY) => {
    const distance = (bar: Bar) => Math.abs(toX(bar.layer) - pointerX);
    const bar = bars.reduce((best, next) => (distance(next) < distance(best) ? next : best));
    const height = toY.invert(pointerY);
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
    return { x: toX(bar.layer), y: pointerY, title, rows, pointed };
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
  const { ramp } = colourScale({ label: "" }, []);
  // Viridis without its darkest and lightest ends, which would vanish on one theme or the other.
  const fill = (band: number) =>
    band === 0 ? colours["series-5"] : ramp(0.25 + (0.65 * (band - 1)) / Math.max(bands.length - 2, 1));

  const room = (frame.height - MARGINS.marginTop - MARGINS.marginBottom) / (LABEL_HEIGHT + 2);
  const labels = endLabels(spec, room).filter((label) => drawable(label.y, {}));
  const line = totals.map((total, layer) => ({ x: layer, y: drawable(total, {}) ? total : Number.NaN }));
  const dots = bars.length <= 25 ? bars.map(({ layer, total }) => ({ x: layer, y: total })) : [];
  const rectangles = segments.map(({ layer, band, from, to }) => {
    return { left: layer - 0.4 * stride, right: layer + 0.4 * stride, from, to, colour: fill(band) };
  });

  function labelMarks({ toY, right, top, bottom }: Plane): Marks {
    const wishes = labels.map((label) => ({ target: toY(label.y), size: LABEL_HEIGHT }));
    const placed = spreadLabels(wishes, top - LABEL_HEIGHT, bottom + LABEL_HEIGHT / 2);
    return labels.map(({ text, strong }, index) => {
      const colour = index === 0 ? fill(0) : strong ? colours.text : colours.muted;
      return textMark(text, right + 4, Number(placed[index]), { anchor: "start", colour, weight: strong ? 600 : 400 });
    });
  }
  const marks = (plane: Plane) => [
    plane.clipped([
      svg`<g stroke=${colours.background} stroke-width="0.5">${barMarks(plane, rectangles)}</g>`,
      lowest < 0 ? ruleMark(plane, 0) : null,
      lineMark(plane, line, { colour: colours.background, width: 4 }),
      lineMark(plane, line, { colour: colours.text }),
      dotMarks(plane, dots, { colour: colours.text }),
    ]),
    labelMarks(plane),
  ];
  const marginRight = Math.max(MARGINS.marginRight, ...labels.map(({ text }) => textWidth(text, 12, 600) + 8));
  const chart = plot(frame, { x, y, marginRight, marks });
  addOverflowMarks(chart, [{ label: "", style: { colour: colours.error }, overflowAt: overflowLayer }]);
  addBarReadout(chart, spec);
  return chart;
}
