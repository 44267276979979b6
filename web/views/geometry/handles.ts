// What the reader can take hold of in the scene, by pointer or by keyboard.
import { css, svg } from "lit";
import { type Frame, formatTick, pointerPosition } from "../../kit/charts/index.ts";
import type { Point } from "./marks.ts";
import { LARGEST_ENTRY, type Settings, STEEPEST_TILT } from "./options.ts";
import { dot, type Eye, length, plus, times, type Vector } from "./space.ts";

const ARROWS: Partial<Record<string, Point>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const STRETCHES: Partial<Record<string, number>> = { "+": 1.1, "=": 1.1, "-": 1 / 1.1 };
const KEY_PIXELS = 8;
const DEGREES_PER_PIXEL = 0.5;
/** A drag keeps to an arrow's line while it is this near to it: in pixels, or as a share of its way from the tail. */
const SNAP = { pixels: 14, share: 0.15 };
/** Of an arrow's length, the least that one drag leaves. */
const SHORTEST_SHARE = 0.03;

const clamp = (value: number, limit: number) => Math.max(-limit, Math.min(limit, value));

/** A drag counts from where it began, so that redraws in between lose none of it. */
function movable(move: (by: Point) => void, drag = move) {
  const press = (down: PointerEvent) => {
    const target = down.currentTarget as SVGElement;
    const positionOf = (event: PointerEvent) => pointerPosition(event, target.ownerSVGElement as SVGSVGElement);
    const [start, end] = [positionOf(down), new AbortController()];
    const follow = (event: PointerEvent) => {
      // A slide deck would take it for a swipe.
      event.stopPropagation();
      drag([positionOf(event).x - start.x, positionOf(event).y - start.y]);
    };
    if (down.button !== 0) return;
    down.stopPropagation();
    target.setPointerCapture(down.pointerId);
    target.addEventListener("pointermove", follow, { signal: end.signal });
    target.addEventListener("lostpointercapture", () => end.abort(), { signal: end.signal });
  };
  const nudge = (event: KeyboardEvent) => {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    move([KEY_PIXELS * direction[0], KEY_PIXELS * direction[1]]);
  };
  return { press, nudge };
}

export function sceneHandle(
  { width, height }: Frame,
  { turn, tilt }: Settings,
  change: (to: Partial<Settings>) => void,
) {
  const { press, nudge } = movable(([across, down]) =>
    change({
      turn: ((((Math.round(turn - DEGREES_PER_PIXEL * across) + 180) % 360) + 360) % 360) - 180,
      tilt: clamp(Math.round(tilt + DEGREES_PER_PIXEL * down), STEEPEST_TILT),
    }),
  );
  return svg`<rect class="handle" data-handle="scene" x="2" y="2" width=${width - 4} height=${height - 4} rx="8"
    fill="transparent" tabindex="0" role="application" @pointerdown=${press} @keydown=${nudge}
    aria-label="The scene, turned ${turn}° and tilted ${tilt}°. Arrow keys turn it." />`;
}

export interface Tip {
  name: string;
  vector: Vector;
  at: Point;
  colour: string;
  /** A drag cannot make it longer than this. */
  reach: number;
  change(to: Vector): void;
}

const shifted = (vector: Vector, [x, y]: Point, { right, up }: Eye, scale: number) =>
  plus(plus(vector, right, x / scale), up, -y / scale);

/** Along the arrow a drag only stretches it, hidden depth and all. Across the arrow it turns it about the line of sight. */
export function dragged(vector: Vector, [x, y]: Point, eye: Eye, scale: number): Vector {
  const [across, down] = [scale * dot(vector, eye.right), -scale * dot(vector, eye.up)];
  const seen = Math.hypot(across, down);
  // An arrow that points at the eye has no line on the screen.
  if (seen < 1) return shifted(vector, [x, y], eye, scale);
  const along = seen + (x * across + y * down) / seen;
  const aside = (y * across - x * down) / seen;
  if (Math.abs(aside) < Math.max(SNAP.pixels, SNAP.share * along))
    return times(Math.max(along / seen, SHORTEST_SHARE), vector);
  const stretch = Math.hypot(along, aside) / seen;
  return shifted(times(stretch, vector), [across + x - stretch * across, down + y - stretch * down], eye, scale);
}

/** On the screen, `scale` pixels are one unit. */
export function tipHandle({ name, vector, at, colour, reach, change }: Tip, eye: Eye, scale: number) {
  const settle = (to: Vector) => {
    // Rounding must not turn a short vector.
    const decimals = length(to) < 1 ? 4 : 3;
    const held = times(Math.min(1, reach / length(to)), to);
    change(held.map((entry) => clamp(Number(entry.toFixed(decimals)), LARGEST_ENTRY)));
  };
  const { press, nudge } = movable(
    (by) => settle(shifted(vector, by, eye, scale)),
    (by) => settle(dragged(vector, by, eye, scale)),
  );
  const key = (event: KeyboardEvent) => {
    const stretch = event.ctrlKey || event.metaKey ? undefined : STRETCHES[event.key];
    if (stretch) settle(times(stretch, vector));
    else nudge(event);
  };
  const holdPage = { handleEvent: (event: TouchEvent) => event.preventDefault(), passive: false };
  return svg`<circle class="handle tip" data-handle=${name} cx=${at[0]} cy=${at[1]} r="11" fill=${colour}
    fill-opacity="0.14" stroke="transparent" stroke-width="14" tabindex="0" role="application"
    aria-label="The ${name}: ${vector.map(formatTick).join(", ")}. Arrow keys move it; plus and minus stretch it."
    @pointerdown=${press} @touchstart=${holdPage} @keydown=${key} />`;
}

export const handleStyles = css`
  .chart > svg:has(.handle) { touch-action: pan-y; user-select: none; }
  .handle { cursor: grab; }
  .handle:active { cursor: grabbing; }
  .handle:focus:not(:focus-visible) { outline: none; }
  .tip { cursor: move; }
  .tip:is(:hover, :focus-visible) { fill-opacity: 0.3; }
`;
