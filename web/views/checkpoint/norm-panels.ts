// Where the norms stand, and what they have learned.
import { max } from "d3-array";
import { svg } from "lit";
import {
  drawing,
  lineChart,
  type Marks,
  type Plane,
  placementLabel,
  type Series,
  seriesStyle,
  textMark,
  withHalo,
} from "../../kit/charts/index.ts";
import { describeCircuit } from "../../kit/circuit/describe.ts";
import { drawCircuit } from "../../kit/circuit/draw.ts";
import { type Layout, layOut } from "../../kit/circuit/layout.ts";
import { NORM_NAMES } from "../../kit/circuit/parts.ts";
import type { Schematic } from "../../kit/circuit/schematic.ts";
import type { Panel } from "../../kit/index.ts";
import { type Shown, sharedAxis } from "./lines.ts";
import { EMBEDDINGS, normSeries } from "./norms.ts";
import * as story from "./story.ts";

function layoutOf({ wiring, config, attention, objective }: Shown): Layout {
  const subject = { schematic: wiring as Schematic, block: attention?.block ?? 0 };
  const layout = layOut({ ...subject, normName: NORM_NAMES[config.norm].full });
  const names: Record<string, string> = {
    embeddings: config.embeddingNorm ? "normed embeddings" : "embeddings",
    head: objective === "language-model" ? "head" : "output",
  };
  return { ...layout, bars: layout.bars.map((bar) => ({ ...bar, label: names[bar.label] ?? bar.label })) };
}

export function wiringPanels(models: Shown[]): Panel[] {
  return models.map((model) => {
    const [layout, paint] = [layoutOf(model), { colour: model.style.colour }];
    return {
      title: `${model.name}: its wiring (${placementLabel(model.config.placement).toLowerCase()})`,
      summary: describeCircuit(layout, paint).join(" "),
      span: "half",
      height: layout.height,
      fixedHeight: true,
      finePrint: true,
      holdsAxis: false,
      draw({ width }) {
        const scale = Math.min(1, width / layout.width);
        const place = `translate(${(width - scale * layout.width) / 2}) scale(${scale})`;
        const picture = svg`<g transform=${place}>${drawCircuit(layout, paint)}</g>`;
        return drawing({ width, height: scale * layout.height }, picture);
      },
    };
  });
}

/** The first three colours stand for placements. */
const FIRST_COLOUR = 3;

function startLabel({ toX, toY }: Plane, { label, endLabel, style: { colour }, y }: Series): Marks {
  if (endLabel) return null;
  return withHalo(textMark(label, toX(0), toY(y[0] ?? Number.NaN) + 13, { anchor: "start", colour, weight: 600 }));
}

export function gainPanels(models: Shown[], log: boolean): Panel[] {
  const roles = [...new Set(models.flatMap(normSeries).map(({ role }) => role))];
  const seriesOf = (model: Shown): Series[] =>
    normSeries(model).map(({ role, gains }) => ({
      label: role,
      // Its one point is at the other end of the chart.
      endLabel: role === EMBEDDINGS ? "" : role,
      style: seriesStyle(FIRST_COLOUR + roles.indexOf(role)),
      // A norm outside the blocks stands before the first, or after the last.
      x: gains.map(({ block }) => (block === null ? (role === EMBEDDINGS ? 0 : model.config.layers + 1) : block + 1)),
      y: gains.map(({ rms }) => rms),
    }));
  const y = sharedAxis("Root mean square", models.flatMap(seriesOf), log);
  return models.map((model) => {
    const series = seriesOf(model);
    const { layers } = model.config;
    const format = (block: number) => (block === 0 ? "in" : block > layers ? "out" : String(block));
    const x = { label: "Block", integer: true, format, max: max(series, (line) => max(Array.from(line.x ?? []))) };
    const marks = (plane: Plane) => series.map((line) => startLabel(plane, line));
    return {
      title: `${model.name}: the gains that its norms have learned`,
      summary: story.gainFinding(model),
      span: "half",
      draw: (frame) => lineChart(frame, { x, y, series, rules: [{ y: 1, label: "Untrained" }], marks }),
    };
  });
}
