import { range } from "d3-array";
import type { Cell, Table } from "../../kit/index.ts";
import { EMBEDDINGS, normSeries } from "./norms.ts";
import type { Measurement, ModelResult } from "./result.ts";
import { degrees, firstShares } from "./story.ts";

/** By its columns' names. */
type Row = Record<string, Cell | undefined>;

/** They and the tokens' columns keep the places that they had in the first release. Later ones follow. */
const FIRST_COLUMNS = [
  "Model",
  "Weights",
  "Objective",
  "Layer",
  "Magnitude",
  "Gradient",
  "Attention adds",
  "Feed-forward adds",
  "Turn (degrees)",
  "Output change if skipped",
  "Loss if skipped",
];
const RANKS = ["Largest", "Second", "Third"];

const tokenColumn = (position: number) => `Token ${position + 1}`;
const byToken = (values: number[] = []): Row =>
  Object.fromEntries(values.map((value, position) => [tokenColumn(position), value]));

function channelCells({ profile }: Measurement, layer: number): Row {
  const cells = profile.largestChannels?.[layer]?.flatMap(({ value, channel, token }, rank) => [
    [`${RANKS[rank]} entry`, value],
    [`${RANKS[rank]} entry's channel`, channel],
    [`${RANKS[rank]} entry's token`, token + 1],
  ]);
  return Object.fromEntries(cells ?? []);
}

/** The columns of a block describe the block that ends at the row's layer. */
function layerRows(model: ModelResult, weights: string, measurement: Measurement): Row[] {
  const { profile, skips } = measurement;
  const shares = firstShares(measurement);
  const norms = measurement === model.trained ? normSeries(model) : [];
  return profile.stream.map((magnitude, layer) => {
    const block = layer - 1;
    const gains = norms.map(({ role, gains }) => {
      const outside = role === EMBEDDINGS ? -1 : model.config.layers - 1;
      return [`Gain: ${role.toLowerCase()}`, gains.find((gain) => (gain.block ?? outside) === block)?.rms];
    });
    const heads = profile.firstTokenAttention?.[block] ?? [];
    return {
      Model: model.name,
      Weights: weights,
      Objective: model.objective,
      Layer: layer,
      Magnitude: magnitude,
      Gradient: (profile.allStreamsGradient ?? profile.streamGradient)[layer],
      "Attention adds": profile.attentionUpdate[block],
      "Feed-forward adds": profile.ffnUpdate[block],
      "Turn (degrees)": profile.turn.map(degrees)[block],
      "Output change if skipped": skips?.outputChange[block],
      "Loss if skipped": model.objective === "language-model" ? skips?.loss[block] : undefined,
      ...byToken(profile.tokenStream[layer]),
      "Median token": profile.medianStream?.[layer],
      "First token": profile.firstStream?.[layer],
      ...channelCells(measurement, layer),
      "Median entry": profile.medianEntry?.[layer],
      ...Object.fromEntries(gains),
      "Attention to the first token": shares?.[block],
      ...Object.fromEntries(heads.map((share, head) => [`Head ${head + 1} to the first token`, share])),
    };
  });
}

/** A row for each query, with the weight of each key in that token's column. */
function mapRows({ name, attention }: ModelResult): Row[] {
  if (!attention) return [];
  const about = { Model: name, Weights: "attention map", Layer: attention.block + 1, Head: attention.head + 1 };
  return attention.weights.map((weights, query) => ({ ...about, Query: query + 1, ...byToken(weights) }));
}

/** A row for each token that is read, with the likeliest tokens to follow it. */
function guessRows({ name, tokens, guesses = [] }: ModelResult): Row[] {
  return guesses.map((likeliest, position) => ({
    Model: name,
    Weights: "guesses",
    Query: position + 1,
    Reads: tokens.labels[position],
    ...Object.fromEntries(
      likeliest.flatMap(({ label, probability }, rank) => [
        [`Guess ${rank + 1}`, label],
        [`Guess ${rank + 1}'s probability`, probability],
      ]),
    ),
  }));
}

export function table(models: readonly ModelResult[]): Table {
  const rows = models.flatMap((model) => [
    ...layerRows(model, "trained", model.trained),
    ...(model.twin ? layerRows(model, "random", model.twin) : []),
  ]);
  rows.push(...models.flatMap(mapRows), ...models.flatMap(guessRows));
  const tokens = range(Math.max(...models.map((model) => model.tokens.ids.length))).map(tokenColumn);
  const filled = rows.flatMap((row) => Object.keys(row).filter((column) => row[column] !== undefined));
  const columns = [...new Set([...FIRST_COLUMNS, ...tokens, ...filled])];
  return { columns, rows: rows.map((row) => columns.map((column) => row[column] ?? null)) };
}
