// A study's runs and its summary as tables. They hold no timings, so that they are the same each time.
import type { StudyResult, StudyRow, StudyRun } from "normlab";
import type { Cell, Table } from "../../../kit/index.ts";
import { tableOf } from "../../../kit/numbers-shown.ts";
import { type Field, fieldOf, unasked, type WithField } from "../../../kit/result-field.ts";

export const RUN_COLUMNS = ["stage", "wiring", "layers", "rate", "seed", "loss", "accuracy", "diverged", "engine"];

export function runCells(run: StudyRun, engine: string): Cell[] {
  const { stage, wiring, layers, rate, seed, loss, accuracy, diverged } = run;
  return [stage, wiring, layers, rate, seed, loss, accuracy ?? null, String(diverged), engine];
}

export type Row = WithField<StudyRow>;

/** Each with its place in the view's result. */
export const rowsOf = (study: StudyResult): Row[] => fieldOf({ study }).at("study").at("rows").entries();

type Measure = { [Key in keyof StudyRow]: StudyRow[Key] extends number ? Key : never }[keyof StudyRow];

const measured = (key: Measure) => (row: Row) => (Number.isNaN(row[key]) ? unasked<number>(null) : row.field.at(key));

const SUMMARY: Record<string, (row: Row, study: StudyResult) => Cell | Field<number | string>> = {
  wiring: ({ wiring }) => wiring,
  layers: ({ layers }) => layers,
  rate: measured("rate"),
  loss: measured("loss"),
  difference: measured("difference"),
  low: measured("low"),
  high: measured("high"),
  p: measured("p"),
  p_holm: measured("pHolm"),
  verdict: ({ verdict }) => unasked(verdict),
  seeds: (_, { seeds }) => unasked(seeds),
  diverged: measured("diverged"),
  at_edge: ({ atEdge }) => unasked(String(atEdge)),
  min: measured("min"),
  max: measured("max"),
  accuracy: measured("accuracy"),
  standard_error: measured("standardError"),
  data_error: measured("dataError"),
  parameters: measured("parameterCount"),
  engine: (_, { engine }) => unasked(engine),
};

export function summaryTable(study: StudyResult): Table {
  const cells = rowsOf(study).map((row) => Object.values(SUMMARY).map((cell) => cell(row, study)));
  return tableOf(Object.keys(SUMMARY), cells);
}

/** Enough decimals for two digits of the narrowest interval, within reason. */
export function decimalsOf({ rows }: StudyResult): number {
  const reaches = rows.map(({ difference, high }) => high - difference).filter((reach) => reach > 0);
  return Math.max(3, Math.min(5, 1 - Math.floor(Math.log10(Math.min(1, ...reaches)))));
}

export const signed = (value: number, decimals: number) =>
  `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(decimals)}`;

export function verdictInWords({ wiring, verdict, diverged }: StudyRow, study: StudyResult): string {
  if (diverged > 0) return `${diverged} of ${study.seeds} diverged`;
  if (wiring === study.wirings[0]?.name) return "baseline";
  return verdict ?? (study.finished ? "baseline diverged" : "");
}

export const EDGE_MARK = "†";

/** The summary as people read it, in a report or a paper. The first and last columns are words. */
export function printedTable(study: StudyResult): { columns: string[]; rows: string[][]; note: string } {
  const decimals = decimalsOf(study);
  const shown = (value: number, text: string) => (Number.isNaN(value) ? "" : text);
  const rows = study.rows.map((row) => [
    row.wiring,
    String(row.layers),
    row.parameterCount.toLocaleString("en-GB"),
    shown(row.rate, `${Number(row.rate.toPrecision(4))}${row.atEdge ? EDGE_MARK : ""}`),
    shown(row.loss, row.loss.toFixed(decimals)),
    shown(row.difference, signed(row.difference, decimals)),
    shown(row.difference, `[${signed(row.low, decimals)}, ${signed(row.high, decimals)}]`),
    verdictInWords(row, study),
  ]);
  const edge = study.rows.some(({ atEdge }) => atEdge) ? ` ${EDGE_MARK} At an edge of the search.` : "";
  return {
    columns: ["Wiring", "Layers", "Parameters", "Rate", "Test loss", "Difference", "95% interval", "Verdict"],
    rows,
    note: `Test losses in nats, as the mean of ${study.seeds} seeds. Differences are from ${study.wirings[0]?.name}, seed by seed. The intervals are unadjusted, and the verdicts are after Holm's correction.${edge}`,
  };
}
