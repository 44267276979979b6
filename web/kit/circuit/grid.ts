// Gives each cell of a section its place across the rows, by putting its strands side by side.
import { sum } from "d3-array";
import { type Cell, cellsOf, type Metrics } from "./cells.ts";
import type { Section } from "./section.ts";
import { type Strand, strandsOf } from "./strands.ts";

type Distance = (left: Cell, right: Cell) => number;

/** The most room between two bare wires. */
const LANE_GAP = 24;

function spacing({ roomForWords }: Metrics, gap: number): Distance {
  return (left, right) => {
    const between = left.bank && left.bank === right.bank ? 0 : left.part || right.part ? gap : Math.min(gap, LANE_GAP);
    return Math.max((left.width + right.width) / 2 + between, roomForWords(left, right));
  };
}

/** How far each strand must be from the first one's side. */
function offsetsOf(strands: Strand[], distance: Distance): number[] {
  const [cells, offsets]: [Cell[], number[]] = [[], []];
  return strands.map((strand) => {
    let offset = 0;
    for (const cell of strand) {
      const last = cells[cell.row];
      if (last) offset = Math.max(offset, (offsets[cell.row] as number) + distance(last, cell));
    }
    for (const cell of strand) {
      cells[cell.row] = cell;
      offsets[cell.row] = offset;
    }
    return offset;
  });
}

/** Puts each strand as far left as it goes or, between two streams, in the middle of its room. Returns the width. */
function pack(strands: Strand[], distance: Distance, isBetween: boolean): number {
  const fromLeft = offsetsOf(strands, distance);
  const fromRight = isBetween ? offsetsOf(strands.toReversed(), (right, left) => distance(left, right)).reverse() : [];
  const width = Math.max(0, ...fromLeft);
  for (const [index, strand] of strands.entries()) {
    const [left = 0, right = 0] = [fromLeft[index], fromRight[index]];
    const x = left === 0 || !isBetween ? left : right === 0 ? width : (left + width - right) / 2;
    for (const cell of strand) cell.x = x;
  }
  return width;
}

type Link = { from: Cell; to: Cell };
const CROSSING_COST = 120;
/** Steps that the search may take, which bounds its time for the largest programs. */
const SEARCH_BUDGET = 1e6;

/** Moves one strand at a time, but for the first `pinned`, to where the wires are short and seldom cross. */
function untangle(strands: Strand[], pinned: number, rows: Cell[][], place: (order: Strand[]) => number): Strand[] {
  const gaps = rows.map((row) => row.flatMap((to) => to.sources.map((from): Link => ({ from, to }))));
  const costOf = (order: Strand[]) => {
    let cost = place(order);
    for (const links of gaps)
      for (const a of links) {
        cost += Math.abs(a.from.x - a.to.x);
        for (const b of links) if (a.from.x < b.from.x && a.to.x > b.to.x) cost += CROSSING_COST;
      }
    return cost;
  };
  let tries = SEARCH_BUDGET / sum(gaps, ({ length }) => length ** 2 + 4 * length);
  let [best, lowest] = [strands, costOf(strands)];
  for (let before = Number.POSITIVE_INFINITY; lowest < before; ) {
    before = lowest;
    for (const strand of strands.slice(pinned))
      for (let at = pinned; at < strands.length && tries-- > 0; at++) {
        const order = best.filter((other) => other !== strand).toSpliced(at, 0, strand);
        const cost = costOf(order);
        if (cost < lowest) [best, lowest] = [order, cost];
      }
  }
  return best;
}

/** The section's cells, row by row. x enters, or else leaves, on the line where `x` is 0. */
export function gridOf(section: Section, metrics: Metrics): Cell[][] {
  const rows = cellsOf(section, metrics);
  const { x, lanes, branches } = strandsOf(rows, section);
  // A branch may stand between two streams. Lanes that blends read, or that only wait, stay together on the left.
  const hasBlend = section.parts.some(({ kind }) => kind === "blend");
  const areWaiting = lanes.length > 1 && lanes.flat().every(({ part }) => !part);
  const isBetween = x !== undefined && lanes.length > 0 && !hasBlend && !areWaiting;
  const pinned = [...(isBetween ? [] : lanes), ...(x ? [x] : [])];
  const place = (order: Strand[], gap = metrics.gaps[1] ?? 0) => pack(order, spacing(metrics, gap), isBetween);
  const strands = untangle([...pinned, ...(isBetween ? lanes : []), ...branches], pinned.length, rows, place);
  for (const gap of metrics.gaps) if (place(strands, gap) <= metrics.widest) break;

  const ends = [rows[0], rows.at(-1)].map((row, end) => row?.find(({ value }) => value === section.x[end]));
  const origin = (ends[0] ?? ends[1])?.x ?? 0;
  for (const cell of rows.flat()) cell.x -= origin;
  return rows;
}
