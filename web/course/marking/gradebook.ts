// The files of marks: one with every submission, and those that a platform's gradebook imports.
import { sum } from "d3-array";
import { csvText } from "../../kit/csv.ts";
import type { Cell } from "../../kit/figure.ts";
import { type Assignment, isClosed, pointsOf, type Question, questionsOf } from "../format/assignment.ts";
import { tidy } from "../format/numbers.ts";
import { variantFor } from "../format/variant.ts";
import type { Entry } from "./entries.ts";

function cellsOf(question: Question, { submission, score }: Entry): Cell[] {
  const typed = submission?.answers.get(question.id) ?? null;
  const mark = score?.marks.get(question.id);
  if (!isClosed(question)) return [typed];
  if (!mark) return [typed, null, null];
  const { given, expected, isRight } = mark;
  // Browsers may differ in the last bit of a formula's logarithm.
  const rounded = typeof expected === "number" ? Number(expected.toPrecision(6)) : expected;
  return [given, rounded, isRight === null ? null : isRight ? pointsOf(question) : 0];
}

/** Moodle applies rows in turn, and an empty score erases a mark. So the rows that have no score come first. */
export function marksCsv(assignment: Assignment, entries: readonly Entry[]): string {
  const questions = questionsOf(assignment);
  const headings = (question: Question) =>
    (isClosed(question) ? ["answer", "expected", "points"] : ["answer"]).map((word) => `${question.id} ${word}`);
  const rows = [...entries.filter(({ score }) => !score), ...entries.filter(({ score }) => score)].map(
    (entry): Cell[] => {
      const { student, status, score, notes, submission, file } = entry;
      const summary = [student, status, score?.points ?? null, score?.outOf ?? null, notes.join(" / ")];
      const seed = score ? variantFor(assignment, student).seed : null;
      return [
        ...summary,
        ...questions.flatMap((question) => cellsOf(question, entry)),
        seed,
        submission?.date ?? null,
        file,
      ];
    },
  );
  const columns = [
    "student",
    "status",
    "score",
    "out of",
    "notes",
    ...questions.flatMap(headings),
    "seed",
    "date",
    "file",
  ];
  return csvText([columns, ...rows]);
}

/** The columns before the score, and one student's cells in them. */
export const GRADEBOOKS = {
  moodle: { label: "Moodle", columns: ["Student"], cells: (id: string) => [id] },
  // Canvas reads ID as its own number for a user, so a student's id there could be another's. It tries the others in turn.
  canvas: {
    label: "Canvas",
    columns: ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"],
    cells: (id: string) => [id, "", id, id, ""],
  },
};

export type Platform = keyof typeof GRADEBOOKS;

export const totalPoints = ({ items }: Assignment) => tidy(sum(items.filter(isClosed), pointsOf));

/** Such an id can call nothing in a spreadsheet, even where it begins with a sign. */
const PLAIN_ID = /^[\p{L}\p{M}\p{N}@.+_ -]+$/u;

/** A row for each student who has a score. A column has one maximum, so a score with an excused question is scaled to it. */
export function gradebookCsv(platform: Platform, assignment: Assignment, entries: readonly Entry[]): string {
  const { columns, cells } = GRADEBOOKS[platform];
  const rows = entries.flatMap(({ submission, score }) => {
    if (!submission || !score?.outOf) return [];
    const points = Number(((score.points / score.outOf) * totalPoints(assignment)).toFixed(5));
    return [[...cells(submission.student), points]];
  });
  return csvText([[...columns, assignment.name], ...rows], [], PLAIN_ID);
}
