import { INSIDE, type Widget } from "../inner-figure.ts";
import { isUsed } from "../settings/settings.ts";
import { create, idOf, Prompt } from "./prompt.ts";
import { showChart, showFromTop } from "./show-chart.ts";

const OWN_SETTINGS = (home: string) => `These are your own settings, so go by the caption. “${home}” takes you back.`;
const OWN_DATA = (home: string) =>
  `Your own data may behave differently, so go by the caption. “${home}” sets it aside.`;

type Settings = Record<string, string>;

const pick = (settings: Settings, wanted: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => wanted(name)));
const isEmpty = (settings: Settings) => Object.keys(settings).length === 0;
const isData = (name: string) => name === "text" || name === "input";
/** Ways of looking at a result, which the notes invite. They do not make the settings the reader's own. */
const VIEWPOINTS = new Set(
  "cell heat-map monitor-as log-steps at-step layer head vector gradient turn tilt".split(" "),
);
/** What the reader has typed stays through the tries. Notes on the `guess` view are written for any words. */
const isTyped = (name: string) => isData(name) || name === "words";
const keyOf = (settings: Settings) => JSON.stringify(pick(settings, (name) => !isTyped(name) && !VIEWPOINTS.has(name)));

/** A `dt`, whose `data-set` is a query of options, and the `dd` that says what to look for. */
function readTry(term: HTMLElement) {
  const button = create("button", { type: "button", textContent: term.textContent.trim() });
  const note = term.nextElementSibling?.localName === "dd" ? term.nextElementSibling : null;
  if (note) button.setAttribute("aria-describedby", idOf(note));
  return { settings: Object.fromEntries(new URLSearchParams(term.dataset.set)), button, note, key: "" };
}

type Try = ReturnType<typeof readTry>;

/** Where the page lets the row scroll, this brings the next button into sight. */
function centre(button: HTMLElement, row: HTMLElement): void {
  const [own, all] = [button.getBoundingClientRect(), row.getBoundingClientRect()];
  row.scrollLeft += (own.left + own.right - all.left - all.right) / 2;
}

/** Turns a list of things to try into buttons for a figure, and shows the note that is true of what is on screen. */
export class NormLabTry extends Prompt {
  readonly #ownNote = create("dd", { className: "own" });
  readonly #restore = create("button", { type: "button", textContent: "Your data", hidden: true });
  #widget!: Widget;
  #tries: Try[] = [];
  /** The try that sets nothing. */
  #home!: Try;
  /** The figure as it was written, with the widget's defaults. Empty until its engine has loaded. */
  #written: Settings = {};
  #setAside: Settings = {};
  #pressed: Try | undefined;

  protected build(): string | undefined {
    const list = this.querySelector("dl");
    if (!list?.querySelector("dt")) return "needs a <dl> with a <dt> for each button";
    const id = this.getAttribute("for");
    const widget = [...this.root.querySelectorAll("norm-lab")].find((each) =>
      id ? each.id === id : this.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (!widget) return `finds no <norm-lab> ${id ? `with the id "${id}"` : "after it"}`;
    this.#widget = widget as Widget;

    const written = [...list.querySelectorAll("dt")].map(readTry);
    this.#home = written.find(({ settings }) => isEmpty(settings)) ?? readTry(create("dt", { textContent: "Default" }));
    this.#tries = [...new Set([this.#home, ...written])];
    const row = create("div", { className: "try-buttons", role: "group", ariaLabel: "Try this" });
    row.append(...this.#tries.map(({ button }) => button));
    this.#home.button.after(this.#restore);
    list.before(row);
    list.append(this.#ownNote);

    for (const each of this.#tries)
      each.button.addEventListener("click", () => {
        centre(each.button, row);
        this.#press(each);
      });
    this.#restore.addEventListener("click", () => {
      widget.apply(this.#setAside);
      this.#home.button.focus();
    });
    const showSoon = () => setTimeout(() => this.#show());
    // Not every change of the settings ends in a result.
    for (const type of ["click", "input", "keyup"]) widget.addEventListener(type, showSoon, true);
    new MutationObserver(showSoon).observe(widget, { attributeFilter: ["state"] });
    this.#show();
  }

  #ownData(): Settings {
    const { settings } = this.#widget;
    return pick(settings, (name) => isData(name) && settings[name] !== this.#written[name]);
  }

  /** A mistyped option would stay with the figure, whichever button came next. */
  #meetFigure(): void {
    const { spell } = this.#widget[INSIDE];
    const written = spell({});
    this.#written = written;
    for (const each of this.#tries) {
      const { button, settings } = each;
      each.key = keyOf(spell({ ...written, ...settings }));
      const unknown = Object.keys(settings).find((name) => !Object.hasOwn(written, name));
      button.disabled = unknown !== undefined;
      if (button.disabled)
        this.complain(`sets "${unknown}" in “${button.textContent}”, but its figure has no such option`);
    }
  }

  #show(): void {
    const { settings } = this.#widget;
    if (isEmpty(this.#written) && !isEmpty(settings)) this.#meetFigure();
    const host = this.#widget[INSIDE].host();
    const data = Object.keys(this.#ownData());
    const hasData = data.some((name) => host && isUsed(host.schema, name, host.settings));
    // Tries that differ only in a viewpoint have one key.
    const current = isEmpty(settings)
      ? this.#home
      : [this.#pressed, ...this.#tries].find((each) => each?.key === keyOf(settings));
    for (const each of this.#tries) {
      each.button.ariaPressed = String(each === current && !(hasData && each === this.#home));
      each.note?.classList.toggle("current", each === current && !hasData);
    }
    this.#ownNote.textContent = (hasData ? OWN_DATA : OWN_SETTINGS)(this.#home.button.textContent);
    this.#ownNote.classList.toggle("current", hasData || !current);
    this.#restore.hidden = data.length > 0 || isEmpty(this.#setAside);
  }

  /** A note describes exactly its settings, so earlier changes are undone. `reset` would also unload models and drafts. */
  async #press(pressed: Try): Promise<void> {
    if (isEmpty(this.#widget.settings)) await this.#widget.settled();
    this.#show();
    if (pressed.button.disabled) return;
    const leaving = pressed === this.#home ? this.#ownData() : {};
    if (!isEmpty(leaving)) this.#setAside = leaving;
    this.#widget.apply({ ...pick(this.#written, (name) => !isTyped(name) || name in leaving), ...pressed.settings });
    this.#pressed = pressed;
    setTimeout(() => {
      this.#show();
      const show = this.previousElementSibling === this.#widget ? showFromTop : showChart;
      requestAnimationFrame(() => show(this.#widget, pressed.note?.getAttribute("data-show") ?? undefined));
    });
  }
}
