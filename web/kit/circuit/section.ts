// The parts of some blocks. What repeats is shown once: a + b + c is one sum, and many earlier layers are one bundle.
import { group } from "d3-array";
import { drawnWires } from "./folding.ts";
import { isGain, type Part, type PartInput, partOf } from "./parts.ts";
import type { Schematic } from "./schematic.ts";

/** A run of parts, with the values that enter and leave it. */
export interface Section {
  parts: Part[];
  entries: number[];
  exits: number[];
  /** x as it enters and as it leaves. Where nothing reads x, it is not among the entries or the exits. */
  x: [number, number];
  /** The entries that stand for several values, and for how many. */
  bundles: Map<number, number>;
  /** What to write beside an entry. */
  names: Map<number, string>;
}

/** More lanes than this that are all read alike become a bundle. */
const MOST_LANES = 4;

const readersIn = (parts: readonly Part[]) =>
  group(
    parts.flatMap((part) => part.inputs.map(({ value }) => ({ value, part }))),
    ({ value }) => value,
  );

function joinSums(parts: Part[], exits: number[], { operations }: Schematic): Part[] {
  const readers = readersIn(parts);
  const kept = new Map<number, Part>();
  const columnOf = ({ value }: Part) => operations[value]?.column ?? 0;
  for (const part of parts) {
    const inner = kept.get(part.inputs[0]?.value ?? -1);
    kept.set(part.value, part);
    if (part.kind !== "sum" || inner?.kind !== "sum" || inner.lines[0] !== part.lines[0]) continue;
    const isOneExpression = columnOf(inner) < columnOf(part) || inner.value === part.value - 1;
    if (!isOneExpression || readers.get(inner.value)?.length !== 1 || exits.includes(inner.value)) continue;
    part.inputs.splice(0, 1, ...inner.inputs);
    kept.delete(inner.value);
  }
  return [...kept.values()];
}

/** Where one result is weighted and added to each of several blended streams, one part does the weighting. */
function joinWrites(parts: Part[], exits: number[]): Part[] {
  const readers = readersIn(parts);
  const blends = new Set(parts.filter(({ kind }) => kind === "blend").map(({ value }) => value));
  const writes = parts.filter((part) => {
    const [reader, other] = readers.get(part.value) ?? [];
    const joinsBlend = reader?.part.kind === "sum" && reader.part.inputs.some((input) => blends.has(input.value));
    return isGain(part) && joinsBlend && !other && !exits.includes(part.value);
  });
  const joined = new Set<Part>();
  for (const [first, ...others] of group(writes, ({ inputs, block }) => `${inputs[0]?.value} ${block}`).values()) {
    if (!first || others.length === 0) continue;
    for (const other of others) {
      joined.add(other);
      first.inputs[0]?.edges.push(...(other.inputs[0]?.edges ?? []));
      for (const input of readers.get(other.value)?.[0]?.part.inputs ?? [])
        if (input.value === other.value) input.value = first.value;
    }
    const notes = first.parameter === undefined ? first.notes : ["Learned"];
    Object.assign(first, { kind: "weighted", label: `× ${others.length + 1} weights`, notes, parameter: undefined });
  }
  return parts.filter((part) => !joined.has(part));
}

/** The entries that only blends read, in sets that the same blends do. */
function blendedAlike({ parts, entries, x }: Pick<Section, "parts" | "entries" | "x">) {
  const readers = readersIn(parts);
  const readersOf = (value: number) => readers.get(value)?.map(({ part }) => part) ?? [];
  const blended = entries.filter(
    (value) => !x.includes(value) && readersOf(value).every(({ kind }) => kind === "blend"),
  );
  const alike = group(blended, (value) => String(readersOf(value).map((part) => part.value)));
  return [...alike.values()].map((values) => ({ values, blends: readersOf(values[0] ?? 0).length }));
}

/** The name to which the statement that holds this operation assigns. */
function nameOf(value: number, { operations }: Schematic, lines: string[]): string | undefined {
  const { line = 0, column = 0 } = operations[value] ?? {};
  const before = lines[line - 1]?.slice(0, column + 1) ?? "";
  const name = [...before.matchAll(/(?:^|[;:])\s*(\w+)\s*[-+*/]?=/g)].at(-1)?.[1];
  return name === "x" || value === 0 ? undefined : name;
}

export interface Wording {
  /** Of the model's own norm. */
  normName: string;
  /** The program's text, which names the streams other than x. */
  program?: string;
}

/** The operations of the stages `first` to `last`. Stage 0 comes before the blocks, and the last one after them. */
export function sectionOf(schematic: Schematic, first: number, last: number, wording: Wording): Section {
  const { operations, stageEnds, boundaries, output } = schematic;
  const { isDrawn, lastReaders } = drawnWires(schematic);
  const [start, end] = [stageEnds[first - 1] ?? 1, stageEnds[last] ?? operations.length];
  const x: Section["x"] = [boundaries[first - 1] ?? 0, boundaries[last] ?? output];
  const crossing = (at: number) => lastReaders.slice(0, at).flatMap((reader, value) => (reader >= at ? [value] : []));
  const [entries, exits] = [crossing(start), crossing(end)];

  const each = isDrawn
    .slice(start, end)
    .flatMap((shown, at) => (shown ? partOf(schematic, start + at, wording.normName) : []));
  const parts = joinWrites(joinSums(each, exits, schematic), exits);

  const alike = blendedAlike({ parts, entries, x });
  // Parallel streams have as many blends as lanes, and stay apart however many they are.
  const bundled = alike
    .filter(({ values, blends }) => values.length > Math.max(MOST_LANES, blends))
    .map(({ values }) => values);
  const standIns = new Map(bundled.flatMap((values) => values.map((value) => [value, values[0] as number])));
  const standIn = (value: number) => standIns.get(value) ?? value;
  const distinct = (values: number[]) => [...new Set(values.map(standIn))];
  for (const part of parts.filter(({ kind }) => kind === "blend"))
    part.inputs = [...group(part.inputs, ({ value }) => standIn(value))].map(
      ([value, inputs]): PartInput => ({ value, edges: inputs.flatMap(({ edges }) => edges) }),
    );

  const lines = wording.program?.split("\n") ?? [];
  // Of lanes that are blended alike, the first bears the name.
  const followers = new Set(alike.flatMap(({ values, blends }) => (blends > 0 ? values.slice(1) : [])));
  const named = entries.filter((value) => !standIns.has(value) && !followers.has(value));
  const byName = group(named, (value) => (value === x[0] ? "x" : nameOf(value, schematic, lines)));
  return {
    parts,
    entries: distinct(entries),
    exits: distinct(exits),
    x,
    bundles: new Map(bundled.map((values) => [values[0] as number, values.length])),
    names: new Map([...byName].flatMap(([name, [value = 0]]) => (name ? [[value, name]] : []))),
  };
}
