// The editor of one model's rewiring.
import { css, html, nothing } from "lit";
import { type Lab, type LanguageFunction, NormlabError } from "normlab";
import type { OpenModel } from "../../kit/checkpoints/open-model.ts";
import type { ModelKey } from "../../kit/checkpoints/options.ts";
import { type Draft, problemText, type ViewHost } from "../../kit/index.ts";
import { programEditor } from "../../kit/program-editor.ts";
import { editButtons } from "./edit-buttons.ts";
import { LONGEST_PROGRAM, PROGRAM_KEYS, type Settings } from "./options.ts";
import type { ModelResult, Result } from "./result.ts";

/** Only a block whose stream is `x` alone can be called whole. */
const WHOLE_BLOCKS = "for l in range(L):\n    x = blocks[l](x)";

/** Null too for the empty text, which rewires nothing. */
export function mistakeIn(program: string, { summary }: OpenModel, lab: Lab): NormlabError | null {
  try {
    if (program.trim())
      lab.describeCheckpoint({ config: { model_type: "normlab", ...summary.config }, streamed: true, program });
    return null;
  } catch (error) {
    if (error instanceof NormlabError) return error;
    throw error;
  }
}

/** A link holds the text in each editor, and opens with its mistake to be mended. */
export function linkWithDrafts(_: Settings, drafts: Readonly<Record<string, Draft>>): Partial<Settings> {
  const typed = Object.values(PROGRAM_KEYS).filter((key) => drafts[key]);
  return Object.fromEntries(typed.map((key) => [key, drafts[key]?.text.slice(0, LONGEST_PROGRAM)]));
}

export class Rewirer {
  readonly #key: (typeof PROGRAM_KEYS)[ModelKey];
  readonly #functions: LanguageFunction[];
  readonly #hasOneStream: boolean;
  readonly #entries = new Map<string, string>();
  /** The last two texts that were checked: the setting and the draft. */
  #checked: { text: string; mistake: NormlabError | null }[] = [];
  /** It opens once, and the reader may close it. */
  #opens = false;
  /** Why a button did not change this text. */
  #refusal: { text: string; reason: string } | undefined;

  constructor(
    private readonly model: OpenModel,
    card: ModelKey,
    private readonly host: ViewHost<Settings, Result>,
  ) {
    this.#key = PROGRAM_KEYS[card];
    this.#functions = host.lab.functions();
    this.#hasOneStream = !mistakeIn(WHOLE_BLOCKS, model, host.lab);
  }

  /** Whether the settings hold a rewiring that this model can run. */
  get isRewired(): boolean {
    return this.#setting.trim() !== "" && !this.#mistakeIn(this.#setting);
  }

  get #setting(): string {
    return this.host.settings[this.#key];
  }

  get #own(): string {
    return this.model.summary.program ?? "";
  }

  /** Text with a mistake in it is a draft, and the settings keep the last that had none. */
  get #text(): string {
    return this.host.drafts.get(this.#key, this.#setting)?.text ?? (this.#setting || this.#own);
  }

  #mistakeIn(text: string): NormlabError | null {
    const checked = this.#checked.find((each) => each.text === text) ?? {
      text,
      mistake: mistakeIn(text, this.model, this.host.lab),
    };
    this.#checked = [...new Set([checked, ...this.#checked])].slice(0, 2);
    return checked.mistake;
  }

  /** The draft and the setting change in one step. */
  #enter(text: string, kind: unknown): void {
    const { host } = this;
    if (this.#mistakeIn(text)) host.drafts.set(this.#key, { text, over: this.#setting }, kind);
    else {
      const setting = text.trim() === "" || text.trim() === this.#own.trim() ? "" : text;
      // The box goes on showing what was typed, such as an empty text or a new line.
      host.drafts.set(this.#key, text === (setting || this.#own) ? undefined : { text, over: setting }, kind);
      host.change({ [this.#key]: setting }, kind);
    }
    host.refresh();
  }

  readonly #apply = (edit: () => string | undefined) => {
    const text = this.#text;
    try {
      if (this.#mistakeIn(text)) throw new Error("Mend the program first.");
      const edited = edit();
      if (!edited) throw new Error("The program, as it stands, has no place for that edit.");
      const mistake = this.#mistakeIn(edited);
      if (mistake) throw new Error(`This wiring does not allow that: ${mistake.problem}.`);
      this.#refusal = undefined;
      this.#enter(edited, Symbol());
    } catch (error) {
      this.#refusal = { text, reason: problemText(error) };
      this.host.refresh();
    }
  };

  /** `isFirst` opens it, as a rewiring does. */
  render(measured: ModelResult | undefined, isFirst: boolean) {
    const { host, model } = this;
    const [text, own, isEditable] = [this.#text, this.#own, host.offers(this.#key)];
    if (!isEditable && !this.#setting) return nothing;
    this.#opens ||= isFirst || text !== own;
    const mistake = this.#mistakeIn(text);
    const editor = programEditor({
      id: this.#key,
      label: `Program of ${model.facts.name}`,
      functions: this.#functions,
      text,
      mistake,
      type: isEditable ? (typed) => this.#enter(typed, this) : undefined,
    });
    const buttons = editButtons({
      id: this.#key,
      program: text.trim() ? text : own,
      sizes: model.summary.config,
      own,
      hasOneStream: this.#hasOneStream,
      measured,
      entries: this.#entries,
      apply: this.#apply,
      redraw: () => host.refresh(),
    });
    const actions = html`<div class="row">
      <button type="button" aria-disabled=${!host.can("undo")} @click=${() => host.move("undo")}>Undo</button>
      <button type="button" aria-disabled=${text === own} @click=${() => text !== own && this.#enter(own, Symbol())}>Back to its own wiring</button>
    </div>`;
    return html`<details class="rewirer" data-rewirer=${this.#key} ?open=${this.#opens}>
      <summary>Rewire ${model.facts.name}</summary>
      <div class="rewiring">
        <div class="source">
          ${editor}
          <p class="note">
            ${mistake && this.isRewired ? "The figure shows the last program that had no mistake." : nothing}
            The weights stay as they are. The charts and buttons count blocks from 1, and the program from 0.
          </p>
          ${isEditable ? actions : nothing}
        </div>
        <div class="edits" ?hidden=${!isEditable}>
          ${buttons}
          ${this.#refusal?.text === text ? html`<p class="problem" role="alert">${this.#refusal.reason}</p>` : nothing}
        </div>
      </div>
    </details>`;
  }
}

export const rewirerStyles = css`
  .rewirer { margin-top: 0.75rem; }
  .rewirer summary { font-weight: 600; overflow-wrap: anywhere; }
  .rewiring { display: flex; flex-wrap: wrap; gap: 0.75rem 1.5rem; margin-top: 0.5rem; }
  .rewiring > div { display: flex; flex-direction: column; gap: 0.4rem; min-width: 0; }
  .rewiring .source { flex: 3 1 22rem; }
  .rewiring .edits { flex: 2 1 19rem; }
  .rewiring .mistake { margin: 0; }
  .edits button { min-width: 8.25rem; }
  .edits select { width: auto; }
  .edits input { flex: 1 1 5rem; width: 5rem; max-width: 14rem; }
`;
