// Arrows and labels on the page's plane.
import { least, range, sum } from "d3-array";
import { nothing, svg } from "lit";
import { colours, type Frame, textWidth } from "../../kit/charts/index.ts";

export type Point = readonly [x: number, y: number];

export const pathThrough = (points: readonly Point[]) =>
  `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

export const dashes = (points: readonly Point[], colour: string, width = 1.25) =>
  svg`<path d=${pathThrough(points)} fill="none" stroke=${colour} stroke-width=${width} stroke-dasharray="3 3" />`;

/** Its tip is exactly at `to`. A short arrow gets a smaller head, so that it never looks longer than it is. */
export function arrow(from: Point, to: Point, colour: string, width = 2) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const length = Math.hypot(dx, dy);
  if (!(length > 0.5)) return nothing;
  const head = Math.min(4 + 2.2 * width, 0.6 * length);
  return svg`<g data-mark="arrow" transform="translate(${to[0]} ${to[1]}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})">
    <path d="M${-length} 0H${-0.8 * head}" stroke=${colour} stroke-width=${width} />
    <path d="M0 0L${-head} ${-0.42 * head}V${0.42 * head}z" fill=${colour} />
  </g>`;
}

export interface Label {
  text: string;
  at: Point;
  /** It would rather stand on the far side of `at` from here. */
  awayFrom: Point;
  colour: string;
  weight?: number;
}

const LINE_HEIGHT = 15;

/** Puts each label beside its point: inside the frame, clear of earlier labels, and off `lines` where it can be. */
export function labels(
  all: readonly Label[],
  { width, height }: Frame,
  lines: readonly (readonly [Point, Point])[] = [],
) {
  const ink = lines.flatMap(([a, b]) =>
    range(0, 1.01, 0.05).map((share) => [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])] as const),
  );
  const taken: { x: number; y: number; half: number }[] = [];
  return all.map(({ text, at, awayFrom, colour, weight = 400 }) => {
    const half = textWidth(text, 12, weight) / 2 + 2;
    const heading = Math.atan2(at[1] - awayFrom[1], at[0] - awayFrom[0]);
    const places = [7, 18, 32].flatMap((gap) =>
      range(-7, 9).map((step) => {
        const angle = heading + (step * Math.PI) / 8;
        const x = Math.max(half, Math.min(width - half, at[0] + Math.cos(angle) * (gap + half)));
        const y = Math.max(8, Math.min(height - 8, at[1] + Math.sin(angle) * (gap + LINE_HEIGHT / 2)));
        const meets = (other: (typeof taken)[number]) =>
          Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < LINE_HEIGHT;
        const covers = (point: Point) => Number(Math.abs(point[0] - x) < half && Math.abs(point[1] - y) < 9);
        // The frame's edge can push a label back onto its own point.
        const clashes = taken.some(meets) || covers(at);
        return { x, y, half, cost: (clashes ? 1000 : 0) + 6 * sum(ink, covers) + Math.abs(step) + gap / 2 };
      }),
    );
    const place = least(places, ({ cost }) => cost) as (typeof places)[number];
    taken.push(place);
    return svg`<text x=${place.x} y=${place.y} dy="0.35em" text-anchor="middle" font-weight=${weight} fill=${colour}
      stroke=${colours.background} stroke-width="3" stroke-opacity="0.7" stroke-linejoin="round" paint-order="stroke"
      pointer-events="none">${text}</text>`;
  });
}
