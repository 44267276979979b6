import { render, svg } from "lit";
import { wrapText } from "./drawing.ts";
import { formatTick } from "./format.ts";
import { withHalo } from "./marks.ts";
import type { Look } from "./placements.ts";
import type { Chart } from "./plot.ts";
import { overlay } from "./readout.ts";

const LINE_HEIGHT = 15;
const GAP = 6;

export interface Overflow {
  /** The x at which the run stopped being finite, marked "overflowed at layer n". */
  overflowAt?: number | null;
  /** Other words for that mark, such as "overflowed at step 40". */
  overflowText?: string;
}

/** A rule where each line stopped being finite. Its words start at the rule, on the side with more room. */
export function addOverflowMarks(chart: Chart, lines: readonly (Look & Overflow)[]): void {
  const stopped = lines.filter(({ overflowAt }) => typeof overflowAt === "number");
  const { toX, left, right, top, bottom } = chart.plane;
  const named = lines.filter(({ label }) => label).length > 1;
  let row = 0;

  const marks = stopped.map(({ overflowAt, overflowText, style, label }) => {
    const at = Math.max(left, Math.min(toX(overflowAt ?? 0), right));
    const words = overflowText ?? `overflowed at layer ${formatTick(overflowAt ?? 0)}`;
    const [x, anchor, room] = at - left > right - at ? [at - GAP, "end", at - left] : [at + GAP, "start", right - at];
    const texts = wrapText(named ? `${label} ${words}` : words, room - GAP).map(
      (part) => svg`<tspan x=${x} y=${top + 12 + LINE_HEIGHT * row++}>${part} </tspan>`,
    );
    return {
      rule: svg`<path d="M${at} ${top}V${bottom}" stroke=${style.colour} stroke-dasharray="2 3" />`,
      text: svg`<text text-anchor=${anchor} fill=${style.colour}>${texts}</text>`,
    };
  });
  if (marks.length === 0) return;
  render(
    svg`<g data-mark="overflow">${marks.map(({ rule }) => rule)}${withHalo(marks.map(({ text }) => text))}</g>`,
    overlay(chart),
  );
}
