import { css, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { limits, type Placement, type WiringProgram } from "normlab";
import { programProblem } from "../errors.ts";
import { jobsIn } from "../work.ts";
import { field, inputOf } from "./fields.ts";
import type { ControlProps } from "./option.ts";
import { formatPlacement } from "./placement-text.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("options");

type Props = ControlProps<readonly Placement[]>;

const EXAMPLE = { name: "My wiring", program: "x = x + F(norm(x))" };

/** Where a reader adds a program of their own to a list of placements, or edits one. Closing it keeps the text. */
export class ProgramForm {
  #props!: Props;
  /** Undefined leaves it open for as long as there is a draft, as after a reload. */
  #isOpen: boolean | undefined;
  /** The entry that the form was last opened on. */
  #existing: WiringProgram | undefined;
  #problem = "";

  constructor(private readonly redraw: () => void) {}

  /** Each entry has drafts of its own, so that a look at one does not overwrite what was typed for another. */
  #idOf(part: keyof typeof EXAMPLE): string {
    return `${this.#props.id}-${part}${this.#existing ? ` ${formatPlacement(this.#existing)}` : ""}`;
  }

  get #typed(): typeof EXAMPLE {
    const start = this.#existing ? { name: "", ...this.#existing } : EXAMPLE;
    const textOf = (part: keyof typeof EXAMPLE) => this.#props.drafts.get(this.#idOf(part))?.text ?? start[part];
    return { name: textOf("name"), program: textOf("program") };
  }

  open(from: Element, existing?: WiringProgram): void {
    this.#existing = existing;
    this.#isOpen = true;
    this.#problem = "";
    this.redraw();
    requestAnimationFrame(() => from.closest(".field")?.querySelector("textarea")?.focus());
  }

  #close(button: Element): void {
    button.closest(".field")?.querySelector<HTMLElement>(".chips")?.focus();
    this.#isOpen = false;
    this.redraw();
  }

  async #submit(button: Element, { value, settings, work, drafts, change }: Props): Promise<void> {
    const placement = this.#typed;
    const replaced = this.#existing && formatPlacement(this.#existing);
    try {
      await work.run(jobs.checkPlacement, { placement, layers: Number(settings.layers) });
      const index = value.findIndex((entry) => formatPlacement(entry) === replaced);
      for (const part of ["name", "program"] as const) drafts.set(this.#idOf(part), undefined);
      this.#close(button);
      change(index < 0 ? [...value, placement] : value.with(index, placement));
    } catch (error) {
      this.#problem = programProblem(error);
      this.redraw();
    }
  }

  render(props: Props) {
    this.#props = props;
    if (!(this.#isOpen ?? props.drafts.get(this.#idOf("program")))) return nothing;
    const [nameId, programId] = [`${props.id}-name`, `${props.id}-program`];
    const type = (key: "name" | "program") => (event: Event) =>
      props.drafts.set(this.#idOf(key), { text: inputOf(event).value });
    const name = html`<input id=${nameId} type="text" maxlength=${limits.programName} .value=${live(this.#typed.name)}
      @input=${type("name")} />`;
    const program = html`<textarea id=${programId} rows="5" wrap="off" spellcheck="false" autocapitalize="off"
      aria-invalid=${this.#problem !== ""} .value=${live(this.#typed.program)} @input=${type("program")}></textarea>`;
    return html`<div class="program-form card">
      <div>${field({ id: nameId, label: "Name" }, name)}</div>
      <div>${field({ id: programId, label: "Program" }, program)}</div>
      ${this.#problem ? html`<p class="problem" role="alert">${this.#problem}</p>` : nothing}
      <div class="row">
        <button type="button" class="primary" @click=${(event: Event) => this.#submit(inputOf(event), props)}
          >${this.#existing ? "Change it" : "Add it"}</button>
        <button type="button" @click=${(event: Event) => this.#close(inputOf(event))}>Close</button>
      </div>
    </div>`;
  }
}

export const programFormStyles = css`
  .program-form { display: grid; gap: 8px; width: 520px; max-width: 100%; margin-top: 8px; }
  .program-form textarea { display: block; width: 100%; font-family: ui-monospace, Menlo, Consolas, monospace; }
  .chip:has(.edit) { max-width: 100%; }
  .chip button.edit {
    width: auto; margin: 0; border-radius: 0; font-size: inherit; font-weight: inherit; color: inherit;
    overflow: hidden; text-overflow: ellipsis; text-decoration: underline dotted;
  }
`;
