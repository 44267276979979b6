import { formatList, sentences } from "../../kit/charts/format.ts";
import { asError } from "../../kit/errors.ts";
import { packAnswers, type SavedAnswers, unpackAnswers } from "../format/saved-answers.ts";
import type { Shelf } from "./store.ts";

/** A shelf's answers, or why they cannot be read. */
function read(shelf: Shelf): SavedAnswers | string {
  try {
    return unpackAnswers(shelf.load());
  } catch (error) {
    return asError(error).message;
  }
}

/** One student's answers, on a main shelf and a spare. Of each answer, the latest copy on either counts. */
export class KeptAnswers {
  /** Why an answer may not be there at the next visit, or "". */
  warning = "";
  /** The main shelf holds something that cannot be read, which is left as it is until `overwrite`. */
  isBlocked = false;
  readonly #answers = new Map<string, { text: string; time: number }>();

  constructor(private readonly shelves: readonly Shelf[]) {}

  textOf(id: string): string {
    return this.#answers.get(id)?.text ?? "";
  }

  /** Takes in what other visits and tabs have saved. With `mends`, it gives the main shelf what that has missed. */
  load(mends = false): void {
    const copies = this.shelves.map(read);
    for (const copy of copies)
      for (const [id, saved] of typeof copy === "string" ? [] : copy)
        if (saved.time > (this.#answers.get(id)?.time ?? Number.NEGATIVE_INFINITY)) this.#answers.set(id, saved);
    const [main] = copies;
    const isBehind =
      typeof main === "string" || [...this.#answers].some(([id, { text }]) => main?.get(id)?.text !== text);
    if (mends && isBehind) this.#save();
  }

  set(id: string, text: string): void {
    // Another device's clock may be ahead of this one's.
    this.#answers.set(id, { text, time: Math.max(Date.now(), (this.#answers.get(id)?.time ?? 0) + 1) });
    this.#save();
  }

  overwrite(): void {
    this.#saveOn(this.shelves[0], new Map());
    this.#save();
  }

  /** Returns the ids of the answers that had no room, or null if nothing was saved. */
  #saveOn(shelf: Shelf | undefined, earlier = shelf && read(shelf)): string[] | null {
    if (!shelf || typeof earlier === "string") return null;
    const { packed, cutShort } = packAnswers(this.#answers, shelf.capacity, earlier);
    try {
      shelf.save(packed);
      return cutShort;
    } catch {
      return null;
    }
  }

  #save(): void {
    const [main, spare] = this.shelves;
    if (!main) return;
    const earlier = read(main);
    const cutShort = this.#saveOn(main, earlier);
    const isSpared = (main.isRemote || cutShort === null) && this.#saveOn(spare) !== null;
    this.isBlocked = typeof earlier === "string";
    this.warning = sentences(
      typeof earlier === "string" && `${earlier} They are left as they are.`,
      this.isBlocked && isSpared && "What you type now is kept apart, in this browser.",
      cutShort === null &&
        !isSpared &&
        "Your answers cannot be saved here. Hand them in before you close or reload this page.",
      !!cutShort?.length && `The platform has no room to save ${formatList(cutShort)} whole, and keeps a shorter copy.`,
      !!cutShort?.length &&
        `${isSpared ? "This browser keeps all of it. " : ""}Shorten it, or hand in “Save as a file” as well.`,
    );
  }
}
