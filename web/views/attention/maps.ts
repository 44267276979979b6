// All of a model's token × token grids, as thumbnails.
import { cross, max, range } from "d3-array";
import { nothing, svg } from "lit";
import { type ColourAxis, colours, drawing, type Frame } from "../../kit/charts/index.ts";
import { type Grid, gridImage, weightGrid } from "../../kit/charts/token-map.ts";
import type { Focus } from "./focus.ts";
import type { Moment, Result } from "./result.ts";

const COSINE: ColourAxis = { label: "Cosine", min: -1, max: 1, scheme: "burd", ticks: [-1, 0, 1] };

export const cosineGrid = (values: number[][]): Grid => ({ values, colour: COSINE, isMasked: false });

/** On induction, the cells that a head's `stripe` adds up: the tokens that followed an earlier copy of the row's. On chains, each row's link. */
export function attentionGrid(weights: number[][], { task, ids, causal }: Result): Grid {
  const grid = weightGrid(weights, causal);
  if (task === "text") return grid;
  const places = range(ids.length);
  if (task === "chains") {
    const cells = cross(places, places).filter(([row, column]) => column < row && ids[row] === column);
    return { ...grid, outlined: { cells, label: "its link" } };
  }
  const cells = cross(places, places).filter(([row, column]) => column <= row && ids[column - 1] === ids[row]);
  return { ...grid, outlined: { cells, label: "holds the right answer" } };
}

const THUMBNAIL = { least: 28, most: 46, gap: 5, names: 62, heading: 18 };

/** A column for each block: its heads' maps, and beneath them the similarity that it leaves. */
export function drawThumbnails(
  { width }: Frame,
  { heads, similarity }: Moment,
  isMasked: boolean,
  focus: Focus,
  choose: (focus: Focus) => void,
) {
  const { least, most, gap, names, heading } = THUMBNAIL;
  const columns = Math.max(1, Math.min(heads.length, Math.floor((width - names) / (least + gap))));
  const pitch = Math.min(most + gap, Math.floor((width - names) / columns));
  const rows = (max(heads, (own) => own.length) ?? 0) + 1;
  const bandHeight = heading + rows * pitch + gap;
  const thumbnail = (grid: Grid, row: number, target: Focus) => {
    const isShown = target.layer === focus.layer && target.head === focus.head;
    return svg`<g class="thumbnail" transform="translate(0 ${heading + row * pitch})" @click=${() => choose(target)}>
      ${gridImage(grid, pitch - gap)}
      ${isShown ? svg`<rect x="-2" y="-2" width=${pitch - gap + 4} height=${pitch - gap + 4} rx="2" fill="none" stroke=${colours.text} stroke-width="1.5" />` : nothing}
    </g>`;
  };
  const rowName = (row: number) =>
    svg`<text y=${heading + (row + 0.5) * pitch} fill=${colours.muted}>${row < rows - 1 ? `Head ${row + 1}` : "Similarity"}</text>`;
  const blocks = heads.map((own, layer) => {
    const [column, band] = [layer % columns, Math.floor(layer / columns)];
    return svg`<g transform="translate(0 ${band * bandHeight})">
      ${column === 0 ? [svg`<text y="11" fill=${colours.muted}>Layer</text>`, range(rows).map(rowName)] : nothing}
      <g transform="translate(${names + column * pitch})">
        <text x=${(pitch - gap) / 2} y="11" text-anchor="middle" fill=${colours.muted}>${layer + 1}</text>
        ${own.map(({ weights }, head) => thumbnail(weightGrid(weights, isMasked), head, { layer, head }))}
        ${thumbnail(cosineGrid(similarity[layer + 1]?.cosines ?? [[]]), rows - 1, { layer, head: focus.head })}
      </g>
    </g>`;
  });
  return drawing({ width, height: Math.ceil(heads.length / columns) * bandHeight }, blocks);
}
