import { groups } from "d3-array";
import type { StabilityCell } from "normlab";
import { modelOptions } from "normlab";
import { colourScale, describePlacements, type Look, plural, sentences } from "../../kit/charts/index.ts";
import { type Figure, literal, type Panel, type Table } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf, unasked } from "../../kit/result-field.ts";
import { baselineSentence, letterPairSentence } from "../../kit/training/loss-chart.ts";
import { maskWarning } from "../../kit/training/options.ts";
import { withDataAsCode } from "../../kit/training/overrides.ts";
import { columnsOf, type GridAxis, gridOptions, rowsOf } from "./axes.ts";
import { comparisonFacts, comparisonPanel, contenders } from "./comparison.ts";
import { cellsOf, type GridCell } from "./compute.ts";
import { baselinesOf, curvePanels, sweepPanels, whereIs } from "./curves.ts";
import { gridChart, type Slot } from "./grid-chart.ts";
import { leagueEntries, leagueNote, leaguePanel, leagueTable } from "./league.ts";
import { type CellName, cellKey, isComparison, nameOf, type Settings } from "./options.ts";
import type { Result } from "./result.ts";

type Change = (settings: Partial<Settings>) => void;

/** What a cell shows: in a comparison the loss that decides it, and otherwise what its verdict goes by. */
function measureOf(settings: Settings) {
  if (isComparison(settings))
    return { label: "Held-out loss", noun: "loss", of: (cell: StabilityCell) => cell.heldOutLoss };
  return settings.task !== "text"
    ? { label: "Accuracy", noun: "accuracy", of: (cell: StabilityCell) => cell.finalAccuracy ?? Number.NaN }
    : { label: "Training loss", noun: "loss", of: (cell: StabilityCell) => cell.finalLoss };
}

function columnsInWords(learnt: number[], { key, nouns, values: tried, name, inWords }: GridAxis): string {
  const many = key === "rate" ? "rates" : nouns[1];
  if (learnt.length === 0) return `at none of these ${many}`;
  const [from, to] = [Math.min(...learnt), Math.max(...learnt)];
  if (tried.some((each) => each > from && each < to && !learnt.includes(each)))
    return `at ${learnt.length} of the ${many} from ${name(from)} to ${name(to)}`;
  if (from === Math.min(...tried)) return `at ${many} up to ${name(to)}`;
  return from === to ? `only at ${inWords(to)}` : `at ${many} from ${name(from)} to ${name(to)}`;
}

/** In which columns a placement learns, in the grid's first and last rows. */
function story(label: string, cells: StabilityCell[], settings: Settings, finished: boolean): string {
  const learning = cells.filter(({ verdict }) => verdict === "learning");
  const count = `${label} learns in ${learning.length} of ${plural(cells.length, "run")}`;
  if (!finished) return `${count} so far.`;
  if (learning.length === 0 || isComparison(settings)) return `${count}.`;
  const { key, values, inWords } = rowsOf(settings);
  const limits = [...new Set([values[0], values.at(-1)])].map((value = 0) => {
    const learnt = learning.filter((cell) => cell.value === value).map((cell) => nameOf(cell).column);
    return `with ${key === "layers" ? plural(value, "layer") : inWords(value)} ${columnsInWords(learnt, columnsOf(settings))}`;
  });
  return `${count}: ${limits.join(", and ")}.`;
}

function scaleOf(cells: StabilityCell[], measure: ReturnType<typeof measureOf>) {
  const baseline = cells[0]?.letterFrequencyLoss;
  if (baseline === undefined) return null;
  const lowest = Math.min(0.9 * baseline, ...cells.map(measure.of).filter(Number.isFinite));
  const ends =
    measure.noun === "accuracy"
      ? { min: 0, max: 1 }
      : { min: Math.floor(10 * lowest) / 10, max: Math.max(baseline, 0.1) };
  return colourScale({ label: measure.label, scheme: "ylgnbu", ...ends }, []);
}

function gridPanels({ cells, finished }: Result, settings: Settings, change: Change): Panel[] {
  const [rows, columns] = [rowsOf(settings), columnsOf(settings)];
  const measure = measureOf(settings);
  const trained = new Map(
    cells.map((cell) => [
      cellKey(nameOf(cell)),
      { verdict: cell.verdict, measure: measure.noun, score: measure.of(cell) },
    ]),
  );
  const selected = settings.cell && cellKey(settings.cell);
  const scale = scaleOf(cells, measure);
  const looks = describePlacements(settings.placements);

  return settings.placements.map((placement, panel) => {
    const { label } = looks[panel] as Look;
    const slotAt = (cell: CellName): Slot => ({
      name: `${label}, ${whereIs(cell, settings)}`,
      cell: trained.get(cellKey(cell)),
      selected: cellKey(cell) === selected,
      select: () => change({ cell: cellKey(cell) === selected ? null : cell }),
    });
    const slots = rows.values.map((value) => columns.values.map((column) => slotAt({ placement, column, value })));
    const grid = {
      columnLabel: columns.label,
      columnNames: columns.values.map(columns.name),
      rowLabel: rows.label,
      rowNames: rows.values.map(rows.name),
      slots,
      scale,
    };
    const own = cells.filter((cell) => cell.panel === panel);
    return {
      title: label,
      summary: own.length > 0 ? story(label, own, settings, finished) : "No cell has been trained yet.",
      span: settings.placements.length === 1 ? "full" : "half",
      interactive: true,
      holdsAxis: false,
      draw: (frame) => gridChart(frame, grid),
    };
  });
}

function table(cells: GridCell[], settings: Settings): Table {
  const [rows, columns] = [rowsOf(settings), columnsOf(settings)];
  const looks = describePlacements(settings.placements);
  const hasAccuracy = settings.task !== "text";
  const numberOn = ({ key, name }: GridAxis, value: number) => (key === "seed" ? unasked(Number(name(value))) : value);
  return tableOf(
    [
      "Placement",
      rows.label,
      columns.label,
      "Verdict",
      "Final loss",
      "Held-out loss",
      ...(hasAccuracy ? ["Final accuracy"] : []),
    ],
    cells
      .toSorted((a, b) => a.panel - b.panel || a.value - b.value || nameOf(a).column - nameOf(b).column)
      .map((cell) => [
        looks[cell.panel]?.label ?? "",
        numberOn(rows, cell.value),
        numberOn(columns, nameOf(cell).column),
        unasked(cell.verdict),
        cell.field.at("finalLoss"),
        cell.field.at("heldOutLoss"),
        ...(hasAccuracy ? [cell.field.at("finalAccuracy")] : []),
      ]),
  );
}

function code(settings: Settings): string {
  const { declared, options } = withDataAsCode(settings, [gridOptions(settings)]);
  return `${declared}const grid = lab.stability(${literal(options[0])});
const cells = [];
for await (const cell of grid) {
  console.log(cell.placement, cell.${columnsOf(settings).key === "rate" ? "learningRate" : "column.value"}, cell.value, cell.verdict, cell.finalLoss, cell.heldOutLoss);
  cells.push(cell);
}${isComparison(settings) ? "\nconsole.log(lab.comparePlacements(cells).summary);" : ""}`;
}

function hasBoundary(cells: StabilityCell[]): boolean {
  const learns = (cell: StabilityCell) => cell.verdict === "learning";
  return cells.some((cell) => learns(cell) && cells.some((other) => other.panel === cell.panel && !learns(other)));
}

function letterPairs(cells: StabilityCell[]): string {
  const loss = cells[0]?.letterPairLoss ?? Number.NaN;
  const { length } = cells.filter((cell) => cell.heldOutLoss < cell.letterPairLoss);
  const who = length === 0 ? "no run has" : length === 1 ? "one run has" : `${length} runs have`;
  return letterPairSentence(loss, cells[0]?.letterFrequencyLoss ?? Number.NaN, `${who} beaten it`);
}

/** For an option that these models never read, such as a window that is longer than the context. */
function idleAxes({ cells, finished }: Result, settings: Settings): string {
  const sides = [
    [rowsOf(settings), "column"],
    [columnsOf(settings), "value"],
  ] as const;
  const idle = sides.filter(([{ values }, other]) => {
    const lines = groups(cells, (cell) => `${cell.panel} ${nameOf(cell)[other]}`);
    const isFlat = ([, line]: (typeof lines)[number]) =>
      line.every((cell) => cell.heldOutLoss === line[0]?.heldOutLoss);
    return finished && values.length > 1 && lines.every(isFlat);
  });
  return sentences(...idle.map(([{ label }]) => `“${label}” changes nothing here: the cells along it are the same.`));
}

function sharedRecipe({ warmup, init }: Settings): string {
  const ramp = warmup > 0 ? `a warm-up of ${plural(warmup, "step")}` : "no warm-up";
  return `All runs have ${ramp} and the ${modelOptions.init.choices[init]} init; either can change the ranking.`;
}

/** Until every run is in there is no fair ranking, so only the count is shown. */
function presentLeague(result: Result, settings: Settings): Figure {
  const [cells, { comparison }] = [cellsOf(result), result];
  const shared = { table: () => table(cells, settings), code: () => code(settings) };
  if (!comparison) return { ...shared, panels: [], caption: "The table appears when every run has ended." };
  const entries = leagueEntries(
    contenders(fieldOf(result).at("comparison"), describePlacements(settings.placements)),
    result,
  );
  const baselines = baselinesOf(cells[0], settings);
  return {
    ...shared,
    panels: [leaguePanel(entries), comparisonPanel(entries, comparison.summary, baselines)],
    caption: sentences(comparison.summary, sharedRecipe(settings), leagueNote(entries), maskWarning(settings)),
    table: () => leagueTable(entries),
  };
}

export function present(result: Result, settings: Settings, change: Change): Figure {
  if (settings.mode === "league") return presentLeague(result, settings);
  const [cells, { comparison }] = [cellsOf(result), result];
  const grids = gridPanels(result, settings, change);
  const baselines = baselinesOf(cells[0], settings);
  const ranked = contenders(fieldOf(result).at("comparison"), describePlacements(settings.placements));
  const findings = comparison
    ? [comparison.summary, sharedRecipe(settings)]
    : [
        ...grids.filter((_, panel) => cells.some((cell) => cell.panel === panel)).map(({ summary }) => summary),
        [rowsOf(settings).key, columnsOf(settings).key].includes("steps")
          ? ""
          : `Each cell is a training run of ${plural(settings.steps, "step")}.`,
        hasBoundary(cells) ? "A thick line divides the runs that learn from the rest." : "",
        cells.length > 0 && settings.task === "text" && baselineSentence(baselines),
      ];
  return {
    panels: [
      ...grids,
      ...curvePanels(cells, settings),
      ...(comparison ? [comparisonPanel(ranked, comparison.summary, baselines)] : []),
      ...(result.finished && !comparison ? sweepPanels(cells, settings) : []),
    ],
    facts: comparisonFacts(ranked),
    caption: sentences(idleAxes(result, settings), ...findings, letterPairs(cells), maskWarning(settings)),
    table: () => table(cells, settings),
    code: () => code(settings),
  };
}
