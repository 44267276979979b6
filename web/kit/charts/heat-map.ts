import { render, svg } from "lit";
import type { Field } from "../result-field.ts";
import { type Axis, resolveAxis } from "./axes.ts";
import { imageUrl } from "./canvas.ts";
import {
  COLOUR_BAR_HEIGHT,
  type ColourAxis,
  type ColourScale,
  colourBar,
  colourScale,
  shadesOf,
} from "./colour-scale.ts";
import { pointerPosition } from "./drawing.ts";
import { formatNumber } from "./format.ts";
import { type Chart, MARGINS, plot } from "./plot.ts";
import { addReadout, overlay } from "./readout.ts";
import { colours, type Frame } from "./theme.ts";

export interface CellAxis extends Pick<Axis, "label" | "format" | "ticks"> {
  /** The value at the centre of the first cell (0), and the distance to the next (1). */
  first?: number;
  step?: number;
  /** Room for this many cells, where more are still to come. */
  count?: number;
  /** What the readout calls a cell, where that is not the value at its centre. */
  nameOf?(cell: number): string;
}

export interface HeatMap {
  /** `values[column][row]`: columns run left to right, and rows bottom to top. NaN is left blank. */
  values: readonly ArrayLike<number>[];
  /** The field that a value was read from. Without it, an assignment cannot ask for a cell. */
  fieldAt?(column: number, row: number): Field<number> | undefined;
  x: CellAxis;
  y: CellAxis;
  colour: ColourAxis;
  /** For the readout, where a value needs a unit. */
  formatValue?(value: number): string;
  /** The cell to outline, and what a click on a cell does. The view must offer the keyboard the same choice. */
  choice?: { column: number; row: number; choose(column: number, row: number): void };
}

function cellAxis({ first = 0, step = 1, count = 0, nameOf, ...axis }: CellAxis, filled: number, tickCount: number) {
  const cells = Math.max(count, filled, 1);
  const ends = { min: first - step / 2, max: first + (cells - 0.5) * step };
  const integer = Number.isInteger(first) && Number.isInteger(step);
  const resolved = resolveAxis({ ...axis, ...ends, integer }, [], Math.max(2, tickCount));
  const name = (cell: number) => `${axis.label} ${nameOf?.(cell) ?? resolved.format(first + cell * step)}`;
  return { cells, name, axis: resolved };
}

/** One image in place of thousands of rectangles keeps a redraw within a frame. */
function paintCells(values: HeatMap["values"], columns: number, rows: number, scale: ColourScale): string {
  // Enlarged here, because some viewers of SVG files blur an image whatever they are told.
  const [across, down] = [Math.ceil(240 / columns), Math.ceil(160 / rows)];
  const [width, height] = [columns * across, rows * down];
  const pixels = new Uint8ClampedArray(4 * width * height);
  const shades = shadesOf(scale);
  for (const [column, cells] of values.entries())
    for (let row = 0; row < Math.min(rows, cells.length); row++) {
      const value = cells[row] ?? Number.NaN;
      const shade = shades[Math.round(scale.shareOf(value) * 255)];
      if (!shade) continue;
      const [left, top] = [column * across, (rows - 1 - row) * down];
      for (let y = top; y < top + down; y++)
        for (let x = left; x < left + across; x++) pixels.set(shade, 4 * (y * width + x));
    }
  return imageUrl(pixels, width, height);
}

/** A grid of evenly spaced cells, with a colour bar and a readout under the pointer. */
export function heatMap(frame: Frame, spec: HeatMap): Chart {
  const { values } = spec;
  const x = cellAxis(spec.x, values.length, frame.width / 90);
  const y = cellAxis(spec.y, values[0]?.length ?? 0, frame.height / 55);
  const scale = colourScale(
    spec.colour,
    values.flatMap((column) => Array.from(column)),
  );
  const barHeight = COLOUR_BAR_HEIGHT + 4;
  const marginBottom = MARGINS.marginBottom + barHeight;
  const chart = plot(
    { ...frame, height: frame.height + barHeight },
    { x: x.axis, y: y.axis, hasGrid: false, marginBottom },
  );

  const { left, right, top, bottom } = chart.plane;
  const [width, height] = [right - left, bottom - top];
  render(
    svg`<rect x=${left} y=${top} width=${width} height=${height} fill=${colours.surface} />
      <image data-mark="cells" x=${left} y=${top} width=${width} height=${height} preserveAspectRatio="none"
        image-rendering="pixelated" href=${paintCells(values, x.cells, y.cells, scale)} />
      <g transform="translate(0 ${frame.height + 4})">${colourBar(scale, frame.width)}</g>`,
    overlay(chart),
  );

  const [cellWidth, cellHeight] = [width / x.cells, height / y.cells];
  const cellAt = (pointerX: number, pointerY: number) => {
    const column = Math.floor((pointerX - left) / cellWidth);
    const row = Math.floor((top + height - pointerY) / cellHeight);
    return { column, row, value: values[column]?.[row] };
  };
  const outline = ({ column, row }: { column: number; row: number }, colour: string, thickness = 1) =>
    svg`<rect x=${left + column * cellWidth} y=${top + height - (row + 1) * cellHeight} width=${cellWidth}
      height=${cellHeight} fill="none" stroke=${colour} stroke-width=${thickness} />`;

  const { choice } = spec;
  if (choice) {
    render([outline(choice, colours.background, 5), outline(choice, colours.text, 2)], overlay(chart));
    chart.setAttribute("cursor", "pointer");
    chart.addEventListener("click", (event) => {
      const pointer = pointerPosition(event, chart);
      const { column, row, value } = cellAt(pointer.x, pointer.y);
      if (value !== undefined) choice.choose(column, row);
    });
  }
  addReadout(chart, (pointerX, pointerY) => {
    const { column, row, value } = cellAt(pointerX, pointerY);
    if (value === undefined) return null;
    const title = `${x.name(column)}, ${y.name(row)}`;
    return {
      x: pointerX,
      y: pointerY,
      title,
      pointed: { value, label: spec.colour.label, field: spec.fieldAt?.(column, row) },
      rows: [{ label: spec.colour.label, value: (spec.formatValue ?? formatNumber)(value) }],
      marker: outline({ column, row }, colours.text),
    };
  });
  return chart;
}
