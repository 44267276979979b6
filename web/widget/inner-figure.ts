import { kebabCase } from "../kit/index.ts";
import type { Shown } from "./history/results.ts";
import type { Host } from "./host.ts";
import type { NormLabElement } from "./index.ts";
import type { Texts } from "./settings/choices.ts";
import type { Subject } from "./share/subject.ts";

/** What the widget's other elements may do with a `<norm-lab>`. It is no public member. */
export const INSIDE = Symbol("inside");

export interface Inside {
  /** Set on an inner figure. It takes the reader's changes, and returns the names of those that it has made its own. */
  outer: ((texts: Texts, kind: unknown) => string[]) | null;
  host(): Host | null;
  subject(): Subject | null;
  /** Takes a result from a file. */
  keep(shown: Shown): void;
  /** Reads the attributes at once. With `mayRestart`, a race that was playing starts again on them. */
  follow(mayRestart: boolean): void;
  /** Every option as text, were these the only changes to the attributes. */
  spell(changes: Texts): Texts;
}

export type Widget = NormLabElement & { [INSIDE]: Inside };

/** A view's `inner` figure. Its element lasts as long as the outer view, and so keeps its results while it is closed. */
export class InnerFigure {
  readonly element = Object.assign(document.createElement("norm-lab") as Widget, { hidden: true });
  readonly #inside = this.element[INSIDE];

  constructor(outer: Host) {
    this.#inside.outer = (texts, kind) => {
      const own = Object.entries(outer.schema.options).filter(([key]) => kebabCase(key) in texts);
      const values = own.map(([key, { parse }]) => [key, parse(texts[kebabCase(key)] as string, key)]);
      if (values.length > 0) outer.change(Object.fromEntries(values), kind);
      return own.map(([key]) => kebabCase(key));
    };
  }

  get subject(): Subject | null {
    return this.element.hidden ? null : this.#inside.subject();
  }

  /** Null closes it. */
  show(attributes: Texts | null, mayRestart: boolean): void {
    const { element } = this;
    const host = this.#inside.host();
    if (!attributes && host?.progress) host.controller?.pause?.();
    element.hidden = !attributes;
    const changed = Object.entries(attributes ?? {}).filter(([name, text]) => element.getAttribute(name) !== text);
    for (const [name, text] of changed) element.setAttribute(name, text);
    // Only its own controls start a race again. Typing in the outer figure would start one for each key.
    const controls = attributes?.controls?.split(",") ?? [];
    if (changed.length > 0) this.#inside.follow(mayRestart && changed.every(([name]) => controls.includes(name)));
  }

  keep(shown: Shown): void {
    this.#inside.keep(shown);
    this.#inside.follow(false);
  }

  async start(): Promise<void> {
    if (!this.#inside.host()?.controller) await this.element.settled();
    this.#inside.host()?.usableController?.play?.();
  }
}
