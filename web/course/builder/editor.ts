import { html, type LitElement, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { asError } from "../../kit/errors.ts";
import type { ExactLinks } from "../../widget/links.ts";
import {
  type Assignment,
  checkItem,
  type FigureItem,
  figuresOf,
  type Item,
  isClosed,
  kindOf,
  promptOf,
  shapedItem,
} from "../format/assignment.ts";
import { readValues } from "../format/numbers.ts";
import { refuse } from "../format/refusal.ts";
import { figureFor, type Variant, variantFor } from "../format/variant.ts";
import { sentence } from "../pages/page.ts";
import type { Draft } from "./draft.ts";
import { FigureEditor } from "./figure-editor.ts";
import { boxFor, smallButton, textBox, tickBox } from "./inputs.ts";
import { questionEditor } from "./question-editors.ts";
import type { SampleCheck } from "./sample-check.ts";

const TITLES = { text: "Text", figure: "Figure", number: "Number", choice: "Choice", essay: "Free text" };

/** As `checkItem`, but of an unfinished one too, and in the form's words. */
export function checkCard(assignment: Assignment, item: Item): void {
  if ("text" in item && !item.text.trim()) refuse("write the text");
  if ("id" in item && !promptOf(item).trim()) refuse("write the question");
  if ("options" in item && item.options.some((option) => !option.trim())) refuse("write every option");
  if (isClosed(item) && !item.answer) refuse("give the answer");
  checkItem(assignment, shapedItem(item));
}

function problemOf(task: () => unknown): string {
  try {
    task();
    return "";
  } catch (error) {
    return asError(error).message;
  }
}

const remark = (text: string, tone: string) =>
  html`<p class=${text ? tone : ""} role="status">${text && sentence(text)}</p>`;

/** The forms of a draft. */
export class Editor {
  readonly #figures = new Map<FigureItem, FigureEditor>();
  #linkProblem = "";

  constructor(
    private readonly links: ExactLinks,
    private readonly draft: Draft,
    private readonly changed: () => void,
  ) {}

  #variedValues() {
    const { draft } = this;
    const vary = draft.assignment.vary ?? {};
    const row = ([name, given]: [string, string | string[]]) => {
      const write = (text: string) => Object.assign(vary, { [name]: text });
      return html`<div class="row tight">
          ${textBox(draft, `{{${name}}}`, [given].flat().join("; "), write, { code: true, size: "long" })}
          ${smallButton("×", `Remove ${name}`, () => draft.edit(() => delete vary[name]))}
        </div>${remark(
          problemOf(() => readValues(given)),
          "wrong",
        )}`;
    };
    if (Object.keys(vary).length === 0) return nothing;
    return html`<section class="card form">
      <h2>Varied values</h2>
      <p class="hint">Each student gets one of each: from a list, “12, 16, 20”, or a range, “1 to 3 by 0.1”. Its name in
        double braces stands for it in any text or setting.</p>
      ${Object.entries(vary).map(row)}
    </section>`;
  }

  #figure(item: FigureItem, variant: Variant | null) {
    const editor = this.#figures.get(item) ?? new FigureEditor(this.links, this.draft, item, this.changed);
    this.#figures.set(item, editor);
    const problem = variant ? editor.follow(variant) : "";
    return { form: editor.render(), problem };
  }

  #card(item: Item, index: number, variant: Variant | null, sample: SampleCheck) {
    const { draft } = this;
    const title =
      `${TITLES[kindOf(item) ?? "text"]} ${"id" in item ? item.id : "figure" in item ? item.figure : ""}`.trim();
    const { form, problem } =
      "figure" in item
        ? this.#figure(item, variant)
        : {
            form: "id" in item ? questionEditor(draft, item) : boxFor(draft, "Markdown", item, "text", { rows: 4 }),
            problem: "",
          };
    // While a varied value cannot be read, every item would repeat that.
    const wrong = variant ? problemOf(() => checkCard(draft.assignment, item)) || problem : "";
    const finding = !wrong && isClosed(item) ? sample.findingFor(item) : null;
    const move = (by: number) => () =>
      draft.edit(({ items }) => items.splice(index + by, 0, ...items.splice(index, 1)));
    return html`<section class="card form item" aria-label=${title}>
      <div class="row tight"><h2>${title}</h2>
        ${smallButton("↑", `Move ${title} up`, move(-1), index === 0)}
        ${smallButton("↓", `Move ${title} down`, move(1), index === draft.assignment.items.length - 1)}
        ${smallButton("×", `Remove ${title}`, () => draft.edit(({ items }) => items.splice(index, 1)))}
      </div>
      ${form} ${remark(wrong || (finding?.text ?? ""), wrong ? "wrong" : finding?.isWarning ? "notice" : "hint")}
    </section>`;
  }

  #adder() {
    const { draft, links } = this;
    const addFigure = (event: SubmitEvent) => {
      event.preventDefault();
      const form = event.target as HTMLFormElement;
      // The folder means nothing here, and students would see one on the author's disk.
      const link = String(new FormData(form).get("link"))
        .trim()
        .replace(/^(?:file|https?):[^?]*\//, "");
      this.#linkProblem = problemOf(() => {
        const figure = draft.freeName(links.read(link).view);
        figureFor(links, { figure, link }, { seed: 0, varied: new Map() });
        draft.add({ figure, link });
        form.reset();
      });
      this.changed();
    };
    const button = (label: string, item: () => Item) => {
      const add = ({ target }: Event) => {
        draft.add(item());
        // After the page is drawn. Left on the button, each space that is typed would add another card.
        const adder = (target as Element).closest("section");
        const drawn = adder?.closest<LitElement>("norm-builder")?.updateComplete;
        void drawn?.then(() => adder?.previousElementSibling?.querySelector("textarea")?.focus());
      };
      return html`<button type="button" @click=${add}>${label}</button>`;
    };
    return html`<section class="card form">
      <form class="row" @submit=${addFigure}>
        <label class="field long">A figure's link, from “Copy link” in its ⋯ menu
          <input type="text" class="code" name="link" required spellcheck="false" placeholder="embed.html?view=growth&layers=16" />
        </label>
        <button>Add the figure</button>
      </form>
      ${remark(this.#linkProblem, "wrong")}
      <div class="row">
        ${button("Add text", () => ({ text: "" }))}
        ${button("Add a number", () => ({ number: "", id: draft.freeId(), tolerance: "1%" }))}
        ${button("Add a choice", () => ({ choice: "", id: draft.freeId(), options: ["", ""] }))}
        ${button("Add free text", () => ({ essay: "", id: draft.freeId() }))}
      </div>
    </section>`;
  }

  render(student: string, sample: SampleCheck) {
    const { draft } = this;
    const { assignment } = draft;
    for (const [item, editor] of this.#figures)
      if (!figuresOf(assignment).includes(item)) {
        editor.stop();
        this.#figures.delete(item);
      }
    const variant = problemOf(() => variantFor(assignment, student)) ? null : variantFor(assignment, student);
    return html`<section class="card form">
        ${boxFor(draft, "Name", assignment, "name")}
        <p class="hint">With a student's id it picks their numbers, so keep it once the work is handed out.</p>
        ${tickBox(draft, "Practice: say right or wrong at once", assignment, "practice")}
      </section>
      ${this.#variedValues()}
      ${repeat(
        assignment.items,
        (item) => item,
        (item, index) => this.#card(item, index, variant, sample),
      )}
      ${this.#adder()}`;
  }
}
