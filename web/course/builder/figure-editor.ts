import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";
import type { Pointed } from "../../kit/charts/readout.ts";
import { asError } from "../../kit/errors.ts";
import type { ExactLinks, LinkedFigure } from "../../widget/links.ts";
import type { FigureItem } from "../format/assignment.ts";
import { tidy } from "../format/numbers.ts";
import { figureFor, type Variant } from "../format/variant.ts";
import { liveFigure, menu, typedIn } from "../pages/parts.ts";
import type { Draft } from "./draft.ts";
import { boxFor, smallButton, textBox, tickBox } from "./inputs.ts";
import { answerFor, type Offer, pointOffer, promptFor, settingsFor } from "./offers.ts";
import { numbersOf, unfolding } from "./pointer.ts";

const NEW_QUESTION = "";

type Computing = ReturnType<LinkedFigure["compute"]>;

interface Shown {
  subject: string;
  figure: LinkedFigure;
  /** It is computed when it is first needed. */
  computed(): Computing;
}

/** The form of one figure, with the figure itself as one student gets it. */
export class FigureEditor {
  /** The last that could be read, which stays on show while a setting is being typed. */
  #shown: Shown | null = null;
  #computing = new AbortController();
  /** The id of the question whose answer a click adds to. */
  #target = NEW_QUESTION;
  #note = "";

  constructor(
    private readonly links: ExactLinks,
    private readonly draft: Draft,
    private readonly item: FigureItem,
    private readonly changed: () => void,
  ) {}

  /** Returns what is wrong with the figure, or "". */
  follow(variant: Variant): string {
    const { links, item } = this;
    const subject = JSON.stringify([item.link, item.set, variant.seed, ...variant.varied]);
    if (subject === this.#shown?.subject) return "";
    try {
      const figure = figureFor(links, item, variant);
      this.stop();
      const { signal } = this.#computing;
      let computing: Computing;
      this.#shown = { subject, figure, computed: () => (computing ??= figure.compute(signal)) };
      return "";
    } catch (error) {
      return asError(error).message;
    }
  }

  stop(): void {
    this.#computing.abort();
    this.#computing = new AbortController();
  }

  async #pointAt(event: CustomEvent<Pointed>, shown: Shown): Promise<void> {
    const { detail: pointed } = event;
    const title = (event.composedPath()[0] as Element).closest(".panel")?.querySelector(".panel-title")?.textContent;
    this.#note = "Computing…";
    this.changed();
    try {
      const { figure, result } = await shown.computed();
      const offer = pointOffer(pointed, result);
      if (offer) this.#ask({ ...offer, chart: figure.panels.length > 1 ? title : undefined });
      else if (pointed.field) this.#note = "The students' figure does not end with that number. Look in the table.";
      else this.#note = "That number is drawn from others, and cannot be asked for. Look in the table.";
    } catch (error) {
      this.#note = shown === this.#shown ? asError(error).message : "";
    }
    this.changed();
  }

  #ask(offer: Offer): void {
    const { draft, item } = this;
    const { items } = draft.assignment;
    const answer = answerFor(offer, item.figure);
    const target = items.filter((each) => "number" in each).find(({ id }) => id === this.#target);
    const id = target?.id ?? draft.freeId();
    this.#note = target ? `Added to the answer of ${id}.` : `Added question ${id}, below.`;
    const next = items.findIndex((each, index) => index > items.indexOf(item) && "figure" in each && !each.hidden);
    const question = { number: promptFor(offer), id, answer, tolerance: offer.tolerance };
    const fixed = settingsFor(offer);
    draft.edit(() => {
      if (Object.keys(fixed).length > 0) item.set = { ...item.set, ...fixed };
      if (target) target.answer = `${target.answer ?? ""} ${answer}`.trim();
      else items.splice(next < 0 ? items.length : next, 0, question);
    });
  }

  #settings({ options, settings }: Pick<LinkedFigure, "options" | "settings">) {
    const { draft, item } = this;
    const set = (name: string, text: string) => Object.assign(item, { set: { ...item.set, [name]: text } });
    const vary = (option: string) =>
      draft.edit((assignment) => {
        const name = draft.freeName(option);
        assignment.vary = { ...assignment.vary, [name]: firstValues(settings[option] ?? "") };
        set(option, `{{${name}}}`);
      });
    const row = ([name, text]: [string, string]) => html`<div class="row tight">
      ${textBox(draft, name, text, (typed) => set(name, typed), { code: true, size: "long" })}
      ${smallButton("×", `Take ${name} from the link`, () => draft.edit(() => delete item.set?.[name]))}
    </div>`;
    const free = new Map(
      options.filter(({ name }) => !(name in (item.set ?? {}))).map(({ name, label }) => [name, label]),
    );
    return html`${Object.entries(item.set ?? {}).map(row)}
      <div class="row">
        ${menu("Vary by student…", new Map([...free].filter(([name]) => name !== "seed")), vary)}
        ${menu("Set for everyone…", free, (name) => draft.edit(() => set(name, settings[name] ?? "")))}
        ${tickBox(draft, "Hidden: only answers use it", item, "hidden")}
      </div>`;
  }

  #pointer(shown: Shown) {
    const ids = this.draft.assignment.items.flatMap((item) => ("number" in item ? item.id : []));
    const choose = (event: Event) => {
      this.#target = typedIn(event);
    };
    const option = (id: string, text: string) =>
      html`<option value=${id} .selected=${live(id === this.#target)}>${text}</option>`;
    const numbers = async () => numbersOf((await shown.computed()).figure, (offer) => this.#ask(offer));
    const point = (event: CustomEvent<Pointed>) => this.#pointAt(event, shown);
    return html`<div class="pointer" @normlab-pointed=${point}>
      ${this.item.hidden ? nothing : liveFigure(shown.figure, { controls: "none" })}
      <div class="row"><label>A click on a line, a bar or a number in the table <select @change=${choose}>
        ${option(NEW_QUESTION, "makes a new question")} ${ids.map((id) => option(id, `adds to the answer of ${id}`))}
      </select></label> <span class="hint" role="status">${this.#note}</span></div>
      ${keyed(shown, html`${guard([], () => unfolding("The table of numbers", numbers))}`)}
    </div>`;
  }

  render() {
    const { draft, item } = this;
    const shown = this.#shown;
    return html`<div class="row">
        ${boxFor(draft, "Link", item, "link", { code: true, size: "long" })}
        ${boxFor(draft, "Name in answers", item, "figure", { code: true })}
      </div>
      ${this.#settings(shown?.figure ?? { options: [], settings: {} })}
      ${shown ? this.#pointer(shown) : nothing}`;
  }
}

/** A start for the author to change: a number and two above it. */
function firstValues(text: string): string {
  const value = Number(text || Number.NaN);
  return value > 0
    ? [1, 1.5, 2].map((factor) => tidy(Number.isInteger(value) ? Math.ceil(value * factor) : value * factor)).join(", ")
    : text;
}
