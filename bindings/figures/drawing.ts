// Drawing in Node. Lit needs a global DOM, so that happens on a worker, which the caller's program never sees.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { CatalogueEntry } from "normlab";
import { presets } from "../../web/kit/charts/index.ts";
import type { ComputedFigure } from "../../web/widget/share/computed-figure.ts";

/** What the menu's "SVG" saves; the charts alone; or each chart by itself, for a page to lay out. */
export type Layout = "whole" | "bare" | "apart";

export interface DrawingOrder extends Omit<ComputedFigure, "schema" | "figure"> {
  view: string;
  title: string;
  presets: readonly CatalogueEntry[];
  layouts: Layout[];
}

/** The SVG files of each layout. */
export async function draw(
  { schema, figure: _, ...computed }: ComputedFigure,
  layouts: Layout[],
  title = schema.view.title,
): Promise<string[][]> {
  const workerData: DrawingOrder = { ...computed, view: schema.name, title, presets: presets(), layouts };
  const worker = new Worker(new URL("drawing-worker.js", import.meta.url), { workerData, execArgv: [] });
  try {
    return (await once(worker, "message"))[0];
  } finally {
    await worker.terminate();
  }
}
