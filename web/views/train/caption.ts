import { findings } from "normlab";
import {
  formatCount,
  formatFixed,
  formatList,
  formatNumber,
  type Look,
  plural,
  sentences,
} from "../../kit/charts/index.ts";
import { stuckInWords } from "../../kit/circuit/stuck.ts";
import type { WithField } from "../../kit/result-field.ts";
import { reach } from "../../kit/training/chains.ts";
import { baselineSentence, letterPairSentence } from "../../kit/training/loss-chart.ts";
import { maskWarning } from "../../kit/training/options.ts";
import { type Settings, settingsOfRun } from "./options.ts";
import type { Result, RunResult } from "./result.ts";
import { wiringNote } from "./wiring-panels.ts";

export type Run = WithField<RunResult> & Look;

const heldOutLoss = (run: Run) => run.heldOut.at(-1)?.loss ?? Number.NaN;

function story(run: Run, { finished }: Result, warmup = 0): string {
  const accuracy = run.heldOut.at(-1)?.accuracy;
  const loss = formatFixed(run.finalLoss);
  const score = accuracy === undefined ? null : `an accuracy of ${accuracy.toFixed(2)}`;
  if (run.overflowStep !== null) return `${run.label} diverged: it overflowed at step ${run.overflowStep}.`;
  if (run.cannotLearn && run.verdict === "stalled")
    return `${run.label} has ${score ?? `a loss of ${loss}`} with no help from its blocks.`;
  if (run.verdict === "learning") return `${run.label} is learning, with ${score ?? `a loss of ${loss}`}.`;
  if (!finished) return `${run.label} is not learning yet, at ${score ?? loss}.`;
  if (run.verdict === "diverged") return `${run.label} diverged to ${loss}.`;
  return `${run.label} stalled at ${score ?? loss}${warmup > run.losses.length ? ", before its warm-up had ended" : ""}.`;
}

const SYMPTOMS: Record<findings.Failure["kind"], (step: string, value: number) => string> = {
  collapse: (step, value) => `the tokens collapsed by step ${step} (similarity ${value.toFixed(3)})`,
  vanishing: (step, value) =>
    `the first block's gradient vanished by step ${step} (the last block's was ${formatNumber(value, 3)} times as large)`,
  attention: (step, value) => `the attention scores blew up by step ${step} (to ${formatNumber(value, 3)})`,
  explosion: (step, value) =>
    `the stream blew up by step ${step} (growing ${formatNumber(value, 3)} times over the layers)`,
};

/** What went wrong first, and what followed. Troubles from which a run has recovered are left out. */
function diagnosis({ label, monitors }: Run): string {
  const [first, ...later] = findings
    .failures(monitors.map((monitor) => ({ step: monitor.step, monitor })))
    .filter(({ lasts }) => lasts)
    .map(({ kind, step, value }) => SYMPTOMS[kind](formatCount(step), value));
  if (!first) return "";
  return later.length > 0 ? `In ${label}, first ${first}, then ${formatList(later)}.` : `In ${label}, ${first}.`;
}

function reaches(runs: Run[]): string {
  const each = runs.flatMap(({ label, heldOut, overflowStep }) => {
    const byLinks = heldOut.at(-1)?.byLinks;
    return byLinks && overflowStep === null ? `${label} follows ${reach(byLinks)}` : [];
  });
  return each.length > 0 ? `With over 90% accuracy, ${each.join("; ")}.` : "";
}

function lowest(runs: Run[]): string {
  if (!runs.some(({ verdict }) => verdict === "learning")) return "";
  const [first, second] = runs
    .filter(({ verdict }) => verdict !== "diverged")
    .sort((a, b) => heldOutLoss(a) - heldOutLoss(b));
  if (!first || !second) return "";
  const [best, next] = [formatFixed(heldOutLoss(first)), formatFixed(heldOutLoss(second))];
  if (best === next) return `${first.label} and ${second.label} tie on held-out text, at ${best}.`;
  return `On this seed, ${first.label} has the lowest held-out loss, ${best} against ${next} for ${second.label}.`;
}

function letterPairs(runs: Run[], { finished, letterFrequencyLoss }: Result): string {
  const loss = runs[0]?.letterPairLoss ?? Number.NaN;
  const better = runs.filter((run) => run.overflowStep === null && heldOutLoss(run) < (run.letterPairLoss ?? loss));
  const who =
    better.length === runs.length && runs.length > 1 ? "every run" : formatList(better.map(({ label }) => label));
  const outcome =
    better.length === 0
      ? `no run has beaten it${finished ? "" : " yet"}`
      : `${who} ${better.length > 1 && better.length < runs.length ? "have" : "has"} beaten it`;
  return letterPairSentence(loss, letterFrequencyLoss, outcome);
}

function memorised(runs: Run[], { letterFrequencyLoss }: Result): string {
  const { length } = runs.filter((run) =>
    findings.memorised({ ...run, heldOutLoss: heldOutLoss(run), letterFrequencyLoss }),
  );
  if (length === 0) return "";
  const subject = length === 1 ? "one run that is learning does" : `${length} runs that are learning do`;
  return `On held-out text, ${subject} worse than letter frequencies: a sign of memorising, which a longer text would cure.`;
}

function replanned(runs: Run[]): string {
  const plans = runs.flatMap(({ earlierPlans = [] }) => earlierPlans);
  const legs = plans.map(({ steps, until }) => `${plural(steps, "step")} up to step ${formatCount(until)}`);
  return legs.length > 0
    ? `The steps were changed on the way: the rate followed the schedule for ${formatList(new Set(legs))}.`
    : "";
}

export function caption(result: Result, runs: Run[], settings: Settings): string {
  const rare = result.distinctCharacters - result.vocab + 1;
  const own = settings.runs.map((run) => settingsOfRun(settings, run));
  const onText = settings.task === "text";
  return sentences(
    `After ${plural(result.step, "step")}:`,
    ...runs.map((run, index) => story(run, result, own[index]?.warmup)),
    reaches(runs),
    ...runs.map((run) => stuckInWords(run.label, run)),
    settings.heatMap === "wiring" && wiringNote(runs),
    replanned(runs),
    ...runs.filter(({ cannotLearn }) => !cannotLearn).map(diagnosis),
    onText && baselineSentence(result),
    letterPairs(runs, result),
    onText && result.finished && lowest(runs),
    onText && result.finished && memorised(runs, result),
    rare > 1 && `The text's ${formatCount(rare)} rarest characters share one token.`,
    maskWarning({ causal: own.every(({ causal }) => causal) }),
  );
}
