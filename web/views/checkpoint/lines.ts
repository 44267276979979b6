// What the panels share: axes, and a model's line with its twin's.
import { svg } from "lit";
import { colours, drawing, type Frame, type Series, type SeriesStyle } from "../../kit/charts/index.ts";
import type { Measurement, ModelResult } from "./result.ts";

/** A rewiring has its `original`. */
export type Shown = ModelResult & { style: SeriesStyle; original?: Shown };

/** Thin and dotted, with a dash among the dots where the trained model's line is dashed. */
const twinStyle = ({ colour, dash }: SeriesStyle): SeriesStyle => ({
  colour,
  dash: dash ? "1 4 1 4 5 4" : "1 4",
  width: 1.25,
});

export const blocksOf = ({ config }: ModelResult) => Array.from({ length: config.layers }, (_, block) => block + 1);
const deepest = (models: Shown[]) => Math.max(...models.map(({ config }) => config.layers));
export const layerAxis = (models: Shown[]) => ({ label: "Layer", integer: true, min: 0, max: deepest(models) });
export const blockAxis = (models: Shown[]) => ({ label: "Block", integer: true, min: 1, max: deepest(models) });
export const spanOf = (models: Shown[]) => (models.length > 1 ? "half" : "full");

export const NOT_YET = "Not measured yet.";

/** Stands in for a chart that has nothing to draw. */
export const placeholder = (frame: Frame, reason: string) =>
  drawing({ ...frame, height: 40 }, svg`<text y="20" fill=${colours.muted}>${reason}</text>`);

/** A line for the trained model and, where there is one, a dotted line for its twin. */
export function withTwin(
  model: Shown,
  read: (from: Measurement) => number[] | undefined,
  line: Partial<Series> = {},
): Series[] {
  const { label = model.name, style = model.style, x } = line;
  const [trained, twin] = [read(model.trained), model.twin && read(model.twin)];
  return [
    ...(trained ? [{ ...line, label, style, y: trained }] : []),
    ...(twin ? [{ label: `${label}, random`, style: twinStyle(style), x, y: twin }] : []),
  ];
}

/** The ends of a scale that several panels share. */
export function sharedRange(values: number[], log: boolean): { min: number; max: number } {
  const usable = values.filter((value) => value > 0 && Number.isFinite(value)).sort((a, b) => a - b);
  return { min: log ? (usable[0] ?? 1) : 0, max: usable.at(-1) ?? 1 };
}

/** A y axis that holds these lines of several panels, with a little room. */
export function sharedAxis(label: string, series: Series[], log: boolean) {
  const { min, max } = sharedRange(
    series.flatMap(({ y }) => Array.from(y)),
    log,
  );
  return { label, log, min: min / 1.2, max: max * 1.2 };
}
