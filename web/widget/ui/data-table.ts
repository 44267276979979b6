import { html, type TemplateResult } from "lit";
import { formatCell } from "../../kit/charts/index.ts";
import type { Table } from "../../kit/figure.ts";
import { paged } from "../../kit/paged.ts";

export function dataTable(title: string, table: Table, close: () => void): TemplateResult {
  const row = (index: number) => html`<tr>${table.rows[index]?.map((cell) => html`<td>${formatCell(cell)}</td>`)}</tr>`;
  const page = (rows: number[]) => html`<div class="scroller" role="group" tabindex="0" aria-label="Data table">
    <table aria-label=${title}>
      <thead><tr>${table.columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
      <tbody>${rows.map(row)}</tbody>
    </table>
  </div>`;
  return html`<div class="data">
    <div class="heading"><span class="panel-title">Data</span>
      <button type="button" class="quiet" @click=${close}>Hide table</button>
    </div>
    ${paged(table, page)}
  </div>`;
}
