import { svg } from "lit";
import { FONT_SIZE } from "../../kit/charts/index.ts";
import { somePanels } from "../ui/layout.ts";
import { type Composition, compose, rowsAt } from "./composition.ts";
import type { ComputedFigure } from "./computed-figure.ts";

/** A 16:9 slide is 13⅓ inches wide. On a canvas of this width, a pixel becomes a point. */
const SLIDE_POINTS = 960;
/** A smaller canvas is enlarged more, and its labels with it. */
const CANVAS_WIDTHS = [720, 800, SLIDE_POINTS, 1120, 1280, 1600];
const SHORTEST_CHART = 170;

const heightOf = (width: number) => (width * 9) / 16;
const tight = (computed: ComputedFigure, width: number) => compose(computed, width, { chartHeight: SHORTEST_CHART });

export function withCharts(computed: ComputedFigure, chosen: readonly number[]): ComputedFigure {
  const panels = somePanels(computed.figure.panels, (_, index) => chosen.includes(index));
  return { ...computed, figure: { ...computed.figure, panels } };
}

/** The indices of the charts in as many leading rows as a projector can show, and at least in one. */
export function chartsThatFit(computed: ComputedFigure): number[] {
  const indices = computed.figure.panels.flatMap(({ finePrint }, index) => (finePrint ? [] : [index]));
  let fitting: number[] = [];
  for (const row of rowsAt(withCharts(computed, indices), SLIDE_POINTS)) {
    const more = indices.slice(0, fitting.length + row.length);
    if (fitting.length && tight(withCharts(computed, more), SLIDE_POINTS).height > heightOf(SLIDE_POINTS)) break;
    fitting = more;
  }
  return fitting;
}

function centred({ content, width, height }: Composition): Composition {
  const canvasHeight = Math.max(heightOf(width), height);
  const canvasWidth = (canvasHeight * 16) / 9;
  const offset = `${(canvasWidth - width) / 2} ${(canvasHeight - height) / 2}`;
  return {
    content: [svg`<g transform="translate(${offset})">${content}</g>`],
    width: canvasWidth,
    height: canvasHeight,
  };
}

/** On the smallest canvas, and so with the largest labels, on which the charts still have room. */
export function composeSlide(computed: ComputedFigure): Composition {
  for (const width of CANVAS_WIDTHS) {
    const spare = heightOf(width) - tight(computed, width).height;
    if (spare < 0) continue;
    const chartHeight = SHORTEST_CHART + Math.floor(spare / rowsAt(computed, width).length);
    return centred(compose(computed, width, { chartHeight }));
  }
  return centred(tight(computed, Math.max(...CANVAS_WIDTHS)));
}

/** The size of a chart's labels once the image fills a slide. */
export const labelPoints = ({ width }: Composition) => Math.round((FONT_SIZE * SLIDE_POINTS) / width);
