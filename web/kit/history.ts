/** Changes of one kind that follow each other this closely are undone together. */
const TOGETHER_MS = 800;
const MAX_STEPS = 500;

export type Direction = "undo" | "redo";

/** The entries that Undo and Redo move between. */
export class History<Entry> {
  #past: Entry[] = [];
  #future: Entry[] = [];
  #last: { kind: unknown; time: number } | null = null;

  /** Setting `present` amends it, and adds no step. */
  constructor(public present: Entry) {}

  can(direction: Direction): boolean {
    return (direction === "undo" ? this.#past : this.#future).length > 0;
  }

  /** A change with no `kind` is always a step of its own. */
  record(entry: Entry, kind?: unknown, time = performance.now()): void {
    const last = this.#last;
    const goesOn = kind !== undefined && kind === last?.kind && time - last.time < TOGETHER_MS;
    if (!goesOn) this.#past = [...this.#past.slice(1 - MAX_STEPS), this.present];
    this.present = entry;
    this.#future = [];
    this.#last = { kind, time };
  }

  /** Forgets every step. */
  restart(entry: Entry): void {
    [this.present, this.#past, this.#future, this.#last] = [entry, [], [], null];
  }

  move(direction: Direction): void {
    if (!this.can(direction)) return;
    const [from, to] = direction === "undo" ? [this.#past, this.#future] : [this.#future, this.#past];
    to.push(this.present);
    this.present = from.pop() as Entry;
    this.#last = null;
  }
}
