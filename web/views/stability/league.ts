import { type SVGTemplateResult, svg } from "lit";
import { findings } from "normlab";
import {
  colours,
  drawing,
  type Frame,
  formatCount,
  formatFixed,
  formatNumber,
  formatTick,
  sample,
  shorten,
} from "../../kit/charts/index.ts";
import type { Panel, Table } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { unasked } from "../../kit/result-field.ts";
import { type Contender, rangeInWords } from "./comparison.ts";
import type { Result } from "./result.ts";

export interface Entry extends Contender {
  /** "3=" for the third and for those below it with no clear gap to it. Null with no working rate. */
  rank: string | null;
  stepMilliseconds: number;
}

export function leagueEntries(ranked: Contender[], { cells, stepSeconds = [] }: Result): Entry[] {
  const lossesOf = ({ panel, best }: Contender) =>
    cells
      .filter((cell) => cell.panel === panel && cell.learningRate === best?.learningRate)
      .sort((a, b) => a.value - b.value)
      .map(({ heldOutLoss }) => heldOutLoss);
  // Those with no working rate come last.
  const ranks = findings.pairedRanks(ranked.filter(({ best }) => best).map(lossesOf));
  const mark = (rank: number) => `${rank}${ranks.indexOf(rank) === ranks.lastIndexOf(rank) ? "" : "="}`;
  return ranked.map((contender, index) => ({
    ...contender,
    rank: ranks.map(mark)[index] ?? null,
    stepMilliseconds: 1000 * (stepSeconds[contender.panel] ?? Number.NaN),
  }));
}

const timeOf = ({ stepMilliseconds }: Entry) => `${formatNumber(stepMilliseconds, 2)} ms`;

function rangeOf({ workingRange: range }: Entry): string {
  return range ? [...new Set([range.from, range.to])].map(formatTick).join(" to ") : "none";
}

/** The columns after the loss. Where there is no room for them, they become a line of words under each name. */
const DETAILS: { title: string; width: number; of(entry: Entry): string }[] = [
  { title: "Best rate", width: 70, of: ({ best }) => (best ? formatTick(best.learningRate) : "–") },
  { title: "Working rates", width: 112, of: rangeOf },
  { title: "Parameters", width: 84, of: ({ parameterCount }) => formatCount(parameterCount) },
  { title: "A step", width: 72, of: timeOf },
];
const WIDE = 680;
const HEAD = 26;

function detailLines(entry: Entry): string[] {
  const rates = entry.best && `Best at rate ${formatTick(entry.best.learningRate)}; works at ${rangeOf(entry)}`;
  return [rates ?? "", `${formatCount(entry.parameterCount)} parameters, ${timeOf(entry)} a step`].filter(Boolean);
}

function leagueChart(frame: Frame, entries: Entry[]) {
  const { width } = frame;
  const isWide = width >= WIDE;
  const rowHeight = isWide ? 28 : 60;
  const left = isWide ? 206 : 0.6 * width;
  const lossEnd = width - (isWide ? DETAILS.reduce((sum, column) => sum + column.width, 0) : 0);
  const columns = DETAILS.map((column, index) => ({
    ...column,
    x: DETAILS.slice(0, index + 1).reduce((x, { width }) => x + width, lossEnd),
  }));
  const ends = entries.flatMap(({ best }) => (best ? [best.min, best.max] : []));
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const toX = (loss: number) => left + 6 + ((loss - low) / (high - low || 1)) * (lossEnd - left - 54);
  const bottom = HEAD + entries.length * rowHeight;

  const row = (entry: Entry, index: number): SVGTemplateResult => {
    const { best, style, label, rank } = entry;
    const loss = best
      ? svg`<path d="M${toX(best.min)} 0H${toX(best.max)}" stroke=${style.colour} stroke-width="2" stroke-linecap="round" />
        <circle cx=${toX(best.mean)} r="4" fill=${style.colour} />
        <text x=${lossEnd} dy="0.35em" text-anchor="end" font-weight="600">${formatFixed(best.mean)}</text>`
      : svg`<text x=${lossEnd} dy="0.35em" text-anchor="end" fill=${colours.muted}>no working rate</text>`;
    const details = isWide
      ? columns.map(({ x, of }) => svg`<text x=${x} dy="0.35em" text-anchor="end">${of(entry)}</text>`)
      : detailLines(entry).map((line, at) => svg`<text x="30" y=${21 + 15 * at} fill=${colours.muted}>${line}</text>`);
    return svg`<g data-mark="entry" transform="translate(0 ${HEAD + index * rowHeight + 14})">
      <path d="M0 ${rowHeight - 14}H${width}" stroke=${colours.grid} />
      <text dy="0.35em" >${rank ?? "–"}</text>
      <g transform="translate(30)">${sample(style)}</g>
      <text x="58" dy="0.35em" font-weight="600" fill=${style.colour}>${shorten(label, left - 58, 600)}</text>
      ${loss}${details}
    </g>`;
  };
  const titles = [{ title: "Held-out loss", x: lossEnd }, ...(isWide ? columns : [])];
  return drawing(
    { width, height: bottom + 4 },
    svg`<path d="M0 ${HEAD}H${width}" stroke=${colours.border} />
      <g fill=${colours.muted}>
        <text x="30" y=${HEAD - 9}>Placement</text>
        ${titles.map(({ title, x }) => svg`<text x=${x} y=${HEAD - 9} text-anchor="end">${title}</text>`)}
      </g>
      ${entries.map(row)}`,
  );
}

export function leaguePanel(entries: Entry[]): Panel {
  const line = (entry: Entry) =>
    `${entry.label}: ${entry.best ? `loss ${formatFixed(entry.best.mean)}` : "no working rate"}. ${detailLines(entry).join("; ")}.`;
  return {
    title: "Each at its own best rate: the mean and range of the seeds",
    summary: entries.map(line).join(" "),
    holdsAxis: false,
    fixedHeight: true,
    height: HEAD + 28 * entries.length + 4,
    draw: (frame) => leagueChart(frame, entries),
  };
}

export function leagueNote(entries: Entry[]): string {
  const ties = entries.some(({ rank }) => rank?.endsWith("="))
    ? "“=” marks no clear difference, seed by seed, from the best of that rank. "
    : "";
  return `${ties}A step's time was measured after the runs, on the device that ran them.`;
}

export function leagueTable(entries: Entry[]): Table {
  const losses = ["Mean held-out loss", "Lowest", "Highest"];
  return tableOf(
    ["Placement", "Rank", ...losses, "Best rate", "Working rates", "Parameters", "Measured step (ms)"],
    entries.map(({ label, rank, field, workingRange, rates, stepMilliseconds }) => [
      label,
      unasked(rank),
      ...(["mean", "min", "max", "learningRate"] as const).map((name) => field.at("best").at(name)),
      unasked(workingRange && rangeInWords(workingRange, rates)),
      field.at("parameterCount"),
      unasked(stepMilliseconds),
    ]),
  );
}
