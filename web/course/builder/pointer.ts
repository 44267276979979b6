// A figure's numbers, as buttons that ask for them.
import { html, nothing } from "lit";
import { until } from "lit/directives/until.js";
import { formatCell } from "../../kit/charts/format.ts";
import { asError } from "../../kit/errors.ts";
import type { Figure } from "../../kit/figure.ts";
import { paged } from "../../kit/paged.ts";
import { alert } from "../pages/page.ts";
import { table } from "../pages/parts.ts";
import { factOffers, type Offer, tableOffers } from "./offers.ts";

/** What is inside is made only once it is opened. */
export function unfolding(summary: string, inside: () => unknown) {
  const { promise, resolve } = opening();
  return html`<details @toggle=${resolve}><summary>${summary}</summary>
    ${until(
      promise.then(inside).catch((error) => alert(asError(error).message)),
      html`<p class="hint">Computing…</p>`,
    )}
  </details>`;
}

function opening() {
  let resolve = () => {};
  const promise = new Promise<void>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

export function numbersOf(figure: Figure, ask: (offer: Offer) => void) {
  const button = (offer: Offer, printed?: string) =>
    html`<button type="button" class="number" @click=${() => ask(offer)}>${printed}</button>`;
  const facts = factOffers(figure).flatMap((offer, index) =>
    offer ? html`<span>${offer.label} ${button(offer, figure.facts?.[index]?.value)}</span>` : [],
  );
  const data = figure.table();
  const offers = tableOffers(data);
  const row = (index: number) =>
    html`<tr>${data.rows[index]?.map(formatCell).map((printed, column) => {
      const offer = offers[index]?.[column];
      return html`<td>${offer ? button(offer, printed) : printed}</td>`;
    })}</tr>`;
  return html`${facts.length ? html`<p class="row">${facts}</p>` : nothing}
    ${paged(data, (shown) => table("The figure's numbers", data.columns, shown.map(row)))}`;
}
