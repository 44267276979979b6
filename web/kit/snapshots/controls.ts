import { css, html, nothing } from "lit";
import type { ViewHost } from "../index.ts";
import { scrubberOf, scrubberStyles, slider } from "../training/scrubber.ts";

type Host = Pick<ViewHost<{ train: boolean; atStep: number | null }, unknown>, "settings" | "change" | "offers">;

/** The button that starts the training, and then the slider over the `steps` that have a picture. */
export function snapshotControls(host: Host, steps: readonly number[], invitation: string) {
  const { train, atStep } = host.settings;
  const button = html`<button type="button" class=${train ? "" : "primary"}
    @click=${() => host.change({ train: !train, atStep: null })}>${train ? "Reset" : "Train"}</button>`;
  const scrubber = scrubberOf(steps, atStep, (to) => host.change(to));
  return html`<div class="snapshots">
    ${host.offers("train") ? button : nothing}
    ${train ? slider(scrubber) : host.offers("train") ? html`<span class="note">${invitation}</span>` : nothing}
  </div>`;
}

export const snapshotStyles = [
  scrubberStyles,
  css`
    .snapshots { display: flex; align-items: center; gap: 12px; }
    .snapshots > button { flex: none; min-width: 72px; }
    .snapshots .scrubber { flex: 1; flex-wrap: wrap; gap: 0 12px; margin: 0; }
    .snapshots .scrubber input { min-width: 120px; }
    @media print { .snapshots { display: none; } }
  `,
];
