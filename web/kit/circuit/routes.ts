// Gives a grid's rows their heights, and finds the path of each wire between them.
import { max, sort } from "d3-array";
import type { Cell, Metrics } from "./cells.ts";
import type { PartInput } from "./parts.ts";

export interface PlacedCell extends Cell {
  y: number;
  /** The `y` at which the wires to its readers part. */
  fork: number;
}

/** From the cell that makes a value to one that reads it. */
export interface Wire extends PartInput {
  to: Cell;
  /** How many values it carries, if it is a bundle. */
  bundle?: number;
  path: string;
  /** Where it ends, and its heading there in degrees clockwise from straight down. */
  tip: { x: number; y: number; angle: number };
}

/**
 * How a wire gets from one row to the next: straight down, into the side of its reader, across and down at right
 * angles, or in a curve, where right angles would lay it over another.
 */
interface Link {
  from: Cell;
  to: Cell;
  port: number;
  /** Where it arrives. */
  x: number;
  shape: "straight" | "side" | "elbow" | "curve";
}

const isJoin = ({ part }: Cell) => part?.kind === "sum" || part?.kind === "product";
const isLoneBlend = ({ part, bank }: Cell) => part?.kind === "blend" && !bank;
const span = ({ from, x }: Link) => [Math.min(from.x, x), Math.max(from.x, x)] as const;
const reach = ({ from, x }: Link) => Math.abs(from.x - x);
const sideOf = ({ from, x }: Link) => (from.x < x ? -1 : 1);
const overlap = (a: Link, b: Link) => a.from !== b.from && span(a)[0] <= span(b)[1] && span(b)[0] <= span(a)[1];

/** Inputs that mean different things, as attention's do, arrive side by side. */
function spreadPorts(links: Link[], to: Cell): void {
  for (const side of [-1, 1]) {
    const beside = sort(
      links.filter((link) => link.shape !== "straight" && sideOf(link) === side),
      reach,
    );
    for (const [place, link] of beside.entries()) link.x += (side * (place + 1) * to.width) / (2 * beside.length + 1.2);
  }
}

function linksInto(row: Cell[], { arrow, corner }: Metrics): Link[] {
  const links = row.flatMap((to) => {
    const own = to.sources.map((from, port): Link => {
      const isStraight = from.x === to.x && to.sources.indexOf(from) === port;
      return { from, to, port, x: to.x, shape: isStraight ? "straight" : "curve" };
    });
    if (own.length > 1 && !isJoin(to) && to.part?.kind !== "blend") spreadPorts(own, to);
    return own;
  });
  const shaped = (shape: Link["shape"]) => links.filter((link) => link.shape === shape);
  const isInTheWay = (link: Link, cell: Cell) => {
    if (!cell.part) return cell.value !== link.from.value && Math.abs(cell.x - link.from.x) < corner / 2;
    // One wire may run through a row of sums, and add to each.
    if (cell === link.to || (isJoin(cell) && cell.x !== link.from.x && cell.sources.includes(link.from))) return false;
    return cell.x + cell.width / 2 + arrow > span(link)[0] && cell.x - cell.width / 2 - arrow < span(link)[1];
  };
  // The lanes that a blend or a long sum reads all merge into one wire to its side.
  const canMerge = (a: Link, b: Link) => a.to === b.to && (isLoneBlend(a.to) || a.to.sources.length > 3);
  // The farthest goes first, so that nearer ones can curve in above it.
  for (const link of sort(shaped("curve"), (each) => -reach(each))) {
    if (!isJoin(link.to) && !isLoneBlend(link.to)) continue;
    const isClear =
      reach(link) >= link.to.width / 2 + arrow + corner / 2 && !row.some((cell) => isInTheWay(link, cell));
    const isTaken = (other: Link) => overlap(link, other) && sideOf(link) === sideOf(other) && !canMerge(link, other);
    if (isClear && !shaped("side").some(isTaken)) link.shape = "side";
  }
  const bent = shaped("curve");
  const isTangled = bent.some((link) => isJoin(link.to) || bent.some((other) => overlap(link, other)));
  if (!isTangled) for (const link of bent) if (reach(link) > 1.5 * corner) link.shape = "elbow";
  return links;
}

/** The height that a link needs between two rows. */
function roomFor(link: Link, { straight, turn }: Metrics): number {
  if (link.shape === "curve") return turn * Math.min(0.8 + reach(link) / 60, 2.6);
  const note = link.to.part?.inputs[link.port]?.note && !isJoin(link.to) ? turn / 2 : 0;
  return note + (link.shape === "elbow" ? turn : straight);
}

/** The path on from the end of the source's stub, at `top`. `bottom` is where the next row starts, and `y` its middle. */
function pathOf(link: Link, siblings: Link[], [top, bottom, y]: [number, number, number], { arrow, corner }: Metrics) {
  const { from, to, x, shape } = link;
  const [side, radius] = [sideOf(link), to.width / 2];
  const tip = { x, y: y - to.height / 2, angle: 0 };
  const end = `V${tip.y - (to.role === "wire" ? 0 : arrow - 1)}`;
  if (shape === "straight") return { path: end, tip };
  if (shape === "side") {
    const path = `V${y - corner}q0 ${corner} ${-side * corner} ${corner}H${x + side * (radius + arrow - 1)}`;
    return { path, tip: { x: x + side * radius, y, angle: side * 90 } };
  }
  if (shape === "elbow") {
    const half = corner / 2;
    const turn = `q0 ${half} ${-side * half} ${half}H${x + side * corner}q${-side * corner} 0 ${-side * corner} ${corner}`;
    return { path: `V${top - 1}${turn}${end}`, tip };
  }
  const middle = (top + bottom - arrow) / 2;
  if (!isJoin(to)) return { path: `V${top}C${from.x} ${middle} ${x} ${middle} ${x} ${bottom - arrow}${end}`, tip };
  const fan = siblings.filter((other) => other.to === to && other.shape === "curve" && sideOf(other) === side);
  const angle = (side * (sort(fan, reach).indexOf(link) + 1) * (fan.length > 1 ? 135 : 96)) / (fan.length + 1);
  const out = (length: number) => {
    const radians = (angle * Math.PI) / 180;
    return { x: x + Math.sin(radians) * length, y: y - Math.cos(radians) * length };
  };
  const [control, last] = [out(2.2 * radius + reach(link) / 6), out(radius + arrow - 1)];
  const path = `V${top}C${from.x} ${middle + arrow} ${control.x} ${control.y} ${last.x} ${last.y}`;
  return { path, tip: { ...out(radius), angle } };
}

export interface Routed {
  cells: PlacedCell[];
  wires: Wire[];
  bottom: number;
}

/** Places the rows from `top` down. */
export function route(rows: Cell[][], top: number, metrics: Metrics): Routed {
  const [entries = [], ...others] = rows;
  let leaving = top + metrics.stub;
  const routed: Routed = { cells: entries.map((cell) => ({ ...cell, y: top, fork: leaving })), wires: [], bottom: top };
  const paths = new Map(entries.map((cell) => [cell, `M${cell.x} ${top}`]));
  for (const row of others) {
    const links = linksInto(row, metrics);
    const height = max(row, (cell) => cell.height) ?? 0;
    const arriving = leaving + (max(links, (link) => roomFor(link, metrics)) ?? 0);
    const y = arriving + height / 2;
    for (const cell of row) paths.set(cell, `M${cell.x} ${y}`);
    for (const link of links) {
      const { from, to } = link;
      const { path, tip } = pathOf(link, links, [leaving, arriving, y], metrics);
      const input = to.part?.inputs[link.port] ?? { value: from.value, edges: [] };
      const whole = `${paths.get(from)}${path}`;
      if (to.role === "wire") paths.set(to, whole);
      else routed.wires.push({ ...input, to, bundle: from.bundle, path: whole, tip });
    }
    leaving = arriving + height + metrics.stub;
    routed.cells.push(...row.map((cell) => ({ ...cell, y, fork: leaving })));
    routed.bottom = y;
  }
  return routed;
}
