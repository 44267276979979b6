// Gives each part of a section its row. A wire that passes a row has a cell there too, so that it keeps a place.
import { group, max } from "d3-array";
import { isGain, type Part } from "./parts.ts";
import type { Section } from "./section.ts";

export interface Size {
  /** Across the wires. */
  width: number;
  /** Along them. */
  height: number;
}

/** A part, an end of the section, or a wire on its way through a row. */
export interface Cell extends Size {
  role: "entry" | "part" | "wire" | "exit";
  value: number;
  part?: Part;
  row: number;
  /** In the row above, one for each input. */
  sources: Cell[];
  x: number;
  /** Of an entry: the program's name for it. */
  name?: string;
  /** How many values it stands for, if it is a bundle. */
  bundle?: number;
  /** The blends of one row that read the same values: together they are a matrix that mixes streams. */
  bank?: Part[];
}

/** The sizes, in pixels, that one kind of picture gives to parts and wires. */
export interface Metrics {
  sizeOf(part: Part, isInBank: boolean): Size;
  /** How far apart two neighbours must stand for what is written between them. */
  roomForWords(left: Cell, right: Cell): number;
  /** The space between neighbours is the first of these with which the section is no wider than `widest`. */
  gaps: readonly number[];
  widest: number;
  /** Below each part, the wire runs straight for this long. */
  stub: number;
  arrow: number;
  corner: number;
  /** The room between two rows for a wire that goes straight on, and for one that turns aside. */
  straight: number;
  turn: number;
}

/** Each part starts as high as its block allows. Then, where there is room, some sink. */
function rowsOf({ parts, entries, exits }: Section): Map<number, number> {
  const rows = new Map(entries.map((value) => [value, 0]));
  const rowOf = ({ value }: { value: number }) => rows.get(value) ?? 0;
  const readers = new Map<number, Part[]>();
  const readersOf = ({ value }: { value: number }) => readers.get(value) ?? [];
  const bottoms = new Map<Part, { row: number }>();
  let [top, bottom] = [0, { row: 0 }];
  for (const [index, part] of parts.entries()) {
    if (part.block !== parts[index - 1]?.block) [top, bottom] = [bottom.row, { ...bottom }];
    rows.set(part.value, 1 + Math.max(top, max(part.inputs, rowOf) ?? 0));
    bottom.row = Math.max(bottom.row, rowOf(part));
    bottoms.set(part, bottom);
    for (const input of part.inputs) readers.set(input.value, [...readersOf(input), part]);
  }
  for (const part of parts.toReversed()) {
    const lowest = Math.min(bottoms.get(part)?.row ?? 0, ...readersOf(part).map((reader) => rowOf(reader) - 1));
    const isLight = isGain(part) || part.kind === "blend" || part.kind === "norm";
    const isBesideGain = (other: Part) => isGain(other) && rowOf(other) === rowOf(part);
    // A gain, a blend or a norm stays with what it feeds, and a sum leaves the way to its side clear.
    if (isLight && readersOf(part).length > 0 && !exits.includes(part.value)) rows.set(part.value, lowest);
    else if (part.kind === "sum" && part.inputs.flatMap(readersOf).some(isBesideGain))
      rows.set(part.value, Math.min(lowest, rowOf(part) + 1));
  }
  return rows;
}

export function cellsOf(section: Section, { sizeOf }: Metrics): Cell[][] {
  const rowOf = rowsOf(section);
  const rows = Array.from({ length: (max(rowOf.values()) ?? 0) + 2 }, () => new Map<number, Cell>());
  const add = (role: Cell["role"], value: number, row: number, inputs: number[], more?: Partial<Cell>): Cell => {
    const sources = inputs.map((input) => reach(input, row - 1));
    const cell = { role, value, row, sources, x: 0, width: 0, height: 0, bundle: section.bundles.get(value), ...more };
    rows[row]?.set(value, cell);
    return cell;
  };
  const reach = (value: number, row: number): Cell => rows[row]?.get(value) ?? add("wire", value, row, [value]);
  const inputsOf = ({ inputs }: Part) => inputs.map(({ value }) => value);
  const bankOf = (part: Part) => `${part.kind === "blend" || part.value} ${rowOf.get(part.value)} ${inputsOf(part)}`;
  const banks = group(section.parts, bankOf);

  for (const value of section.entries) add("entry", value, 0, [], { name: section.names.get(value) });
  for (const part of section.parts) {
    const alike = banks.get(bankOf(part)) ?? [];
    const bank = alike.length > 1 ? alike : undefined;
    add("part", part.value, rowOf.get(part.value) ?? 0, inputsOf(part), { part, bank, ...sizeOf(part, Boolean(bank)) });
  }
  for (const value of section.exits) add("exit", value, rows.length - 1, [value]);
  return rows.map((row) => [...row.values()]);
}
