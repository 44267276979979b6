// Works an assignment as a sample of students, to find questions that would not do their job.
import { extent, group, max, min, range, sum } from "d3-array";
import { formatNumber } from "../../kit/charts/format.ts";
import type { ExactLinks } from "../../widget/links.ts";
import {
  type Assignment,
  answerOf,
  type Closed,
  figuresOf,
  type ItemOf,
  isClosed,
  LETTERS,
} from "../format/assignment.ts";
import { marginOf, readValues } from "../format/numbers.ts";
import { figureFor, type Variant, variantFor } from "../format/variant.ts";
import { type Key, keyFor, keysFor, type Solver, type Solving } from "../marking/key.ts";
import { isAt, type Offer, offersIn, promptFor } from "./offers.ts";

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

export interface SampleStudent {
  key: Key;
  /** By the name of a figure that an answer uses, what it offers under each label. */
  offers: Map<string, Map<string, Offer[]>>;
}

/** `links` should remember their results. */
export async function workSample(
  links: ExactLinks,
  assignment: Assignment,
  solving?: Solving,
): Promise<SampleStudent[]> {
  const used = new Set(assignment.items.filter(isClosed).flatMap((item) => [...answerOf(assignment, item).names]));
  const students: SampleStudent[] = [];
  const solve: Solver = async (variant, signal) => {
    const student: SampleStudent = { key: await keyFor(links, assignment, variant, signal), offers: new Map() };
    for (const item of figuresOf(assignment).filter(({ figure }) => used.has(figure))) {
      const { figure } = await figureFor(links, item, variant).compute(signal);
      student.offers.set(
        item.figure,
        group(offersIn(figure), ({ label }) => label),
      );
    }
    students.push(student);
    return student.key;
  };
  const failure = (await keysFor(Array(links.cores).fill(solve), sampleOf(assignment), solving)).find(
    (key) => key instanceof Error,
  );
  if (failure) throw failure;
  return students;
}

export interface Finding {
  isWarning: boolean;
  text: string;
}

/** Below this, a result of f32 arithmetic is most often rounding. */
const NEAR_ZERO = 1e-7;

/**
 * For how many students the answer is not the number that the question points to. A setting that is varied or changed
 * after a click can move that number.
 */
function countMisled({ id, number: prompt, answer }: ItemOf<"number">, students: readonly SampleStudent[]): number {
  const label = /^Find “(.+?)”/.exec(prompt)?.[1] ?? "";
  const figure =
    [...(students[0]?.offers.keys() ?? [])].find((name) => new RegExp(`\\b${name}\\b`).test(answer ?? "")) ?? "";
  const offersOf = ({ offers }: SampleStudent) => offers.get(figure)?.get(label) ?? [];
  const asked = students.flatMap(offersOf).find((offer) => prompt.startsWith(promptFor(offer)));
  if (!asked) return 0;
  return students.filter((student) => {
    const [own, expected] = [offersOf(student).find((offer) => isAt(asked, offer)), student.key.get(id)];
    const value = expected && "value" in expected ? expected.value : null;
    return value !== null && !(own && Math.abs(own.value - value) <= 1e-12 * Math.abs(value));
  }).length;
}

export function findingFor(question: Closed, students: readonly SampleStudent[]): Finding {
  const all = students.flatMap(({ key }) => key.get(question.id) ?? []);
  const errors = all.flatMap((expected) => ("error" in expected ? expected.error : []));
  const values = all.flatMap((expected) => ("value" in expected ? (expected.value ?? []) : []));
  const sample = `${all.length} sample students`;
  const warning = (text: string) => ({ isWarning: true, text });
  if (errors.length > 0) return warning(`Cannot be marked for ${errors.length} of ${sample}: ${errors[0]}`);
  const misled = "number" in question ? countMisled(question, students) : 0;
  if (misled > 0)
    return warning(`The answer is not the number that the question points to, for ${misled} of ${sample}`);
  if (values.length < all.length)
    return warning(`Undefined for ${all.length - values.length} of ${sample}, who would be excused`);

  const [least = 0, most = 0] = extent(values);
  const isNearZero = least * most <= 0 || values.some((value) => Math.abs(value) < NEAR_ZERO);
  if ("tolerance" in question && question.tolerance.includes("%") && isNearZero)
    return warning(
      `The answer can be near zero, where ${question.tolerance} leaves almost no room. Consider a tolerance such as 0.01`,
    );

  const margin = (value: number) => ("tolerance" in question ? marginOf(question.tolerance, value) : 0);
  const word = (value = 0) => ("tolerance" in question ? formatNumber(value) : LETTERS[value]);
  const [low = 0, high = 0] = [max(values, (each) => each - margin(each)), min(values, (each) => each + margin(each))];
  if (low <= high) return warning(`The same for everyone: ${word((low + high) / 2)} is right for all ${sample}`);
  return { isWarning: false, text: `From ${word(least)} to ${word(most)} over ${sample}` };
}
