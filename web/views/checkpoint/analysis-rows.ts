// The part of a card that shows long measurements, and lets the reader start or cancel each.
import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { formatDuration } from "../../kit/charts/index.ts";
import type { Analysis } from "./analyses.ts";
import type { Run } from "./progress.ts";
import type { Survey } from "./survey.ts";

function wordsFor(analysis: Analysis, { result }: Survey): [start: string, running: string] {
  if (analysis === "profile") return ["Read the sentence", "Reading the sentence"];
  if (analysis === "map") return ["Find this head's map", "Finding this head's map"];
  if (analysis === "skips") return ["Skip each block", "Skipping each block"];
  return result?.twin
    ? ["Skip each random block", "Skipping each random block"]
    : ["Measure random weights", "Measuring random weights"];
}

function progress(label: string, { fraction, secondsLeft }: Run) {
  const left = secondsLeft === null ? "" : `, about ${formatDuration(secondsLeft)} left`;
  return html`<progress aria-label=${label} .value=${fraction}></progress>
    <p class="note">${Math.floor(100 * fraction)}%${left}</p>`;
}

/** One button starts and cancels in turn, so that it keeps the keyboard's focus. */
function row(analysis: Analysis, survey: Survey) {
  const [start, running] = wordsFor(analysis, survey);
  const [run, isWanted, seconds] = [survey.runs.get(analysis), survey.isWanted(analysis), survey.secondsFor(analysis)];
  const offer = seconds === undefined ? start : `${start} (about ${formatDuration(seconds)})`;
  return html`<div class="analysis" data-analysis=${analysis}>
    <p class="note" role="status" ?hidden=${!isWanted}>${run ? `${running}…` : `${running} comes next.`}</p>
    ${run ? progress(running, run) : nothing}
    <div class="row">
      <button type="button" @click=${() => survey.decide(analysis, !isWanted)}>${isWanted ? "Cancel" : offer}</button>
    </div>
  </div>`;
}

export function analysisRows(survey: Survey) {
  const analyses = survey.pending.filter(
    (analysis) => survey.isLong(analysis) && survey.failure?.analysis !== analysis,
  );
  return repeat(analyses, String, (analysis) => row(analysis, survey));
}
