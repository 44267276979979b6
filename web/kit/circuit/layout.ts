// A diagram of one block, between bars for the rest. It needs no DOM, and does not depend on the numbers that it carries.
import { max } from "d3-array";
import type { Cell, Metrics, Size } from "./cells.ts";
import { gridOf } from "./grid.ts";
import type { Part } from "./parts.ts";
import { type PlacedCell, route, type Wire } from "./routes.ts";
import type { Schematic } from "./schematic.ts";
import { sectionOf, type Wording } from "./section.ts";

export interface Layout {
  /** x runs down the line where `x` is 0, so the left edge is negative. */
  left: number;
  width: number;
  height: number;
  cells: PlacedCell[];
  wires: Wire[];
  /** Bars that stand for the embeddings, for the blocks that are not shown, and for the head. */
  bars: { label: string; y: number }[];
}

export interface Subject extends Wording {
  schematic: Schematic;
  /** The one to draw in full, from 0. */
  block: number;
  /** Leaves out all but the block. */
  blockOnly?: boolean;
}

export const BAR_HEIGHT = 20;
const NARROWEST = 150;
/** Room to the right of a wire for its number, or for a bundle's count. */
const numberWidth = ({ bundle }: Cell) => (bundle ? 66 : 40);
const nameWidth = ({ name }: Cell) => (name ? 14 + 7 * name.length : 0);

function sizeOf({ kind, label, notes }: Part, isInBank: boolean): Size {
  const characters = label.replace("#", "0.00").length;
  const noteWidth = 12 + 5.9 * (max(notes, ({ length }) => length) ?? 0);
  const withNotes = (width: number, height: number) => ({
    width: Math.max(width, noteWidth),
    height: height + 12 * notes.length,
  });
  if (isInBank) return { ...withNotes(0, 24), width: 44 };
  if (kind === "sum" || kind === "product") return { width: 20, height: 20 };
  if (kind === "sublayer") return withNotes(108, 28);
  if (kind === "gain") return { width: 10 + 6.2 * characters, height: 19 };
  return withNotes(20 + 7.4 * characters, kind === "norm" || kind === "function" ? 22 : 24);
}

export const DIAGRAM: Metrics = {
  sizeOf,
  roomForWords: (left, right) =>
    left.role === "wire" || left.role === "exit" ? 20 : numberWidth(left) + nameWidth(right),
  gaps: [44, 30, 20, 10],
  // With the words at its sides, this fits a phone.
  widest: 230,
  stub: 16,
  arrow: 6,
  corner: 8,
  straight: 6,
  turn: 20,
};

/** Ranges of stages to draw, each with the bar that follows it. Stage 1 is the first block. */
function plan({ schematic, block, blockOnly }: Subject): { first: number; last: number; bar: string }[] {
  const [stage, layers] = [block + 1, schematic.boundaries.length - 1];
  const blocks = (from: number, to: number) => (from === to ? `block ${from}` : `blocks ${from}–${to}`);
  if (blockOnly) return [{ first: stage, last: stage, bar: "" }];
  const first = stage === 1 ? 0 : stage;
  const before = stage === 1 ? [] : [{ first: 0, last: 0, bar: blocks(1, block) }];
  if (stage === layers) return [...before, { first, last: layers + 1, bar: "head" }];
  const after = { first: layers + 1, last: layers + 1, bar: "head" };
  return [...before, { first, last: stage, bar: blocks(stage + 1, layers) }, after];
}

export function layOut(subject: Subject): Layout {
  const layout: Layout = { left: 0, width: 0, height: 0, cells: [], wires: [], bars: [] };
  const addBar = (label: string) => {
    if (subject.blockOnly) return;
    layout.bars.push({ label, y: layout.height });
    layout.height += BAR_HEIGHT;
  };
  addBar("embeddings");
  for (const { first, last, bar } of plan(subject)) {
    const rows = gridOf(sectionOf(subject.schematic, first, last, subject), DIAGRAM);
    const { cells, wires, bottom } = route(rows, layout.height, DIAGRAM);
    layout.cells = layout.cells.concat(cells);
    layout.wires = layout.wires.concat(wires);
    layout.height = bottom;
    addBar(bar);
  }
  const left = max(layout.cells, (cell) => Math.max(cell.width / 2, nameWidth(cell), 16) - cell.x) ?? 0;
  const right = max(layout.cells, (cell) => cell.x + Math.max(cell.width / 2 + 6, numberWidth(cell))) ?? 0;
  return { ...layout, left: -left - 2, width: Math.max(left + right + 4, subject.blockOnly ? 0 : NARROWEST) };
}
