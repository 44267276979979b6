import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { problemText } from "../errors.ts";
import { field, fileInput, inputOf, openFileInput, select } from "../options/fields.ts";
import type { ControlProps } from "../options/option.ts";
import { Runner } from "../runner.ts";
import type { Work } from "../work.ts";
import { pickerStyles } from "./styles.ts";

/** Laying out more than this in a text box would freeze the page. */
const EDITABLE_LENGTH = 100_000;

export type Source = string | File;
/** Answers to what a reader found ambiguous, by option name. "" is "detect it". */
export type Hints = Readonly<Record<string, string>>;

export interface Reading {
  /** The new setting. */
  value: string;
  /** What was read, in words. */
  describe(settings: ControlProps<string>["settings"]): string;
  /** The first rows of a matrix. */
  corner?: string[][];
}

/** What the matrix picker and the text picker do differently. */
export interface PickerKind {
  noun: string;
  placeholder: string;
  /** The setting without any data of the reader's. */
  fallback: Reading;
  fallbackLabel: string;
  read(source: Source, hints: Hints, work: Work, signal: AbortSignal): Promise<Reading>;
  hints?: Record<string, { label: string; choices: Record<string, string> }>;
}

function problemOf(error: unknown, source: Source): string {
  const message = problemText(error);
  const sentence =
    typeof source !== "string" ? `${source.name}: ${message}` : message.replace(/^./, (a) => a.toUpperCase());
  return `${sentence}. The figure is unchanged.`;
}

const editable = (value: string) => (value.length <= EDITABLE_LENGTH ? value : "");

/** A box to type, paste or drop into. Reading happens in a worker, and a refusal leaves the box and the setting alone. */
class Picker {
  #props!: ControlProps<string>;
  #reading: Reading | undefined;
  /** What was last given to be read. The hints are about this, and no other. */
  #source: Source = "";
  #hints: Hints = {};
  /** What the box holds while there is no draft. */
  #textInUse = "";
  #isAsked = false;
  readonly #runner = new Runner(() => this.redraw());
  #dragging = false;

  constructor(
    private readonly kind: PickerKind,
    private readonly redraw: () => void,
  ) {}

  render(props: ControlProps<string>): TemplateResult {
    const { id, value } = props;
    const { noun, placeholder, fallbackLabel } = this.kind;
    // An attribute, a link, Undo or Reset has changed it.
    if (value !== this.#props?.value && value !== this.#reading?.value) this.#adopt(value);
    this.#props = props;

    const tooLong = value.length > EDITABLE_LENGTH && value !== this.kind.fallback.value;
    const box = html`<textarea id=${id} rows="3" spellcheck="false" autocomplete="off" autocapitalize="off"
      placeholder=${tooLong ? `Your ${noun} is too long to show here. Paste another to replace it.` : placeholder}
      aria-invalid=${this.#problem !== ""} aria-describedby="${id}-status ${id}-problem" .value=${live(this.#draft)}
      @input=${this.#onInput} @change=${() => this.#draft !== this.#source && this.#useDraft()}
      @paste=${(event: ClipboardEvent) => this.#take(event, event.clipboardData)}></textarea>`;
    return html`<div class="picker ${this.#dragging ? "dragging" : ""}" data-picker=${noun}
      @dragover=${this.#onDrag} @dragleave=${this.#onDrag} @drop=${this.#onDrag}>
      ${field(props, html`<div class="entry">${box}${this.#corner()}</div>`)}
      <div class="row">
        <button type="button" @click=${() => this.#draft !== "" && this.#useDraft()}>Use this ${noun}</button>
        <button type="button" @click=${openFileInput}>Choose a file…</button>
        ${fileInput(([file]) => file && this.#read(file))}
        <button type="button" class="quiet" @click=${this.#useFallback}>${fallbackLabel}</button>
      </div>
      <p class="problem" id="${id}-problem" role="alert">${this.#problem}</p>
      <p class="note" id="${id}-status" role="status">${this.#status()}</p>
      ${this.#hintFields()}
    </div>`;
  }

  get #draft(): string {
    return this.#props.drafts.get(this.#props.id)?.text ?? this.#textInUse;
  }

  /** Only what the reader has asked to use is refused here. A setting that cannot be read is reported by the view. */
  get #problem(): string {
    const { state } = this.#runner;
    return state.is === "failed" && this.#isAsked ? problemOf(state.error, this.#source) : "";
  }

  #adopt(value: string): void {
    const own = value === this.kind.fallback.value ? "" : value;
    this.#runner.clear();
    this.#textInUse = editable(own);
    this.#source = own;
    this.#hints = {};
    this.#reading = own ? undefined : this.kind.fallback;
    // Only to describe it: the setting already holds it.
    if (own) queueMicrotask(() => this.#read(own, false));
  }

  #use(value: string): void {
    this.#props.drafts.set(this.#props.id, undefined);
    this.#props.change(value);
  }

  #read(source: Source, isAsked = true): void {
    if (source !== this.#source) this.#hints = {};
    [this.#source, this.#isAsked] = [source, isAsked];
    this.#runner.run({
      work: ({ signal }) => this.kind.read(source, this.#hints, this.#props.work, signal),
      done: (reading) => {
        this.#reading = reading;
        if (!isAsked) return;
        this.#textInUse = source === this.#draft ? source : editable(reading.value);
        this.#use(reading.value);
      },
    });
  }

  readonly #useFallback = (): void => {
    this.#adopt(this.kind.fallback.value);
    this.#use(this.kind.fallback.value);
  };

  #useDraft(): void {
    if (this.#draft === "") this.#useFallback();
    else if (this.#draft !== this.#source || !this.#runner.progress) this.#read(this.#draft);
  }

  readonly #onInput = (event: InputEvent): void => {
    // Typing outranks a reading that is still under way, which would replace the draft.
    if (this.#runner.progress) this.#runner.clear();
    const text = inputOf(event).value;
    this.#props.drafts.set(this.#props.id, text === this.#textInUse ? undefined : { text });
    if (event.inputType === "insertFromPaste") this.#read(text);
  };

  /** Takes a file, or a text too long for the box. Anything else goes into the box as usual. */
  #take(event: Event, transfer: DataTransfer | null): void {
    const text = transfer?.getData("text/plain") ?? "";
    // Spreadsheets put a picture of the cells on the clipboard beside their text.
    const file = event.type === "drop" || text === "" ? transfer?.files[0] : undefined;
    if (!file && text.length <= EDITABLE_LENGTH) return;
    event.preventDefault();
    this.#read(file ?? text);
  }

  readonly #onDrag = (event: DragEvent): void => {
    this.#dragging = event.type === "dragover" && event.dataTransfer?.types.includes("Files") === true;
    if (this.#dragging) event.preventDefault();
    if (event.type === "drop") this.#take(event, event.dataTransfer);
    this.redraw();
  };

  #status(): string {
    if (this.#runner.progress) return "Reading…";
    const description = this.#reading?.describe(this.#props.settings) ?? "";
    if (this.#problem) return description && `In use: ${description}`;
    if (this.#draft !== this.#textInUse) return `What you typed is not used yet. In use: ${description}`;
    return typeof this.#source !== "string" ? `${this.#source.name}: ${description}` : description;
  }

  #corner() {
    const rows = this.#reading?.corner?.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`);
    return rows
      ? html`<table><caption>The first rows in use, as read</caption><tbody>${rows}</tbody></table>`
      : nothing;
  }

  #hintFields() {
    if (!this.kind.hints || this.#source === "") return nothing;
    const fields = Object.entries(this.kind.hints).map(([name, { label, choices }]) => {
      const id = `${this.#props.id}-${name}`;
      const list = select(id, Object.entries({ "": "Detect", ...choices }), this.#hints[name] ?? "", (hint) => {
        this.#hints = { ...this.#hints, [name]: hint };
        this.#read(this.#source);
      });
      return html`<div>${field({ id, label }, list)}</div>`;
    });
    const open = this.#problem !== "" || Object.keys(this.#hints).length > 0;
    return html`<details ?open=${open}><summary>How to read it</summary><div class="hints">${fields}</div></details>`;
  }
}

/** The parts of an option that give it this control. */
export const picker = (kind: PickerKind) => ({
  control: (props: ControlProps<string>) => props.keep((redraw) => new Picker(kind, redraw)).render(props),
  wide: true,
  styles: pickerStyles,
});
