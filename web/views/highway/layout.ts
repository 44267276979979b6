// A whole stack as a strip. Junctions stand along it in the order in which they run: the skip path in lane 0, branches
// in the lanes to one side and other bypasses to the other. Blocks that do not fit are folded into the middle.
import { max, min, range, sum } from "d3-array";
import type { Junction } from "normlab";
import type { RoadMap } from "./result.ts";

export interface Place extends Junction {
  along: number;
  lane: number;
  /** Where the wires to its readers part. */
  fork: number;
  isFolded: boolean;
}

export interface Strip {
  places: Place[];
  lanes: [lowest: number, highest: number];
  /** The blocks that are drawn as their through roads alone, and where. */
  fold: { first: number; last: number; from: number; to: number } | null;
}

/** The least room, in pixels, that each kind of junction needs along the strip. */
const ROOM: Partial<Record<Junction["verb"], number>> = { attention: 17, ffn: 17, norm: 9, input: 4 };
const OTHER_ROOM = 12;
/** A fork stands late in its room, so that a thick branch leaves clear of the one that has just come back. */
const FORK = { room: 8, after: 2.5 };
const FOLD_SHARE = 0.28;

function lanesOf(junctions: readonly Junction[], readers: number[][]): number[] {
  const busyUntil = new Map<number, number>();
  return junctions.map(({ road }, index) => {
    if (road === "skip") return 0;
    const side = road === "branch" ? 1 : -1;
    let lane = side;
    while ((busyUntil.get(lane) ?? 0) > index) lane += side;
    busyUntil.set(lane, readers[index]?.at(-1) ?? index);
    return lane;
  });
}

export function layOut({ junctions, boundaryJunctions }: RoadMap, length: number): Strip {
  const layers = boundaryJunctions.length - 1;
  const readers = junctions.map((): number[] => []);
  for (const [index, { inputs }] of junctions.entries()) for (const input of inputs) readers[input]?.push(index);
  const own = junctions.map(({ verb }) => ROOM[verb] ?? OTHER_ROOM);
  const rooms = own.map((room, index) => room + (Number(readers[index]?.length) > 1 ? FORK.room : 0));

  const hides = (shown: number) =>
    junctions.map(({ block }) => block !== null && block >= shown && block < layers - shown);
  const roomOf = (hidden: boolean[], isHidden: boolean) =>
    sum(rooms, (room, index) => (hidden[index] === isHidden ? room : 0));
  // As many blocks stay at each end as fit, and at least one.
  const fits = (shown: number) => roomOf(hides(shown), false) <= (1 - FOLD_SHARE) * length;
  const shown = sum(rooms) <= length ? layers : (range(1, layers / 2).findLast(fits) ?? 1);
  const hidden = hides(shown);
  const [open, folded] = [roomOf(hidden, false), roomOf(hidden, true)];
  const foldLength = length * Math.min(FOLD_SHARE, folded / (open + folded));

  const lanes = lanesOf(junctions, readers);
  const fold = { first: shown, last: layers - shown - 1, from: 0, to: 0 };
  let at = 0;
  const places = junctions.map((junction, index): Place => {
    const isFolded = hidden[index] as boolean;
    const scale = isFolded ? foldLength / folded : (length - foldLength) / open;
    const along = at + (scale * (own[index] as number)) / 2;
    if (isFolded && !fold.to) fold.from = at;
    at += scale * (rooms[index] as number);
    if (isFolded) fold.to = at;
    const fork = Number(readers[index]?.length) > 1 ? at - scale * FORK.after : along;
    return { ...junction, along, lane: lanes[index] as number, fork, isFolded };
  });
  return { places, lanes: [min(lanes) ?? 0, Math.max(1, max(lanes) ?? 1)], fold: folded ? fold : null };
}
