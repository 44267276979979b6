// Each rival's difference from the baseline, with its interval: a row for each depth.
import { svg } from "lit";
import type { StudyResult, StudyRow } from "normlab";
import {
  colours,
  drawing,
  type Frame,
  type Look,
  plural,
  resolveX,
  scaleOf,
  shorten,
  textWidth,
} from "../../../kit/charts/index.ts";
import type { Panel } from "../../../kit/index.ts";
import { decimalsOf, signed, verdictInWords } from "./tables.ts";

const ROW = 18;
const GAP = 8;
const FOOT = 44;
/** Below this width, a wiring's name stands above its rows, and the numbers are left to the table. */
const WIDE = 560;

interface Rival extends Look {
  rows: StudyRow[];
}

function inWords(row: StudyRow, study: StudyResult): string {
  const decimals = decimalsOf(study);
  const reach = (row.high - row.difference).toFixed(decimals);
  return Number.isNaN(row.difference) ? "" : `${signed(row.difference, decimals)} ± ${reach}`;
}

const isClear = ({ verdict }: StudyRow) => verdict === "better" || verdict === "worse";

function chart(frame: Frame, rivals: Rival[], study: StudyResult) {
  const { width } = frame;
  const isWide = width >= WIDE;
  const rows = rivals.flatMap((rival) => rival.rows);
  const widest = (texts: string[]) => Math.max(...texts.map((text) => textWidth(text, undefined, 600)));
  const names = isWide ? Math.min(150, widest(rivals.map(({ label }) => label))) + 14 : 0;
  const left = names + widest(study.layers.map((layers) => plural(layers, "layer"))) + 12;
  const numbersEnd = width - textWidth("unclear", undefined, 600) - 14;
  const right = isWide ? numbersEnd - widest(rows.map((row) => inWords(row, study))) - 16 : numbersEnd;
  const ends = [0, ...rows.flatMap(({ low, high }) => [low, high])];
  const x = resolveX({ ...frame, width: right - left + 60 }, { label: "" }, ends);
  const toX = scaleOf(x, left + 6, right - 6);
  const head = isWide ? 0 : ROW;
  const block = head + study.layers.length * ROW + GAP;
  const bottom = rivals.length * block;

  const interval = (row: StudyRow, colour: string) => {
    const verdict = verdictInWords(row, study);
    if (Number.isNaN(row.difference))
      return svg`<text x=${width} dy="0.35em" text-anchor="end" fill=${colours.muted}>${verdict}</text>`;
    return svg`<path d="M${toX(row.low)} 0H${toX(row.high)}" stroke=${colour} stroke-width="2" />
      <circle cx=${toX(row.difference)} r="3.5" stroke=${colour} stroke-width="1.5"
        fill=${isClear(row) ? colour : colours.background} />
      <text x=${numbersEnd} dy="0.35em" text-anchor="end">${isWide ? inWords(row, study) : ""}</text>
      <text x=${width} dy="0.35em" text-anchor="end" font-weight=${isClear(row) ? 600 : 400}
        fill=${isClear(row) ? colours.text : colours.muted}>${verdict}</text>`;
  };
  const groups = rivals.map(({ label, style, rows }, index) => {
    const lines = rows.map(
      (row, at) => svg`<g data-mark="interval" transform="translate(0 ${head + at * ROW})">
        <text x=${left - 12} dy="0.35em" text-anchor="end" fill=${colours.muted}>${plural(row.layers, "layer")}</text>
        ${interval(row, style.colour)}</g>`,
    );
    return svg`<g transform="translate(0 ${index * block + (GAP + ROW) / 2})">
      <path d="M0 ${-(GAP + ROW) / 2}H${width}" stroke=${colours.grid} />
      <text dy="0.35em" font-weight="600" fill=${style.colour}>${shorten(label, isWide ? names - 10 : width, 600)}</text>
      ${lines}</g>`;
  });
  const ticks = x.ticks.map(
    (tick) => svg`<path d="M${toX(tick)} 0V${bottom + 4}" stroke=${tick === 0 ? colours.muted : colours.grid} />
      <text x=${toX(tick)} y=${bottom + 17} text-anchor="middle" fill=${colours.muted}>${x.format(tick)}</text>`,
  );
  return drawing(
    { width, height: bottom + FOOT },
    svg`${ticks}${groups}<path d="M0 ${bottom}H${width}" stroke=${colours.border} />
      <text x=${(left + right) / 2} y=${bottom + 36} text-anchor="middle" fill=${colours.muted}
        >Difference in nats; below 0 is better${isWide ? ". A filled dot holds after Holm's correction." : ""}</text>`,
  );
}

export function differencesPanel(study: StudyResult, looks: Look[]): Panel {
  const [baseline, ...rivals] = looks.map((look) => ({
    ...look,
    rows: study.rows.filter(({ wiring }) => wiring === look.label),
  }));
  const line = (row: StudyRow) =>
    `${row.wiring} at ${plural(row.layers, "layer")}: ${[inWords(row, study), verdictInWords(row, study)].join(" ").trim()}.`;
  return {
    title: `Test loss against ${baseline?.label}, seed by seed, with 95% intervals`,
    summary: rivals.flatMap(({ rows }) => rows.map(line)).join(" "),
    holdsAxis: false,
    fixedHeight: true,
    height: rivals.length * (study.layers.length * ROW + GAP) + FOOT,
    draw: (frame) => chart(frame, rivals, study),
  };
}
