// The part of a figure's history that outlasts a reload: the reader's settings and typed text.
import crc32 from "crc-32";
import * as v from "valibot";
import { OBSERVED_ATTRIBUTES } from "../settings/attributes.ts";
import { draftsShape } from "../share/saved.ts";
import type { Entry, FigureHistory } from "./figure-history.ts";
import { tabSlot } from "./tab-storage.ts";

const storedShape = v.object({
  changes: v.record(v.string(), v.string()),
  savedView: v.nullable(v.string()),
  slipsForgiven: v.boolean(),
  drafts: draftsShape,
});

/**
 * Brings back what the reader had before a reload, as a step that can be undone. Returns a function that stores the
 * present entry. A figure that its page now writes differently starts afresh.
 */
export function outlastReload(element: Element, history: FigureHistory): () => void {
  const written = JSON.stringify([OBSERVED_ATTRIBUTES.map((name) => element.getAttribute(name)), element.textContent]);
  const slot = tabSlot(element, String(crc32.str(written)));
  const start = history.present;
  const { success, output } = v.safeParse(storedShape, slot.stored);
  if (success) history.change({ ...output, changes: { ...start.changes, ...output.changes } });

  let stored: Entry | undefined;
  return () => {
    if (stored === history.present) return;
    stored = history.present;
    const { savedView, slipsForgiven, drafts } = stored;
    // What the page's script or saved figure sets at the start, it will set again.
    const changes = Object.entries(stored.changes).filter(([name, text]) => text !== start.changes[name]);
    const isUntouched = changes.length === 0 && JSON.stringify(drafts) === JSON.stringify(start.drafts);
    slot.store(isUntouched ? undefined : { changes: Object.fromEntries(changes), savedView, slipsForgiven, drafts });
  };
}
