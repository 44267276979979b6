// The stream, what each block does to it, and the gradient.
import { findings } from "normlab";
import { type Axis, colours, formatTick, heatMap, lineChart } from "../../kit/charts/index.ts";
import type { Panel } from "../../kit/index.ts";
import {
  blockAxis,
  blocksOf,
  layerAxis,
  NOT_YET,
  placeholder,
  type Shown,
  sharedAxis,
  sharedRange,
  spanOf,
  withTwin,
} from "./lines.ts";
import type { Measurement } from "./result.ts";
import * as story from "./story.ts";

/** Beyond this many tokens, a heat map labels only some of its rows. */
const LABELLED_TOKENS = 28;
const TOKEN_HEIGHT = 14;
const LABEL_CHARACTERS = 12;

export function streamPanel(models: Shown[], log: boolean): Panel {
  const series = models.flatMap((model) =>
    withTwin(model, ({ profile }) => profile.stream, {
      overflowAt: findings.overflowLayer(model.trained.profile.stream),
    }),
  );
  return {
    title: "The residual stream, layer by layer",
    summary: models.map(story.streamFinding).join(" "),
    draw: (frame) => lineChart(frame, { x: layerAxis(models), y: { label: "Magnitude", log, min: 0 }, series }),
  };
}

export function tokenPanels(models: Shown[], log: boolean): Panel[] {
  const range = sharedRange(
    models.flatMap(({ trained }) => trained.profile.tokenStream.flat()),
    log,
  );
  const rows = Math.min(LABELLED_TOKENS, Math.max(8, ...models.map(({ tokens }) => tokens.ids.length)));
  return models.map((model) => {
    // Rows run upwards, and a sentence should read downwards.
    const labels = model.tokens.labels.toReversed();
    const stride = Math.ceil(labels.length / LABELLED_TOKENS);
    const ticks = [...labels.keys()].filter((row) => (labels.length - 1 - row) % stride === 0);
    const format = (row: number) => [...(labels[row] ?? "")].slice(0, LABEL_CHARACTERS).join("");
    return {
      title: `${model.name}: every token`,
      summary: `Magnitude by token and layer in ${model.name}. ${story.tokenFinding(model)}`,
      span: spanOf(models),
      height: 70 + rows * TOKEN_HEIGHT,
      fixedHeight: true,
      draw: (frame) =>
        heatMap(frame, {
          values: model.trained.profile.tokenStream.map((norms) => norms.toReversed()),
          x: { label: "Layer" },
          y: { label: "Token", ticks, format },
          colour: { label: log ? "Magnitude (log scale)" : "Magnitude", log, ...range },
        }),
    };
  });
}

export function updatePanels(models: Shown[], log: boolean): Panel[] {
  const seriesOf = (model: Shown) => {
    const [x, { colour }] = [blocksOf(model), model.style];
    return [
      ...withTwin(model, ({ profile }) => profile.attentionUpdate, {
        label: "Attention",
        x,
        style: { colour },
        dots: true,
      }),
      ...withTwin(model, ({ profile }) => profile.ffnUpdate, {
        label: "Feed-forward",
        x,
        style: { colour: colours.muted, dash: "7 4" },
      }),
    ];
  };
  const y = sharedAxis("Magnitude", models.flatMap(seriesOf), log);
  return models.map((model) => ({
    title: `${model.name}: what each sublayer adds`,
    summary: story.updateFinding(model),
    span: spanOf(models),
    draw: (frame) => lineChart(frame, { x: blockAxis([model]), y, series: seriesOf(model) }),
  }));
}

/** Each model has an axis of its own, since gradients of different objectives cannot be compared. */
export function gradientPanels(models: Shown[], log: boolean): Panel[] {
  return models.map((model) => ({
    title: `${model.name}: gradient of ${story.objectiveName(model)}`,
    summary: story.gradientFinding(model),
    span: spanOf(models),
    draw: (frame) =>
      lineChart(frame, {
        x: layerAxis([model]),
        y: { label: "Gradient of the stream", log, min: 0 },
        series: withTwin(model, ({ profile }) => profile.allStreamsGradient ?? profile.streamGradient, {
          label: model.original ? "Rewired" : "Trained",
        }).map((line, index) => (index === 0 ? line : { ...line, label: "Random" })),
      }),
  }));
}

export function blockPanels(models: Shown[], withSkips: boolean): Panel[] {
  const chart = (of: Shown[], y: Axis, read: (from: Measurement) => number[] | undefined): Panel["draw"] => {
    const series = of.flatMap((model) => withTwin(model, read, { x: blocksOf(model), dots: true }));
    return (frame) =>
      series.length > 0 ? lineChart(frame, { x: blockAxis(of), y, series }) : placeholder(frame, NOT_YET);
  };
  const inUnit = (label: string, unit: string): Axis => ({
    label,
    min: 0,
    format: (value) => `${formatTick(value)}${unit}`,
  });
  const skipPanel = (of: Shown[], y: Axis, read: (from: Measurement) => number[] | undefined): Panel[] => {
    const summary = of.flatMap((model) => (model.trained.skips ? `${model.name}. ${story.skipFinding(model)}` : []));
    const title = "Which blocks matter: skipping one at a time";
    return withSkips && of.length > 0
      ? [{ title, summary: summary.join(" ") || NOT_YET, span: "half", draw: chart(of, y, read) }]
      : [];
  };
  const skips = [
    ...skipPanel(models.filter(story.hasLoss), { label: "Rise of the loss" }, ({ profile, skips }) =>
      skips?.loss.map((loss) => loss - profile.loss),
    ),
    ...skipPanel(
      models.filter((model) => !story.hasLoss(model)),
      inUnit("Change of the output", "%"),
      ({ skips }) => skips?.outputChange.map((change) => 100 * change),
    ),
  ];
  const turns: Panel = {
    title: "How far each block turns the stream",
    summary: models.map(story.turnFinding).join(" "),
    span: skips.length === 1 ? "half" : "full",
    draw: chart(models, inUnit("Angle between input and output", "°"), ({ profile }) =>
      profile.turn.map(story.degrees),
    ),
  };
  return [turns, ...skips];
}
