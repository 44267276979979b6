import { findings } from "normlab";
import {
  banded,
  describePlacements,
  formatNumber,
  type Look,
  lineChart,
  plural,
  type Series,
} from "../../kit/charts/index.ts";
import type { Figure, Panel } from "../../kit/index.ts";
import { fixedFact, tableOf } from "../../kit/numbers-shown.ts";
import { bandsNote, PANEL_HEIGHT, similarityRange } from "../../kit/profiles/layer-figure.ts";
import type { Run } from "../../kit/profiles/run.ts";
import { withPlacement } from "../../kit/profiles/trials.ts";
import { fieldOf, type WithField } from "../../kit/result-field.ts";
import { depthsOf, type Fit, type Result, SWEPT, swept } from "./compute.ts";
import type { Settings } from "./options.ts";
import { PAPER_SETUP, theoremLine } from "./predictions.ts";

type Statistic = keyof typeof SWEPT;

interface Sweep extends Look {
  runs: WithField<Run>[];
  fits: WithField<Fit>[];
}

const CHARTS: Record<Statistic, { title: string; axis: string }> = {
  lastGradient: { title: "Gradient in the last block", axis: "Size for ffn.down.weight" },
  updateSize: { title: "How far the first Adam step moves the logits", axis: "RMS change" },
  firstGradient: { title: "Gradient in the first block", axis: "Size for ffn.down.weight" },
  lastSimilarity: { title: "How alike the tokens end up", axis: "Mean cosine" },
};
const STATISTICS = Object.keys(CHARTS) as Statistic[];

const fitOf = ({ fits }: Sweep, statistic: Statistic) => fits.find((fit) => fit.statistic === statistic);

function formatSlope(slope: number): string {
  if (Number.isNaN(slope)) return formatNumber(slope);
  const size = Math.abs(slope).toFixed(2);
  return Number(size) === 0 ? size : `${slope < 0 ? "−" : "+"}${size}`;
}

function measuredLines(sweep: Sweep, statistic: Statistic): Series[] {
  const { label, style, runs } = sweep;
  const x = runs.map((run) => run.layers);
  const [mean, std] = [runs.map((run) => swept(run.mean, statistic)), runs.map((run) => swept(run.std, statistic))];
  const fieldAt = (index: number) =>
    runs[index] && SWEPT[statistic](runs[index].field.at("mean")).placed({ name: "Layers", at: runs[index].layers });
  const overflowed = runs.find((run) => run.overflowLayer !== null);
  const overflow = overflowed && { overflowAt: overflowed.layers, overflowText: overflowWords(overflowed) };
  const line = { label, style, x, ...banded(mean, std), fieldAt, dots: true, ...overflow };
  const fit = fitOf(sweep, statistic);
  if (!fit || Number.isNaN(fit.slope)) return [line];
  const fitted = x.map((layers) => fit.coefficient * layers ** fit.slope);
  return [
    { label: "", style: { colour: style.colour, width: 1, opacity: 0.5 }, x, y: fitted },
    { ...line, endLabel: `${label} ${formatSlope(fit.slope)}` },
  ];
}

function overflowWords({ overflowLayer, layers }: Run): string {
  return `overflowed at layer ${overflowLayer} of ${layers}`;
}

function predictedLines(sweeps: Sweep[]): Series[] {
  return sweeps.flatMap((sweep) => {
    const fit = fitOf(sweep, "lastGradient");
    return (fit && theoremLine(sweep.runs, fit)) ?? [];
  });
}

function sweepPanel(sweeps: Sweep[], statistic: Statistic, depths: number[]): Panel {
  const { title, axis } = CHARTS[statistic];
  const course = ({ label, runs }: Sweep) => {
    const points = runs.map((run) => `${formatNumber(swept(run.mean, statistic), 2)} at ${run.layers}`);
    return `${label}: ${points.join(", ")}.`;
  };
  const measured = sweeps.flatMap((sweep) => measuredLines(sweep, statistic));
  const range =
    statistic === "lastSimilarity" ? similarityRange(measured.flatMap(({ y }) => Array.from(y))) : { log: true };
  return {
    title,
    summary: `${axis} by the number of layers. ${sweeps.map(course).join(" ")}`,
    span: "half",
    height: PANEL_HEIGHT,
    draw: (frame) =>
      lineChart(frame, {
        x: {
          label: "Layers",
          log: true,
          min: depths[0],
          max: depths.at(-1),
          ticks: depths.length <= 8 ? depths : undefined,
        },
        y: { label: axis, ...range },
        series: [...(statistic === "lastGradient" ? predictedLines(sweeps) : []), ...measured],
      }),
  };
}

function trend(slope: number): string {
  const found = findings.slopeTrend(slope);
  return found
    ? `${found === "level" ? "hardly changes" : found} (slope ${formatSlope(slope)})`
    : "has no slope on log axes";
}

function story(sweep: Sweep): string[] {
  const overflowed = sweep.runs.find((run) => run.overflowLayer !== null);
  if (overflowed) return [`${sweep.label} ${overflowWords(overflowed)}.`];
  const [gradient, update] = [fitOf(sweep, "lastGradient"), fitOf(sweep, "updateSize")];
  if (!gradient || !update) return [];
  return [
    `${sweep.label}: with depth, the last block's gradient ${trend(gradient.slope)} and the first update ${trend(update.slope)}.`,
  ];
}

function theoryNote(sweeps: Sweep[], { setup }: Settings): string {
  if (setup === "text") return "No prediction is drawn, as the theory assumes a simpler model.";
  return predictedLines(sweeps).length
    ? `${PAPER_SETUP} Its Theorem 1 bounds the last gradient by a constant for post-norm, and by a constant over √L for pre-norm; the predictions show those slopes only.`
    : PAPER_SETUP;
}

export function sweepFigure(result: Result, settings: Settings): Omit<Figure, "code"> {
  const [runs, fits] = [fieldOf(result).at("runs").entries(), fieldOf(result).at("fits").entries()];
  const { placements } = settings;
  const looks = describePlacements(placements);
  const sweeps = placements.map(
    (placement, index) =>
      ({ ...looks[index], runs: withPlacement(runs, placement), fits: withPlacement(fits, placement) }) as Sweep,
  );
  const depths = depthsOf(settings);
  const method = fits.length
    ? `Thin lines are fits over ${plural(depths.length, "depth")}, and a slope of −0.5 means 1/√L.`
    : "Slopes are fitted once two or more depths have all been measured.";
  const cells = ({ field }: WithField<Run>) =>
    STATISTICS.flatMap((statistic) => [field.at("mean"), field.at("std")].map(SWEPT[statistic]));
  const slopes = (sweep: Sweep) =>
    STATISTICS.flatMap((statistic) => [fitOf(sweep, statistic)?.field.at("slope") ?? null, null]);
  return {
    panels: STATISTICS.map((statistic) => sweepPanel(sweeps, statistic, depths)),
    caption: [...sweeps.flatMap(story), method, theoryNote(sweeps, settings), bandsNote(runs)].join(" "),
    facts: sweeps.flatMap((sweep) => {
      const fit = fitOf(sweep, "lastGradient");
      const label = `${sweep.label}, slope of the last gradient`;
      return fit ? [{ ...fixedFact(label, fit.field.at("slope"), formatSlope), style: sweep.style }] : [];
    }),
    table: () =>
      tableOf(
        ["Placement", "Layers", ...STATISTICS.flatMap((statistic) => [statistic, `${statistic} std`])],
        sweeps.flatMap((sweep) => [
          ...sweep.runs.map((run) => [sweep.label, run.layers, ...cells(run)]),
          [sweep.label, "fitted slope", ...slopes(sweep)],
        ]),
      ),
  };
}
