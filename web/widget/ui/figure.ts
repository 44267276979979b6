import { html, nothing, type TemplateResult } from "lit";
import { styleMap } from "lit/directives/style-map.js";
import { formatDuration, swatch } from "../../kit/charts/index.ts";
import type { Fact } from "../../kit/index.ts";
import type { Host, Status } from "../host.ts";
import type { Slot } from "./layout.ts";

/** Empty containers: the painter fills them. Widths are shares, so that a print on narrower paper keeps its rows. */
export function panelsTemplate(slots: readonly Slot[], width: number): TemplateResult[] {
  return slots.map(
    ({ panel, frame }) => html`<div class="panel" style=${styleMap({ width: `${(100 * frame.width) / width}%` })}>
      <div class="panel-title">${panel.title}</div>
      <div class="chart" part="chart" role=${panel.interactive ? "group" : "img"} aria-label=${panel.summary}></div>
    </div>`,
  );
}

export function factsTemplate(facts: readonly Fact[] = []) {
  if (!facts.length) return nothing;
  return html`<dl class="facts">
    ${facts.map(({ label, value, style }) => html`<div><dt>${style && swatch(style)}${label}</dt><dd>${value}</dd></div>`)}
  </dl>`;
}

/** The button goes with its notice, and focus must not go with it. The menu is the nearest thing that stays. */
const keepingFocus = (action: () => void) => (click: Event) => {
  (click.currentTarget as Element)
    .closest("figure")
    ?.querySelector<HTMLElement>(".menu-button")
    ?.focus({ preventScroll: true });
  action();
};

/** Work that turns out to be long can be cancelled. A view with a Start button has its own bar. */
export function progressTemplate(host: Host | null): TemplateResult {
  const { fraction = null, secondsLeft = null } = (!host?.schema.view.waitsForClick && host?.progress) || {};
  const bar = html`<progress aria-label="Progress" .value=${Number.isFinite(fraction) ? fraction : 0}></progress>`;
  const cancel =
    secondsLeft === null
      ? nothing
      : html`<button type="button" @click=${keepingFocus(() => host?.cancel())}>Cancel (${formatDuration(secondsLeft)} left)</button>`;
  return html`<div class="rule">${fraction === null ? nothing : bar}${cancel}</div>`;
}

export function unusedNotice(notes: readonly string[]) {
  return notes.length > 0 ? html`<p class="unused note" role="status">${notes.join(" ")}</p>` : nothing;
}

export function errorNotice(message: string, remedy?: { label: string; action(): void }): TemplateResult {
  return html`<div class="notice error">
    <p role="alert">${message}</p>
    ${remedy && html`<button type="button" @click=${keepingFocus(remedy.action)}>${remedy.label}</button>`}
  </div>`;
}

/** A refusal with its remedy, or the question before long work. */
export function noticeTemplate(status: Status) {
  if (status.state === "error") return errorNotice(status.error.message, status.remedy);
  if (status.state !== "ready" || !status.proceed) return nothing;
  return html`<div class="notice">
    <p role="status">These settings could take about ${formatDuration(status.proceed.seconds)} to compute.</p>
    <button type="button" class="primary" @click=${keepingFocus(status.proceed.action)}>Compute</button>
  </div>`;
}

/** Nothing can tell whether a file's numbers were edited, so the figure says where they are from. */
export function savedNotice(host: Host | null) {
  const saved = host?.shown?.saved;
  if (!saved || host.progress) return nothing;
  // The others have a button of their own for that.
  const again = host.schema.view.linkLeavesOut === undefined && keepingFocus(() => host.computeAgain());
  return html`<div class="saved row note">
    <p role="status">Drawn from ${saved.name}${saved.complete ? "" : ", which is unfinished"}, not computed here.</p>
    ${again ? html`<button type="button" @click=${again}>Compute it again</button>` : nothing}
  </div>`;
}
