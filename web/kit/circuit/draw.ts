import { group, max, sort } from "d3-array";
import { nothing, type SVGTemplateResult, svg } from "lit";
import { colours, formatNumber } from "../charts/index.ts";
import type { Cell } from "./cells.ts";
import { BAR_HEIGHT, DIAGRAM, type Layout } from "./layout.ts";
import { formatFactor, type Part } from "./parts.ts";
import type { PlacedCell, Wire } from "./routes.ts";

export interface Paint {
  colour: string;
  /** A number for each operation, as from `measureWires`. It is written on the wire, and sets its thickness. */
  sizes?: readonly (number | undefined)[];
  /** The program's line whose parts and wires are lit. Each has its own line as `data-line`. */
  litLine?: number | null;
}

export function formatSize(size: number): string {
  return Number.isNaN(size) ? "overflow" : formatNumber(size, size < 0.1 || size >= 1e6 ? 2 : 3);
}

export function labelOf({ label, parameter = -1 }: Part, { sizes }: Paint): string {
  const value = sizes?.[parameter];
  return label.replace("#", value === undefined ? "…" : formatFactor(value, Math.abs(value) < 0.1 ? 1 : 2));
}

/** The number under a cell. One that stands for several values has none. */
export function sizeOn({ value, bundle, part }: Cell, { sizes }: Paint): number | undefined {
  const isSeveral = bundle || (part?.kind === "weighted" && part.inputs.some(({ edges }) => edges.length > 1));
  return isSeveral ? undefined : sizes?.[value];
}

/** The parts, where neighbours in a bank have become one box across their lanes. */
function boxesOf(cells: PlacedCell[]): PlacedCell[] {
  const boxes: PlacedCell[] = [];
  for (const row of group(cells, ({ y }) => y).values())
    for (const cell of sort(row, ({ x }) => x)) {
      const last = boxes.at(-1);
      if (!cell.bank || !cell.part) boxes.push(cell);
      else if (last?.bank !== cell.bank)
        boxes.push({ ...cell, part: { ...cell.part, label: cell.part.label.replace(/ .*/, ""), notes: [] } });
      else {
        const [left, right] = [last.x - last.width / 2, cell.x + cell.width / 2];
        const label = cell.part.label.replace("of", `${cell.bank.length} ×`);
        const part = { ...cell.part, label, notes: right - left > 120 ? cell.part.notes : [] };
        Object.assign(last, { x: (left + right) / 2, width: right - left, part });
      }
    }
  return boxes.filter(({ part }) => part);
}

function drawPart({ x, y, width, height, part: drawn }: PlacedCell, paint: Paint): SVGTemplateResult {
  const part = drawn as Part;
  const { kind, notes } = part;
  const box = (radius: number, fill: string, stroke: string, thickness = 1, opacity = 1) =>
    svg`<rect x=${-width / 2} y=${-height / 2} width=${width} height=${height} rx=${radius} fill=${fill}
      fill-opacity=${opacity} stroke=${stroke} stroke-width=${thickness} />`;
  const note = (words: string, index: number) =>
    svg`<text y=${17 - 6 * notes.length + 12 * index} font-size="10.5" fill=${colours.muted}>${words}</text>`;
  const text = (size: number, fill: string, weight = 400) =>
    svg`<text y=${-6 * notes.length} dy="0.35em" font-size=${size} font-weight=${weight} fill=${fill}
      >${labelOf(part, paint)}</text>${notes.map(note)}`;
  const join = (sign: string) => svg`${box(width / 2, colours.background, colours.text, 1.4)}
    <path d=${sign} stroke=${colours.text} stroke-width="1.4" />`;
  const weighing = () => svg`${box(9, colours.background, "none")}${box(9, paint.colour, paint.colour, 1.6, 0.1)}
    ${text(12, paint.colour, 600)}`;
  const faces = {
    sum: () => join("M-5.5 0h11M0 -5.5v11"),
    product: () => join("M-4 -4l8 8M-4 4l8 -8"),
    norm: () => svg`${box(height / 2, paint.colour, paint.colour)}${text(12, colours.background, 600)}`,
    sublayer: () => svg`${box(5, colours.surface, colours.muted)}${text(12.5, colours.text, 600)}`,
    matrix: () => svg`${box(5, colours.surface, colours.muted)}${text(12, colours.text)}`,
    function: () => svg`${box(5, colours.background, colours.muted)}${text(12, colours.text)}`,
    blend: weighing,
    weighted: weighing,
    gain: () =>
      part.parameter === undefined
        ? svg`${box(2, colours.background, colours.muted)}${text(11, colours.text)}`
        : svg`${box(9.5, colours.background, paint.colour, 1.6)}${text(11, paint.colour)}`,
  };
  return svg`<g data-mark=${kind} data-line=${part.lines[0]} transform="translate(${x} ${y})">${faces[kind]()}</g>`;
}

/** A broad stroke with its middle cleared, and a thin one in that, read as three lanes. */
const BUNDLE = [
  [colours.muted, 10],
  [colours.background, 7.5],
  [colours.muted, 1.25],
] as const;

function drawWire({ path, tip, note, to, bundle }: Wire, thickness: number): SVGTemplateResult {
  const half = bundle ? 7 : 2.5 + thickness / 2;
  const strokes = bundle ? BUNDLE : [[colours.muted, thickness] as const];
  const isLeft = tip.x < to.x;
  return svg`<g data-mark="wire" data-line=${to.part?.lines[0] ?? 0} fill="none" stroke-linejoin="round">
    <path d=${path} stroke="transparent" stroke-width="12" />
    ${strokes.map(([colour, width]) => svg`<path d=${path} stroke=${colour} stroke-width=${width} />`)}
    <path d="M0 0l${-half} ${-DIAGRAM.arrow}h${2 * half}z" fill=${colours.muted}
      transform="translate(${tip.x} ${tip.y}) rotate(${tip.angle})" />
    ${
      note
        ? svg`<text x=${tip.x + (isLeft ? -6 : 6)} y=${tip.y - 5} text-anchor=${isLeft ? "end" : "start"} font-size="14"
            font-style="italic" font-family="serif" fill=${colours.text}>${note}</text>`
        : nothing
    }
  </g>`;
}

/** A broad stroke behind the parts of one line, and behind the wires that they read. */
function drawGlow(boxes: PlacedCell[], wires: Wire[], line: Paint["litLine"]) {
  const halos = boxes
    .filter(({ part }) => line && part?.lines.includes(line))
    .map(
      ({ x, y, width, height }) =>
        svg`<rect x=${x - width / 2} y=${y - height / 2} width=${width} height=${height} rx="8" />`,
    );
  const paths = wires.filter(({ to }) => line && to.part?.lines[0] === line).map(({ path }) => svg`<path d=${path} />`);
  return svg`<g data-mark="lit" fill="none" stroke=${colours.accent} stroke-width="12" opacity="0.22">${halos}${paths}</g>`;
}

/** The wires and the parts alone, for a picture that writes its own numbers. */
export function drawWiring(
  { cells, wires }: Pick<Layout, "cells" | "wires">,
  paint: Paint,
  thickness: (wire: Wire) => number,
): SVGTemplateResult {
  const boxes = boxesOf(cells);
  return svg`<g text-anchor="middle">${drawGlow(boxes, wires, paint.litLine)}
    ${sort(wires, ({ bundle }) => Boolean(bundle)).map((wire) => drawWire(wire, thickness(wire)))}
    ${boxes.map((box) => drawPart(box, paint))}</g>`;
}

/** It stands alone, for the page and for exported images, within the layout's width and height. */
export function drawCircuit(layout: Layout, paint: Paint): SVGTemplateResult {
  const { left, width, cells, bars } = layout;
  const sources = cells.filter(({ role }) => role === "entry" || role === "part");
  const sizeOf = (value: number) => paint.sizes?.[value] ?? Number.NaN;
  const largest = max(sources.map(({ value }) => sizeOf(value)).filter(Number.isFinite)) ?? 0;
  // The wires that cross into a bank are many, so they are thin.
  const thickness = ({ value, to, path }: Wire) =>
    to.bank && path.includes("C") ? 1 : 1 + 2.5 * Math.min(1, sizeOf(value) / largest) || 1.5;
  const beside = ({ x, y, height }: PlacedCell, shift: number, words?: string) =>
    words ? svg`<text x=${x + shift} y=${y + height / 2 + DIAGRAM.stub - 3}>${words}</text>` : nothing;
  const number = (cell: PlacedCell) => {
    const size = sizeOn(cell, paint);
    return beside(cell, 7, size === undefined ? undefined : formatSize(size));
  };
  const bar = ({ label, y }: Layout["bars"][number]) =>
    svg`<rect x=${left} y=${y} width=${width} height=${BAR_HEIGHT} rx="4" fill=${colours.grid} />
      <text x=${left + width / 2} y=${y + BAR_HEIGHT / 2} dy="0.35em" fill=${colours.muted}>${label}</text>`;
  return svg`<g transform="translate(${-left})" font-size="11" fill=${colours.text}>
    ${drawWiring(layout, paint, thickness)}
    <g text-anchor="middle">${bars.map(bar)}</g>
    <g data-mark="sizes">${sources.map(number)}</g>
    ${sources.map((cell) => beside(cell, 9, cell.bundle ? `${cell.bundle} earlier` : undefined))}
    <g text-anchor="end" font-size="14" font-style="italic" font-family="serif">
      ${sources.map((cell) => beside(cell, -7, cell.name))}
    </g>
  </g>`;
}
