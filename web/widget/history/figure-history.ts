import { History } from "../../kit/history.ts";
import type { Draft, Drafts } from "../../kit/index.ts";
import type { Choices } from "../settings/choices.ts";
import { Results } from "./results.ts";

/** All that the reader has made of a figure at one moment. */
export interface Entry extends Choices {
  /** By the id of their box. */
  drafts: Readonly<Record<string, Draft>>;
  results: Results;
}

export const freshEntry = (): Entry => ({
  changes: {},
  savedView: null,
  slipsForgiven: false,
  drafts: {},
  results: new Results(),
});

export function omit<Value>(record: Readonly<Record<string, Value>>, ...keys: string[]): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}

/** The one history of a figure. */
export class FigureHistory extends History<Entry> {
  /** `typed` is called when a draft has changed. */
  constructor(private readonly typed: () => void) {
    super(freshEntry());
  }

  /** Records a step of this `kind`, or with null amends the present entry. */
  change(parts: Partial<Entry>, kind?: unknown): void {
    const entry = { ...this.present, ...parts };
    if (kind === null) this.present = entry;
    else this.record(entry, kind);
  }

  readonly drafts: Drafts = {
    get: (id, over) => {
      const { drafts } = this.present;
      const draft = drafts[id];
      if (!draft || over === undefined || draft.over === over) return draft;
      this.change({ drafts: omit(drafts, id) }, null);
      return undefined;
    },
    set: (id, draft, kind = null) => {
      const { drafts } = this.present;
      if (!draft && !drafts[id]) return;
      this.change({ drafts: draft ? { ...drafts, [id]: draft } : omit(drafts, id) }, kind);
      this.typed();
    },
  };
}
