import { svg } from "lit";
import type { Histogram } from "normlab";
import { barMarks, type Chart, type Frame, plot, resolveX, resolveY } from "../../kit/charts/index.ts";

export function histogramChart(frame: Frame, { edges, counts }: Histogram, colour: string, label: string): Chart {
  const bars = counts.map((to, bin) => ({
    left: Number(edges[bin]),
    right: Number(edges[bin + 1]),
    from: 0,
    to,
    colour,
  }));
  const x = resolveX(frame, { label }, edges);
  const y = resolveY(frame, { label: "Count", min: 0, integer: true }, counts);
  return plot(frame, { x, y, marks: (plane) => svg`<g shape-rendering="crispEdges">${barMarks(plane, bars)}</g>` });
}
