// The part of a card that shows long measurements, and lets the reader start or cancel each.
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { formatDuration } from "../../kit/charts/index.ts";
import type { Progress, Runner } from "../../kit/index.ts";
import type { Analysis } from "./analyses.ts";
import type { Measurements } from "./measurements.ts";

function wordsFor(analysis: Analysis, { result }: Measurements): [start: string, running: string] {
  if (analysis === "profile") return ["Read the sentence", "Reading the sentence"];
  if (analysis === "map") return ["Find this head's map", "Finding this head's map"];
  if (analysis === "skips") return ["Skip each block", "Skipping each block"];
  return result?.twin
    ? ["Skip each random block", "Skipping each random block"]
    : ["Measure random weights", "Measuring random weights"];
}

function progress(label: string, { fraction, secondsLeft }: Progress) {
  if (fraction === null) return nothing;
  const left = secondsLeft === null ? "" : `, about ${formatDuration(secondsLeft)} left`;
  return html`<progress aria-label=${label} .value=${fraction}></progress>
    <p class="note">${Math.floor(100 * fraction)}%${left}</p>`;
}

/** One button starts and cancels in turn, so that it keeps the keyboard's focus. */
function row(analysis: Analysis, runner: Runner, measurements: Measurements) {
  const [start, running] = wordsFor(analysis, measurements);
  const [run, seconds] = [runner.progress, measurements.secondsFor(analysis)];
  const offer = seconds === undefined ? start : `${start} (about ${formatDuration(seconds)})`;
  return html`<div class="analysis" data-analysis=${analysis}>
    <p class="note" role="status" ?hidden=${!run}>${running}…</p>
    ${run ? progress(running, run) : nothing}
    <div class="row">
      <button type="button" @click=${() => (runner.progress ? runner.cancel() : runner.start())}>${run ? "Cancel" : offer}</button>
    </div>
  </div>`;
}

/** Only for analyses that are offered, or slow enough for the reader to want a say. */
export function analysisRows(measurements: Measurements) {
  const isLong = ([analysis, { state, progress, wasAsked }]: [Analysis, Runner]) =>
    state.is === "offered" ||
    (progress && (wasAsked || progress.secondsLeft !== null || (analysis !== "map" && measurements.isStreamed)));
  return repeat(
    [...measurements.runners].filter(isLong),
    ([analysis]) => analysis,
    ([analysis, runner]) => row(analysis, runner, measurements),
  );
}
