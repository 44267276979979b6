import { formatFixed } from "./charts/format.ts";
import type { Cell, Fact, Table } from "./figure.ts";
import { Field } from "./result-field.ts";

/**
 * Whatever is measured is given as a field. A plain cell says where its row stands, such as the layer, and must be the
 * same for every seed.
 */
export function tableOf(columns: string[], entries: (Cell | Field<number | string>)[][]): Table {
  return {
    columns,
    rows: entries.map((row) => row.map((entry) => (entry instanceof Field ? (entry.value ?? null) : entry))),
    fields: entries.map((row) => row.map((entry) => (entry instanceof Field ? entry : null))),
  };
}

/** Without the fields, which are not public. */
export const plainTable = ({ columns, rows }: Table) => ({ columns, rows });

/** A fact that `print` gives to two decimals or more, and only from 10⁵ on to as few as two digits. */
export function fixedFact(label: string, field: Field<number>, print: (value: number) => string = formatFixed): Fact {
  const { value = Number.NaN } = field;
  const size = Math.abs(value);
  return { label, value: print(value), field, tolerance: size < 10 ? "0.01" : size < 1e4 ? "1%" : "5%" };
}
