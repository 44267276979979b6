import { html, nothing, type TemplateResult } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { ifDefined } from "lit/directives/if-defined.js";
import { live } from "lit/directives/live.js";
import { problemText } from "../errors.ts";
import type { Draft, Drafts } from "./option.ts";

interface Labelled {
  id: string;
  label: string;
}

/** A label above one input, which must have the same `id`. */
export function field({ id, label }: Labelled, input: unknown): TemplateResult {
  return html`<label class="label" for=${id}>${label}</label>${input}`;
}

/** A label above several inputs. */
export function group({ id, label }: Labelled, inputs: TemplateResult): TemplateResult {
  return html`<div role="group" aria-labelledby="${id}-label">
    <span class="label" id="${id}-label">${label}</span>${inputs}
  </div>`;
}

export function checkbox({ id, label, value }: Labelled & { value: boolean }, change: (on: boolean) => void) {
  return html`<label class="check">
    <input id=${id} type="checkbox" .checked=${live(value)}
      @change=${(event: Event) => change(inputOf(event).checked)} />${label}
  </label>`;
}

/** A list of values, each with its label. */
export function select(id: string, choices: Iterable<readonly string[]>, chosen: string, change: (to: string) => void) {
  return html`<select id=${id} @change=${(event: Event) => change(inputOf(event).value)}>
    ${Array.from(choices, ([value, label]) => html`<option value=${value} .selected=${live(value === chosen)}>${label}</option>`)}
  </select>`;
}

/** A hidden input, which the button before it opens with `openFileInput`. */
export function fileInput(take: (files: File[]) => void, multiple = false) {
  const picked = (event: Event) => {
    const files = [...(inputOf(event).files ?? [])];
    // So that the same file, once corrected, can be picked again.
    inputOf(event).value = "";
    take(files);
  };
  return html`<input type="file" hidden ?multiple=${multiple} @change=${picked} />`;
}

export const openFileInput = (click: Event) => (inputOf(click).nextElementSibling as HTMLElement).click();

interface Box {
  id: string;
  /** The value in use. */
  text: string;
  /** Takes what was typed, or throws. */
  enter(text: string): void;
  /** Without them, the box holds its own draft. */
  drafts?: Drafts;
  rows?: number;
  /** In a box of several rows, Enter then breaks the line, and leaving the box enters the text. */
  isCode?: boolean;
  placeholder?: string;
  inputMode?: "numeric";
}

class TextBox extends AsyncDirective {
  #box!: Box;
  #ownDraft: Draft | undefined;

  override render(box: Box): TemplateResult {
    this.#box = box;
    if (this.#ownDraft?.over !== box.text) this.#ownDraft = undefined;
    const { id, rows, placeholder, inputMode } = box;
    const { text: typed = box.text, problem = "" } = this.#draft ?? {};
    const text = live(typed);
    const input = rows
      ? html`<textarea id=${id} rows=${rows} spellcheck=${!box.isCode} .value=${text} aria-invalid=${problem !== ""}
          aria-describedby="${id}-problem" @input=${this.#type} @change=${this.#enter} @keydown=${this.#press}></textarea>`
      : html`<input id=${id} type="text" autocomplete="off" spellcheck="false" inputmode=${ifDefined(inputMode)}
          placeholder=${ifDefined(placeholder)} .value=${text} aria-invalid=${problem !== ""}
          aria-describedby="${id}-problem" @input=${this.#type} @change=${this.#enter} />`;
    return html`${input}${problem ? html`<p class="problem" id="${id}-problem" role="alert">${problem}</p>` : nothing}`;
  }

  get #draft(): Draft | undefined {
    return this.#box.drafts?.get(this.#box.id, this.#box.text) ?? this.#ownDraft;
  }

  set #draft(draft: Draft | undefined) {
    if (this.#box.drafts) this.#box.drafts.set(this.#box.id, draft);
    else this.#ownDraft = draft;
  }

  readonly #type = (event: Event) => {
    const [text, over] = [inputOf(event).value, this.#box.text];
    this.#draft = text === over ? undefined : { ...this.#draft, text, over };
  };

  /** As in a box of one line. Shift+Enter breaks the line, and an input method keeps its own Enter. */
  readonly #press = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || this.#box.isCode) return;
    event.preventDefault();
    this.#enter(event);
  };

  readonly #enter = (event: Event) => {
    const [box, text] = [this.#box, inputOf(event).value];
    // First, so that Undo goes back to the box as it was before the typing.
    this.#draft = undefined;
    try {
      box.enter(text);
    } catch (error) {
      this.#draft = { text, over: box.text, problem: problemText(error) };
    }
    if (this.isConnected) this.setValue(this.render(box));
  };
}

/** The one box to type a value in. Text that was refused stays, marked and with the reason, until it is mended. */
export const textInput = directive(TextBox);

export function inputOf(event: Event): HTMLInputElement {
  return event.currentTarget as HTMLInputElement;
}
