import { css, html, nothing, type TemplateResult } from "lit";
import { formatFixed, swatch } from "../../kit/charts/index.ts";
import { verdictRule } from "../../kit/training/transport.ts";
import type { Settings } from "./options.ts";
import type { Result, RunResult } from "./result.ts";
import { describeRuns } from "./run-looks.ts";
import type { RunSpec } from "./run-text.ts";

export interface TakeHome {
  script(run: RunSpec): void;
  /** Null while there are no models to take them from. */
  file: ((index: number, kind: "run" | "weights") => void) | null;
}

const BADGES = { learning: "✓ Learning", stalled: "– Stalled", diverged: "× Diverged" };

function badge(run: RunResult, finished: boolean) {
  if (run.cannotLearn && run.verdict === "stalled")
    return html`<span class="verdict" data-verdict="stalled">– Cannot learn</span>`;
  // Every run starts above the line, so only the end can show that it has stalled.
  const undecided = !finished && run.verdict !== "learning" && run.overflowStep === null;
  return html`<span class="verdict" data-verdict=${undecided ? "undecided" : run.verdict}>
    ${undecided ? "Not learning yet" : BADGES[run.verdict]}
  </span>`;
}

function scores({ overflowStep, finalLoss, heldOut, losses }: RunResult): string {
  if (overflowStep !== null) return `overflowed at step ${overflowStep}`;
  const latest = heldOut.at(-1);
  const age = latest?.step === losses.length ? "" : ` at step ${latest?.step}`;
  const score =
    latest?.accuracy === undefined
      ? `held-out ${formatFixed(latest?.loss ?? Number.NaN)}`
      : `accuracy ${latest.accuracy.toFixed(2)}`;
  return `loss ${formatFixed(finalLoss)} · ${score}${age}`;
}

function sample(run: RunResult | undefined) {
  const latest = run?.samples.at(-1);
  return html`<span class="note">${latest ? `Writes, at step ${latest.step}:` : "Writes:"}</span>
    <samp dir="auto">${latest?.text.replaceAll("\n", "↵") ?? ""}</samp>`;
}

/** A card per run: its verdict, what it writes, and the way to take it home. */
export function runCards(settings: Settings, result: Result | null, takeHome: TakeHome): TemplateResult {
  const cards = describeRuns(settings.runs).map(({ label, style }, index) => {
    const run = result?.runs[index];
    return html`<li class="card">
      <strong>${swatch(style)} ${label}</strong>
      <div class="standing">
        ${run ? html`${badge(run, result.finished)}<span>${scores(run)}</span>` : html`<span class="note">Not started</span>`}
      </div>
      ${settings.samples && run && settings.task === "text" ? sample(run) : nothing}
      <div class="row" part="run-files">
        <button type="button" aria-label="PyTorch script for ${label}"
          @click=${() => takeHome.script(settings.runs[index] as RunSpec)}>PyTorch script</button>
        <button type="button" aria-label="Weights of ${label}" ?disabled=${!run || !takeHome.file}
          @click=${() => takeHome.file?.(index, "weights")}>Weights</button>
        <button type="button" aria-label="Save run: ${label}" ?disabled=${!run || !takeHome.file}
          @click=${() => takeHome.file?.(index, "run")}>Save run</button>
      </div>
    </li>`;
  });
  return html`<ul class="run-cards" aria-label="Runs">${cards}</ul>${verdictRule(result?.rule)}`;
}

export const cardStyles = css`
  .run-cards {
    display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 230px), 1fr));
    margin: 0 0 4px; padding: 0; list-style: none;
  }
  .run-cards .card { display: flex; flex-direction: column; gap: 6px; min-width: 0; }
  .run-cards .row { margin-top: auto; }
  .standing { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 10px; font-variant-numeric: tabular-nums; }
  .verdict { font-weight: 600; color: var(--colour-muted); }
  .verdict[data-verdict="learning"] { color: var(--colour-good); }
  .verdict[data-verdict="stalled"] { color: var(--colour-text); }
  .verdict[data-verdict="diverged"] { color: var(--colour-error); }
  .run-cards samp { font: 12px / 1.5 ui-monospace, monospace; white-space: break-spaces; line-break: anywhere; overflow-wrap: anywhere; }
  .opened { margin-top: 8px; font-size: 13px; overflow-wrap: anywhere; }
  @media print { .run-cards .row, .run-cards:not(:has(.verdict)) { display: none; } }
`;
