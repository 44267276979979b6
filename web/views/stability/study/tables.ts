// A study's runs and its summary as tables. They hold no timings, so that they are the same each time.
import type { StudyResult, StudyRow, StudyRun } from "normlab";
import type { Cell } from "../../../kit/index.ts";

const known = (value: number | undefined) => (value === undefined || Number.isNaN(value) ? null : value);

export const RUN_COLUMNS = ["stage", "wiring", "layers", "rate", "seed", "loss", "accuracy", "diverged", "engine"];

export function runCells(run: StudyRun, engine: string): Cell[] {
  const { stage, wiring, layers, rate, seed, loss, accuracy, diverged } = run;
  return [stage, wiring, layers, rate, seed, loss, known(accuracy), String(diverged), engine];
}

const SUMMARY: Record<string, (row: StudyRow, study: StudyResult) => Cell> = {
  wiring: ({ wiring }) => wiring,
  layers: ({ layers }) => layers,
  rate: ({ rate }) => known(rate),
  loss: ({ loss }) => known(loss),
  difference: ({ difference }) => known(difference),
  low: ({ low }) => known(low),
  high: ({ high }) => known(high),
  p: ({ p }) => known(p),
  p_holm: ({ pHolm }) => known(pHolm),
  verdict: ({ verdict }) => verdict,
  seeds: (_, { seeds }) => seeds,
  diverged: ({ diverged }) => diverged,
  at_edge: ({ atEdge }) => String(atEdge),
  min: ({ min }) => known(min),
  max: ({ max }) => known(max),
  accuracy: ({ accuracy }) => known(accuracy),
  standard_error: ({ standardError }) => known(standardError),
  data_error: ({ dataError }) => known(dataError),
  parameters: ({ parameterCount }) => parameterCount,
  engine: (_, { engine }) => engine,
};

export function summaryTable(study: StudyResult) {
  const rows = study.rows.map((row) => Object.values(SUMMARY).map((cell) => cell(row, study)));
  return { columns: Object.keys(SUMMARY), rows };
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
