// A whole stack as one long diagram of a given length. Blocks that do not fit are folded into its middle.
import { extent, max, range, sum } from "d3-array";
import type { Cell, Metrics } from "../../kit/circuit/cells.ts";
import { gridOf } from "../../kit/circuit/grid.ts";
import type { Part } from "../../kit/circuit/parts.ts";
import { type PlacedCell, route, type Wire } from "../../kit/circuit/routes.ts";
import type { Operation, Schematic } from "../../kit/circuit/schematic.ts";
import { sectionOf } from "../../kit/circuit/section.ts";
import type { RoadMap } from "./result.ts";

/** `y` runs along it from the input, and `x` across it. */
export interface Strip {
  cells: PlacedCell[];
  wires: Wire[];
  /** More than was asked for, if one block at each end needs more. */
  length: number;
  across: [least: number, most: number];
  /** The `y` of each boundary. */
  boundaries: number[];
  /** The blocks that are not drawn, from 0. */
  fold: { first: number; last: number } | null;
}

const SIZES: Partial<Record<Part["kind"], [width: number, height: number]>> = {
  sublayer: [15, 15],
  matrix: [15, 15],
  norm: [26, 4],
};

const METRICS: Metrics = {
  sizeOf({ kind }) {
    const [width, height] = SIZES[kind] ?? [10, 10];
    return { width, height };
  },
  roomForWords: () => 0,
  gaps: [27, 18, 12, 8],
  widest: 150,
  stub: 2,
  arrow: 0,
  corner: 7,
  straight: 1,
  turn: 10,
};
const FOLD_SHARE = 0.22;

function schematicOf({ junctions, boundaryJunctions, output }: RoadMap): Schematic {
  const unknown = { shape: "stream", width: 0, factor: 1, offset: 0, tap: "", line: 0, column: 0 };
  const operations = junctions.map(
    (junction) => ({ ...unknown, given: [], center: null, owner: "", ...junction }) as Operation,
  );
  const firstInBlock = junctions.findIndex(({ block }) => block !== null);
  const stageEnds = [firstInBlock < 0 ? junctions.length : firstInBlock];
  for (const layer of range(boundaryJunctions.length - 1))
    stageEnds.push(Math.max(stageEnds[layer] ?? 0, junctions.findLastIndex(({ block }) => block === layer) + 1));
  return { operations, stageEnds: [...stageEnds, junctions.length], boundaries: boundaryJunctions, output };
}

const lengthOf = (grids: Cell[][][]) => sum(grids, (rows) => route(rows, 0, METRICS).bottom);
const acrossOf = (cells: Cell[]) => extent(cells, ({ x }) => x) as Strip["across"];

/** The whole stack if it fits, and else as many blocks at each end as do, but at least one. */
function gridsThatFit(schematic: Schematic, length: number): { grids: Cell[][][]; shown: number } {
  const layers = schematic.boundaries.length - 1;
  const grid = (first: number, last: number) => gridOf(sectionOf(schematic, first, last, { normName: "" }), METRICS);
  const fits = (grids: Cell[][][], room: number) => {
    const [least, most] = acrossOf(grids.flat(2));
    return lengthOf(grids) <= room && most - least <= METRICS.widest;
  };
  // No block is much shorter than the last one's parts, so most counts need not be tried.
  const blockLength = sum(grid(layers, layers), (row) => max(row, ({ height }) => height && height + METRICS.stub));
  if (layers <= 2 || layers * blockLength <= length) {
    const grids = [grid(0, layers + 1)];
    if (layers <= 2 || fits(grids, length)) return { grids, shown: layers };
  }
  const room = (1 - FOLD_SHARE) * length;
  for (let shown = Math.max(1, Math.floor(Math.min(layers - 1, room / blockLength) / 2)); ; shown--) {
    const grids = [grid(0, shown), grid(layers + 1 - shown, layers + 1)];
    if (shown === 1 || fits(grids, room)) return { grids, shown };
  }
}

function layOut(wiring: RoadMap, wanted: number): Strip {
  const layers = wiring.boundaryJunctions.length - 1;
  const { grids, shown } = gridsThatFit(schematicOf(wiring), wanted);
  const [opening = [], closing] = grids;
  const foldLength = closing ? FOLD_SHARE * wanted : 0;
  const spare = Math.max(0, wanted - foldLength - lengthOf(grids));
  const metrics = { ...METRICS, stub: METRICS.stub + spare / sum(grids, (rows) => rows.length - 1) };
  const start = route(opening, 0, metrics);
  const end = closing ? route(closing, start.bottom + foldLength, metrics) : { ...start, cells: [], wires: [] };
  const cells = [...start.cells, ...end.cells];

  const fold = closing ? { first: shown, last: layers - shown - 1 } : null;
  const boundaries = [0];
  for (const block of range(layers)) {
    const isFolded = fold && block >= fold.first && block <= fold.last;
    const own = max(cells, ({ part, y }) => (part?.block === block ? y : undefined)) ?? boundaries[block] ?? 0;
    boundaries.push(isFolded ? start.bottom + (foldLength * (block + 1 - shown)) / (layers - 2 * shown) : own);
  }
  if (fold) boundaries[shown] = start.bottom;
  return {
    cells,
    wires: [...start.wires, ...end.wires],
    length: end.bottom,
    across: acrossOf(cells),
    boundaries,
    fold,
  };
}

const latest = new WeakMap<RoadMap, { length: number; strip: Strip }>();

/** Scrubbing draws the same wiring again and again, so a wiring keeps its last strip. */
export function stripOf(wiring: RoadMap, length: number): Strip {
  const kept = latest.get(wiring);
  if (kept?.length === length) return kept.strip;
  const strip = layOut(wiring, length);
  latest.set(wiring, { length, strip });
  return strip;
}
