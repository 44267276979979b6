import type { Assignment } from "../format/assignment.ts";
import type { Answers } from "../format/submission.ts";
import { identity } from "../format/variant.ts";
import type { Score } from "../marking/marks.ts";

/** A place for one student's packed answers, which are ASCII. */
export interface Shelf {
  /** The most characters that `save` is given. */
  capacity: number;
  /** What it has taken may still not arrive. */
  isRemote?: boolean;
  /** What was last saved, or "". */
  load(): string;
  /** Throws if it could not. */
  save(packed: string): void;
}

/** A learning platform's record of the score. */
export interface Gradebook {
  /** Why nothing can be recorded in this visit, or "". */
  readonly refusal: string;
  /** Throws if there is a `refusal`. Otherwise it goes on trying, and `receipt` tells how far it has come. */
  handIn(score: Score, answers: Answers): void;
  /** What the platform has, in words, for a student whose answers are now these. */
  receipt(answers: Answers): string;
}

/** All that the student's page needs of its surroundings: this browser, or a learning platform. */
export interface Store {
  /** Whom the page opens for. With null it asks. */
  readonly student: string | null;
  /** Without it, the student cannot give another id. */
  changeStudent?(student: string | null): void;
  /** Where the answers belong, and then a spare for whatever may not be safe there. */
  shelves(student: string): Shelf[];
  /** With it, the page has a button that marks the answers and hands the score in here. */
  readonly gradebook?: Gradebook;
}

/** `changed` is for news from the platform. */
export type OpenStore = (assignment: Assignment, changed: () => void) => Store;

export const ANSWERS_KEY = "normlab-answers:";

/** Storage throws in a sandboxed frame. The page says so once an answer cannot be saved. */
function ifAllowed<T>(use: () => T): T | null {
  try {
    return use();
  } catch {
    return null;
  }
}

export function browserShelf({ name }: Assignment, student: string, kind: "" | ":spare"): Shelf {
  const key = ANSWERS_KEY + JSON.stringify([identity(name), identity(student)]) + kind;
  return {
    capacity: Number.POSITIVE_INFINITY,
    load: () => ifAllowed(() => localStorage.getItem(key)) ?? "",
    save: (packed) => localStorage.setItem(key, packed),
  };
}

export const browserStore: OpenStore = (assignment) => {
  const idKey = `normlab-student:${identity(assignment.name)}`;
  return {
    student: ifAllowed(() => localStorage.getItem(idKey)),
    changeStudent: (student) => ifAllowed(() => localStorage.setItem(idKey, student ?? "")),
    shelves: (student) => [browserShelf(assignment, student, ""), browserShelf(assignment, student, ":spare")],
  };
};
