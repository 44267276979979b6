import type { ExactLinks, LinkedFigure } from "../../widget/links.ts";
import { type Assignment, type Closed, editionOf, figuresOf, isClosed, questionsOf } from "../format/assignment.ts";
import { fillIn } from "../format/placeholders.ts";
import { type Answers, writeSubmission } from "../format/submission.ts";
import { figureFor, type Variant, variantFor } from "../format/variant.ts";
import { expectedFor, keyFor, remembering } from "../marking/key.ts";
import { type Mark, markAnswer, readAnswer, type Score, scoreOf } from "../marking/marks.ts";
import { KeptAnswers } from "./kept-answers.ts";
import type { Store } from "./store.ts";

/** One student's work on one assignment. It calls `changed` whenever it has something new to show. */
export class Attempt {
  readonly variant: Variant;
  /** Those that the student sees, by name. */
  readonly figures: ReadonlyMap<string, LinkedFigure>;
  readonly kept: KeptAnswers;
  /** Of the answers that the student has finished typing. Outside practice it holds only what cannot be read. */
  readonly feedback = new Map<string, Partial<Mark> | "checking">();
  readonly #links: ExactLinks;

  constructor(
    links: ExactLinks,
    readonly assignment: Assignment,
    readonly student: string,
    store: Store,
    private readonly changed: () => void,
  ) {
    this.#links = remembering(links, figuresOf(assignment).length + 1);
    this.variant = variantFor(assignment, student);
    const shown = figuresOf(assignment).filter(({ hidden }) => !hidden);
    this.figures = new Map(shown.map((item) => [item.figure, figureFor(links, item, this.variant)]));
    this.kept = new KeptAnswers(store.shelves(student));
    this.load(true);
  }

  fill(text: string): string {
    return fillIn(text, this.variant.varied);
  }

  answerTo(id: string): string {
    return this.kept.textOf(id);
  }

  /** To every question, as they would be handed in now. */
  get answers(): Answers {
    return new Map(questionsOf(this.assignment).map(({ id }) => [id, this.answerTo(id).trim()]));
  }

  load(mends = false): void {
    this.kept.load(mends);
    for (const question of this.assignment.items.filter(isClosed)) void this.check(question);
    this.changed();
  }

  answer(id: string, typed: string): void {
    this.kept.set(id, typed);
    this.feedback.delete(id);
    this.changed();
  }

  async check(question: Closed): Promise<void> {
    const { id } = question;
    const typed = this.answerTo(id);
    const { problem } = readAnswer(question, typed);
    const isMarked = this.assignment.practice && typed.trim() !== "" && !problem;
    this.feedback.set(id, isMarked ? "checking" : { problem });
    this.changed();
    if (!isMarked) return;
    const expected = await expectedFor(this.#links, this.assignment, question, this.variant);
    if (this.answerTo(id) !== typed) return;
    const failure = (error: string) => ({
      isRight: null,
      problem: `this could not be checked, so try again: ${error}`,
    });
    this.feedback.set(id, "error" in expected ? failure(expected.error) : markAnswer(question, typed, expected));
    this.changed();
  }

  /** Rejects if a right answer cannot be worked out. */
  async score(answers = this.answers): Promise<Score> {
    return scoreOf(this.assignment, answers, await keyFor(this.#links, this.assignment, this.variant));
  }

  submission(): string {
    const { assignment, student, answers } = this;
    const date = new Date().toISOString();
    return writeSubmission({ assignment: assignment.name, edition: editionOf(assignment), student, date, answers });
  }
}
