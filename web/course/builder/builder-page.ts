import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { formatList } from "../../kit/charts/format.ts";
import { asError } from "../../kit/errors.ts";
import { downloadsMayFail, saveFile } from "../../widget/share/deliver.ts";
import { type Assignment, checkAssignment, checkVaried, isClosed, placeOf } from "../format/assignment.ts";
import { at, refuse } from "../format/refusal.ts";
import { canonical } from "../format/variant.ts";
import { requireMarkable } from "../marking/key.ts";
import { alert, CoursePage, sentence } from "../pages/page.ts";
import { fileButton, fileStem, onDrop, readyMenu, typedIn } from "../pages/parts.ts";
import { DOWNLOADS } from "./downloads.ts";
import { Draft, emptyAssignment } from "./draft.ts";
import { checkCard, Editor } from "./editor.ts";
import { previewOf } from "./preview.ts";
import { SampleCheck } from "./sample-check.ts";

/** `<norm-builder>` */
export class BuilderPage extends CoursePage {
  readonly #changed = () => this.requestUpdate();
  readonly #draft = new Draft(this.#changed);
  #parts: { editor: Editor; sampleCheck: SampleCheck } | null = null;
  #student = "student 1";
  #isPreviewing = false;
  #preview: { subject: string; draw(): unknown } | null = null;
  #saved = "";
  /** What is to replace the draft, once the author agrees. */
  #replacement: Assignment | null = null;

  protected start(): void {
    const editor = new Editor(this.links, this.#draft, this.#changed);
    this.#parts = { editor, sampleCheck: new SampleCheck(this.links, this.#changed) };
    onDrop(({ files }) => this.#open([...files]));
  }

  #open([file]: File[]): Promise<void> {
    return this.attempt(async () => file && this.#offer(await this.assignmentIn(file)));
  }

  #offer(assignment: Assignment): void {
    if (this.#draft.isEmpty) this.#draft.replace(assignment);
    else this.#replacement = assignment;
    this.requestUpdate();
    void this.updateComplete.then(() => this.querySelector<HTMLElement>("[role=alertdialog] button")?.focus());
  }

  #question() {
    const [replacement, { name }] = [this.#replacement, this.#draft.assignment];
    if (!replacement) return nothing;
    const answer = (replaces: boolean) => () =>
      this.attempt(() => {
        this.#replacement = null;
        if (replaces) this.#draft.replace(replacement);
        this.querySelector("button")?.focus();
      });
    return html`<div class="notice" role="alertdialog" aria-labelledby="replacing">
      <p id="replacing">Replace your draft${name.trim() && `, “${name}”,`} with ${replacement.name ? `“${replacement.name}”` : "an empty one"}?
        The browser keeps one draft. To keep both, save <b>Your file</b> first, at the foot of the page.</p>
      <div class="row"><button type="button" @click=${answer(false)}>Keep my draft</button>
        <button type="button" @click=${answer(true)}>Replace it</button></div>
    </div>`;
  }

  /** The draft as a file would hold it, or why it is not ready. */
  #checked(): Assignment | string {
    const draft = this.#draft.assignment;
    try {
      if (!draft.name.trim()) refuse("give the assignment a name");
      checkVaried(draft);
      for (const [index, item] of draft.items.entries()) at(placeOf(item, index), () => checkCard(draft, item));
      const assignment = checkAssignment(draft);
      requireMarkable(this.links, assignment);
      return assignment;
    } catch (error) {
      return asError(error).message;
    }
  }

  #toolbar() {
    const draft = this.#draft;
    const replace = (assignment: Assignment) => this.attempt(() => this.#offer(assignment));
    // Under its own name, assignment.html would tell each student whether an answer is right.
    const startFrom = ({ name, vary, items }: Assignment) => replace({ name: `Homework: ${name}`, vary, items });
    const show = (isPreviewing: boolean, label: string) => {
      const press = () => {
        this.#isPreviewing = isPreviewing;
        this.requestUpdate();
      };
      return html`<button type="button" aria-pressed=${this.#isPreviewing === isPreviewing} @click=${press}>${label}</button>`;
    };
    const become = (event: Event) => {
      this.#student = canonical(typedIn(event)) || this.#student;
      this.requestUpdate();
    };
    return html`<div class="row">
        <button type="button" @click=${() => replace(emptyAssignment())}>New</button>
        ${fileButton("Open…", (files) => this.#open(files))} ${readyMenu("Start from an exercise…", startFrom)}
      </div>
      ${this.#question()} ${alert(this.problem)} ${alert(draft.isKept ? "" : "This browser cannot keep the draft, so save it before you leave.")}
      <div class="row toolbar">
        ${show(false, "Edit")} ${show(true, "Preview")}
        <label>as <input type="text" name="student" aria-label="as student" .value=${this.#student} @change=${become} /></label>
        <button type="button" ?disabled=${!draft.can("undo")} @click=${() => draft.move("undo")}>Undo</button>
        <button type="button" ?disabled=${!draft.can("redo")} @click=${() => draft.move("redo")}>Redo</button>
      </div>`;
  }

  #previewed(assignment: Assignment) {
    const subject = JSON.stringify([assignment, this.#student]);
    try {
      if (this.#preview?.subject !== subject)
        this.#preview = { subject, draw: previewOf(this.links, assignment, this.#student, this.#changed) };
      return keyed(subject, this.#preview.draw());
    } catch (error) {
      return alert(asError(error).message);
    }
  }

  #downloads(assignment: Assignment, sampleCheck: SampleCheck) {
    const doubtful = assignment.items.filter(isClosed).filter((item) => sampleCheck.findingFor(item)?.isWarning);
    const row = ({ label, purpose, ending, content }: (typeof DOWNLOADS)[number]) => {
      const name = fileStem(assignment.name) + ending;
      const save = () =>
        this.attempt(() => {
          saveFile(name, content(assignment));
          this.#saved = downloadsMayFail()
            ? "If nothing was saved, open this page in a tab of its own."
            : `Saved ${name}.`;
        });
      return html`<div class="download"><button type="button" class="main" @click=${save}>${label}</button>
        <span class="hint">${purpose(name)}</span></div>`;
    };
    return html`${DOWNLOADS.map(row)}
      <p role="status">${this.#saved}</p>
      ${sampleCheck.render()}
      ${doubtful.length ? html`<p class="notice">See the warning under ${formatList(doubtful.map(({ id }) => id))}.</p>` : nothing}
      <p class="hint">The engine is in the student's hands. Different numbers discourage copying, but this is no exam.</p>`;
  }

  protected content() {
    if (!this.#parts) return nothing;
    const { editor, sampleCheck } = this.#parts;
    const checked = this.#checked();
    const assignment = typeof checked === "string" ? null : checked;
    sampleCheck.follow(assignment);
    const main = this.#isPreviewing
      ? assignment && this.#previewed(assignment)
      : editor.render(this.#student, sampleCheck);
    return html`<h1>Build an assignment</h1>
      ${this.#toolbar()} ${main}
      <section class="card form">
        <h2>Save</h2>
        ${assignment ? this.#downloads(assignment, sampleCheck) : html`<p class="notice">Not ready yet. ${sentence(String(checked))}</p>`}
      </section>`;
  }
}
