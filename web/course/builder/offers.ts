// The numbers of a figure that a question can ask for: those that the student's own figure prints.
import { groups } from "d3-array";
import { formatCell, formatList } from "../../kit/charts/format.ts";
import type { Pointed } from "../../kit/charts/readout.ts";
import type { Figure, Table } from "../../kit/figure.ts";
import { type Field, type Place, RESULT } from "../../kit/result-field.ts";
import { MAX_FORMULA_LENGTH, readFormula } from "../format/formula.ts";

export interface Offer {
  formula: string;
  value: number;
  /** What the figure calls it, and where it stands. */
  label: string;
  place: readonly Place[];
  /** From 1, where several rows of the table have the same place. */
  row?: number;
  /** The title of its chart, where the figure has several. */
  chart?: string;
  /** It accepts the number as the figure prints it. */
  tolerance: string;
}

function offerOf(field: Field | null | undefined, label: string, tolerance = "1%"): Offer | null {
  const { value, formula = "", place = [] } = field ?? {};
  // Half of the limit leaves room for a long name in place of each "result".
  if (typeof value !== "number" || !Number.isFinite(value) || !formula || formula.length > MAX_FORMULA_LENGTH / 2)
    return null;
  return { formula, value, label, place, tolerance: value === 0 ? "0.01" : tolerance };
}

export const factOffers = ({ facts = [] }: Figure) =>
  facts.map(({ field, label, tolerance }) => offerOf(field, label, tolerance));

/** Beside each cell, its offer or null. */
export function tableOffers({ columns, rows, fields = [] }: Table): (Offer | null)[][] {
  const places = rows.map((cells, row) =>
    cells.flatMap((at, column) => (at === null || fields[row]?.[column] ? [] : { name: columns[column] ?? "", at })),
  );
  const alike = groups(rows.keys(), (row) => JSON.stringify(places[row])).filter(([, own]) => own.length > 1);
  const counts = new Map(alike.flatMap(([, own]) => own.map((row, index) => [row, index + 1])));
  return places.map((place, row) =>
    columns.map((label, column) => {
      const offer = offerOf(fields[row]?.[column], label);
      const withField = (own: Place) => ({ ...offer?.place.find(({ name }) => name === own.name), ...own });
      return offer && { ...offer, place: place.map(withField), row: counts.get(row) };
    }),
  );
}

export const offersIn = (figure: Figure) =>
  [...factOffers(figure), ...tableOffers(figure.table()).flat()].filter((offer) => offer !== null);

/** Null unless `result` holds the number. The figure on show may have been changed, or still be running. */
export function pointOffer({ field, label, value }: Pointed, result: unknown): Offer | null {
  const offer = offerOf(field, label);
  try {
    return offer && readFormula(offer.formula, [RESULT]).evaluate(new Map([[RESULT, result]])) === value ? offer : null;
  } catch {
    return null;
  }
}

/** Whether the words of `asked` lead a student to `own`, in that student's figure. */
export function isAt(asked: Offer, own: Offer): boolean {
  const matches = ({ at, isLast }: Place, index: number) =>
    isLast ? own.place[index]?.isLast : own.place[index]?.at === at;
  const isAlike = asked.label === own.label && asked.row === own.row && asked.place.length === own.place.length;
  return isAlike && asked.place.every(matches);
}

export const answerFor = ({ formula }: Offer, figure: string) =>
  formula.replace(new RegExp(`\\b${RESULT}\\b`, "g"), figure);

export function promptFor({ label, chart, place, row }: Offer): string {
  const where = formatList(place.map(({ name, at, isLast }) => `${name} is ${isLast ? "highest" : formatCell(at)}`));
  const inRow = row ? ` in row ${row} of ${where ? "those" : "the data table"}` : "";
  return `${chart ? `In “${chart}”, find` : "Find"} “${label}”${inRow}${where && ` where ${where}`}.`;
}

/** The options that make every student's figure show the place of `offer`. */
export const settingsFor = ({ place }: Offer): Record<string, string> =>
  Object.fromEntries(place.flatMap(({ option, at }) => (option ? [[option, String(at)]] : [])));
