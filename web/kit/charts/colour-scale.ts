import { interpolateRdBu, interpolateViridis, interpolateYlGnBu } from "d3-scale-chromatic";
import { type SVGTemplateResult, svg } from "lit";
import { type Axis, drawable, type ResolvedAxis, resolveAxis, scaleOf } from "./axes.ts";
import { textWidth } from "./drawing.ts";

const SCHEMES = {
  viridis: interpolateViridis,
  ylgnbu: interpolateYlGnBu,
  rdbu: interpolateRdBu,
  burd: (share: number) => interpolateRdBu(1 - share),
};

export interface ColourAxis extends Axis {
  /** "viridis" unless given. Choose one whose lightness runs one way, so that it also reads in grey. */
  scheme?: keyof typeof SCHEMES;
}

export interface ColourScale {
  axis: ResolvedAxis;
  /** Null for a value that is undefined or cannot be drawn. */
  colourOf(value: number): string | null;
  /** The colour at a share of the way along the scale. */
  ramp(share: number): string;
  shareOf(value: number): number;
}

/** Give panels that are compared the same `min` and `max`. */
export function colourScale(spec: ColourAxis, values: Iterable<number>): ColourScale {
  const axis = resolveAxis(spec, values, 3);
  const placeOf = scaleOf(axis, 0, 1);
  const ramp = SCHEMES[spec.scheme ?? "viridis"];
  const shareOf = (value: number) => Math.max(0, Math.min(1, placeOf(value)));
  return { axis, ramp, shareOf, colourOf: (value) => (drawable(value, spec) ? ramp(shareOf(value)) : null) };
}

/** The schemes give "#rrggbb" or "rgb(r, g, b)". */
function channels(colour: string): number[] {
  const isHex = colour.startsWith("#");
  const parts = colour.match(isHex ? /\w\w/g : /\d+/g) ?? [];
  return [...parts.map((part) => Number.parseInt(part, isHex ? 16 : 10)), 255];
}

const shadesByScheme = new Map<ColourAxis["scheme"], number[][]>();

/** A pixel's four bytes at each of 256 places along the scale. */
export function shadesOf({ axis, ramp }: ColourScale): number[][] {
  const { scheme } = axis as ColourAxis;
  const shades = shadesByScheme.get(scheme) ?? Array.from({ length: 256 }, (_, level) => channels(ramp(level / 255)));
  shadesByScheme.set(scheme, shades);
  return shades;
}

export const COLOUR_BAR_HEIGHT = 26;

/** The scale's label and ramp, from (0, 0) and at most `width` wide. */
export function colourBar({ axis, ramp, shareOf }: ColourScale, width: number): SVGTemplateResult {
  const steps = 48;
  const left = textWidth(axis.label) + 14;
  const length = Math.max(60, Math.min(180, width - left - 16));
  const bands = Array.from(
    { length: steps },
    (_, step) => svg`<rect x=${left + (step * length) / steps} y="1" width=${length / steps + 0.6} height="9"
      fill=${ramp(step / (steps - 1))} />`,
  );
  let taken = Number.NEGATIVE_INFINITY;
  const ticks = axis.ticks.map((tick) => {
    const [x, half] = [left + shareOf(tick) * length, textWidth(axis.format(tick)) / 2];
    if (x - half < taken + 6) return null;
    taken = x + half;
    return svg`<text x=${x} y="24" text-anchor="middle">${axis.format(tick)}</text>`;
  });
  return svg`<g data-mark="colour bar" text-anchor="start"><text y="10">${axis.label}</text>${bands}${ticks}</g>`;
}
