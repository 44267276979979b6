import { html, LitElement, nothing } from "lit";
import { asError, problemText } from "../../kit/errors.ts";
import { encodingNote, readFile } from "../../kit/inputs/files.ts";
import type { ExactLinks } from "../../widget/links.ts";
import { EXACT_LINKS, type LinkProvider } from "../../widget/widget-bridge.ts";
import { type Assignment, readAssignment } from "../format/assignment.ts";
import { refuse } from "../format/refusal.ts";

async function widgetsLinks(): Promise<ExactLinks> {
  const widget = (await customElements.whenDefined("norm-lab")) as Partial<LinkProvider>;
  // In an old browser the script defines only an element that says so.
  return widget[EXACT_LINKS]?.() ?? refuse("This browser is too old for normlab. Open this page in a newer one.");
}

export const sentence = (text: string) => text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");

export const alert = (problem: string) =>
  problem ? html`<p class="notice error" role="alert">${sentence(problem)}</p>` : nothing;

/**
 * While a button is held down. The press takes the focus from a box, whose message may then move the button from under
 * the pointer, and the click would be lost. A finger's tap gives these events too.
 */
let press: Promise<unknown> | undefined;

function holdStill({ button, target }: MouseEvent): void {
  if (button !== 0 || !(target as Element).closest?.("button, a, summary, .button, .option")) return;
  const ended = new AbortController();
  press = new Promise((release) => {
    // The click follows in the same task.
    for (const type of ["mouseup", "dragend", "contextmenu"])
      addEventListener(type, () => setTimeout(release), { capture: true, signal: ended.signal });
    addEventListener("blur", release, { signal: ended.signal });
  }).then(() => {
    ended.abort();
    press = undefined;
  });
}

/** One of the course's pages. It renders into the document, and only once the engine is there. */
export abstract class CoursePage extends LitElement {
  protected links!: ExactLinks;
  protected problem = "";
  /** Says which code page an assignment's file was read in. */
  protected readAs = "";

  protected abstract start(): void | Promise<void>;
  protected abstract content(): unknown;

  protected override createRenderRoot(): HTMLElement {
    return this.appendChild(document.createElement("div"));
  }

  protected override scheduleUpdate() {
    return press ? press.then(() => super.scheduleUpdate()) : super.scheduleUpdate();
  }

  protected override firstUpdated(): void {
    this.addEventListener("mousedown", holdStill, true);
    void this.attempt(async () => {
      this.links = await widgetsLinks();
      await this.start();
    });
  }

  protected override render(): unknown {
    if (!this.links) return this.problem ? alert(this.problem) : html`<p class="hint">Loading…</p>`;
    return html`${this.readAs ? html`<p class="notice">${this.readAs}</p>` : nothing}${this.content()}`;
  }

  protected async assignmentIn(file: Blob, name = (file as File).name): Promise<Assignment> {
    try {
      const { text, encoding } = await readFile(file);
      this.readAs = encodingNote(name, encoding);
      return readAssignment(text);
    } catch (error) {
      return refuse(`Could not open ${name}: ${problemText(error)}`);
    }
  }

  /** Runs `action`, and draws the page again, with whatever went wrong as its `problem`. */
  protected async attempt(action: () => unknown): Promise<void> {
    this.problem = "";
    try {
      await action();
    } catch (error) {
      if (asError(error).name !== "AbortError") this.problem = asError(error).message;
    }
    this.requestUpdate();
  }
}
