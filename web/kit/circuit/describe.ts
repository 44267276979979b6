import { formatSize, labelOf, type Paint, sizeOn } from "./draw.ts";
import type { Layout } from "./layout.ts";

const SPOKEN: Record<string, string> = { "−": "minus", "÷": "divisor" };

/** A diagram in words, for those who cannot see it: a sentence for each step, which later ones refer to by number. */
export function describeCircuit({ cells, bars }: Layout, paint: Paint): string[] {
  const steps = cells.filter(({ role }) => role === "entry" || role === "part");
  return steps.map((cell, index) => {
    const { part, name, bundle, y } = cell;
    const size = sizeOn(cell, paint);
    const measured = size === undefined ? "" : `, magnitude ${formatSize(size)}`;
    const from = bars.findLast((bar) => bar.y < y)?.label ?? "block before";
    if (!part)
      return `Step ${index + 1}: ${bundle ? `${bundle} values` : (name ?? "a stream")} from ${from}${measured}.`;
    const inputs = part.inputs.map(({ value, note }) => {
      const step = steps.findLastIndex((other, at) => at < index && other.value === value) + 1;
      return `${note ? `${SPOKEN[note] ?? note} ` : ""}step ${step}`;
    });
    const notes = part.notes.length > 0 ? ` (${part.notes.join(", ")})` : "";
    const words = `${part.parameter === undefined ? "" : "learned "}${labelOf(part, paint)}${notes}`;
    const line = part.lines[0] ? `, line ${part.lines[0]}` : "";
    return `Step ${index + 1}${line}: ${words} from ${inputs.join(" and ")}${measured}.`;
  });
}
