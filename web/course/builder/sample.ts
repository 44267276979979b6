// Works an assignment as a sample of students, to find questions that would not do their job.
import { extent, max, min, range, sum } from "d3-array";
import { formatNumber } from "../../kit/charts/format.ts";
import type { ExactLinks } from "../../widget/links.ts";
import { type Assignment, type Closed, figuresOf, LETTERS } from "../format/assignment.ts";
import { marginOf, readValues } from "../format/numbers.ts";
import { figureFor, type Variant, variantFor } from "../format/variant.ts";
import type { Key } from "../marking/key.ts";

export const SAMPLE_SIZE = 12;

/** The first two have the first and the last of every varied value, where trouble is likeliest. */
export function sampleOf(assignment: Assignment): Variant[] {
  return range(SAMPLE_SIZE).map((index) => {
    const variant = variantFor(assignment, `sample ${index}`);
    const ends = Object.entries(assignment.vary ?? {}).map(([name, given]) => {
      const values = readValues(given);
      return [name, values.at(index === 0 ? 0 : values.count - 1)] as const;
    });
    return index < 2 ? { ...variant, varied: new Map(ends) } : variant;
  });
}

/** Throws if a figure is refused for any of `variants`. */
export function secondsFor(links: ExactLinks, assignment: Assignment, variants: readonly Variant[]): number {
  return sum(variants, (variant) => sum(figuresOf(assignment), (item) => figureFor(links, item, variant).seconds));
}

export interface Finding {
  isWarning: boolean;
  text: string;
}

export function findingFor(question: Closed, keys: readonly Key[]): Finding {
  const all = keys.flatMap((key) => key.get(question.id) ?? []);
  const problems = all.flatMap((expected) => ("problem" in expected ? expected.problem : []));
  const values = all.flatMap((expected) => ("value" in expected ? expected.value : []));
  const sample = `${all.length} sample students`;
  if (problems.length > 0)
    return { isWarning: true, text: `Undefined for ${problems.length} of ${sample}: ${problems[0]}` };

  const margin = (value: number) => ("tolerance" in question ? marginOf(question.tolerance, value) : 0);
  const word = (value = 0) => ("tolerance" in question ? formatNumber(value) : LETTERS[value]);
  const [low = 0, high = 0] = [max(values, (each) => each - margin(each)), min(values, (each) => each + margin(each))];
  if (low <= high)
    return { isWarning: true, text: `The same for everyone: ${word((low + high) / 2)} is right for all ${sample}` };
  return { isWarning: false, text: `From ${extent(values).map(word).join(" to ")} over ${sample}` };
}
