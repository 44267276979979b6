// What each run's wiring has learned: a map for each `blend` and each `learned` in its program's text.
import { extent, greatest, groups, max, range, ticks } from "d3-array";
import {
  type CellAxis,
  type ColourAxis,
  formatCount,
  formatNumber,
  heatMap,
  type Look,
  sentences,
} from "../../kit/charts/index.ts";
import { type Panel, programOf } from "../../kit/index.ts";
import type { WithField } from "../../kit/result-field.ts";
import { stepAxis } from "../../kit/training/loss-chart.ts";
import type { Scrubber } from "../../kit/training/scrubber.ts";
import { siteOf } from "./learned-wiring.ts";
import { raceSteps, type Settings } from "./options.ts";
import { recordAt } from "./records.ts";
import type { RunResult, WiringCalls, WiringRecord } from "./result.ts";
import { stepMap } from "./step-map.ts";
import { byLayers } from "./wiring-rows.ts";

type Run = WithField<RunResult> & Look;
/** The calls of one piece of text, each with its index in a record. */
type Site<Kind extends keyof WiringCalls> = (WiringCalls[Kind][number] & { call: number })[];

const LONGEST_CALL = 28;
const three = (value = Number.NaN) => formatNumber(value, 3);

function sitesOf<Call extends WiringCalls[keyof WiringCalls][number]>(calls: readonly Call[] = []) {
  return groups(
    calls.map((each, call) => ({ ...each, call })),
    siteOf,
  ).map(([, site]) => site);
}

/** "learned(0.01), line 8" */
function callInWords({ placement }: Run, { line, column }: { line: number; column: number }): string {
  const whole = [...(programOf(placement).split("\n")[line - 1] ?? "")];
  const rest = whole.slice(column - 1);
  let depth = 0;
  const end = rest.findIndex((sign) => (sign === "(" ? ++depth : sign === ")" ? --depth : -1) === 0);
  const call = rest.slice(0, end < 0 ? undefined : end + 1).join("");
  const isRepeated = whole.join("").split(call).length > 2;
  const short = call.length > LONGEST_CALL ? `${call.slice(0, LONGEST_CALL - 2)}…)` : call;
  return `${short}, line ${line}${isRepeated ? `, column ${column}` : ""}`;
}

/** Blue above the middle and red below it, and never so narrow that rounding shows. */
function around(middle: number, values: readonly number[], label: string): ColourAxis {
  const reach = Math.max(1e-4, max(values, (value) => Math.abs(value - middle)) ?? 0);
  return { label, scheme: "rdbu", min: middle - reach, max: middle + reach };
}

function learnedPanel(run: Run, site: Site<"learned">, title: string, settings: Settings, scrubber: Scrubber): Panel {
  const start = run.learnedWiring[0] as WiringRecord;
  const entries = groups(site, ({ block }) => block).flatMap(([block, calls]) =>
    calls.flatMap(({ call }, at) =>
      (start.learned[call] ?? []).map((_, entry, { length }) => {
        const name = [calls.length > 1 && `call ${at + 1}`, length > 1 && `entry ${entry}`].filter(Boolean).join(", ");
        return { block, call, entry, name };
      }),
    ),
  );
  const { rows, axis } = byLayers(entries);
  const valuesIn = ({ learned }: WiringRecord) =>
    rows.map((row) => (row && learned[row.call]?.[row.entry]) ?? Number.NaN);
  const starts = valuesIn(start);
  const [lowest = 0, highest] = extent(starts);
  // Starts that differ, such as an identity matrix's, would hide all that training does.
  const isChange = lowest !== highest;
  const records = run.learnedWiring.map((record) => ({
    step: record.step,
    values: valuesIn(record).map((value, row) => (isChange ? value - (starts[row] as number) : value)),
  }));
  const label = isChange ? `Change since step ${formatCount(start.step)}` : "Value";
  const colour = around(
    isChange ? 0 : lowest,
    records.flatMap(({ values }) => values),
    label,
  );
  const fieldAt = (step: number, index: number) => {
    const row = rows[index];
    if (!row || isChange) return undefined;
    const place = { name: axis.label, at: axis.nameOf?.(index) ?? index + 1 };
    return run.field.at("learnedWiring").atStep(step).at("learned").at(row.call).at(row.entry).placed(place);
  };
  const last = run.learnedWiring.at(-1) as WiringRecord;
  const [low, high] = extent(valuesIn(last));
  const isMean = site.some(({ call, size }) => size > (start.learned[call]?.length ?? 0));
  const x = stepAxis(raceSteps(settings), settings.logSteps);
  return {
    title: isMean ? `${title}: its mean` : title,
    summary: `Its values by layer and step. At step ${formatCount(last.step)} they run from ${three(low)} to ${three(high)}.`,
    span: "third",
    height: 200,
    holdsAxis: false,
    draw: (frame) => stepMap(frame, { records, x, y: axis, colour, fieldAt }, scrubber),
  };
}

/** `count` blends stand side by side, with `sources` columns each. */
function sourceAxis(count: number, sources: number): CellAxis {
  if (count === 1) return { label: "Source", ticks: ticks(0, sources - 1, Math.min(8, sources - 1)) };
  return {
    label: "Source → result",
    ticks: range(count).map((at) => at * sources + (sources - 1) / 2),
    format: (column) => `0–${sources - 1} → ${Math.floor(column / sources)}`,
    nameOf: (column) => `${column % sources} → ${Math.floor(column / sources)}`,
  };
}

function blendPanel(run: Run, site: Site<"blends">, title: string, { step }: Scrubber): Panel {
  // Blends of the same sources are a matrix that mixes streams, and share a row.
  const matrices = groups(site, ({ block }) => block).flatMap(([block, calls]) =>
    groups(calls, ({ sources }) => String(sources)).map(([, alike], at, { length }) => ({
      block,
      calls: alike.map(({ call }) => call),
      name: length > 1 ? `call ${at + 1}` : "",
    })),
  );
  const { rows, axis } = byLayers(matrices);
  const [count = 1, sources = 1] = [
    max(matrices, ({ calls }) => calls.length),
    max(site, (each) => each.sources.length),
  ];
  const x = sourceAxis(count, sources);
  const record = recordAt(run.learnedWiring, step) as WiringRecord;
  const blends = run.field.at("learnedWiring").atStep(record.step).at("blends");
  const callAt = (column: number, row: number) => rows[row]?.calls[Math.floor(column / sources)] ?? -1;
  const values = range(count * sources).map((column) =>
    rows.map((_, row) => record.blends[callAt(column, row)]?.[column % sources] ?? Number.NaN),
  );
  const fieldAt = (column: number, row: number) =>
    blends
      .at(callAt(column, row))
      .at(column % sources)
      .placed(
        { name: axis.label, at: axis.nameOf?.(row) ?? row + 1 },
        { name: x.label, at: x.nameOf?.(column) ?? column },
      );
  // One scale for all steps, so that a colour keeps its meaning under the slider.
  const ends = run.learnedWiring.flatMap((each) =>
    site.flatMap(({ call }) => extent(each.blends[call] ?? [])),
  ) as number[];
  const colour = ends.some((weight) => weight < 0)
    ? around(0, ends, "Weight")
    : { label: "Weight", min: 0, max: max(ends) };
  const top = values.map((column) => column.at(-1) ?? Number.NaN);
  const heaviest = greatest(range(top.length), (column) => top[column]) ?? 0;
  return {
    title: `${title}, at step ${formatCount(record.step)}`,
    summary: `Its weights by layer and source. The last call's largest is ${three(top[heaviest])}, for source ${x.nameOf?.(heaviest) ?? heaviest}.`,
    span: site[0]?.block === null ? "third" : "half",
    height: 70 + Math.max(110, Math.min(288, 9 * rows.length)),
    holdsAxis: false,
    draw: (frame) => heatMap(frame, { values, fieldAt, x, y: axis, colour }),
  };
}

const withWiring = (runs: readonly Run[]) => runs.filter(({ learnedWiring }) => learnedWiring.length > 0);

export function wiringPanels(runs: readonly Run[], settings: Settings, scrubber: Scrubber): Panel[] {
  return withWiring(runs).flatMap((run, _, { length }) => {
    const titleOf = ([call]: Site<keyof WiringCalls>) =>
      `${length > 1 ? `${run.label}: ` : ""}${call ? callInWords(run, call) : ""}`;
    return [
      ...sitesOf(run.wiringCalls?.blends).map((site) => blendPanel(run, site, titleOf(site), scrubber)),
      ...sitesOf(run.wiringCalls?.learned).map((site) => learnedPanel(run, site, titleOf(site), settings, scrubber)),
    ];
  });
}

export function wiringNote(runs: readonly Run[]): string {
  const shown = withWiring(runs);
  return sentences(
    shown.length === 0 && "No wiring here has a learned value or a blend to map.",
    shown.length === 1 && runs.length > 1 && `The maps show what the wiring of ${shown[0]?.label} has learned.`,
    shown.some(({ wiringCalls }) => wiringCalls?.blends.length) &&
      "A blend's sources count from 0, as in its list, and its weights are means over the tokens of one held-out sequence.",
  );
}
