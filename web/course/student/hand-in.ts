import { html, nothing } from "lit";
import { formatList, sentences } from "../../kit/charts/format.ts";
import { asError } from "../../kit/errors.ts";
import { copyText, downloadsMayFail, saveFile } from "../../widget/share/deliver.ts";
import { questionsOf } from "../format/assignment.ts";
import { sentence } from "../pages/page.ts";
import { fileStem } from "../pages/parts.ts";
import type { Attempt } from "./attempt.ts";
import type { Gradebook, Store } from "./store.ts";

const MARKING = "Marking…";

/** The end of the student's page. */
export class HandIn {
  /** The file or the text that was last made, and of which answers. */
  #receipt: { answers: string; note: string; text?: string } | null = null;
  /** Of the marking, which comes before the platform has anything to say. */
  #progress = "";

  constructor(
    private readonly attempt: Attempt,
    private readonly store: Store,
    private readonly changed: () => void,
  ) {}

  get #answers(): string {
    return JSON.stringify([...this.attempt.answers]);
  }

  #note(note: string, text?: string): void {
    this.#receipt = { answers: this.#answers, note, text };
    this.changed();
  }

  #save(): void {
    const { assignment, student } = this.attempt;
    const [name, text] = [`${fileStem(assignment.name)}-${fileStem(student)}.txt`, this.attempt.submission()];
    saveFile(name, text);
    if (downloadsMayFail()) this.#note(`Hand in ${name}. If nothing was saved, copy this text instead.`, text);
    else this.#note(`Saved ${name}. Hand that file in, unchanged.`);
  }

  async #copy(): Promise<void> {
    const text = this.attempt.submission();
    const done = (await copyText(text)) ? "Copied. Paste" : "Copy this text, and paste";
    this.#note(`${done} all of it into the answer box, unchanged.`, text);
  }

  async #report(gradebook: Gradebook): Promise<void> {
    const { answers } = this.attempt;
    this.#progress = MARKING;
    this.changed();
    try {
      gradebook.handIn(await this.attempt.score(answers), answers);
      this.#progress = "";
    } catch (error) {
      const advice = gradebook.refusal ? "" : " Try again. If that fails too, give your instructor “Save as a file”.";
      this.#progress = `Nothing was handed in this time. ${sentence(asError(error).message)}${advice}`;
    }
    this.changed();
  }

  render() {
    const { attempt } = this;
    const { gradebook } = this.store;
    const open = questionsOf(attempt.assignment).flatMap(({ id }) => (attempt.answerTo(id).trim() ? [] : id));
    const unread = [...attempt.feedback].flatMap(([id, mark]) =>
      mark !== "checking" && mark.problem && mark.isRight === undefined ? id : [],
    );
    const outdated = { note: "You have changed an answer since. Hand it in again.", text: undefined };
    const receipt = this.#receipt && (this.#receipt.answers === this.#answers ? this.#receipt : outdated);
    return html`<section class="card">
      <h2>Hand in</h2>
      <p>${open.length ? `Still to answer: ${formatList(open)}.` : "Every question has an answer."}
        ${unread.length ? html`<span class="wrong">Not a number yet: ${formatList(unread)}.</span>` : nothing}
        ${gradebook ? nothing : "This page sends nothing: give your instructor the file or the text."}</p>
      <div class="row">
        ${gradebook ? html`<button type="button" class="main" @click=${() => this.#progress === MARKING || this.#report(gradebook)}>Hand in</button>` : nothing}
        <button type="button" class=${gradebook ? "" : "main"} @click=${() => this.#save()}>Save as a file</button>
        <button type="button" @click=${() => this.#copy()}>Copy as text</button>
      </div>
      ${gradebook ? html`<p role="status">${sentences(this.#progress, this.#progress !== MARKING && gradebook.receipt(attempt.answers))}</p>` : nothing}
      <p role="status">${receipt?.note}</p>
      ${
        receipt?.text
          ? html`<textarea class="code" readonly rows="8" aria-label="Your submission" .value=${receipt.text}
              @focus=${({ target }: Event) => (target as HTMLTextAreaElement).select()}></textarea>`
          : nothing
      }
    </section>`;
  }
}
