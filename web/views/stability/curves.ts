// The charts under the grids: the open cell's run, and the final losses along each row.

import type { StabilityCell } from "normlab";
import { describePlacements, formatFixed, type Look, seriesStyle } from "../../kit/charts/index.ts";
import type { Panel } from "../../kit/index.ts";
import { taskPanel } from "../../kit/training/chains.ts";
import {
  accuracyChart,
  type Baselines,
  type Curve,
  lossAxis,
  lossChart,
  smoothed,
  smoothingNote,
  stepAxis,
  sweepChart,
} from "../../kit/training/loss-chart.ts";
import { inSentence } from "../../kit/training/overrides.ts";
import { columnsOf, rowsOf } from "./axes.ts";
import type { GridCell } from "./compute.ts";
import { type CellName, cellKey, nameOf, type Settings } from "./options.ts";

export function whereIs({ column, value }: CellName, settings: Settings): string {
  return `${columnsOf(settings).inWords(column)}, ${rowsOf(settings).inWords(value)}`;
}

export function baselinesOf(cell: StabilityCell | undefined, { task }: Settings): Baselines {
  return { task, letterFrequencyLoss: cell?.letterFrequencyLoss ?? Number.NaN, letterPairLoss: cell?.letterPairLoss };
}

/** The open cell's curves, beside those of the other placements at the same settings. */
export function curvePanels(cells: GridCell[], settings: Settings): Panel[] {
  const open = cells.find((cell) => settings.cell && cellKey(nameOf(cell)) === cellKey(settings.cell));
  if (!open) return [];
  const looks = describePlacements(settings.placements);
  const peers = cells
    .filter((cell) => nameOf(cell).column === nameOf(open).column && cell.value === open.value)
    .map((cell) => ({ cell, ...(looks[cell.panel] as Look) }));
  const variesSteps = [rowsOf(settings).key, columnsOf(settings).key].includes("steps");
  const steps = variesSteps ? Math.max(...peers.map(({ cell }) => cell.losses.length)) : settings.steps;
  const curvesOf = (field: "losses" | "accuracies") =>
    peers.map(
      ({ cell, label, style }): Curve => ({
        label,
        endLabel: `${label}: ${cell.verdict}`,
        style: { ...style, width: cell === open ? 3 : 1.25 },
        overflowStep: Number.isNaN(cell.finalLoss) ? cell.losses.length : null,
        ...smoothed(cell.field.at(field), steps),
      }),
    );
  const ends = (field: "finalLoss" | "finalAccuracy") =>
    peers.map(({ cell, label }) => `${label} ${formatFixed(cell[field] ?? Number.NaN)} (${cell.verdict})`).join("; ");
  const [losses, baselines, x] = [curvesOf("losses"), baselinesOf(open, settings), stepAxis(steps)];
  const y = lossAxis(
    losses.flatMap((curve) => curve.y),
    baselines,
  );
  const where = `at ${whereIs(nameOf(open), settings)}${smoothingNote(steps)}`;
  const loss: Panel = {
    title: `Training loss ${where}`,
    summary: `Final losses: ${ends("finalLoss")}.`,
    height: 240,
    holdsAxis: true,
    draw: (frame) => lossChart(frame, losses, { x, y }, baselines),
  };
  if (settings.task === "text") return [loss];

  const guessers = peers.flatMap(({ cell: { guesses }, label, style }) => (guesses ? { label, style, guesses } : []));
  return [
    { ...loss, span: "half" },
    {
      title: `Accuracy ${where}`,
      summary: `Final accuracies: ${ends("finalAccuracy")}.`,
      span: "half",
      height: 240,
      holdsAxis: false,
      draw: (frame) => accuracyChart(frame, curvesOf("accuracies"), x),
    },
    ...(guessers.length > 0 ? [taskPanel(settings.task, guessers, steps)] : []),
  ];
}

/** A chart for each placement with a line for each row; or, of a single row, one with a line for each placement. */
export function sweepPanels(cells: GridCell[], settings: Settings): Panel[] {
  const [rows, columns] = [rowsOf(settings), columnsOf(settings)];
  if (columns.values.length < 2) return [];
  const baselines = baselinesOf(cells[0], settings);
  const losses = new Map(cells.map((cell) => [cellKey(nameOf(cell)), cell.field.at("finalLoss")]));
  const looks = describePlacements(settings.placements);
  const byPlacement = settings.placements.map((placement, panel) =>
    rows.values.map((value, row) => ({
      ...(rows.values.length > 1
        ? { label: rows.inWords(value), style: seriesStyle(3 + (row % 7)) }
        : (looks[panel] as Look)),
      x: [...columns.values],
      y: columns.values.map((column) => losses.get(cellKey({ placement, column, value }))?.value ?? Number.NaN),
      fieldAt(index: number) {
        const column = columns.values[index] ?? 0;
        return losses.get(cellKey({ placement, column, value }))?.placed({ name: columns.label, at: column });
      },
    })),
  );
  const charts = rows.values.length > 1 ? byPlacement : [byPlacement.flat()];
  const x = { label: columns.label, log: !columns.values.includes(0), format: columns.name };
  const y = lossAxis(
    cells.map(({ finalLoss }) => finalLoss),
    baselines,
  );
  const by = `training loss by ${inSentence(columns.label)}`;
  return charts.map((lines, panel) => ({
    title: rows.values.length > 1 ? `${looks[panel]?.label}: final ${by}` : `Final ${by}`,
    summary: `${lines.map((line) => `${line.label}: ${line.y.map((loss) => formatFixed(loss)).join(", ")}`).join("; ")}.`,
    span: charts.length > 1 ? "half" : "full",
    height: 240,
    holdsAxis: true,
    draw: (frame) => sweepChart(frame, lines, { x, y }, baselines),
  }));
}
