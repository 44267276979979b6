import { html, nothing, render, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { styleMap } from "lit/directives/style-map.js";
import { type LanguageFunction, limits, NormlabError, type Placement, type Wiring } from "normlab";
import { isProgram, placementStyle } from "../../kit/charts/index.ts";
import { type Schematic, schematicOf } from "../../kit/circuit/schematic.ts";
import { stuckInWords } from "../../kit/circuit/stuck.ts";
import {
  type Controller,
  type Direction,
  type Draft,
  inputOf,
  programOf,
  programProblem,
  type ViewHost,
} from "../../kit/index.ts";
import { programEditor } from "../../kit/program-editor.ts";
import { compute, modelOf } from "./compute.ts";
import { type Design, designOf, mistakeIn, OWN_DESIGN, retyped, rewired } from "./design.ts";
import { diagram, layoutOf, shownBlock } from "./diagram.ts";
import { type ScaleSlot, stepScale } from "./equation/slots.ts";
import { switches } from "./equation/switches.ts";
import { Gallery } from "./gallery.ts";
import { languageHelp } from "./language.ts";
import type { Settings } from "./options.ts";
import { raceButtons } from "./race.ts";
import type { Result, Wires } from "./result.ts";

/** A link holds the text in the editor, and opens with its mistake to be mended. */
export function linkWithDrafts({ design }: Settings, drafts: Readonly<Record<string, Draft>>): Partial<Settings> {
  const name = (isProgram(design) && design.name) || OWN_DESIGN;
  return drafts.design ? { design: { program: drafts.design.text, name } } : {};
}

export class Designer implements Controller<Result> {
  /** Drawn apart from the charts, so that typing and pointing need not wait for them. */
  readonly #root = document.createElement("div");
  readonly #host: ViewHost<Settings, Result>;
  readonly #gallery: Gallery;
  readonly #functions: LanguageFunction[];
  #design: Design | undefined;
  #schematic: Schematic | undefined;
  #wires: Wires | undefined;
  /** While it is being typed, a name may be empty or end in a space. */
  #typedName: string | null = null;
  /** The last text that was checked, at the present sizes. */
  #checked: { text: string; mistake: NormlabError | null } | undefined;
  #litLine: number | null = null;

  constructor(host: ViewHost<Settings, Result>) {
    this.#host = host;
    this.#functions = host.lab.functions();
    this.#gallery = new Gallery(host.lab, () => this.#draw());
  }

  update(kept: Result | null): void {
    const host = this.#host;
    const { lab, settings } = host;
    this.#design = designOf(lab, settings.design, settings);
    this.#checked = undefined;
    if (this.#typedName !== null && (this.#typedName.trim() || OWN_DESIGN) !== this.#design.name)
      this.#typedName = null;
    const broken = mistakeIn(lab, settings.design, settings);
    this.#schematic = broken ? undefined : schematicOf(lab, { ...modelOf(settings, settings.design), vocab: 1 });
    if (broken) host.fail(new NormlabError(broken.code, programProblem(broken)));
    else if (kept) host.ready(kept);
    else host.compute(compute);
    // Another depth or width can mend a draft.
    queueMicrotask(() => this.#draft !== null && !this.#mistakeIn(this.#draft) && this.#type(this.#draft, null));
  }

  above(): TemplateResult {
    this.#draw();
    return html`${this.#root}`;
  }

  /** Text with a mistake in it. The settings keep the last design that had none. */
  get #draft(): string | null {
    return this.#host.drafts.get("design", programOf(this.#host.settings.design))?.text ?? null;
  }

  #mistakeIn(text: string): NormlabError | null {
    const { lab, settings } = this.#host;
    if (this.#checked?.text !== text) this.#checked = { text, mistake: mistakeIn(lab, { program: text }, settings) };
    return this.#checked.mistake;
  }

  /** The draft and the design change in one step. */
  #redesign(design: Placement, kind: unknown = Symbol()): void {
    this.#host.drafts.set("design", undefined, kind);
    this.#host.change({ design }, kind);
  }

  #type(text: string, kind: "typing" | null = "typing"): void {
    const design = this.#design as Design;
    if (this.#mistakeIn(text)) this.#host.drafts.set("design", { text, over: design.program }, kind);
    else this.#redesign(retyped(design, text), kind);
    this.#draw();
  }

  readonly #light = (line: number | null) => {
    if (line === this.#litLine) return;
    this.#litLine = line;
    this.#draw();
  };

  #heading({ name, program }: Design): TemplateResult {
    if (!this.#host.offers("design")) return html`<p class="name">${name}</p>`;
    const rename = (event: Event) => {
      this.#typedName = inputOf(event).value;
      this.#host.change({ design: { program, name: this.#typedName.trim() || OWN_DESIGN } }, "naming");
    };
    const leave = () => {
      this.#typedName = null;
      this.#draw();
    };
    const button = (direction: Direction, label: string) => html`<button type="button" class="quiet"
      aria-disabled=${!this.#host.can(direction)} @click=${() => this.#host.move(direction)}>${label}</button>`;
    return html`<input class="name" type="text" aria-label="Name" maxlength=${limits.programName} autocomplete="off" data-figure-undo
        .value=${live(this.#typedName ?? name)} @input=${rename} @blur=${leave} />
      ${button("undo", "Undo")}${button("redo", "Redo")}`;
  }

  #switches(design: Design) {
    const { lab, settings } = this.#host;
    const wiring = design.blocks[shownBlock(settings)] ?? design.blocks[0];
    if (!wiring) return nothing;
    const rewire = (to: Wiring) => this.#redesign(rewired(lab, design, to, settings));
    const step = (slot: ScaleSlot, direction: 1 | -1) =>
      rewire({ ...wiring, [slot]: stepScale(lab, wiring, slot, direction, settings) });
    const actions = this.#host.offers("design") ? { rewire, step, drafts: this.#host.drafts } : undefined;
    return switches({ wiring, norm: settings.norm, blocksDiffer: design.blocks.length > 1, actions });
  }

  #diagram({ program }: Design, colour: string) {
    const host = this.#host;
    const schematic = this.#schematic;
    if (!schematic) return nothing;
    const fresh = host.result?.wires;
    this.#wires = fresh ?? (host.progress ? this.#wires : undefined);
    // Earlier numbers stay, dimmed, while only the values have changed, so that a slider does not make them flicker.
    const earlier = this.#wires?.schematic.operations;
    const fits = earlier && schematic.operations.every(({ tap }, index) => tap === earlier[index]?.tap);
    return diagram({
      layout: layoutOf(schematic, program, host.settings),
      settings: host.settings,
      colour,
      sizes: fits ? this.#wires?.sizes : undefined,
      isStale: !fresh,
      litLine: this.#draft === null ? this.#litLine : null,
      light: this.#light,
      showBlock: (block) => host.change({ block }),
    });
  }

  #choose(design: Placement, from: Element): void {
    this.#redesign(design);
    from.closest("details")?.removeAttribute("open");
    this.#root.querySelector("textarea")?.focus();
  }

  #draw(): void {
    const design = this.#design;
    if (!design) return;
    const { preset, program } = design;
    const isEditable = this.#host.offers("design");
    const { colour } = placementStyle(preset?.name ?? {});
    const text = programEditor({
      id: "design-program",
      label: "Program",
      functions: this.#functions,
      text: this.#draft ?? program,
      mistake: this.#mistakeIn(this.#draft ?? program),
      litLine: this.#draft === null ? this.#litLine : null,
      light: this.#light,
      type: isEditable ? (typed) => this.#type(typed) : undefined,
    });
    const about = preset
      ? html`<p class="about">${preset.description}
          <a href=${preset.url} target="_blank" rel="noreferrer">${preset.source}</a></p>`
      : nothing;
    const content = html`${isEditable ? this.#gallery.render(preset?.name, (name, from) => this.#choose(name, from)) : nothing}
      <div class="designer">
        <div class="source">
          <div class="heading">${this.#heading(design)}</div>
          ${text}
          <p class="stuck" role="status">${this.#draft === null ? stuckInWords("This wiring", this.#host.result?.wires ?? {}) : nothing}</p>
          ${this.#draft !== null && this.#schematic ? html`<p class="note">The figure shows the last program that had no mistake.</p>` : nothing}
          ${isEditable ? languageHelp(this.#functions) : nothing}
        </div>
        ${this.#diagram(design, colour)}
        <div class="explanation" style=${styleMap({ "--design": colour })}>
          ${this.#switches(design)}${about}${this.#schematic ? raceButtons(this.#host) : nothing}
        </div>
      </div>`;
    render(content, this.#root);
  }
}
