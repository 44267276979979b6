import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { quoteText } from "../../kit/errors.ts";
import { READY } from "../exercises/index.ts";
import { type Assignment, readAssignment } from "../format/assignment.ts";
import { refuse } from "../format/refusal.ts";
import { asGiven, MAX_ID_LENGTH } from "../format/variant.ts";
import { alert, CoursePage } from "../pages/page.ts";
import { fileButton } from "../pages/parts.ts";
import { Attempt } from "./attempt.ts";
import { HandIn } from "./hand-in.ts";
import type { KeptAnswers } from "./kept-answers.ts";
import { platformStore } from "./platform-store.ts";
import { sheet } from "./sheet.ts";
import { ANSWERS_KEY, browserStore, type OpenStore, type Store } from "./store.ts";

/** By the element's `store` attribute. */
const STORES = new Map<string | null, OpenStore>([
  [null, browserStore],
  ["scorm", platformStore],
]);

async function fetched(source: string): Promise<Blob> {
  const place = `Could not open ${source}`;
  const address = new URL(source, location.href);
  // Otherwise a stranger's link could show any text under this site's name.
  if (address.origin !== location.origin) refuse(`${place}: it must be on this site`);
  const response = await fetch(address, { cache: "no-cache" }).catch(() => refuse(`${place}: it could not be fetched`));
  if (!response.ok) refuse(`${place}: the server answered ${response.status}`);
  return response.blob();
}

/** `<norm-assignment>`: the assignment inside it, or else the one that the page's address or the student names. */
export class StudentPage extends CoursePage {
  #open: { assignment: Assignment; store: Store } | null = null;
  #work: { attempt: Attempt; handIn: HandIn } | null = null;

  protected async start(): Promise<void> {
    const inside = this.querySelector(':scope > script[type="application/json"]')?.textContent;
    const { src, ready } = Object.fromEntries(new URLSearchParams(location.search));
    if (inside) this.#take(readAssignment(JSON.parse(inside)));
    else if (src) this.#take(await this.assignmentIn(await fetched(src), src));
    else if (ready)
      this.#take(READY.get(ready) ?? refuse(`no assignment is called ${quoteText(ready, [...READY.keys()])}`));
    // Another tab's answers would otherwise be overwritten by this one's.
    addEventListener("storage", ({ key }) => key?.startsWith(ANSWERS_KEY) && this.#work?.attempt.load());
  }

  #take(assignment: Assignment): void {
    const store = (STORES.get(this.getAttribute("store")) ?? browserStore)(assignment, () => this.requestUpdate());
    document.title = assignment.name;
    this.#open = { assignment, store };
    if (store.student) this.#begin(store.student);
  }

  #begin(typed: string): void {
    if (!this.#open) return;
    const { assignment, store } = this.#open;
    const student = asGiven(typed) || refuse("give your id first");
    const changed = () => this.requestUpdate();
    const attempt = new Attempt(this.links, assignment, student, store, changed);
    this.#work = { attempt, handIn: new HandIn(attempt, store, changed) };
    store.changeStudent?.(student);
  }

  /** The button that was pressed is gone, and the keyboard must not lose its place. */
  async #turnTo(selector: string, action: () => void): Promise<void> {
    await this.attempt(action);
    await this.updateComplete;
    this.querySelector<HTMLElement>(selector)?.focus();
  }

  #chooser() {
    const open = ([file]: File[]) => this.attempt(async () => file && this.#take(await this.assignmentIn(file)));
    return html`<h1>Assignments</h1>
      ${alert(this.problem)}
      <p class="row">${fileButton("Open an assignment…", open)}</p>
      <h2>Exercises to practise</h2>
      <ol>${[...READY].map(([key, { name }]) => html`<li><a href="?ready=${key}">${name}</a></li>`)}</ol>
      <p class="hint">For instructors: <a href="builder.html">build an assignment</a>, or
        <a href="marking.html">mark one</a>.</p>`;
  }

  #idForm() {
    const submit = (event: SubmitEvent) => {
      event.preventDefault();
      const typed = String(new FormData(event.target as HTMLFormElement).get("student"));
      void this.#turnTo(".who, [name=student]", () => this.#begin(typed));
    };
    return html`<form class="card" @submit=${submit}>
      <div class="row">
        <label class="field">Your student id
          <input type="text" name="student" required maxlength=${MAX_ID_LENGTH} autocapitalize="none" spellcheck="false" />
        </label>
        <button class="main">Start</button>
      </div>
      <p class="hint">Type it as your instructor knows it. It picks your figures, so your numbers are your own.</p>
    </form>`;
  }

  #warning(kept: KeptAnswers) {
    if (!kept.isBlocked) return alert(kept.warning);
    return html`<div class="notice error" role="alert"><p>${kept.warning}</p>
      <button type="button" @click=${() => this.attempt(() => kept.overwrite())}>Save over them</button></div>`;
  }

  protected content() {
    if (!this.#open) return this.#chooser();
    const { assignment, store } = this.#open;
    const head = html`<h1>${assignment.name}</h1>${alert(this.problem)}`;
    if (!this.#work) return html`${head}${store.changeStudent ? this.#idForm() : nothing}`;
    const { attempt, handIn } = this.#work;
    const leave = () =>
      this.#turnTo("[name=student]", () => {
        this.#work = null;
        store.changeStudent?.(null);
      });
    return html`${head}
      <p class="who hint" tabindex="-1">For <b>${attempt.student}</b>.
        ${store.changeStudent ? html`<button type="button" class="link" @click=${leave}>Not you?</button>` : nothing}
        ${assignment.practice ? "This is practice: each answer is checked at once." : nothing}
        If you change a figure, <b>Reset</b> in its ⋯ menu brings yours back.</p>
      ${keyed(attempt, sheet(attempt))} ${handIn.render()}
      <div class="pinned">${this.#warning(attempt.kept)}</div>`;
  }
}
