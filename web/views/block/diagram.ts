import { type SVGTemplateResult, svg } from "lit";
import { colours, drawing, FONT_SIZE, type Frame, textWidth } from "../../kit/charts/index.ts";
import type { Metrics } from "../../kit/circuit/cells.ts";
import { drawWiring } from "../../kit/circuit/draw.ts";
import { gridOf } from "../../kit/circuit/grid.ts";
import { DIAGRAM } from "../../kit/circuit/layout.ts";
import type { Part } from "../../kit/circuit/parts.ts";
import { type PlacedCell, route } from "../../kit/circuit/routes.ts";
import { formatOnWire, type Wire } from "./wires.ts";

const TOP = 30;
const BOX = { width: 106, height: 24 };
/** From the point where a wire may fork to the middle of the turn, where its tap stands. */
const TAP_SHIFT = 3;
const STATISTICS = ["mean", "std", "magnitude"] as const;
/** Where each column of numbers ends, as a share of the room. The last has the longest head. */
const COLUMN_ENDS = { mean: 0.34, std: 0.62, magnitude: 1 };
/** In less room than this, the whole diagram shrinks. */
const NARROWEST = 352;
const WIDEST = 440;

/** Each wire has a row of numbers, so each part has a row of the same height. */
const METRICS: Metrics = {
  ...DIAGRAM,
  sizeOf: ({ kind }) => (kind === "sum" ? { width: BOX.height, height: BOX.height } : BOX),
  roomForWords: () => 0,
  straight: DIAGRAM.turn,
};

function layOut(wires: Wire[], gap = 0) {
  const parts = wires.flatMap(({ from }, value): Part[] => {
    if (!from) return [];
    const inputs = from.reads.map((back) => ({ value: value - back, edges: [] }));
    return [{ value, kind: from.kind, label: from.label, inputs, notes: [], block: 0, lines: [] }];
  });
  const last = wires.length - 1;
  const ends = { entries: [0], exits: [last], x: [0, last] as [number, number] };
  const metrics = { ...METRICS, gaps: [gap] };
  return route(gridOf({ parts, ...ends, bundles: new Map(), names: new Map() }, metrics), TOP, metrics);
}

export const diagramHeight = (wires: Wire[]) => layOut(wires).bottom + 2;

export interface DiagramStyle {
  /** Of the norms, which are what moves between the two wirings. */
  colour: string;
  /** The magnitude of the thickest wire, shared by the diagrams that are compared. */
  largest: number;
}

/** Measured from the stream, which stands at `left`. */
function columnsFor(frameWidth: number) {
  const width = Math.min(frameWidth, WIDEST);
  const gap = 7 + (width - NARROWEST) * 0.2;
  const right = width - BOX.width / 2 - 3;
  const numbers = BOX.width + 2 * gap - 3;
  const columnEnd = (statistic: keyof typeof COLUMN_ENDS) => numbers + COLUMN_ENDS[statistic] * (right - numbers) - 4;
  return { left: (frameWidth - width + BOX.width) / 2 + 1, gap, numbers, right, columnEnd };
}

type Columns = ReturnType<typeof columnsFor>;

/** A tap on the wire, and a leader to its numbers. */
function readings(wire: Wire, { x, fork }: PlacedCell, columns: Columns, isOutput: boolean): SVGTemplateResult {
  const { numbers, right, columnEnd } = columns;
  const weight = isOutput ? 700 : 400;
  const cells = STATISTICS.map((statistic, column) => {
    const text = formatOnWire(wire.values[statistic], wire.values);
    const before = STATISTICS[column - 1];
    const room = columnEnd(statistic) - (before ? columnEnd(before) + 3 : numbers);
    // A reader's own matrix can give numbers that are far longer than the textbook's.
    const size = FONT_SIZE * Math.min(1, room / textWidth(text, FONT_SIZE, weight));
    return svg`<text x=${columnEnd(statistic)} y="4" text-anchor="end" font-size=${size} font-weight=${weight}>${text}</text>`;
  });
  return svg`<g data-wire=${wire.formula} transform="translate(0 ${fork + TAP_SHIFT})">
    <path d="M${x} 0H${numbers}" stroke=${colours.muted} stroke-dasharray="1 3" />
    <circle cx=${x} r="4" fill=${colours.background} stroke=${colours.text} stroke-width="1.5" />
    <rect x=${numbers} y="-10" width=${right - numbers} height="20" rx="4" fill=${colours.surface} />
    <text x=${numbers + 4} y="-15" fill=${colours.muted}>${wire.role}<tspan dx="6"
      fill=${colours.text} font-style="italic">${wire.formula}</tspan></text>
    ${cells}
  </g>`;
}

/** One wiring from top to bottom, with each wire's numbers beside it and its magnitude as its thickness. */
export function diagram(frame: Frame, wires: Wire[], { colour, largest }: DiagramStyle) {
  const scale = Math.min(1, frame.width / NARROWEST);
  const columns = columnsFor(frame.width / scale);
  const layout = layOut(wires, columns.gap);
  const cells = layout.cells.filter(({ role }) => role === "entry" || role === "part");
  const thickness = (value: number) => 1 + 4 * (Math.min((wires[value]?.values.magnitude ?? 0) / largest, 1) || 0);
  const heads = STATISTICS.map(
    (statistic) => svg`<text x=${columns.columnEnd(statistic)} y="11" text-anchor="end"
      fill=${colours.muted}>${statistic}</text>`,
  );
  const skipPaths = cells
    .filter(({ part }) => part?.kind === "sum")
    .map(
      ({ y, part }) => svg`<text text-anchor="middle" fill=${colours.muted}
        transform="translate(-10 ${((cells[part?.inputs[0]?.value ?? 0]?.fork ?? 0) + y) / 2}) rotate(-90)">skip path</text>`,
    );
  return drawing(
    { width: frame.width, height: scale * (layout.bottom + 2) },
    svg`<g transform="scale(${scale}) translate(${columns.left})">${heads}${skipPaths}
      ${drawWiring(layout, { colour }, ({ value }) => thickness(value))}
      ${cells.map((cell) => readings(wires[cell.value] as Wire, cell, columns, cell === cells.at(-1)))}</g>`,
  );
}
