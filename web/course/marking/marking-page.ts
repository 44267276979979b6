import { html, nothing } from "lit";
import { plural } from "../../kit/charts/format.ts";
import { encodingNote } from "../../kit/inputs/files.ts";
import { saveFile } from "../../widget/share/deliver.ts";
import { type Assignment, looksLikeAssignment, readAssignment } from "../format/assignment.ts";
import { at } from "../format/refusal.ts";
import { alert, CoursePage } from "../pages/page.ts";
import { fileButton, fileStem, onDrop, progressBar, readyMenu } from "../pages/parts.ts";
import { uploadsChosen, uploadsDropped } from "./dropped.ts";
import { countOf, type Entry, markAll, summaryOf } from "./entries.ts";
import { GRADEBOOKS, gradebookCsv, marksCsv, type Platform, totalPoints } from "./gradebook.ts";
import { type Key, remembering, requireMarkable, type Solver, solversOn } from "./key.ts";
import { asideTable, markedTable } from "./tables.ts";
import type { Upload } from "./uploads.ts";

/** Solvers that keep whole keys, so that a cancel or a late submission does not cost the class's work again. */
function keeping(solvers: Solver[]): Solver[] {
  const kept = new Map<string, Key>();
  return solvers.map((solve) => async (variant, signal) => {
    const name = JSON.stringify([variant.seed, ...variant.varied]);
    const key = kept.get(name) ?? (await solve(variant, signal));
    if ([...key.values()].every((expected) => "value" in expected)) kept.set(name, key);
    return key;
  });
}

/** `<norm-marking>`: it marks whenever it has an assignment and submissions. */
export class MarkingPage extends CoursePage {
  #open: { assignment: Assignment; solvers: Solver[] } | null = null;
  /** By all that they hold, so that dropping a file again adds nothing. */
  readonly #uploads = new Map<string, Upload>();
  #entries: Entry[] | null = null;
  #progress: [done: number, total: number] | null = null;
  #anyEdition = false;
  #running = new AbortController();

  protected start(): void {
    onDrop((transfer) => this.attempt(async () => this.#add(await uploadsDropped(transfer))));
  }

  #take(assignment: Assignment): void {
    requireMarkable(this.links, assignment);
    this.#open = { assignment, solvers: keeping(solversOn(remembering(this.links, 16), assignment)) };
    this.#anyEdition = false;
    this.#mark();
  }

  #add(uploads: Upload[]): void {
    const [first, second] = uploads.flatMap((each) => ("text" in each && looksLikeAssignment(each.text) ? each : []));
    // What a student has handed in must not take the place of the key.
    const isKey = first && !second && !first.name.includes("/") && (!this.#open || uploads.length === 1);
    for (const upload of uploads) if (!isKey || upload !== first) this.#uploads.set(JSON.stringify(upload), upload);
    this.#mark();
    if (!isKey) return;
    this.readAs = encodingNote(first.name, first.encoding);
    at(`Could not open ${first.name}`, () => this.#take(readAssignment(first.text)));
  }

  #cancel(): void {
    this.#running.abort();
    this.#running = new AbortController();
    this.#progress = null;
    this.#entries = null;
    this.requestUpdate();
  }

  #mark(): void {
    this.#cancel();
    if (!this.#open || this.#uploads.size === 0) return;
    const { assignment, solvers } = this.#open;
    const { signal } = this.#running;
    const onProgress = (done: number, total: number) => {
      this.#progress = [done, total];
      this.requestUpdate();
    };
    void this.attempt(async () => {
      const entries = await markAll(solvers, assignment, [...this.#uploads.values()], {
        signal,
        onProgress,
        anyEdition: this.#anyEdition,
      });
      if (!signal.aborted) [this.#entries, this.#progress] = [entries, null];
    });
  }

  #sources() {
    const open = ([file]: File[]) => this.attempt(async () => file && this.#take(await this.assignmentIn(file)));
    const add = (files: File[]) => this.attempt(async () => this.#add(await uploadsChosen(files)));
    const paste = (event: SubmitEvent) => {
      event.preventDefault();
      const form = event.target as HTMLFormElement;
      void this.attempt(() => this.#add([{ name: "pasted text", text: String(new FormData(form).get("text")) }]));
      form.reset();
    };
    const clear = () => {
      this.#uploads.clear();
      this.#cancel();
    };
    const count = this.#uploads.size;
    return html`<section class="card">
        <h2>Assignment${this.#open ? `: ${this.#open.assignment.name}` : ""}</h2>
        <div class="row">${fileButton("Open its .yaml file…", open)}
          ${readyMenu("Or a ready one…", (assignment) => this.attempt(() => this.#take(assignment)))}</div>
      </section>
      ${alert(this.problem)}
      <section class="card">
        <h2>Submissions${count ? `: ${plural(count, "file")}` : ""}</h2>
        <p>Drop them anywhere on this page: files, a folder, or the zip or CSV file that your platform exports.</p>
        <div class="row">${fileButton("Add files…", add, "files")} ${fileButton("Add a folder…", add, "folder")}
          ${count ? html`<button type="button" @click=${clear}>Remove all</button>` : nothing}</div>
        <details><summary>Paste text</summary>
          <form @submit=${paste}>
            <textarea class="code" name="text" rows="5" required aria-label="Submissions as text"></textarea>
            <p><button>Add</button></p>
          </form>
        </details>
      </section>`;
  }

  #outcome() {
    const entries = this.#entries;
    if (this.#uploads.size === 0) return nothing;
    if (!this.#open) return html`<p class="notice">Open the assignment to mark these.</p>`;
    if (this.#progress) return progressBar("Marked", ...this.#progress, () => this.#cancel());
    if (!entries) return html`<button type="button" class="main" @click=${() => this.#mark()}>Go on marking</button>`;
    const { assignment } = this.#open;
    return html`${this.#remedies(entries)} ${this.#files(assignment, entries)} ${markedTable(assignment, entries)}
      ${asideTable(entries)}`;
  }

  #remedies(entries: Entry[]) {
    const failed = entries.find(({ status }) => status === "failed");
    const toggle = () => {
      this.#anyEdition = !this.#anyEdition;
      this.#mark();
    };
    const retry = html`<div class="notice error" role="alert">
      <p>${failed?.student} has no score: ${failed?.notes.at(-1)}.</p>
      <button type="button" @click=${() => this.#mark()}>Try again</button></div>`;
    const editions = html`<div class="notice">
      <p>Some students answered another edition, and saw other figures or questions. To mark them against what they saw,
        open the file as you handed it out.</p>
      <label class="option"><input type="checkbox" .checked=${this.#anyEdition} @change=${toggle} />
        Mark other editions against this one</label></div>`;
    return [failed ? retry : nothing, this.#anyEdition || countOf(entries, "other edition") ? editions : nothing];
  }

  #files(assignment: Assignment, entries: Entry[]) {
    const save = (kind: string, csv: string) => saveFile(`${fileStem(assignment.name)}-${kind}.csv`, csv);
    const gradebook = (platform: Platform) =>
      html`<button type="button" @click=${() => save(platform, gradebookCsv(platform, assignment, entries))}>
        Save for ${GRADEBOOKS[platform].label}</button>`;
    return html`<div class="row">
        <button type="button" class="main" @click=${() => save("marks", marksCsv(assignment, entries))}>Save the CSV file</button>
        ${(Object.keys(GRADEBOOKS) as Platform[]).map(gradebook)}
      </div>
      <p class="hint">The CSV file has every submission and answer, for you to read. The other two are for a gradebook to
        import, and have each marked student's score out of ${totalPoints(assignment)}.</p>`;
  }

  protected content() {
    return html`<h1>Mark submissions</h1>
      <p>Each student's figures are computed again on this computer. Nothing is uploaded.</p>
      ${this.#sources()}
      <p role="status">${this.#entries ? summaryOf(this.#entries) : ""}</p>
      ${this.#outcome()}`;
  }
}
