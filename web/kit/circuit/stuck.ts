// The calls of a wiring that training can never change, in words.
import { groups, sort } from "d3-array";
import type { RunVerdict, StuckCall } from "normlab";
import { formatList } from "../charts/format.ts";
import * as is from "../shapes.ts";

export type Stuck = Pick<RunVerdict, "stuck" | "cannotLearn">;

const call = is.partOf<StuckCall>()({
  ...is.each(is.text, "verb", "class", "reason"),
  line: is.number,
  block: is.nullable(is.number),
});
export const stuckShape = { stuck: is.optional(is.list(call)), cannotLearn: is.optional(is.boolean()) };

const MOST_LINES = 4;
const ADVICE: Record<StuckCall["reason"], string> = {
  unconnected: "Assign the result to x.",
  "no gradient": "To start a branch silent but able to learn, use out_gain=0 or a factor of learned(0).",
};

function placeOf(calls: StuckCall[], withBlocks: boolean): string {
  const lines = sort(new Set(calls.map(({ line }) => line))).map(String);
  const named = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), "others"] : lines;
  const blocks = [...new Set(calls.flatMap(({ block }) => (block === null ? [] : block + 1)))];
  const where =
    !withBlocks || blocks.length === 0
      ? ""
      : blocks.length === 1
        ? ` in block ${blocks[0]}`
        : ` in ${blocks.length} blocks`;
  return `${formatList(new Set(calls.map(({ verb }) => verb)))} on line${lines.length > 1 ? "s" : ""} ${formatList(named)}${where}`;
}

/** `subject` is a design's or a run's name. Empty where nothing is stuck. */
export function stuckInWords(subject: string, { stuck = [], cannotLearn }: Stuck): string {
  if (stuck.length === 0) return "";
  const causes = groups(stuck, ({ reason }) => reason).map(([reason, calls]) =>
    reason === "unconnected"
      ? `nothing leads from ${placeOf(calls, !cannotLearn)} to the x that the head reads`
      : `the gradient of ${placeOf(calls, !cannotLearn)} is zero for ever`,
  );
  return cannotLearn
    ? `${subject} cannot learn in its blocks: ${causes.join(", and ")}. ${ADVICE[(stuck[0] as StuckCall).reason]}`
    : `${subject} has parts that cannot learn: ${causes.join(", and ")}.`;
}
