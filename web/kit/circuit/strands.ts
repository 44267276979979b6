// Chains a section's cells into strands, which are drawn as straight lines: x, the other streams' lanes, and branches.
import { greatest, max, sort } from "d3-array";
import type { Cell } from "./cells.ts";
import type { Section } from "./section.ts";

/** From the bottom up. */
export type Strand = Cell[];

export interface Strands {
  /** Absent where x is not read, or must pass a sublayer. */
  x?: Strand;
  /** The oldest first. */
  lanes: Strand[];
  branches: Strand[];
}

interface Rules {
  worth(cell: Cell): number;
  canStart?(cell: Cell): boolean;
  canFollow?(cell: Cell, above: Cell): boolean;
}

const NEVER = Number.NEGATIVE_INFINITY;

/** Finds the chain of free cells of the highest worth that ends at each cell. */
function chainsOf(free: Set<Cell>, { worth, canStart = () => true, canFollow = () => true }: Rules) {
  const links = new Map<Cell, { total: number; above?: Cell }>();
  const worthOf = (cell: Cell) => links.get(cell)?.total ?? NEVER;
  for (const cell of free) {
    let best: { total: number; above?: Cell } = { total: canStart(cell) ? 0 : NEVER };
    for (const above of cell.sources)
      if (worthOf(above) > best.total && canFollow(cell, above)) best = { total: worthOf(above), above };
    links.set(cell, { total: best.total + worth(cell), above: best.above });
  }
  const take = (end: Cell) => {
    const strand: Strand = [];
    for (let cell: Cell | undefined = end; cell; cell = links.get(cell)?.above) strand.push(cell);
    for (const cell of strand) free.delete(cell);
    return strand;
  };
  return { worthOf, take };
}

/** Takes the best chain, again and again, while one is worth this much. */
function takeAll(free: Set<Cell>, rules: Rules, least: number): Strand[] {
  const strands: Strand[] = [];
  for (;;) {
    const { worthOf, take } = chainsOf(free, rules);
    const end = greatest(free, worthOf);
    if (!end || worthOf(end) < least) return strands;
    strands.push(take(end));
  }
}

/** Outweighs any chain's other cells. */
const CARRIED = 1e6;

export function strandsOf(rows: Cell[][], { x: [xIn, xOut] }: Section): Strands {
  const free = new Set(rows.flat());
  const isHeavy = ({ part }: Cell) => part?.kind === "sublayer" || part?.kind === "matrix";
  const goesOn = new Set([...free].flatMap(({ part, sources }) => (part ? [] : sources)));
  // A lane that a blend only taps goes straight on.
  const endsThere = ({ part }: Cell, above: Cell) => part?.kind !== "blend" || !goesOn.has(above);

  const direct = chainsOf(free, {
    worth: (cell) => (isHeavy(cell) ? NEVER : cell.part ? -2 : -1),
    canStart: ({ role, value }) => role === "entry" && value === xIn,
    canFollow: (cell, above) => endsThere(cell, above) || above.value === max(cell.sources, ({ value }) => value),
  });
  const end = rows.at(-1)?.find(({ value }) => value === xOut);
  const x = end && direct.worthOf(end) > NEVER ? direct.take(end) : undefined;

  const blocks = rows.map((row) => row.find(({ part }) => part)?.part?.block);
  const isCarried = ({ role, value, row }: Cell) => {
    if (role === "wire") return blocks[row] !== blocks[row - 1];
    return role !== "part" && value !== (role === "entry" ? xIn : xOut);
  };
  const laneWorth = (cell: Cell) => (isHeavy(cell) ? NEVER : isCarried(cell) ? CARRIED : cell.part ? 1 : 2);
  const lanes = takeAll(free, { worth: laneWorth, canFollow: endsThere }, CARRIED);
  const branches = takeAll(free, { worth: (cell) => (isHeavy(cell) ? 100 : cell.part ? 2 : 1) }, 0);
  return { x, lanes: sort(lanes, (lane) => lane.at(-1)?.value), branches };
}
