import { sum } from "d3-array";
import { asError } from "../../kit/errors.ts";
import { type Assignment, type Closed, isClosed, LETTERS, pointsOf } from "../format/assignment.ts";
import { marginOf, tidy } from "../format/numbers.ts";
import { refuse } from "../format/refusal.ts";
import type { Answers } from "../format/submission.ts";
import { readingsOf } from "../format/typed-number.ts";
import type { Expected, Key } from "./key.ts";

export interface Mark {
  /** A number where it could be read as one. */
  given: number | string;
  /** Both are null where the question has no answer for this student. It then counts for nothing. */
  expected: number | string | null;
  isRight: boolean | null;
  problem?: string;
}

export interface Score {
  points: number;
  outOf: number;
  /** Of each number and choice, by its id. */
  marks: ReadonlyMap<string, Mark>;
}

/** The numbers that an answer can mean, or why it is none. */
export function readAnswer(question: Closed, typed: string): { readings: number[]; problem?: string } {
  try {
    return { readings: "number" in question && typed.trim() ? readingsOf(typed, question.unit) : [] };
  } catch (error) {
    return { readings: [], problem: asError(error).message };
  }
}

/** Throws if the right answer could not be worked out. */
export function markAnswer(question: Closed, typed: string, expected: Expected): Mark {
  if ("error" in expected) refuse(`question ${question.id} could not be marked: ${expected.error}`);
  const { readings, problem } = readAnswer(question, typed);
  const [{ value }, given] = [expected, readings[0] ?? typed.trim()];
  if (value === null)
    return { given, expected: null, isRight: null, problem: "not marked, since the answer is undefined or infinite" };
  if ("choice" in question) return { given, expected: LETTERS[value] ?? null, isRight: given === LETTERS[value] };
  // 1.05 - 1 is a little over 0.05.
  const margin = marginOf(question.tolerance, value) + 1e-12 * Math.abs(value);
  const right = readings.find((reading) => Math.abs(reading - value) <= margin);
  return { given: right ?? given, expected: value, isRight: right !== undefined, problem };
}

/** Throws unless every question can be marked or is excused. */
export function scoreOf(assignment: Assignment, answers: Answers, key: Key): Score {
  const questions = assignment.items.filter(isClosed);
  const mark = (question: Closed) =>
    markAnswer(question, answers.get(question.id) ?? "", key.get(question.id) as Expected);
  const marks = new Map(questions.map((question) => [question.id, mark(question)]));
  const total = (...counted: unknown[]) =>
    tidy(sum(questions, (question) => (counted.includes(marks.get(question.id)?.isRight) ? pointsOf(question) : 0)));
  return { points: total(true), outOf: total(true, false), marks };
}
