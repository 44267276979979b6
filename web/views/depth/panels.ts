import { extent, max, range } from "d3-array";
import {
  colours,
  formatPercent,
  formatTick,
  heatMap,
  lineChart,
  type Series,
  type SeriesStyle,
  sentences,
} from "../../kit/charts/index.ts";
import { wordGrid } from "../../kit/charts/word-grid.ts";
import type { Panel } from "../../kit/index.ts";
import type { WithField } from "../../kit/result-field.ts";
import type { Measured } from "./result.ts";
import * as story from "./story.ts";

export type Shown = WithField<Measured> & { style: SeriesStyle };

/** Effects span many powers of ten, and the colours only the top ones. */
const EFFECT_RANGE = 1000;

const spanOf = (models: Shown[]) => (models.length > 1 ? "half" : "full");
const axisOf = (model: Shown) =>
  story.hasLoss(model)
    ? { label: "Loss" }
    : { label: "Change of the output", min: 0, format: (share: number) => `${formatTick(100 * share)}%` };

export const silencedAt = ({ field }: Shown, block: number) => field.at("silenced").along("Block", block, block + 1);
export const swappedAt = ({ field }: Shown, block: number) => field.at("swapped").along("Block", block, block + 1);
export const lensAt = ({ field }: Shown, layer: number) => field.at("lens").along("Layer", layer);
export const angleAt = ({ field }: Shown, from: number, to: number) =>
  field.at("angles").along("Layer", from).along("To layer", to);
export const effectAt = ({ field }: Shown, silenced: number, later: number) =>
  field
    .at("effect")
    .along("Block", silenced, silenced + 1)
    .along("Later block", later, later + 1);

export function lossPanels(models: Shown[]): Panel[] {
  // Losses on the same data share an axis.
  const dataOf = ({ measure, heldOut }: Shown) => `${measure} ${heldOut?.data}`;
  return models.map((model) => {
    const { name, style, loss, silenced, swapped, config } = model;
    const peers = models.filter((other) => dataOf(other) === dataOf(model));
    const values = peers.flatMap((peer) => [peer.loss, ...peer.silenced, ...peer.swapped]).filter(Number.isFinite);
    const [low = 0, high = 1] = extent(values);
    const room = 0.05 * (high - low) || 0.05;
    const series: Series[] = [
      {
        label: "Silenced",
        style: { colour: style.colour },
        x: range(1, config.layers + 1),
        y: silenced,
        fieldAt: (block) => silencedAt(model, block),
        dots: true,
      },
      {
        label: "Swapped",
        style: { colour: colours.muted, dash: "5 4", width: 1.5 },
        x: range(1, config.layers),
        y: swapped,
        fieldAt: (block) => swappedAt(model, block),
        dots: true,
      },
    ];
    return {
      title: `${name}: each block silenced, or swapped with the next`,
      summary: sentences(story.spareFinding(model), story.swapFinding(model)),
      span: spanOf(models),
      draw: (frame) =>
        lineChart(frame, {
          x: { label: "Block", integer: true, min: 1, max: Math.max(2, config.layers) },
          y: { min: Math.max(0, low - room), max: high + room, ...axisOf(model) },
          series: series.filter(({ y }) => Array.from(y).some(Number.isFinite)),
          rules: story.hasLoss(model) && Number.isFinite(loss) ? [{ y: loss, label: "Unchanged" }] : [],
        }),
    };
  });
}

export function anglePanels(models: Shown[]): Panel[] {
  const widest = max(models.flatMap(({ angles }) => angles.flat())) || 1;
  const format = (radians: number) => `${Math.round(story.degrees(radians))}°`;
  const ticks = range(0, widest, Math.PI / 6);
  return models.map((model) => ({
    title: `${model.name}: the angle between any two layers`,
    summary: story.angleFinding(model),
    span: "half",
    draw: (frame) =>
      heatMap(frame, {
        values: model.angles,
        fieldAt: (from, to) => angleAt(model, from, to),
        x: { label: "Layer" },
        y: { label: "To layer" },
        colour: { label: "Angle", min: 0, max: widest, ticks, format },
        formatValue: (radians) => `${story.degrees(radians).toFixed(1)}° (${radians.toPrecision(4)} rad)`,
      }),
  }));
}

export function effectPanels(models: Shown[]): Panel[] {
  const effects = models.flatMap(({ effect }) => effect.flat()).filter((value) => value > 0 && Number.isFinite(value));
  const [low = 0.1, high = 1] = extent(effects);
  const scale = { min: Math.min(Math.max(low, high / EFFECT_RANGE), high / 2), max: high };
  return models.map((model) => ({
    title: `${model.name}: what each block does to later ones`,
    summary: story.effectFinding(model),
    span: "half",
    draw: (frame) =>
      heatMap(frame, {
        values: model.effect,
        fieldAt: (silenced, later) => effectAt(model, silenced, later),
        x: { label: "Silenced block", first: 1 },
        y: { label: "Later block", first: 1 },
        colour: { label: "Change of its update", log: true, ...scale },
      }),
  }));
}

export function lensLossPanels(models: Shown[]): Panel[] {
  const groups = [models.filter(story.hasLoss), models.filter((model) => !story.hasLoss(model))];
  return groups.flatMap((group): Panel[] => {
    const [first] = group;
    if (!first) return [];
    const series = group.map((model) => {
      const fieldAt = (layer: number) => lensAt(model, layer);
      return { label: model.name, style: model.style, y: model.lens, fieldAt, dots: true };
    });
    const y = { ...axisOf(first), log: story.hasLoss(first) };
    return [
      {
        title: `The lens: the ${story.hasLoss(first) ? "loss" : "output"} if the model stopped at each layer`,
        summary: group.map(story.lensFinding).join(" "),
        span: group.length < models.length ? "half" : "full",
        height: 220,
        draw: (frame) => lineChart(frame, { x: { label: "Layer", integer: true, min: 0 }, y, series }),
      },
    ];
  });
}

export function lensPanels(models: Shown[], from: number): Panel[] {
  return models
    .filter(({ guesses }) => guesses.some((row) => row.length > 0))
    .map((model) => {
      const { name, guesses, sequence, field } = model;
      const rightAt = (layer: number) =>
        guesses[layer]?.filter(({ id }, token) => id === sequence.targets[token]).length;
      const top = guesses.length - 1;
      return {
        title: `${name}: its likeliest next token, layer by layer`,
        summary: `Of ${sequence.labels.length} guesses, ${rightAt(0)} are right at layer 0 and ${rightAt(top)} at layer ${top}.`,
        finePrint: true,
        draw: (frame) =>
          wordGrid(frame, {
            rows: guesses.map((_, layer) => `Layer ${layer}`),
            tokens: sequence.labels,
            bands: 1,
            from,
            cellAt(layer, token) {
              const guess = guesses[layer]?.[token];
              return guess && { ...guess, isRight: guess.id === sequence.targets[token] };
            },
            readoutAt(layer, token) {
              const guess = field
                .at("guesses")
                .along("Layer", layer)
                .along("Token", token, token + 1);
              const { label = "", probability = Number.NaN } = guess.value ?? {};
              return {
                title: `Layer ${layer}, after token ${token + 1}, “${sequence.labels[token]}”`,
                rows: [{ label: `“${label}”`, value: formatPercent(probability, 3) }],
              };
            },
          }),
      };
    });
}
