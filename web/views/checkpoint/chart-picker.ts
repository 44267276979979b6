// The controls between the cards and the charts, which say what is looked at.
import { range } from "d3-array";
import { css, html, nothing } from "lit";
import { segments, select, type ViewHost } from "../../kit/index.ts";
import { sharesIn } from "./focus.ts";
import type { Measurements } from "./measurements.ts";
import { CHARTS, FOCUS_KEYS, options, type Settings } from "./options.ts";
import { hasEveryChart } from "./panels.ts";
import type { Result } from "./result.ts";

export const pickerStyles = css`
  .chart-picker { display: flex; flex-wrap: wrap; align-items: end; gap: 0.5rem 1.5rem; margin: 0.75rem 0; }
  .chart-picker .segments span { padding-inline: 8px; }
  .chart-picker .row { overflow-wrap: anywhere; }
  .chart-picker select { width: auto; }
`;

type Host = ViewHost<Settings, Result>;

function focusPicker(host: Host, { result, focus }: Measurements, withHead: boolean) {
  if (!result?.card || !focus) return nothing;
  const keys = FOCUS_KEYS[result.card];
  const list = (part: "block" | "head", label: string, count: number) => {
    if (!host.offers(keys[part]) || count < 2) return nothing;
    const choices = range(1, count + 1).map((each) => [String(each), String(each)]);
    const choose = (to: string) => host.change({ [keys[part]]: Number(to) });
    return html`<label>${label} ${select(keys[part], choices, String(focus[part] + 1), choose)}</label>`;
  };
  const lists = [
    list("block", "Block", result.config.layers),
    withHead ? list("head", "Head", sharesIn(result, focus.block).length) : nothing,
  ];
  if (lists.every((each) => each === nothing)) return nothing;
  return html`<div class="row note" role="group" aria-label=${result.name}><span>${result.name}:</span>${lists}</div>`;
}

/** `measured` are of the models that are loaded, of which a saved result has none. */
export function chartPicker(host: Host, result: Result, measured: readonly Measurements[]) {
  if (!hasEveryChart(result)) return nothing;
  const { charts } = host.settings;
  const change = (to: Settings["charts"]) => host.change({ charts: to });
  const choices = Object.entries(CHARTS) as [Settings["charts"], string][];
  const withHead = charts === "attention" || charts === "all";
  return html`<div class="chart-picker">
    ${host.offers("charts") ? segments(choices, { id: "charts", label: options.charts.label, value: charts, change }) : nothing}
    ${withHead || charts === "norms" ? measured.map((measurements) => focusPicker(host, measurements, withHead)) : nothing}
    ${withHead && measured.length === 0 ? html`<p class="note">Another head's map needs the model itself.</p>` : nothing}
  </div>`;
}
