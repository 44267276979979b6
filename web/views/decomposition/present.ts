import { formatFixed, formatPercent, plural } from "../../kit/charts/index.ts";
import type { Fact, Figure } from "../../kit/index.ts";
import { codeOfCalls, matrixFacts } from "../../kit/index.ts";
import { fixedFact, tableOf } from "../../kit/numbers-shown.ts";
import { type Field, fieldOf, unasked, worked } from "../../kit/result-field.ts";
import { bandsOf, barAt, barStride, layersWithBars, sum } from "./bars.ts";
import { stackedBars } from "./chart.ts";
import { callsOf, type Result } from "./compute.ts";
import type { Settings } from "./options.ts";

/** The stream at the last boundary that is finite. */
function ending({ totals, contributions, contributionNorms, overflowLayer }: Result) {
  const layer = (overflowLayer ?? totals.length) - 1;
  const terms = contributions[layer] ?? [];
  return {
    layer,
    total: totals[layer] ?? Number.NaN,
    inputLength: contributionNorms[0] ?? Number.NaN,
    inputProjection: terms[0] ?? Number.NaN,
    sumOfNorms: layer < 0 ? Number.NaN : sum(contributionNorms.slice(0, layer + 1)),
  };
}

/** Where the stream has overflowed, the facts are of an earlier layer, which differs by seed. */
function facts(result: Result, end: Ending): Fact[] {
  const whole = fieldOf(result);
  const norms = whole.at("contributionNorms");
  const fact = (label: string, value: number, field: Field<number>) =>
    fixedFact(label, result.overflowLayer === null ? field : unasked(value));
  return [
    fact("Total", end.total, whole.at("totals").last()),
    fact("Sum of plain norms", end.sumOfNorms, worked(end.sumOfNorms, "sum", norms)),
    fact("Input's length", end.inputLength, norms.at(0)),
    fact("Input's projection", end.inputProjection, whole.at("contributions").last().at(0)),
  ];
}

type Ending = ReturnType<typeof ending>;

function barsStory({ total, sumOfNorms }: Ending, kind: Settings["bars"], hasNegatives: boolean): string {
  const norms =
    sumOfNorms > 1.02 * total
      ? `add up to ${formatFixed(sumOfNorms)}, overshooting the total of ${formatFixed(total)}, because the terms point in different directions and lengths add only along one line`
      : `add up to ${formatFixed(sumOfNorms)}, close to the total of ${formatFixed(total)}: they overshoot only as far as the terms point in different directions`;
  if (kind === "norms")
    return `Each bar stacks the plain norms of the input and of every layer's output so far. They ${norms}.`;
  const negatives = hasNegatives ? " A term that points against the stream hangs below zero." : "";
  return (
    "Each bar splits the stream into the input and every layer's output so far, projected onto the stream's " +
    `direction, so the parts add up exactly to the line.${negatives} The plain norms would ${norms}.`
  );
}

function inputStory({ layer, total, inputLength, inputProjection }: Ending): string {
  if (layer < 0) return "";
  if (!(inputLength > 0 && total > 0)) return "The input has length 0, so it has no share of the stream.";
  const share = inputProjection / total;
  const stillThere = `The input is still in the stream at its full length of ${formatFixed(inputLength)}`;
  const numbers = `${formatFixed(inputProjection)} of ${formatFixed(total)} (${formatPercent(share)}) by layer ${layer}`;
  return share < 0.9
    ? `${stillThere}, but its share shrinks to ${numbers}.`
    : `${stillThere}, and the layers add so little that it accounts for ${numbers}.`;
}

export function present(result: Result, settings: Settings): Figure {
  const { layers, bars: kind } = settings;
  const { totals, overflowLayer } = result;
  const end = ending(result);
  const bands = bandsOf(layers);
  const bars =
    end.layer < 0 ? [] : layersWithBars(end.layer, barStride(layers)).map((at) => barAt(result, at, bands, kind));
  const hasNegatives = bars.some(({ parts }) => parts.some((part) => part < -0.005 * end.total));
  const overflow = overflowLayer === null ? "" : `The stream overflowed at layer ${overflowLayer}. `;
  const stories = end.layer < 0 ? "" : `${barsStory(end, kind, hasNegatives)} ${inputStory(end)}`;
  const grouped = bands.length <= layers ? ` Each colour is ${plural(bands[1]?.last ?? 1, "layer")} together.` : "";
  const yLabel = kind === "norms" ? "Length" : "Projection onto the stream";

  return {
    panels: [
      {
        title: `The pre-norm stream as a sum, through ${plural(layers, "tanh layer")}`,
        summary: `${overflow}Stacked bars by layer, with a line for the total, which goes from ${formatFixed(end.inputLength)} to ${formatFixed(end.total)}. ${inputStory(end)}`,
        draw: (frame) => stackedBars(frame, { layers, bands, bars, totals, yLabel, overflowLayer }),
      },
    ],
    facts: [...matrixFacts(result.inputDescription), ...facts(result, end)],
    caption: `${overflow}${stories}${grouped}`,
    table: () =>
      tableOf(
        ["Layer", "Total", ...bands.map(({ label }) => `${kind === "norms" ? "Norm" : "Projection"} of ${label}`)],
        totals.map((_, layer) => {
          const { total, parts } = barAt(result, layer, bands, kind).fields;
          return [layer, total, ...bands.map((_, band) => parts[band] ?? null)];
        }),
      ),
    code: () => codeOfCalls(callsOf(settings), "totals", "contributions", "contributionNorms"),
  };
}
