// A study's charts, in the page and in the report.
import type { StudyResult, StudyRow } from "normlab";
import {
  type Axis,
  describePlacements,
  formatFixed,
  formatTick,
  type Look,
  lineChart,
  plural,
  seriesStyle,
} from "../../../kit/charts/index.ts";
import type { Panel } from "../../../kit/index.ts";
import { differencesPanel } from "./differences.ts";
import { rowsOf } from "./tables.ts";

/** With more wirings than this, their bands would hide one another. */
const MOST_BANDS = 3;

export function looksOf({ wirings }: Pick<StudyResult, "wirings">): Look[] {
  const looks = describePlacements(wirings.map(({ placement }) => placement));
  return wirings.map(({ name }, index) => ({ ...(looks[index] as Look), label: name }));
}

const rowsOfWiring = (study: StudyResult, { label }: Look) => rowsOf(study).filter(({ wiring }) => wiring === label);

/** Losses on a task come close to zero, where only a log scale tells them apart. */
function lossAxis(label: string, losses: number[]): Axis {
  const finite = losses.filter(Number.isFinite);
  return { label, log: Math.min(...finite) > 0 && Math.max(...finite) > 10 * Math.min(...finite) };
}

function doublingAxis(label: string, values: number[]): Axis {
  const ticks = [...new Set(values)].sort((a, b) => a - b);
  return { label, log: true, ticks, min: Math.min(...ticks) / 1.15, max: Math.max(...ticks) * 1.15 };
}

function depthPanel(study: StudyResult, looks: Look[]): Panel {
  const hasBands = looks.length <= MOST_BANDS;
  const series = looks.map((look) => {
    const rows = rowsOfWiring(study, look);
    const of = (key: "loss" | "min" | "max") => rows.map((row) => row[key]);
    return {
      ...look,
      fieldAt: (at: number) => rows[at]?.field.at("loss").placed({ name: "Layers", at: study.layers[at] ?? 0 }),
      dots: true,
      x: study.layers,
      y: of("loss"),
      ...(hasBands && { low: of("min"), high: of("max") }),
    };
  });
  const table = study.wirings[0]?.letterPairLoss ?? Number.NaN;
  const losses = study.rows.map(({ loss }) => loss);
  // Far above the losses, the table's line would only squeeze them together.
  const isNear = table < 2 * Math.max(...losses.filter(Number.isFinite)) - Math.min(...losses.filter(Number.isFinite));
  const rules = isNear ? [{ y: table, label: study.data.kind === "text" ? "Letter pairs" : "Token pairs" }] : [];
  return {
    title: "Test loss by depth, each at its best rate",
    summary: `${series.map(({ label, y }) => `${label}: ${y.map((loss) => formatFixed(loss, 3)).join(", ")}`).join("; ")}.`,
    span: "half",
    height: 280,
    holdsAxis: true,
    draw: (frame) =>
      lineChart(frame, {
        x: doublingAxis("Layers", study.layers),
        y: lossAxis(hasBands ? "Loss, with the seeds' range" : "Loss", losses),
        series,
        rules,
      }),
  };
}

/** At the greatest depth, where wirings differ most in how they use it. */
function depthUsePanels(study: StudyResult, looks: Look[]): Panel[] {
  const series = looks.flatMap((look) => {
    const costs = rowsOfWiring(study, look).at(-1)?.field.at("silencingCosts");
    const y = costs?.value ?? [];
    const fieldAt = (block: number) => costs?.along("Block", block, block + 1);
    return y.length > 0 ? [{ ...look, dots: true, x: y.map((_, block) => block + 1), y, fieldAt }] : [];
  });
  if (series.length === 0) return [];
  const layers = study.layers.at(-1) ?? 1;
  const costliest = ({ label, y }: (typeof series)[number]) =>
    `${label} loses most, ${formatFixed(Math.max(...y))} nats, without block ${y.indexOf(Math.max(...y)) + 1}.`;
  const x = { label: "Block", integer: true, min: 0.75, max: layers + 0.25 };
  const y = { label: "Loss added", min: Math.min(0, ...series.flatMap((each) => each.y).filter(Number.isFinite)) };
  return [
    {
      title: `Use of depth: each of ${plural(layers, "block")} silenced in turn`,
      summary: series.map(costliest).join(" "),
      span: "half",
      height: 280,
      holdsAxis: false,
      draw: (frame) => lineChart(frame, { x, y, series }),
    },
  ];
}

/** Where a wiring's rings stand above one another, its best rate carries over from one depth to the next. */
function ratePanels(study: StudyResult, looks: Look[]): Panel[] {
  const tried = study.rows.flatMap(({ rates }) => rates);
  if (!tried.some(({ loss }) => Number.isFinite(loss))) return [];
  const losses = tried.map(({ loss }) => loss).filter(Number.isFinite);
  const y = lossAxis("Validation loss", losses);
  const [low, high] = [Math.min(...losses), Math.max(...losses)];
  const ends = y.log
    ? { min: low / 1.3, max: high * 1.3 }
    : { min: low - (high - low) / 20, max: high + (high - low) / 20 };
  const x = doublingAxis(
    "Learning rate",
    tried.map(({ rate }) => rate),
  );
  const styleOf = (depth: number) => seriesStyle(3 + (depth % 7));
  const bestOf = ({ rates, rate }: StudyRow, depth: number) =>
    rates.filter((each) => each.rate === rate).map(({ loss }) => ({ x: rate, y: loss, style: styleOf(depth) }));
  // Three to a row, but the last go in twos so that none stands alone.
  const thirds = looks.length - ([0, 4, 2][looks.length % 3] ?? 0);
  return looks.map((look, index) => {
    const rows = rowsOfWiring(study, look);
    const series = rows.map(({ layers, rates }, depth) => ({
      label: plural(layers, "layer"),
      style: styleOf(depth),
      x: rates.map(({ rate }) => rate),
      y: rates.map(({ loss }) => loss),
    }));
    const best = rows.map(({ layers, rate }) => `${formatTick(rate)} at ${plural(layers, "layer")}`);
    return {
      title: `${look.label}: loss by rate`,
      summary: `The best rate is ${best.join(", ")}.`,
      span: index < thirds ? "third" : "half",
      height: 220,
      holdsAxis: false,
      draw: (frame) => lineChart(frame, { x, y: { ...y, ...ends }, series, points: rows.flatMap(bestOf) }),
    };
  });
}

/** Until the tests are in, only the search has something to show. */
export function studyPanels(study: StudyResult): Panel[] {
  const looks = looksOf(study);
  const [depth, depthUse] = [depthPanel(study, looks), depthUsePanels(study, looks)];
  const tested: Panel[] = [
    depthUse.length > 0 ? depth : { ...depth, span: "full" },
    ...depthUse,
    differencesPanel(study, looks),
  ];
  return [...(study.finished ? tested : []), ...ratePanels(study, looks)];
}
