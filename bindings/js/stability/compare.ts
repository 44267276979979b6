import { type Check, expected, finite, isRecord, listOf, oneOf, refuse, within } from "../schema.ts";
import { mean, type PairedDifference, pairedDifference } from "../study/statistics.ts";
import type { BaseLab } from "../types/base-lab.ts";
import type { WiringProgram } from "../types/placement.ts";
import { MAX_CELLS } from "./grid.ts";
import type { PlacementComparison, PlacementResult, RateResult, StabilityCell } from "./types.ts";
import { isSavedNumber } from "./verdict.ts";

const PLACE = { operation: "comparePlacements", name: "cells" };
const NUMBER_FIELDS = ["panel", "learningRate", "value", "letterFrequencyLoss", "layers", "width", "parameterCount"];

const seedCell: Check<StabilityCell> = (value, place) => {
  if (!isRecord(value) || !Array.isArray(value.losses)) expected(place, "a cell from stability", value);
  for (const key of NUMBER_FIELDS) finite(value[key], within(place, key));
  if (!isSavedNumber(value.heldOutLoss)) expected(within(place, "heldOutLoss"), "a number", value.heldOutLoss);
  if (value.axis !== "seed") expected(within(place, "axis"), '"seed"', value.axis);
  if (value.column) refuse(place, "must come from a grid whose columns are learning rates");
  oneOf(["learning", "stalled", "diverged"])(value.verdict, within(place, "verdict"));
  return { ...value, heldOutLoss: value.heldOutLoss ?? Number.NaN } as unknown as StabilityCell;
};

type Group = [StabilityCell, ...StabilityCell[]];

/** Groups in rising order of the key. */
function groupBy(cells: readonly StabilityCell[], key: "panel" | "learningRate" | "value"): Group[] {
  const values = [...new Set(cells.map((cell) => cell[key]))].sort((a, b) => a - b);
  return values.map((value) => cells.filter((cell) => cell[key] === value) as Group);
}

/** A placement with more rates or seeds than another would have more chances to win. */
function checkWholeGrid(cells: readonly StabilityCell[]): void {
  const seeds = groupBy(cells, "value").length;
  const whole = groupBy(cells, "panel").length * groupBy(cells, "learningRate").length * seeds;
  const distinct = new Set(cells.map(({ panel, learningRate, value }) => `${panel} ${learningRate} ${value}`)).size;
  if (seeds < 2) refuse(PLACE, "must cover two seeds or more, got 1");
  if (distinct !== whole || cells.length !== whole)
    refuse(PLACE, `must hold each of the grid's ${whole} cells once, got ${cells.length} (${distinct} distinct)`);
}

function checkOneGrid(cells: readonly StabilityCell[]): void {
  const requireAlike = (what: string, values: unknown[]) => {
    const [first, second] = new Set(values.map((value) => JSON.stringify(value)));
    if (second) refuse(PLACE, `must come from one grid, but differ in ${what}: ${first} and ${second}`);
  };
  for (const key of ["layers", "width", "letterFrequencyLoss"] as const)
    requireAlike(
      key,
      cells.map((cell) => cell[key]),
    );
  requireAlike(
    "steps",
    cells.filter((cell) => cell.verdict !== "diverged").map((cell) => cell.losses.length),
  );
  for (const panel of groupBy(cells, "panel"))
    requireAlike(
      `the placement of panel ${panel[0].panel}`,
      panel.map((cell) => cell.placement),
    );
}

function rateResult(seeds: Group): RateResult {
  const losses = seeds.toSorted((a, b) => a.value - b.value).map((cell) => cell.heldOutLoss);
  return {
    learningRate: seeds[0].learningRate,
    mean: mean(losses),
    min: Math.min(...losses),
    max: Math.max(...losses),
    seeds: seeds.length,
    learning: seeds.filter((cell) => cell.verdict === "learning").length,
  };
}

const works = (rate: RateResult) => rate.learning === rate.seeds && Number.isFinite(rate.mean);

function workingRange(rates: RateResult[], best: RateResult): PlacementResult["workingRange"] {
  const failures = rates.filter((rate) => !works(rate)).map((rate) => rate.learningRate);
  const below = Math.max(0, ...failures.filter((rate) => rate < best.learningRate));
  const above = Math.min(...failures.filter((rate) => rate > best.learningRate));
  const between = rates.map((rate) => rate.learningRate).filter((rate) => rate > below && rate < above);
  return { from: Math.min(...between), to: Math.max(...between) };
}

function placementResult(lab: BaseLab, cells: Group): PlacementResult {
  const { placement, panel, parameterCount } = cells[0];
  const rates = groupBy(cells, "learningRate").map(rateResult);
  const [best = null] = rates.filter(works).sort((a, b) => a.mean - b.mean);
  const preset = lab.catalogue().find(({ name }) => name === placement);
  const label = preset?.label || (placement as WiringProgram | undefined)?.name || `Custom wiring ${panel + 1}`;
  return { panel, placement, label, parameterCount, rates, best, workingRange: best && workingRange(rates, best) };
}

const MEMORISED =
  "Letter frequencies alone do better on the held-out text, so the models have memorised their training text: use a longer one.";
const list = new Intl.ListFormat("en-GB");
const scoreOf = ({ label, best }: PlacementResult) => `${label} (${best?.mean.toFixed(2)})`;

/** A placement's held-out loss on each seed, at its best rate. */
function lossesOf({ panel, best }: PlacementResult, cells: Group): number[] {
  const own = cells.filter((cell) => cell.panel === panel && cell.learningRate === best?.learningRate);
  return own.sort((a, b) => a.value - b.value).map((cell) => cell.heldOutLoss);
}

/** One that has a working rate, and how far it is behind the leader. */
type Rival = PlacementResult & PairedDifference;

const isBehind = ({ low }: Rival) => low > 0;

function finding(leader: PlacementResult, rivals: Rival[]): string {
  if (!leader.best) return "No placement learnt on every seed at any of these rates.";
  if (rivals.length === 0) return `${leader.label} reaches a best held-out loss of ${leader.best.mean.toFixed(2)}.`;
  const ties = rivals.filter((rival) => !isBehind(rival));
  const gapOf = ({ difference, high }: Rival) => `${difference.toFixed(3)} ± ${(high - difference).toFixed(3)}`;
  const gaps = (some: Rival[]) => `seed by seed, the gap is ${list.format(some.map(gapOf))}, with 95% confidence`;
  return ties.length > 0
    ? `There is no clear difference between ${list.format([leader, ...ties].map(scoreOf))}: ${gaps(ties)}.`
    : `${scoreOf(leader)} has a lower best held-out loss than ${list.format(rivals.map(scoreOf))}: ${gaps(rivals)}.`;
}

function caveats(ranking: PlacementResult[], letterFrequencyLoss: number): string[] {
  const labelsWhere = (holds: (result: PlacementResult) => boolean) =>
    list.format(ranking.filter(holds).map(({ label }) => label));
  const failed = ranking[0]?.best && labelsWhere(({ best }) => !best);
  const atEdge = labelsWhere(({ best, rates }) => best === rates[0] || best === rates.at(-1));
  const memorised = (ranking[0]?.best?.mean ?? 0) > letterFrequencyLoss;
  return [
    ...(memorised ? [MEMORISED] : []),
    ...(failed ? [`${failed} had no rate at which every seed learnt.`] : []),
    ...(atEdge ? [`For ${atEdge} the best rate is at an end of those tried, so a better one may lie beyond.`] : []),
  ];
}

function scale(cells: Group, leader: PlacementResult): string {
  const { layers, width } = cells[0];
  // A run that overflows stops early, so only the others show the planned length.
  const steps = cells.find((cell) => !Number.isNaN(cell.heldOutLoss))?.losses.length;
  return (
    `This is a ${layers}-layer model of width ${width} (${leader.parameterCount.toLocaleString("en-GB")} parameters), ` +
    `trained ${steps ? `for ${steps} steps` : "until it overflowed"} on each of ${leader.rates[0]?.seeds} seeds. Rankings may not carry over to large models.`
  );
}

export function comparePlacements(lab: BaseLab, given: unknown): PlacementComparison {
  const cells = listOf(seedCell, MAX_CELLS)(given, PLACE) as Group;
  checkOneGrid(cells);
  checkWholeGrid(cells);
  const ranking = groupBy(cells, "panel")
    .map((panel) => placementResult(lab, panel))
    .sort((a, b) => (a.best?.mean ?? Number.MAX_VALUE) - (b.best?.mean ?? Number.MAX_VALUE));
  const [leader, ...others] = ranking as [PlacementResult, ...PlacementResult[]];
  const rivals = others
    .filter(({ best }) => best)
    .map((rival) => ({ ...rival, ...pairedDifference(lossesOf(rival, cells), lossesOf(leader, cells)) }));
  return {
    ranking,
    clearWinner: leader.best !== null && others.length > 0 && rivals.every(isBehind),
    summary: [finding(leader, rivals), ...caveats(ranking, cells[0].letterFrequencyLoss), scale(cells, leader)].join(
      " ",
    ),
  };
}
