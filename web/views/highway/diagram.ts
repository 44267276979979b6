// The stacks, with each wire as thick as its gradient: in rows where there is room, and in columns on a phone.
import { group, max, range } from "d3-array";
import { nothing, svg } from "lit";
import { colours, drawing, type Frame, formatNumber, type Look, shorten, textWidth } from "../../kit/charts/index.ts";
import type { Wire } from "../../kit/circuit/routes.ts";
import { drawKey, glyphOf, thinWire } from "./glyphs.ts";
import type { Flow, RoadMap } from "./result.ts";
import { type Strip, stripOf } from "./strip.ts";

export interface Stack extends Look {
  wiring: RoadMap;
  flow: Flow;
}

export interface Showing {
  isClosed: boolean;
  log: boolean;
}

const NARROWEST_ROW = 560;
/** On a phone, the foot of a column must be in sight while the slider above it is dragged. */
const COLUMN_LENGTH = 420;
const COLUMN_MARGINS = 76;
const WIDTH = { ofOne: 7, most: 11, least: 0.25 };
/** On the log scale, this many powers of ten below 1 have no thickness. */
const DECADES = 6;
const ROOM_FOR_NUMBERS = 44;

export function formatShare(share: number): string {
  if (share === 1) return "1";
  return formatNumber(share, share < 0.1 ? 1 : 2);
}

/** The gradient that a wire carries back. Of several edges that one wire stands for, it is the largest. */
function shareOn({ value, edges, to }: Wire, forks: Wire[], { wiring, flow }: Stack): number {
  if (to.role !== "exit") return max(edges, ({ reader, port }) => flow.wires[reader]?.[port]) ?? Number.NaN;
  if (forks.length === 1) return flow.totals[value] ?? Number.NaN;
  const drawn = new Set(forks.flatMap((fork) => fork.edges.map(({ reader }) => reader)));
  const hidden = max(wiring.junctions, ({ inputs }, reader) =>
    drawn.has(reader) ? undefined : flow.wires[reader]?.[inputs.indexOf(value)],
  );
  return hidden ?? flow.totals[value] ?? Number.NaN;
}

interface Stroke {
  path: string;
  share: number;
  isBranch: boolean;
}

function strokesOf(stack: Stack, { cells, wires, boundaries, fold }: Strip): Stroke[] {
  const { wiring, flow } = stack;
  const isBranch = (value: number) => wiring.junctions[value]?.road === "branch";
  const bySource = group(wires, ({ path }) => path.slice(0, path.indexOf("V")));
  const roads = [...bySource.values()].flatMap((forks) =>
    forks.map((wire) => ({
      path: wire.path,
      share: shareOn(wire, forks, stack),
      isBranch: isBranch(wire.value) || isBranch(wire.to.value),
    })),
  );
  // Before a wire forks, it carries what all its readers send back.
  const trunks = cells
    .filter(({ role, bundle }) => role === "part" || (role === "entry" && !bundle))
    .map(({ value, x, y, fork }) => ({
      path: `M${x} ${y}V${fork}`,
      share: flow.totals[value] ?? 0,
      isBranch: isBranch(value),
    }));
  // Each is a little longer than its block, so that no seam shows.
  const folded = (fold ? range(fold.first, fold.last + 1) : []).map((block) => ({
    path: `M0 ${(boundaries[block] ?? 0) - 0.5}V${(boundaries[block + 1] ?? 0) + 0.5}`,
    share: flow.boundaries[block + 1] ?? 0,
    isBranch: false,
  }));
  return [...roads, ...trunks, ...folded];
}

/** One scale for all stacks. It shrinks where the thickest wire would cover its neighbours. */
function thicknessScale(strokes: Stroke[], log: boolean) {
  const size = (share: number) => (log ? Math.max(0, 1 + Math.log10(share) / DECADES) : share);
  const largest = max(strokes, ({ share }) => (Number.isFinite(share) ? share : 0)) ?? 1;
  const unit = Math.min(WIDTH.ofOne, WIDTH.most / size(largest));
  return (share: number) => (Number.isFinite(share) ? unit * size(share) : 0);
}

interface Pen extends Showing {
  isRow: boolean;
  /** From a strip's coordinates to the page's, as an SVG transform and for one point. */
  transform: string;
  toPage(x: number, y: number): [x: number, y: number];
  thickness(share: number): number;
}

function drawWires({ style }: Stack, strokes: Stroke[], { boundaries, fold }: Strip, { thickness, transform }: Pen) {
  const isThin = ({ share }: Stroke) => thickness(share) < WIDTH.least;
  const layer = (isBranch: boolean) =>
    strokes
      .filter((stroke) => stroke.isBranch === isBranch && !isThin(stroke))
      .map(({ path, share }) => svg`<path data-mark="wire" d=${path} stroke-width=${thickness(share)} />`);
  // One dotted line lies under the whole fold, since many short ones would run together.
  const dotted = strokes.slice(0, fold ? fold.first - fold.last - 1 : undefined).filter(isThin);
  return svg`<g transform=${transform} fill="none" stroke=${style.colour}>
    ${fold ? thinWire(`M0 ${boundaries[fold.first]}V${boundaries[fold.last + 1]}`) : nothing}
    ${dotted.map(({ path }) => thinWire(path))}<g opacity="0.6">${layer(true)}</g>${layer(false)}
  </g>`;
}

/** The gradient at as many boundaries as there is room for, the two ends first. */
function drawNumbers({ flow }: Stack, { boundaries, across }: Strip, { toPage, isRow }: Pen) {
  const all = boundaries.map((along, boundary) => {
    const share = flow.boundaries[boundary] ?? Number.NaN;
    const text = Number.isNaN(share) ? "?" : formatShare(share);
    const [x, y] = toPage(across[0], along);
    const size = isRow ? textWidth(text, 13, 700) + 26 : 34;
    return {
      text,
      size,
      x: isRow ? x : x - 17,
      y: isRow ? y + 26 : y,
      isEnd: boundary % (boundaries.length - 1) === 0,
    };
  });
  const shown: typeof all = [];
  for (const each of [...all.filter(({ isEnd }) => isEnd), ...all])
    if (shown.every(({ x, y, size }) => Math.hypot(x - each.x, y - each.y) > (size + each.size) / 2)) shown.push(each);
  return shown.map(({ text, x, y, isEnd }, index) => {
    const anchor = !isRow ? "end" : index === 0 ? "start" : "middle";
    return svg`<text x=${anchor === "start" ? x - 8 : x} y=${y} dy="0.35em" text-anchor=${anchor} font-size=${isEnd && isRow ? 13 : 11}
      font-weight=${isEnd ? 700 : 400} fill=${isEnd ? colours.text : colours.muted}>${text}</text>`;
  });
}

/** A band where blocks are left out. The one line through it is the gradient of all their streams. */
function drawFold({ fold, boundaries, across: [least, most] }: Strip, { transform, toPage, isRow }: Pen) {
  if (!fold) return nothing;
  const [from = 0, to = 0] = [boundaries[fold.first], boundaries[fold.last + 1]];
  const words = fold.first === fold.last ? `block ${fold.first + 1}` : `blocks ${fold.first + 1} to ${fold.last + 1}`;
  const middle = toPage(most > -least ? Math.max(most / 2, 20) : Math.min(least / 2, -20), (from + to) / 2);
  return svg`<rect transform=${transform} x=${least - 10} y=${from} width=${Math.max(most - least, 24) + 20} height=${to - from}
      rx="6" fill=${colours.surface} />
    <text dy="0.35em" text-anchor="middle" fill=${colours.muted} transform="translate(${middle}) rotate(${isRow ? 0 : -90})"
      >${words}</text>`;
}

function drawStack(stack: Stack, strip: Strip, strokes: Stroke[], pen: Pen) {
  const { toPage, isRow } = pen;
  const glyphs = strip.cells.map(({ part, x, y }) =>
    part ? svg`<g transform="translate(${toPage(x, y)})">${glyphOf(part, isRow, pen.isClosed)[1]}</g>` : nothing,
  );
  const arrives = pen.thickness(stack.flow.totals[0] ?? 0);
  const half = 3 + arrives / 1.6;
  const end = (words: string, x: number, y: number) =>
    svg`<text transform="translate(${toPage(x, y)})" dy="0.35em" text-anchor="middle" fill=${colours.muted}>${words}</text>`;
  return svg`<g data-mark="stack">${drawFold(strip, pen)}${drawWires(stack, strokes, strip, pen)}
    <path transform=${pen.transform} d="M${-half} 1H${half}L0 ${-7 - half / 2}z"
      fill=${arrives < WIDTH.least ? colours.muted : stack.style.colour} />
    ${glyphs}${drawNumbers(stack, strip, pen)}
    ${end("input", 0, isRow ? -32 : -24)}${end("loss", strip.cells.at(-1)?.x ?? 0, strip.length + (isRow ? 18 : 10))}</g>`;
}

export function drawStacks(frame: Frame, stacks: readonly Stack[], look: Showing) {
  const { width } = frame;
  const isRow = width >= NARROWEST_ROW;
  const length = isRow ? width - 84 : COLUMN_LENGTH;
  const strips = stacks.map(({ wiring }) => stripOf(wiring, length));
  const strokes = stacks.map((stack, index) => strokesOf(stack, strips[index] as Strip));
  const thickness = thicknessScale(strokes.flat(), look.log);
  const narrowest = COLUMN_MARGINS + 0.7 * (max(strips, ({ across }) => across[1] - across[0]) ?? 0);
  const columns = Math.max(1, Math.min(stacks.length, Math.floor(width / narrowest)));
  const columnLength = max(strips, (strip) => strip.length) ?? length;
  let bottom = 0;
  const drawn = stacks.map((stack, index) => {
    const strip = strips[index] as Strip;
    const [least, most] = strip.across;
    const room = isRow ? width : width / columns;
    const [left, top] = isRow
      ? [0, bottom]
      : [(index % columns) * room, Math.floor(index / columns) * (columnLength + 104)];
    const along = isRow ? Math.min(1, length / strip.length) : 1;
    const across = isRow ? 1 : Math.min(1, (room - COLUMN_MARGINS) / (most - least));
    // The half pixels give a gradient of exactly 1 sharp edges, so that it looks as thick all along.
    const [a, b, c, d, e, f] = isRow
      ? [0, -1, along, 0, 48, top + 38.5 + Math.round(most)]
      : [across, 0, 0, -1, left + 62.5 - Math.round(across * least), top + 46 + strip.length];
    const toPage: Pen["toPage"] = (x, y) => [a * x + c * y + e, b * x + d * y + f];
    const pen = { ...look, isRow, thickness, toPage, transform: `matrix(${[a, b, c, d, e, f]})` };
    bottom = isRow ? top + 38 + Math.round(most - least) + ROOM_FOR_NUMBERS : top + columnLength + 90;
    return svg`<text x=${left} y=${top + 14} font-weight="600" fill=${stack.style.colour}
      >${shorten(stack.label, room - 6, 600)}</text>${drawStack(stack, strip, strokes[index] ?? [], pen)}`;
  });
  const parts = strips.flatMap(({ cells }) => cells.flatMap(({ part }) => part ?? []));
  const key = drawKey(parts, width, bottom, isRow);
  return drawing({ width, height: key.bottom }, svg`${drawn}${key.marks}`);
}
