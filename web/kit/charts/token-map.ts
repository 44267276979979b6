// A token × token grid, such as an attention map.

import { range } from "d3-array";
import { nothing, render, svg } from "lit";
import type { Field } from "../result-field.ts";
import { imageUrl } from "./canvas.ts";
import { COLOUR_BAR_HEIGHT, type ColourAxis, colourBar, colourScale, shadesOf } from "./colour-scale.ts";
import { drawing, shorten, textWidth } from "./drawing.ts";
import { formatNumber } from "./format.ts";
import { addReadout } from "./readout.ts";
import { colours, FONT_SIZE, type Frame } from "./theme.ts";

export interface Grid {
  /** `[row][column]`, from the top left. */
  values: number[][];
  /** The field that `values` were read from. Without it, an assignment cannot ask for a cell. */
  field?: Field<number[][]>;
  colour: ColourAxis;
  /** What lies above the diagonal is left blank. */
  isMasked: boolean;
  /** Cells to draw a line round, and what the key calls them. */
  outlined?: { cells: [row: number, column: number][]; label: string };
}

// The scale is fixed, so that a colour means the same at every step and in every layer.
const WEIGHT: ColourAxis = { label: "Weight", min: 0.01, max: 1, log: true, ticks: [0.01, 0.1, 1] };

export const weightGrid = (values: number[][], isMasked: boolean): Grid => ({ values, colour: WEIGHT, isMasked });

export const cellOf = (grid: Field<number[][]>, row: number, column: number) =>
  grid
    .at(row)
    .at(column)
    .placed({ name: "Row", at: row + 1 }, { name: "Column", at: column + 1 });

/** Spaces and line breaks would otherwise not be seen. */
export const visible = (token = "") => (token === "\n" ? "↵" : token.replace(/\s/, "·"));

/** One image in place of a rectangle for each cell. `zoom` is for viewers of SVG files that blur whatever they are told. */
export function gridImage({ values, colour, isMasked }: Grid, size: number, zoom = 1) {
  const scale = colourScale(colour, []);
  const shades = shadesOf(scale);
  const side = values.length * zoom;
  const pixels = new Uint8ClampedArray(4 * side * side);
  for (let y = 0; y < side; y++)
    for (let x = 0; x < side; x++) {
      const [row, column] = [Math.floor(y / zoom), Math.floor(x / zoom)];
      const shade = shades[Math.round(255 * scale.shareOf(values[row]?.[column] ?? Number.NaN))];
      if (shade && !(isMasked && column > row)) pixels.set(shade, 4 * (y * side + x));
    }
  return svg`<rect width=${size} height=${size} fill=${colours.surface} />
    <image data-mark="cells" width=${size} height=${size} image-rendering="pixelated" href=${imageUrl(pixels, side, side)} />`;
}

/** The tokens along the top and the left: the room that they take, and their picture for cells of a size. */
function letterEdges(tokens: readonly string[]) {
  const margin = 16;
  const edge = (cell: number, place: (at: number) => [number, number]) =>
    svg`<text font-size=${Math.min(12, 1.1 * cell)} font-family="ui-monospace, monospace" text-anchor="middle">${tokens.map(
      (token, index) => {
        const [x, y] = place(margin + (index + 0.5) * cell);
        return svg`<tspan x=${x} y=${y} dy="0.35em">${visible(token)}</tspan>`;
      },
    )}</text>`;
  return { margin, draw: (cell: number) => [edge(cell, (at) => [at, 6]), edge(cell, (at) => [6, at])] };
}

const LONGEST_WORD = 60;

/** Those along the top are turned. Where cells are lower than a line, only some have a label. */
function wordEdges(tokens: readonly string[]) {
  const words = tokens.map((token) => shorten(token, LONGEST_WORD));
  const margin = Math.ceil(Math.max(...words.map((word) => textWidth(word)))) + 8;
  const draw = (cell: number) =>
    range(0, words.length, Math.ceil((FONT_SIZE + 3) / cell)).map((index) => {
      const at = margin + (index + 0.5) * cell;
      return svg`<g fill=${colours.muted}>
        <text transform="translate(${at} ${margin - 5}) rotate(-90)" dy="0.35em">${words[index]}</text>
        <text x=${margin - 5} y=${at} dy="0.35em" text-anchor="end">${words[index]}</text>
      </g>`;
    });
  return { margin, draw };
}

/** It shows on both ends of the weights' colours, which are the same in either theme. */
const OUTLINE = "#ff5fa8";

/** The key stands in the top right corner, which a mask leaves blank. */
function outlines({ outlined }: Grid, size: number, cell: number) {
  if (!outlined?.cells.length) return nothing;
  const square = (x: number, y: number, side = cell) =>
    svg`<rect x=${x} y=${y} width=${side} height=${side} fill="none" stroke=${OUTLINE} stroke-width="1.25" />`;
  const keyLeft = size - textWidth(outlined.label) - 10;
  return svg`<g data-mark="outlines">${outlined.cells.map(([row, column]) => square(column * cell, row * cell))}</g>
    ${square(keyLeft - 16, 11, 10)}<text x=${keyLeft} y="16" dy="0.35em">${outlined.label}</text>`;
}

export function drawMap(frame: Frame, grid: Grid, tokens: readonly string[], relation: string): SVGSVGElement {
  const { margin, draw } = tokens.every((token) => [...token].length === 1) ? letterEdges(tokens) : wordEdges(tokens);
  const size = Math.min(frame.width, frame.height) - margin;
  const cell = size / tokens.length;
  const holder = document.createElement("div");
  render(
    drawing(
      { width: frame.width, height: margin + size + 10 + COLOUR_BAR_HEIGHT },
      svg`${draw(cell)}
        <g transform="translate(${margin} ${margin})">${gridImage(grid, size, 6)}${outlines(grid, size, cell)}</g>
        <g transform="translate(${margin} ${margin + size + 10})" fill=${colours.muted}>${colourBar(colourScale(grid.colour, []), size)}</g>`,
    ),
    holder,
  );
  const chart = holder.firstElementChild as SVGSVGElement;
  addReadout(chart, (x, y) => {
    const [row, column] = [Math.floor((y - margin) / cell), Math.floor((x - margin) / cell)];
    const value = grid.values[row]?.[column];
    if (value === undefined || (grid.isMasked && column > row)) return null;
    const name = (index: number) => `${index + 1} “${visible(tokens[index])}”`;
    const guides = `M0 ${margin + row * cell}H${margin + (column + 1) * cell}v${cell}H0M${margin + column * cell} 0V${margin + (row + 1) * cell}h${cell}V0`;
    return {
      x,
      y,
      title: `${name(row)} ${relation} ${name(column)}`,
      rows: [{ label: grid.colour.label, value: formatNumber(value) }],
      pointed: { value, label: grid.colour.label, field: grid.field && cellOf(grid.field, row, column) },
      marker: svg`<path d=${guides} fill="none" stroke=${colours.muted} />`,
    };
  });
  return chart;
}
