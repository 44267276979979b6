import { html, type LitElement, nothing, type TemplateResult } from "lit";
import { asError, type Direction, fileInput } from "../../kit/index.ts";
import { dataUrl, downloadsMayFail, saveFile } from "../share/deliver.ts";
import { jsonFile } from "../share/saved.ts";
import { type MenuGroup, type Outlets, sharingMenu } from "../share/sharing.ts";
import { contentsOf, type Subject } from "../share/subject.ts";
import { dataTable } from "./data-table.ts";
import { type Sheet, sheetTemplate } from "./sheet.ts";

/** A passing message stays this long, and longer for each of its characters. */
const TOAST_MS = { least: 3000, character: 50 };

export interface MenuActions {
  subject(): Subject | null;
  open(files: [File, ...File[]]): void;
  refuseFile(message: string): void;
  reset(): void;
  can(direction: Direction): boolean;
  move(direction: Direction): void;
}

/** The menu that every widget has, and what it opens: a sheet, the data table or a passing message. */
export class Menu implements Outlets {
  sheet: Sheet | null = null;
  #open = false;
  /** The button that opened the sheet, which gets the focus back. */
  #opener: HTMLElement | null = null;
  #tableShown = false;
  #message = "";
  #messageTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly element: LitElement,
    private readonly actions: MenuActions,
  ) {}

  async show(sheet: Sheet): Promise<void> {
    const opening = this.sheet?.title !== sheet.title;
    if (!this.sheet) this.#opener = this.element.shadowRoot?.activeElement as HTMLElement | null;
    this.sheet = sheet;
    const root = await this.#redraw();
    if (!opening) return;
    const box = sheet.form ? null : root.querySelector<HTMLTextAreaElement>(".sheet textarea");
    const panel = root.querySelector<HTMLElement>(".sheet");
    (box ?? panel)?.focus({ preventScroll: true });
    panel?.scrollIntoView({ block: "nearest" });
    box?.select();
    box?.scrollTo(0, 0);
  }

  async close(): Promise<void> {
    this.sheet = null;
    const root = await this.#redraw();
    (this.#opener?.isConnected ? this.#opener : root.querySelector<HTMLElement>(".menu-button"))?.focus();
  }

  announce(message: string): void {
    this.#message = message;
    clearTimeout(this.#messageTimer);
    if (message)
      this.#messageTimer = setTimeout(() => this.announce(""), TOAST_MS.least + TOAST_MS.character * message.length);
    this.#redraw();
  }

  async download(fileName: string, content: string | Blob, caveat = ""): Promise<void> {
    saveFile(fileName, content);
    if (!downloadsMayFail()) return this.announce(caveat ? `Saved ${fileName}. ${caveat}` : `Saved ${fileName}`);
    const show = (advice: string, stand: Partial<Sheet>) =>
      this.show({
        title: fileName,
        note: `If nothing was saved, this page forbids downloads. ${advice} ${caveat}`.trim(),
        ...stand,
      });
    if (typeof content === "string") show(`Copy the text into a file named ${fileName}.`, { text: content });
    else if (content.type === "image/png")
      show("Right-click or hold the image to copy it.", { image: await dataUrl(content) });
    else show("Open this address in a tab of its own.", { text: location.href });
  }

  showScript(title: string, script: string, text?: string): void {
    const offer = text ? { label: "Save text.txt", action: () => this.download("text.txt", text) } : undefined;
    this.show({ title, text: script, fileName: "train.py", offer });
  }

  saveResults(): void {
    const subject = this.actions.subject();
    if (subject) this.download("results.json", jsonFile(contentsOf(subject, subject.settings)));
  }

  open([first, ...others]: File[]): void {
    if (first) this.actions.open([first, ...others]);
  }

  refuseFile(message: string): void {
    this.actions.refuseFile(message);
  }

  button(): TemplateResult {
    return html`<div class="menu" @keydown=${this.#onKey} @focusout=${this.#onFocusOut}>
      <button type="button" class="quiet menu-button" aria-label="Menu: share, download, reset" aria-haspopup="menu"
        title="Share, download, reset" aria-expanded=${this.#open} @click=${() => this.#setOpen(!this.#open)}
        @mousedown=${(event: Event) => this.#open && event.preventDefault()}>
        <svg width="16" height="16" viewBox="0 0 16 16" fill="currentColor" aria-hidden="true">
          <circle cx="2.5" cy="8" r="1.5" /><circle cx="8" cy="8" r="1.5" /><circle cx="13.5" cy="8" r="1.5" />
        </svg>
      </button>
      ${this.#open ? this.#list() : nothing}
    </div>`;
  }

  table() {
    const computed = this.#tableShown && this.actions.subject()?.computed;
    return computed
      ? dataTable(computed.schema.view.title, computed.figure.table(), () => this.#toggleTable())
      : nothing;
  }

  overlays(): TemplateResult {
    return html`${this.sheet ? sheetTemplate(this.sheet, this) : nothing}
      ${fileInput((files) => this.open(files))}
      <div class="toast" role="status">${this.#message ? html`<span>${this.#message}</span>` : nothing}</div>`;
  }

  /** For a file that is dropped anywhere on the figure, and that no control has taken. */
  readonly onDrag = (event: DragEvent) => {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") this.open([...event.dataTransfer.files]);
  };

  async #redraw(): Promise<ParentNode> {
    this.element.requestUpdate();
    await this.element.updateComplete;
    return this.element.renderRoot;
  }

  #list() {
    const subject = this.actions.subject();
    if (!subject) return nothing;
    const tableLabel = this.#tableShown ? "Hide data table" : "Data table";
    const move = (direction: Direction) => (this.actions.can(direction) ? () => this.actions.move(direction) : null);
    const figure = [
      { label: tableLabel, action: subject.computed && (() => this.#toggleTable()) },
      {
        label: "Open saved JSON…",
        action: () => this.element.renderRoot.querySelector<HTMLElement>(".root > input")?.click(),
      },
      { label: "Undo", action: move("undo") },
      { label: "Redo", action: move("redo") },
      { label: "Reset", action: () => this.actions.reset() },
    ];
    const [share, download] = sharingMenu(this, subject);
    const choose = (action: () => unknown) => {
      this.#setOpen(false);
      this.attempt(action);
    };
    const group = ({ label, items }: MenuGroup) => html`<div role="group" aria-label=${label}>
      <span class="label" aria-hidden="true">${label}</span>
      ${items.map(
        ({ label, action }) => html`<button type="button" role="menuitem" tabindex="-1" aria-disabled=${!action}
          @click=${() => action && choose(action)}>${label}</button>`,
      )}
    </div>`;
    // Safari gives no focus to a clicked button, and the menu would close before the click.
    return html`<div class="menu-list" role="menu" aria-label="Figure" @mousedown=${(event: Event) => event.preventDefault()}>
      ${[share, { label: "Figure", items: figure }, download].map((entry) => entry && group(entry))}
    </div>`;
  }

  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.show({ title: "That did not work", note: asError(error).message });
    }
  }

  async #focus(selector: string): Promise<void> {
    (await this.#redraw()).querySelector<HTMLElement>(selector)?.focus();
  }

  #setOpen(open: boolean): void {
    this.#open = open;
    this.#focus(open ? "[role=menuitem]" : ".menu-button");
  }

  #toggleTable(): void {
    this.#tableShown = !this.#tableShown;
    this.#focus(this.#tableShown ? ".data .scroller" : ".menu-button");
  }

  readonly #onFocusOut = (event: FocusEvent) => {
    if ((event.currentTarget as Element).contains(event.relatedTarget as Node | null)) return;
    this.#open = false;
    this.#redraw();
  };

  readonly #onKey = (event: KeyboardEvent) => {
    if (!this.#open) return;
    const items = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("[role=menuitem]")];
    const at = items.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) items.at(next)?.focus();
    else if (event.key === "Escape") this.#setOpen(false);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
}
