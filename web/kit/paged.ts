import { range } from "d3-array";
import { html, nothing } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { formatCount } from "./charts/format.ts";
import type { Table } from "./figure.ts";

/** More at once would hold up the page. */
const MAX_CELLS = 3000;

class Paged extends AsyncDirective {
  #page = 0;

  render(table: Table, draw: (rows: number[]) => unknown): unknown {
    const { length } = table.rows;
    const size = Math.ceil(MAX_CELLS / table.columns.length);
    const pages = range(0, length, size).map((first) => ({ first, end: Math.min(first + size, length) }));
    const shown = pages[this.#page] ?? pages[0];
    const turn = ({ target }: Event) => {
      this.#page = (target as HTMLSelectElement).selectedIndex;
      this.setValue(this.render(table, draw));
    };
    const option = (page: (typeof pages)[number]) =>
      html`<option .selected=${page === shown}>${formatCount(page.first + 1)} to ${formatCount(page.end)}</option>`;
    const chooser = html`<p class="note"><label>Rows <select @change=${turn}>${pages.map(option)}</select>
      of ${formatCount(length)}</label></p>`;
    return html`${draw(shown ? range(shown.first, shown.end) : [])} ${pages.length > 1 ? chooser : nothing}`;
  }
}

/** Draws a long table a page at a time, with a list to choose the page. `draw` gets the indices of the rows. */
export const paged = directive(Paged);
