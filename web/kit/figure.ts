import type { TemplateResult } from "lit";
import type { Frame, SeriesStyle } from "./charts/index.ts";
import type { Field } from "./result-field.ts";

export interface Panel {
  /** Shown above the chart. */
  title: string;
  /** What the chart shows, in words and numbers from the result, for those who cannot see it. */
  summary: string;
  /**
   * Returns one `<svg>` with a `viewBox`, `frame.width` wide and `frame.height` tall unless it needs another height.
   * It is called again for exports, so it must stand alone: attributes rather than classes, colours from `colours`,
   * no foreignObject. A Lit template (see `drawing`) is updated in place, and so keeps the keyboard's focus.
   */
  draw(frame: Frame): SVGSVGElement | TemplateResult;
  /** The share of a row that it takes where there is room: "full" unless given. */
  span?: "full" | "half" | "third";
  /** Overrides the height that the widget would choose. */
  height?: number;
  /** It needs all of `height`, even on a slide. */
  fixedHeight?: boolean;
  /** While this and the frame stay the same (===), the panel is not drawn again. */
  revision?: unknown;
  /** Whether `y-min` and `y-max` reach its frame. Unless given, they reach the first panel only. */
  holdsAxis?: boolean;
  /** It has parts that take focus or clicks, so screen readers must not treat it as one image. */
  interactive?: boolean;
  /** It appears in exported images only, because the view's own interface shows the same on the page. */
  exportOnly?: boolean;
  /** Its labels are too small for a projector, so a slide has it only if the reader chooses it. */
  finePrint?: boolean;
}

/** A headline number, shown above the caption and included in "Copy my result". */
export interface Fact {
  label: string;
  value: string;
  /** Draws this line sample before the label. */
  style?: SeriesStyle;
  /** With it, an assignment can ask for the number. */
  field?: Field<number>;
  /** One that accepts `value` as it is printed. Unless given it is "1%", which suits three significant digits. */
  tolerance?: string;
}

/** NaN is shown as "undefined"; null is a cell that does not apply. */
export type Cell = string | number | null;

export interface Table {
  columns: string[];
  rows: Cell[][];
  /** Beside each cell, its field, or null for a cell that says where its row stands. See `tableOf`. */
  fields?: (Field | null)[][];
}

/** Everything that the widget shows or exports. All strings are plain text, and are escaped where they are used. */
export interface Figure {
  panels: Panel[];
  /** Derived from the result, so that it stays true when a setting reverses the story. */
  caption: string;
  facts?: Fact[];
  /** For the data table and the CSV file. */
  table(): Table;
  /** Statements that reproduce the result, given `lab`; the widget adds the import. Write values with `literal`. */
  code(): string;
}
