import { svg } from "lit";
import {
  type Axis,
  colours,
  drawing,
  formatCount,
  formatFixed,
  formatNumber,
  lineChart,
  placementLabel,
  placementStyle,
  plural,
  sentences,
} from "../../kit/charts/index.ts";
import { cellOf, drawMap, visible } from "../../kit/charts/token-map.ts";
import { type Fact, type Figure, literal, type Panel, textCode, variable } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { type Field, fieldOf, unasked } from "../../kit/result-field.ts";
import { snapshotCode } from "../../kit/snapshots/options.ts";
import { type Scrubber, scrubberOf, withCursor } from "../../kit/training/scrubber.ts";
import { type Focus, focusOf, inFocus } from "./focus.ts";
import { attentionGrid, cosineGrid, drawThumbnails } from "./maps.ts";
import { runOptions, type Settings, stepsOf } from "./options.ts";
import type { Moment, Result } from "./result.ts";
import { headAt, jumpStory, mapStory, similarityAt, similarityStory } from "./story.ts";

const MAP = { span: "half", height: 368, holdsAxis: false } as const;

type Line = [label: string, read: (frame: Field<Moment>) => Field<number>];

/** What is on show, against the step. */
function courses(result: Result, settings: Settings, focus: ReturnType<typeof focusOf>, scrubber: Scrubber): Panel[] {
  const { task, frames } = result;
  const styles = [placementStyle(settings.placement), { colour: colours["series-5"], dash: "3 3" }];
  const x = frames.map(({ step }) => step);
  const moments = x.map((step) => fieldOf(result).at("frames").atStep(step));
  const course = (title: string, y: Axis, ...lines: Line[]): Panel => {
    const series = lines.map(([label, read], index) => {
      const fields = moments.map(read);
      return {
        label,
        endLabel: lines.length > 1 ? label : "",
        style: styles[index] ?? { colour: colours.muted },
        x,
        y: fields.map(({ value = Number.NaN }) => value),
        fieldAt: (at: number) => fields[at],
      };
    });
    const now = series.map((line) => formatFixed(line.y[x.indexOf(scrubber.step)] ?? Number.NaN));
    const steps = { label: "Step", min: 0, max: settings.steps, integer: true };
    return {
      title,
      summary: `${now.join(" and ")} at step ${scrubber.step}.`,
      span: task === "text" ? "third" : "half",
      height: 170,
      draw: (frame) => withCursor(lineChart(frame, { x: steps, y, series }), scrubber),
    };
  };
  const score: Line[1] = (frame) => frame.at("score");
  if (task === "induction") {
    const stripe: Line = ["Stripe", (frame) => inFocus(frame, focus).head.at("stripe")];
    const share = { label: "Share of guesses, and of attention in the outlines", min: 0, max: 1 };
    return [course("Accuracy, and this head's stripe", share, ["Accuracy", score], stripe)];
  }
  if (task === "chains") return [course("Accuracy", { label: "Held out", min: 0, max: 1 }, ["Accuracy", score])];
  const isPositive = !frames.some((frame) => Number(headAt(frame, focus)?.maxScore) <= 0);
  const largest = course("Largest score", { label: "In this head", log: isPositive }, [
    "Score",
    (frame) => inFocus(frame, focus).head.at("maxScore"),
  ]);
  const lowest = Math.min(0, ...frames.map((frame) => similarityAt(frame, focus) || 0));
  return [
    course("Loss", { label: "Held out" }, ["Loss", score]),
    largest,
    course("Similarity", { label: "Mean cosine", min: lowest, max: 1 }, [
      "Similarity",
      (frame) => inFocus(frame, focus).similarity.at("mean"),
    ]),
  ];
}

function accuracyFacts(result: Result, { step, score }: Moment): Fact[] {
  const field = fieldOf(result).at("frames").atStep(step).at("score");
  return score === null ? [] : [{ label: "Accuracy", value: formatNumber(score, 3), field }];
}

function code({ ids }: Result, settings: Settings): string {
  const look = (model: string) => `console.dir(lab.insideAttention(${model}, ${literal(ids)}), { depth: null })`;
  if (settings.weights)
    return `const { readFile } = await import("node:fs/promises");
const { config, parameters } = await lab.loadWeights(await readFile(${literal(settings.weights)}));
const model = lab.createModel(config);
model.setParameters(parameters);
${look("model")};`;
  const isText = settings.task === "text";
  return `${isText ? `${textCode(settings.text)}\n` : ""}const run = lab.train(${literal({ ...runOptions(settings), text: isText ? variable("text") : undefined })});
const look = () => {
  const { heads, similarity } = lab.insideAttention(run, ${literal(ids)});
  console.log(run.history.length, run.${isText ? "evaluate" : "accuracy"}(), ...heads.flat(), ...similarity);
};
${snapshotCode(stepsOf(settings))}`;
}

export function present(result: Result, settings: Settings, change: (to: Partial<Settings>) => void): Figure {
  const { tokens, causal, frames } = result;
  const scrubber = scrubberOf(
    frames.map(({ step }) => step),
    settings.atStep,
    change,
  );
  const now = frames.find(({ step }) => step === scrubber.step) as Moment;
  const focus = focusOf(result, settings);
  const [head, similarity] = [headAt(now, focus), similarityAt(now, focus)];
  const cosines = now.similarity[focus.layer + 1]?.cosines ?? [];
  const shown = inFocus(fieldOf(result).at("frames").atStep(now.step), focus);
  const fields = { weights: shown.head.at("weights"), cosines: shown.similarity.at("cosines") };
  const layer = `layer ${focus.layer + 1}`;

  const map: Panel = {
    ...MAP,
    title: `Where each row looks: ${layer}, head ${focus.head + 1}`,
    summary: mapStory(head, result),
    draw: (frame) =>
      head
        ? drawMap(frame, { ...attentionGrid(head.weights, result), field: fields.weights }, tokens, "looks at")
        : drawing({ ...frame, height: 40 }, svg`<text y="20">This block has no attention.</text>`),
  };
  const grid: Panel = {
    ...MAP,
    title: `How alike the tokens are, after ${layer}`,
    summary: similarityStory(similarity),
    draw: (frame) => drawMap(frame, { ...cosineGrid(cosines), field: fields.cosines }, tokens, "and"),
  };
  const choose = (to: Focus) => change({ layer: to.layer + 1, head: to.head + 1 });
  const charts = settings.train && !settings.weights ? courses(result, settings, focus, scrubber) : [];
  const thumbnails: Panel = {
    title: "Every layer and head",
    summary: `Mean cosine after each layer: ${now.similarity
      .slice(1)
      .map(({ mean }) => formatFixed(mean))
      .join(", ")}.`,
    span: charts.length === 1 ? "half" : "full",
    fixedHeight: true,
    finePrint: true,
    draw: (frame) => drawThumbnails(frame, now, causal, focus, choose),
  };

  const when = now.step ? `after ${plural(now.step, "step")}` : "before training";
  const model = settings.weights
    ? `The model in ${settings.weights}`
    : `${placementLabel(settings.placement)}, ${when}`;
  const isCut = result.task !== "chains" && [...settings.phrase].length > tokens.length;
  return {
    panels: [map, grid, ...charts, thumbnails],
    caption: sentences(
      `${model}, at ${layer} of ${now.heads.length}${isCut ? `, on the first ${formatCount(tokens.length)} characters of the phrase` : ""}.`,
      map.summary,
      jumpStory(result, focus),
      grid.summary,
    ),
    facts: result.task === "text" ? [] : accuracyFacts(result, now),
    table: () =>
      tableOf(
        ["Step", "Layer", "Head", "Row", "Row's token", "Column", "Column's token", "Weight", "Cosine"],
        cosines.flatMap((own, row) =>
          own.map((_, column) => [
            ...[now.step, focus.layer + 1, focus.head + 1],
            ...[row, column].flatMap((index) => [index + 1, unasked(visible(tokens[index]))]),
            cellOf(fields.weights, row, column),
            cellOf(fields.cosines, row, column).placed(focus.places[1]),
          ]),
        ),
      ),
    code: () => code(result, settings),
  };
}
