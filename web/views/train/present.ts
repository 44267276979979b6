import { groups } from "d3-array";
import { formatFixed, formatTick, type Look } from "../../kit/charts/index.ts";
import { type Figure, literal, type Panel, type Table } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf } from "../../kit/result-field.ts";
import { reachPanel, taskPanel } from "../../kit/training/chains.ts";
import {
  accuracyChart,
  type Baselines,
  type Curve,
  lossAxis,
  lossChart,
  type Points,
  smoothed,
  smoothingNote,
  stepAxis,
  sweepChart,
} from "../../kit/training/loss-chart.ts";
import { withDataAsCode } from "../../kit/training/overrides.ts";
import { type Scrubber, scrubberOf, withCursor } from "../../kit/training/scrubber.ts";
import { caption, type Run } from "./caption.ts";
import { monitorPanels } from "./monitor-panels.ts";
import { optionsOfRun, raceSteps, type Settings } from "./options.ts";
import { recordAt, recordedSteps } from "./records.ts";
import type { Result } from "./result.ts";
import { describeRuns } from "./run-looks.ts";
import { formatRuns, type RunSpec } from "./run-text.ts";
import { wiringPanels } from "./wiring-panels.ts";

function table(result: Result, runs: Run[], { task }: Settings): Table {
  const columns = runs.flatMap(({ label, field }) => {
    const ofEachStep = (list: "losses" | "accuracies") => (step: number) =>
      field.at(list).along("Step", step - 1, step);
    return [
      { name: `${label}: loss`, at: ofEachStep("losses") },
      { name: `${label}: held-out loss`, at: (step: number) => field.at("heldOut").atStep(step).at("loss") },
      ...(task !== "text" ? [{ name: `${label}: accuracy`, at: ofEachStep("accuracies") }] : []),
    ];
  });
  return tableOf(
    ["Step", ...columns.map(({ name }) => name)],
    Array.from({ length: result.step + 1 }, (_, step) => [step, ...columns.map(({ at }) => at(step))]),
  );
}

function code(result: Result, settings: Settings): string {
  const runs = settings.runs.map((run) => ({ ...optionsOfRun(settings, run), monitor: true }));
  const { declared, options } = withDataAsCode(settings, runs);
  const plans = result.runs.map(({ earlierPlans = [] }) => earlierPlans);
  const start = plans.some(({ length }) => length > 0)
    ? `const earlierPlans = ${literal(plans)};
for (const [index, options] of runs.entries()) {
  const plans = [...earlierPlans[index], options];
  let run = lab.train({ ...options, steps: plans[0].steps });
  for (const [at, { until }] of earlierPlans[index].entries()) {
    for await (const { step } of run) if (step === until) break;
    const file = run.save();
    run.dispose();
    run = await lab.resume(file, { text: options.text, steps: plans[at + 1].steps });
  }
  if (run.history.length < ${result.step})
  `
    : `for (const options of runs) {
  const run = lab.train(options);
`;
  return `${declared}const runs = ${literal(options)};
${start}  for await (const { step } of run) if (step === ${result.step}) break;
  const heldOutLoss = run.evaluate();
  const { verdict, finalLoss } = lab.verdict(run, { heldOutLoss });
  console.log(options.model.placement, verdict, finalLoss, heldOutLoss, run.history.map(({ loss }) => loss));
  run.dispose();
}`;
}

/** The training loss, beside the held-out loss or, for a task, whose every batch is fresh, the accuracy. */
function curvePanels(runs: Run[], settings: Settings, baselines: Baselines, scrubber: Scrubber): Panel[] {
  const [steps, log] = [raceSteps(settings), settings.logSteps];
  const curves = (points: (run: Run) => Points) =>
    runs.map((run): Curve => ({ label: run.label, style: run.style, overflowStep: run.overflowStep, ...points(run) }));
  const training = curves(({ field }) => smoothed(field.at("losses"), steps, log));
  const heldOut = curves((run) => ({
    x: run.heldOut.map(({ step }) => step),
    y: run.heldOut.map(({ loss }) => loss),
    fieldAt: (index) =>
      run.field
        .at("heldOut")
        .atStep(run.heldOut[index]?.step ?? 0)
        .at("loss"),
  }));
  const x = stepAxis(steps, log);
  const y = lossAxis(
    [...training, ...heldOut].flatMap((curve) => curve.y),
    baselines,
  );

  const panel = (title: string, lines: Curve[], isLoss = true): Panel => {
    const ends = lines.map(({ label, y, overflowStep }) =>
      overflowStep === null
        ? `${label} ${formatFixed(y.at(-1) ?? Number.NaN)}`
        : `${label} overflowed at step ${overflowStep}`,
    );
    return {
      title,
      summary: `${title}, by step. Latest: ${ends.join("; ")}.`,
      span: "half",
      height: 280,
      holdsAxis: isLoss,
      draw: (frame) =>
        withCursor(isLoss ? lossChart(frame, lines, { x, y }, baselines) : accuracyChart(frame, lines, x), scrubber),
    };
  };
  const note = smoothingNote(steps, log);
  return [
    panel(`Training loss${note}`, training),
    settings.task !== "text"
      ? panel(
          `Accuracy${note}`,
          curves(({ field }) => smoothed(field.at("accuracies"), steps, log)),
          false,
        )
      : panel("Loss on held-out text", heldOut),
  ];
}

/** Where runs differ in their rate alone, a line through their final losses. */
function ratePanels(runs: Run[], settings: Settings, baselines: Baselines): Panel[] {
  const points = settings.runs
    .map(({ rate = settings.learningRate, ...variant }, index) => ({
      rate,
      variant: variant as RunSpec,
      run: runs[index] as Run,
    }))
    .sort((a, b) => a.rate - b.rate);
  const variants = groups(points, ({ variant }) => formatRuns([variant]));
  if (!variants.some(([, own]) => own[0]?.rate !== own.at(-1)?.rate)) return [];
  const looks = describeRuns(variants.map(([, own]) => own[0]?.variant as RunSpec));
  const lines = variants.map(([, own], index) => ({
    ...(looks[index] as Look),
    ...(own[0] && { style: own[0].run.style }),
    x: own.map(({ rate }) => rate),
    y: own.map(({ run }) => run.finalLoss),
    fieldAt: (at: number) => own[at]?.run.field.at("finalLoss").placed({ name: "Learning rate", at: own[at].rate }),
  }));
  const inWords = lines.map(
    ({ label, x, y }) =>
      `${label}: ${y.map((loss, at) => `${formatFixed(loss)} at ${formatTick(x[at] ?? 0)}`).join(", ")}`,
  );
  return [
    {
      title: "Final training loss by learning rate",
      summary: `${inWords.join("; ")}.`,
      height: 240,
      holdsAxis: false,
      draw: (frame) =>
        sweepChart(
          frame,
          lines,
          {
            x: { label: "Learning rate", log: true },
            y: lossAxis(
              runs.map(({ finalLoss }) => finalLoss),
              baselines,
            ),
          },
          baselines,
        ),
    },
  ];
}

function reachPanels(runs: Run[], step: number): Panel[] {
  const steps = runs.map(({ heldOut }) => recordAt(heldOut, step)?.step ?? 0);
  const measured = runs.map((run, index) => ({
    ...run,
    byLinks: run.field
      .at("heldOut")
      .atStep(steps[index] ?? 0)
      .at("byLinks"),
  }));
  return measured.some(({ byLinks }) => byLinks.value) ? [reachPanel(measured, Math.max(...steps))] : [];
}

function guessPanels(runs: Run[], { task }: Settings, step: number): Panel[] {
  const guessers = runs.flatMap(({ label, style, guesses: all }) => {
    const guesses = recordAt(all, step);
    return guesses ? { label, style, guesses } : [];
  });
  return guessers.length > 0
    ? [taskPanel(task, guessers, Math.max(...guessers.map(({ guesses }) => guesses.step)))]
    : [];
}

export function present(result: Result, settings: Settings, change: (to: Partial<Settings>) => void): Figure {
  const looks = describeRuns(settings.runs);
  const runs = fieldOf(result)
    .at("runs")
    .entries()
    .map((run, index) => ({ ...run, ...looks[index] }) as Run);
  const { letterFrequencyLoss } = result;
  const baselines = { task: settings.task, letterFrequencyLoss, letterPairLoss: runs[0]?.letterPairLoss };
  const scrubber = scrubberOf(recordedSteps(result), settings.atStep, change);
  const guesses = settings.samples ? guessPanels(runs, settings, scrubber.step) : [];
  // With no monitor, the race is about what each model can do, so that stands next to Play.
  const guessesLead = settings.heatMap === "none";
  return {
    panels: [
      ...(guessesLead ? guesses : []),
      ...curvePanels(runs, settings, baselines, scrubber),
      ...reachPanels(runs, scrubber.step),
      ...monitorPanels(runs, settings, scrubber),
      ...(settings.heatMap === "wiring" ? wiringPanels(runs, settings, scrubber) : []),
      ...(guessesLead ? [] : guesses),
      ...(result.finished ? ratePanels(runs, settings, baselines) : []),
    ],
    caption: caption(result, runs, settings),
    table: () => table(result, runs, settings),
    code: () => code(result, settings),
  };
}
