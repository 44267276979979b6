import type { Build } from "normlab";
import { needsComputing, type Schema, type Values } from "../settings/settings.ts";

/** How many results a reader can go back to without computing. */
const MOST_KEPT = 24;

/** A partial or final result, with the view and the settings that it came from. */
export interface Shown {
  schema: Schema;
  settings: Values;
  result: unknown;
  /** Its computation was still going. */
  isPartial?: boolean;
  /** The estimated work of computing it again. */
  seconds?: number;
  /** Set if it was read from a file. */
  saved?: { name: string; engine: Build; complete: boolean };
}

type Subject = Pick<Shown, "schema" | "settings">;

const areAlike = (a: Subject, b: Subject) => a.schema === b.schema && !needsComputing(a.schema, a.settings, b.settings);
const isFinished = ({ isPartial, result }: Shown) =>
  !isPartial && (result as { finished?: boolean }).finished !== false;
const worth = ({ saved, isPartial, seconds = 0 }: Shown) => (saved ? Number.MAX_VALUE : isPartial ? 0 : seconds);

/** A figure's results, one for each of its settings. Entries of its history share them, until a step discards any. */
export class Results {
  /** The newest first. */
  #all: Shown[];

  constructor(all: Shown[] = []) {
    this.#all = all;
  }

  /** `simplify` takes out of both settings whatever need not agree. */
  find({ schema, settings }: Subject, simplify = (values: Values) => values): Shown | undefined {
    const wanted = { schema, settings: simplify(settings) };
    return this.#all.find(
      (kept) => kept.schema === schema && areAlike({ schema, settings: simplify(kept.settings) }, wanted),
    );
  }

  savedAs(result: unknown): Shown["saved"] {
    return this.#all.find((kept) => kept.result === result)?.saved;
  }

  /** Work that is still going never takes the place of a finished result. The cheapest of the older ones makes room. */
  keep(shown: Shown): void {
    const before = this.find(shown);
    if (shown.isPartial && before && isFinished(before)) return;
    const others = this.#all.filter((kept) => kept !== before);
    const spare = others.length < MOST_KEPT ? null : others.reduce((a, b) => (worth(b) <= worth(a) ? b : a));
    this.#all = [shown, ...others.filter((kept) => kept !== spare)];
  }

  /** A copy in which `shown` has replaced the result of its settings. */
  with(shown: Shown): Results {
    const copy = this.without(shown);
    copy.keep(shown);
    return copy;
  }

  without(subject: Subject): Results {
    return new Results(this.#all.filter((kept) => !areAlike(kept, subject)));
  }
}
