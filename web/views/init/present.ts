import { findings } from "normlab";
import {
  banded,
  byLayer,
  first,
  formatCount,
  formatFixed,
  formatNumber,
  formatPercent,
  formatTick,
  last,
  layerAxis,
  lineChart,
  type Series,
  seriesStyle,
} from "../../kit/charts/index.ts";
import type { Figure, Panel, Table } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { type Field, fieldOf } from "../../kit/result-field.ts";
import { code, INITS, type Result, type Variance } from "./compute.ts";
import { histogramChart } from "./histogram.ts";
import type { Settings } from "./options.ts";

// Not blue or orange, which mean pre-norm and post-norm everywhere else.
const LOOKS = {
  normal: { label: "Normal", style: { colour: seriesStyle(5).colour } },
  gpt2: { label: "GPT-2", style: { colour: seriesStyle(3).colour, dash: "9 3" } },
};

const growth = ({ streamVariance }: Variance) => last(streamVariance) / first(streamVariance);

function varianceStory(label: string, run: Variance): string {
  if (run.overflowLayer !== null) return `${label} overflowed at layer ${run.overflowLayer}`;
  const [from, to] = [first(run.streamVariance), last(run.streamVariance)].map((value) => formatNumber(value, 3));
  const factor = Number.isFinite(growth(run)) ? ` (${formatFixed(growth(run), 1)}×)` : "";
  return `${label} takes the variance from ${from} to ${to}${factor}`;
}

/** A smaller share than this is no gap. */
const ON = 1e-5;

function predictionStory(result: Result): string {
  const verdicts = INITS.flatMap((init) => {
    const { excess, agrees } = findings.varianceExcess(result[init]);
    if (!Number.isFinite(excess)) return [];
    const gap = Math.abs(excess) < ON ? "on" : `${formatPercent(Math.abs(excess))} ${excess > 0 ? "above" : "below"}`;
    return [{ text: `${LOOKS[init].label} ends ${gap} it`, agrees }];
  });
  const rule =
    "The dotted prediction treats branches as independent: it adds n·σ² to the input's variance after n sublayers, " +
    "where σ² is a branch's measured mean variance.";
  if (verdicts.length === 0) return rule;
  const reason = verdicts.every(({ agrees }) => agrees) ? "" : "; the gap is the terms' covariance in these models";
  return `${rule} ${verdicts.map(({ text }) => text).join(", and ")}${reason}.`;
}

function varianceSeries(result: Result, init: (typeof INITS)[number]): Series[] {
  const { streamVariance, streamVarianceStd, overflowLayer } = result[init];
  const field = fieldOf(result).at(init);
  const { label, style } = LOOKS[init];
  return [
    {
      label,
      style,
      ...banded(streamVariance, streamVarianceStd),
      ...byLayer(field.at("streamVariance")),
      overflowAt: overflowLayer,
    },
    {
      label: `${label}, prediction`,
      style: { colour: style.colour, dash: "1 4", width: 1.5 },
      ...byLayer(field.at("predictedVariance")),
    },
  ];
}

function histogramPanels({ weights }: Result, { matrixWidth }: Settings): Panel[] {
  const matrices = [
    { name: "attention", how: "unscaled", measured: weights.attentionProj, look: LOOKS.normal },
    { name: "feed-forward", how: "scaled", measured: weights.ffProj, look: LOOKS.gpt2 },
  ];
  return matrices.map(({ name, how, measured, look }) => {
    const note = `measured std ${formatNumber(measured.std)}`;
    return {
      title: `Textbook ${name} weights, ${how}`,
      summary: `A histogram of the ${formatCount(matrixWidth ** 2)} weights of the ${name} projection, with a ${note}.`,
      span: "half",
      height: 170,
      draw: (frame) => histogramChart(frame, measured, look.style.colour, `Weight (${note})`),
    };
  });
}

const BIN = "Layer, or the middle of a bin";

function table(result: Field<Result>): Table {
  const weights = result.at("weights");
  const rowsOf = (quantity: string, list: Field<number[]>) =>
    (list.value ?? []).map((_, layer) => [quantity, layer, list.along(BIN, layer)]);
  return tableOf(
    ["Quantity", BIN, "Value"],
    [
      ["residual scale", null, weights.at("residualScale")],
      ["scaled std", null, weights.at("scaledStd")],
      ...INITS.flatMap((init) => [
        [`${init}: branch variance σ²`, null, result.at(init).at("branchVariance")],
        ...rowsOf(`${init}: variance`, result.at(init).at("streamVariance")),
        ...rowsOf(`${init}: predicted variance`, result.at(init).at("predictedVariance")),
      ]),
      ...(["attentionProj", "ffProj"] as const).flatMap((matrix) => {
        const { edges = [], counts = [] } = weights.at(matrix).value ?? {};
        const middle = (bin: number) => ((edges[bin] ?? 0) + (edges[bin + 1] ?? 0)) / 2;
        return counts.map((_, bin) => [`${matrix}: count`, middle(bin), weights.at(matrix).at("counts").at(bin)]);
      }),
    ],
  );
}

export function present(result: Result, settings: Settings): Figure {
  const { layers, width, seeds, log } = settings;
  const { weights } = result;
  const whole = fieldOf(result);
  const stories = `${varianceStory("The normal init", result.normal)}. ${varianceStory("The GPT-2 init", result.gpt2)}.`;

  return {
    panels: [
      {
        title: `Stream variance in a pre-norm transformer of width ${width}: ${seeds > 1 ? `mean ± std of ${seeds} seeds` : "one seed"}`,
        summary: `Variance by layer under two initialisations, each beside its prediction. ${stories}`,
        draw: (frame) =>
          lineChart(frame, {
            x: layerAxis(layers),
            y: { label: "Variance", log, min: 0 },
            series: INITS.flatMap((init) => varianceSeries(result, init)),
          }),
      },
      ...histogramPanels(result, settings),
    ],
    facts: [
      {
        label: "Scale 1/√(2L)",
        value: formatNumber(weights.residualScale),
        field: whole.at("weights").at("residualScale"),
      },
      {
        label: `Scaled std (from ${formatTick(weights.std)})`,
        value: formatNumber(weights.scaledStd),
        field: whole.at("weights").at("scaledStd"),
      },
      ...INITS.map((init) => ({
        label: `${LOOKS[init].label}, last variance`,
        value: formatNumber(last(result[init].streamVariance), 3),
        style: LOOKS[init].style,
        field: whole.at(init).at("streamVariance").last(),
      })),
    ],
    caption:
      `${stories} ${predictionStory(result)} The textbook's code scales only the feed-forward projection by 1/√(2L), ` +
      "and so do the histograms. Its prose and GPT-2 scale both projections, and so does the GPT-2 line.",
    table: () => table(whole),
    code: () => code(settings),
  };
}
