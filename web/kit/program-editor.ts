// A program's text: a textarea with clear letters, over a copy of its lines that has their numbers, colours and marks.
import { css, html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { FunctionClass, LanguageFunction, NormlabError } from "normlab";
import { programProblem } from "./errors.ts";
import { inputOf } from "./options/fields.ts";

export interface ProgramEditor {
  id: string;
  label: string;
  text: string;
  mistake: NormlabError | null;
  /** `lab.functions()`, for the colours. */
  functions: readonly LanguageFunction[];
  litLine?: number | null;
  light?(line: number | null): void;
  /** Left out where the page's author has fixed the program. */
  type?(text: string): void;
}

const INDENT = "    ";
const WORD = /#.*|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\w+|\s+|./giu;
const PYTHON_WORDS = new Set(["for", "in", "if", "elif", "else", "and", "or", "not", "True", "False"]);
/** These are passed as values too, as in `for F in attention, ffn`. Any other function's name may name a value. */
const WITH_WEIGHTS: FunctionClass[] = ["norm", "sublayer", "matrix"];

function colourOf(word: string, after: string, functions: readonly LanguageFunction[]): string {
  if (word.startsWith("#")) return "comment";
  if (/^\.?\d/.test(word)) return "number";
  if (PYTHON_WORDS.has(word)) return "keyword";
  const known = functions.find(({ name, usage }) => usage && name === word);
  if (known && WITH_WEIGHTS.includes(known.class)) return "layer";
  return known && /^\s*\(/.test(after) ? "function" : "";
}

/** The line's words in their colours. The one at `column` is underlined, or else the space after the line's end. */
function coloured(line: string, functions: readonly LanguageFunction[], column?: number) {
  const wrong = column === undefined ? -1 : [...line].slice(0, column - 1).join("").length;
  const words = [...line.matchAll(WORD)].map(({ 0: word, index }) => {
    const end = index + word.length;
    if (index <= wrong && wrong < end) return html`<mark>${word}</mark>`;
    const colour = colourOf(word, line.slice(end), functions);
    return colour ? html`<span data-word=${colour}>${word}</span>` : word;
  });
  return wrong < line.length ? words : [...words, html`<mark> </mark>`];
}

/** Enter keeps the indent, and deepens it after a colon. Backspace takes one level of it away. */
function indent(event: KeyboardEvent): void {
  const box = event.target as HTMLTextAreaElement;
  if (box.readOnly || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const { value, selectionStart, selectionEnd } = box;
  const before = value.slice(0, selectionStart).split("\n").at(-1) ?? "";
  const [space] = /^[ \t]*/.exec(before) as RegExpExecArray;
  if (event.key === "Enter") {
    const deeper = /^[^#]*:\s*(#.*)?$/.test(before) ? (space.includes("\t") ? "\t" : INDENT) : "";
    event.preventDefault();
    // Unlike setting the value, this is a step of the browser's own undo.
    box.ownerDocument.execCommand("insertText", false, `\n${space}${deeper}`);
  } else if (event.key === "Backspace" && selectionStart === selectionEnd && /^ +$/.test(before))
    box.setSelectionRange(selectionStart - (before.length % INDENT.length || INDENT.length), selectionEnd);
}

export function programEditor(editor: ProgramEditor): TemplateResult {
  const { id, label, text, mistake, functions, litLine, light, type } = editor;
  const underlay = text.split("\n").map((line, index) => {
    const column = mistake?.line === index + 1 ? (mistake.column ?? 1) : undefined;
    return html`<div class="line ${litLine === index + 1 ? "lit" : ""}">${coloured(line, functions, column)}</div>`;
  });
  const lightCaret = (event: Event) => {
    const { value, selectionStart } = inputOf(event);
    light?.(value.slice(0, selectionStart ?? 0).split("\n").length);
  };
  const lightPointed = (event: PointerEvent) => {
    const rows = [...(inputOf(event).previousElementSibling?.children ?? [])];
    light?.(rows.findIndex((row) => row.getBoundingClientRect().bottom > event.clientY) + 1 || null);
  };
  return html`<div class="code ${mistake ? "wrong" : ""}">
      <div class="underlay" aria-hidden="true">${underlay}</div>
      <textarea id=${id} aria-label=${label} aria-invalid=${mistake !== null} aria-describedby="${id}-mistake"
        rows="1" spellcheck="false" autocapitalize="off" autocomplete="off" autocorrect="off" data-figure-undo
        ?readonly=${!type} .value=${live(text)} @input=${(event: Event) => type?.(inputOf(event).value)}
        @keydown=${indent} @keyup=${lightCaret} @click=${lightCaret} @blur=${() => light?.(null)}
        @pointermove=${lightPointed} @pointerleave=${() => light?.(null)}></textarea>
    </div>
    <p id="${id}-mistake" class="mistake" role="status">${mistake ? programProblem(mistake) : nothing}</p>`;
}

export const programEditorStyles = css`
  .code {
    position: relative; border: 1px solid var(--colour-muted); border-radius: 8px; background: var(--colour-surface);
    font: 13px / 22px ui-monospace, Menlo, Consolas, monospace; font-variant-ligatures: none; tab-size: 4;
  }
  .code:focus-within { outline: 2px solid var(--colour-accent); outline-offset: -1px; }
  .code.wrong { border-color: var(--colour-error); outline-color: var(--colour-error); }
  /* Both must break their lines at the same places. */
  .underlay, .code textarea { white-space: pre-wrap; overflow-wrap: break-word; }
  .underlay { min-height: 104px; padding: 8px 0; counter-reset: line; }
  .underlay .line { position: relative; min-height: 22px; padding: 0 8px 0 34px; counter-increment: line; }
  .underlay .line::before {
    content: counter(line); position: absolute; left: 0; width: 24px; font-size: 11px; text-align: right; color: var(--colour-muted);
  }
  .underlay .lit { background: color-mix(in srgb, var(--colour-accent) 14%, transparent); }
  .underlay [data-word="comment"] { color: var(--colour-muted); }
  .underlay [data-word="keyword"] { color: var(--colour-series-6); }
  .underlay [data-word="number"] { color: var(--colour-series-2); }
  .underlay [data-word="layer"] { color: var(--colour-series-1); }
  .underlay [data-word="function"] { color: var(--colour-series-4); }
  .underlay mark {
    color: inherit; background: color-mix(in srgb, var(--colour-error) 16%, transparent);
    border-bottom: 2px solid var(--colour-error);
  }
  .code textarea, .code textarea[aria-invalid="true"] {
    position: absolute; inset: 0; width: 100%; height: 100%; padding: 8px 8px 0 34px; border: 0; outline: none; box-shadow: none;
    font: inherit; tab-size: inherit; background: none; overflow: hidden; resize: none;
    -webkit-text-fill-color: transparent;
  }
  .code textarea::selection { background: color-mix(in srgb, var(--colour-accent) 30%, transparent); }
  .mistake { margin-top: 4px; font-size: 13px; color: var(--colour-error); overflow-wrap: anywhere; }
  @media (forced-colors: active) {
    .underlay { forced-color-adjust: none; -webkit-text-fill-color: transparent; }
    .code textarea, .code textarea[aria-invalid="true"] { -webkit-text-fill-color: currentcolor; }
  }
`;
