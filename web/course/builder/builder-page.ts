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
import { assignmentIn, fileButton, fileStem, onDrop, readyMenu, typedIn } from "../pages/parts.ts";
import { DOWNLOADS } from "./downloads.ts";
import { Draft, emptyAssignment } from "./draft.ts";
import { checkCard, Editor } from "./editor.ts";
import { previewOf } from "./preview.ts";
import { findingFor } from "./sample.ts";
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

  protected start(): void {
    const editor = new Editor(this.links, this.#draft, this.#changed);
    this.#parts = { editor, sampleCheck: new SampleCheck(this.links, this.#changed) };
    onDrop(({ files }) => this.#open([...files]));
  }

  #open([file]: File[]): Promise<void> {
    return this.attempt(async () => file && this.#draft.replace(await assignmentIn(file)));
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
    const replace = (assignment: Assignment) => this.attempt(() => draft.replace(assignment));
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
      ${alert(this.problem)} ${alert(draft.isKept ? "" : "This browser cannot keep the draft, so save it before you leave.")}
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
    const { keys } = sampleCheck;
    const doubtful = assignment.items.filter(isClosed).filter((item) => keys && findingFor(item, keys).isWarning);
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
        <span class="hint">${purpose}</span></div>`;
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
      : editor.render(this.#student, sampleCheck.keys);
    return html`<h1>Build an assignment</h1>
      ${this.#toolbar()} ${main}
      <section class="card form">
        <h2>Save</h2>
        ${assignment ? this.#downloads(assignment, sampleCheck) : html`<p class="notice">Not ready yet. ${sentence(String(checked))}</p>`}
      </section>`;
  }
}
