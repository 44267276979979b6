import { html, nothing } from "lit";
import { formatDuration } from "../charts/index.ts";
import type { Progress, Runner } from "../index.ts";

function progress(label: string, { fraction, secondsLeft }: Progress) {
  if (fraction === null) return nothing;
  const left = secondsLeft === null ? "" : `, about ${formatDuration(secondsLeft)} left`;
  return html`<progress aria-label=${label} .value=${fraction}></progress>
    <p class="note">${Math.floor(100 * fraction)}%${left}</p>`;
}

/** Whether the work waits for a click, or has proved slow enough for the reader to want a say. */
export const needsRow = ({ state, progress, wasAsked }: Runner) =>
  state.is === "offered" || (progress !== null && (wasAsked || progress.secondsLeft !== null));

/** Long work on a card's model. One button starts and cancels in turn, so that it keeps the keyboard's focus. */
export function workRow(name: string, runner: Runner, [start, running]: [string, string], seconds?: number) {
  const run = runner.progress;
  const offer = seconds ? `${start} (about ${formatDuration(seconds)})` : start;
  return html`<div class="analysis" data-analysis=${name}>
    <p class="note" role="status" ?hidden=${!run}>${running}…</p>
    ${run ? progress(running, run) : nothing}
    <div class="row">
      <button type="button" @click=${() => (runner.progress ? runner.cancel() : runner.start())}>${run ? "Cancel" : offer}</button>
    </div>
  </div>`;
}
