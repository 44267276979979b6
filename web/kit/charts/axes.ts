import { extent, ticks } from "d3-array";
import { textWidth } from "./drawing.ts";
import { formatTick } from "./format.ts";
import type { Frame } from "./theme.ts";

export interface Axis {
  label: string;
  log?: boolean;
  /** The ends of the axis. Either follows the data unless given; a linear y axis often wants `min: 0`. */
  min?: number;
  max?: number;
  /** Ticks fall on whole numbers only. */
  integer?: boolean;
  ticks?: readonly number[];
  format?(value: number): string;
}

export interface ResolvedAxis extends Axis {
  domain: [number, number];
  ticks: number[];
  format(value: number): string;
}

/** Sums and differences of anything larger would overflow in a scale. */
const LARGEST = 1e270;

/** NaN, infinity and, on a log axis, anything that is not positive leave a gap. */
export function drawable(value: number | undefined, axis: Pick<Axis, "log">): value is number {
  return typeof value === "number" && Math.abs(value) < LARGEST && (!axis.log || value > 1 / LARGEST);
}

function linearTicks([low, high]: [number, number], count: number, integer = false): number[] {
  return ticks(low, high, integer ? Math.min(count, high - low) : count);
}

function logTicks([low, high]: [number, number], count: number): number[] {
  const [from, to] = [Math.log10(low), Math.log10(high)];
  const decades = to - from;
  if (decades < 0.8) return linearTicks([low, high], count);
  const mantissas = decades * 3 <= count + 2 ? [1, 2, 5] : decades * 2 <= count + 1 ? [1, 3] : [1];
  return linearTicks([Math.floor(from), Math.ceil(to)], mantissas.length > 1 ? Number.POSITIVE_INFINITY : count, true)
    .flatMap((power) => mantissas.map((mantissa) => Number(`${mantissa}e${power}`)))
    .filter((tick) => tick >= low * 0.999 && tick <= high * 1.001);
}

/** Fits an axis to values, with about `tickCount` ticks. `padding` is the share of its length left free at an open end. */
export function resolveAxis(axis: Axis, values: Iterable<number>, tickCount: number, padding = 0): ResolvedAxis {
  const [forward, back] = axis.log ? [Math.log10, (power: number) => 10 ** power] : [Number, Number];
  let [low = 0, high = 1] = extent(values, (value) => (drawable(value, axis) ? forward(value) : undefined));

  const min = drawable(axis.min, axis) ? forward(axis.min) : undefined;
  const max = drawable(axis.max, axis) ? forward(axis.max) : undefined;
  low = min ?? Math.min(low, max ?? low);
  high = Math.max(max ?? high, low);
  const scale = axis.log ? 1 : Math.abs(high) > 1 / LARGEST ? Math.abs(high) : 10;
  // A flat line must look flat, not like magnified rounding error.
  const room = high - low <= scale * 1e-3 ? scale * (axis.log ? 0.5 : 0.1) : (high - low) * padding;
  if (min === undefined) low -= room;
  if (max === undefined || high - low <= scale * 1e-9) high += room;

  const domain: [number, number] = [back(low), back(high)];
  const automatic = () => (axis.log ? logTicks(domain, tickCount) : linearTicks(domain, tickCount, axis.integer));
  const marked = axis.ticks ?? automatic().filter((tick) => !axis.integer || Number.isInteger(tick));
  return { ...axis, domain, ticks: marked.filter((tick) => drawable(tick, axis)), format: axis.format ?? formatTick };
}

export interface Scale {
  (value: number): number;
  invert(place: number): number;
}

/** From an axis's values to places between `start` and `end`. */
export function scaleOf({ domain, log }: ResolvedAxis, start: number, end: number): Scale {
  const [forward, back] = log ? [Math.log, Math.exp] : [Number, Number];
  const [low, span] = [forward(domain[0]), forward(domain[1]) - forward(domain[0])];
  const invert = (place: number) => back(low + ((place - start) / (end - start)) * span);
  return Object.assign((value: number) => start + ((forward(value) - low) / span) * (end - start), { invert });
}

/** Leaves out each tick whose label would run into the one before it. */
function ticksWithRoom(axis: ResolvedAxis, length: number): number[] {
  const placeOf = scaleOf(axis, 0, length);
  let taken = Number.NEGATIVE_INFINITY;
  return axis.ticks.filter((tick) => {
    const [centre, half] = [placeOf(tick), textWidth(axis.format(tick)) / 2];
    if (centre - half < taken + 2) return false;
    taken = centre + half;
    return true;
  });
}

export function resolveX(frame: Frame, axis: Axis, values: Iterable<number>): ResolvedAxis {
  const resolved = resolveAxis(axis, values, Math.max(3, frame.width / 110));
  // The margins are not known yet, so this allows for wide ones.
  return { ...resolved, ticks: ticksWithRoom(resolved, Math.max(0.55 * frame.width, frame.width - 190)) };
}

/** The same for y, where the frame's `yMin` and `yMax` have the last word. */
export function resolveY(frame: Frame, axis: Axis, values: Iterable<number>): ResolvedAxis {
  const held = { ...axis, min: frame.yMin ?? axis.min, max: frame.yMax ?? axis.max };
  return resolveAxis(held, values, Math.max(3, frame.height / 65), 0.05);
}
