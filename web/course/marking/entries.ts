// A class's submissions, sorted out and marked. The marking page and `normlab grade` both end here.
import { ascending, group } from "d3-array";
import { formatList, plural, sentences } from "../../kit/charts/format.ts";
import { asError, quoteText } from "../../kit/errors.ts";
import { encodingNote } from "../../kit/inputs/files.ts";
import { type Assignment, editionOf, looksLikeAssignment } from "../format/assignment.ts";
import { claimedDate, claimedStudent, findSubmissions, readSubmission, type Submission } from "../format/submission.ts";
import { canonical, identity, variantFor } from "../format/variant.ts";
import { type Key, keysFor, type Solver, type Solving } from "./key.ts";
import { type Score, scoreOf } from "./marks.ts";
import type { Upload } from "./uploads.ts";

const ASIDE = ["duplicate", "foreign", "damaged", "other edition"] as const;

export interface Entry {
  file: string;
  student: string;
  status: "marked" | "failed" | (typeof ASIDE)[number];
  notes: string[];
  /** By the student's clock, or "" where it cannot be read. */
  date: string;
  submission?: Submission;
  score?: Score;
}

type Whole = Entry & { submission: Submission };

export interface Marking extends Solving {
  /** Marks submissions to other editions against this one, where otherwise they are set aside. */
  anyEdition?: boolean;
}

const OTHER_EDITION = "it answers another edition, whose figures or questions differ";

const sameAnswers = (a: Whole, b: Whole) =>
  JSON.stringify([...a.submission.answers]) === JSON.stringify([...b.submission.answers]);

function whyNone(text: string): string {
  if (text.trim() === "") return "it is empty";
  return looksLikeAssignment(text) ? "it is an assignment, not a submission" : "it holds no submission";
}

function entriesOf(upload: Upload, assignment: Assignment, anyEdition: boolean): Entry[] {
  const file = upload.name;
  const aside = (status: Entry["status"], note: string): Entry => ({
    file,
    student: "",
    status,
    notes: [note],
    date: "",
  });
  if ("problem" in upload) return [aside(upload.isOtherKind ? "foreign" : "damaged", upload.problem)];
  // The page's own script holds a submission's first line.
  if (upload.text.includes("</norm-assignment>"))
    return [aside("foreign", "it is the students' page, not the file that “Save as a file” gives")];
  const found = findSubmissions(upload.text);
  if (found.length === 0) return [aside("foreign", whyNone(upload.text))];
  return found.map((text) => {
    try {
      const submission = readSubmission(text);
      const [student, { date, assignment: name }] = [canonical(submission.student), submission];
      if (identity(name) !== identity(assignment.name))
        return { ...aside("foreign", `it answers ${quoteText(name)}`), student };
      const notes = submission.edition === editionOf(assignment) ? [] : [OTHER_EDITION];
      const status = notes.length === 0 || anyEdition ? "marked" : "other edition";
      return { file, student, status, notes, date, submission };
    } catch (error) {
      const entry = {
        ...aside("damaged", asError(error).message),
        student: claimedStudent(text),
        date: claimedDate(text),
      };
      entry.notes.push(...[encodingNote("it", upload.encoding)].filter(Boolean));
      return entry;
    }
  });
}

/** Of one student's submissions, the latest that can be marked counts. Its notes tell of any that may be later. */
function chooseAmong(own: Entry[]): void {
  const whole = own.filter((entry): entry is Whole => entry.status === "marked");
  const [latest, ...others] = whole.sort((a, b) => ascending(b.date, a.date));
  if (!latest) return;
  for (const other of others) {
    other.status = "duplicate";
    other.notes = [`${sameAnswers(other, latest) ? "it has the answers of" : "it gives way to"} ${latest.file}`];
  }
  if (others.some((other) => !sameAnswers(other, latest))) latest.notes.unshift("the latest of several that differ");
  for (const { status, date, file } of own) {
    const fault = status === "damaged" ? "is damaged" : status === "other edition" && "answers another edition";
    if (fault && (!date || date > latest.date))
      latest.notes.push(`${date ? "a later submission" : "a submission that may be later"}, in ${file}, ${fault}`);
  }
}

/** The order of `uploads` makes no difference. */
export function sortOut(assignment: Assignment, uploads: readonly Upload[], anyEdition = false): Entry[] {
  const entries = uploads.flatMap((upload) => entriesOf(upload, assignment, anyEdition));
  entries.sort(
    (a, b) => ascending(a.student, b.student) || ascending(a.file, b.file) || ascending(a.notes[0], b.notes[0]),
  );
  // O'Neil on a phone, or in a damaged submission, is O’Neil.
  for (const own of group(entries, ({ student }) => identity(student).replaceAll("’", "'")).values()) chooseAmong(own);
  return entries;
}

/** No submission makes it throw. A student whose answers could not be worked out has "failed", and no score. */
export async function markAll(solvers: Solver[], assignment: Assignment, uploads: Upload[], marking: Marking = {}) {
  const entries = sortOut(assignment, uploads, marking.anyEdition);
  const marked = entries.filter((entry): entry is Whole => entry.status === "marked");
  const variants = marked.map(({ student }) => variantFor(assignment, student));
  const keys = await keysFor(solvers, variants, marking);
  for (const [index, entry] of marked.entries())
    try {
      const key = keys[index] as Key | Error;
      if (key instanceof Error) throw key;
      entry.score = scoreOf(assignment, entry.submission.answers, key);
      for (const [id, { problem }] of entry.score.marks) if (problem) entry.notes.push(`question ${id}: ${problem}`);
    } catch (error) {
      entry.status = "failed";
      entry.notes.push(asError(error).message);
    }
  return entries;
}

export const countOf = (entries: readonly Entry[], wanted: Entry["status"]) =>
  entries.filter(({ status }) => status === wanted).length;

/** "Marked 2 students. Set aside 1 duplicate and 3 damaged." */
export function summaryOf(entries: readonly Entry[]): string {
  const aside = ASIDE.flatMap((status) => {
    const count = countOf(entries, status);
    return count ? `${count} ${status === "other edition" ? "of another edition" : status}` : [];
  });
  const outdated = entries.filter(({ score, notes }) => score && notes.includes(OTHER_EDITION)).length;
  const failed = countOf(entries, "failed");
  return sentences(
    `Marked ${plural(countOf(entries, "marked"), "student")}.`,
    outdated > 0 && `${outdated} of them answered another edition.`,
    failed > 0 && `Marking failed for ${plural(failed, "student")}.`,
    aside.length > 0 && `Set aside ${formatList(aside)}.`,
  );
}
