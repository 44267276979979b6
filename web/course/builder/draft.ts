import { type Direction, History } from "../../kit/history.ts";
import { type Assignment, figuresOf, type Item, kindOf, questionsOf } from "../format/assignment.ts";

/** The number is the version of what is stored. */
const KEY = "normlab-draft-1";

export const emptyAssignment = (): Assignment => ({ name: "", items: [] });

function stored(): Assignment {
  try {
    const draft: Assignment = JSON.parse(localStorage.getItem(KEY) ?? "");
    return draft.items.every(kindOf) ? draft : emptyAssignment();
  } catch {
    return emptyAssignment();
  }
}

/** An assignment that is being written, and so may be wrong in any way. It outlasts a reload. */
export class Draft {
  assignment = stored();
  /** False where the browser would not keep it. */
  isKept = true;
  /** As JSON, since the editors change the assignment in place. */
  readonly #history = new History(JSON.stringify(this.assignment));

  constructor(private readonly changed: () => void) {
    // Or this tab would overwrite what was written in another.
    addEventListener("storage", ({ key }) => key === KEY && this.#follow(stored()));
  }

  get isEmpty(): boolean {
    return !this.assignment.name.trim() && this.assignment.items.length === 0;
  }

  can(direction: Direction): boolean {
    return this.#history.can(direction);
  }

  /** Quick edits to one `field` are undone together. */
  edit(change: (assignment: Assignment) => unknown, field?: unknown): void {
    change(this.assignment);
    this.#history.record(JSON.stringify(this.assignment), field);
    this.#keep();
  }

  replace(assignment: Assignment): void {
    this.edit(() => {
      this.assignment = structuredClone(assignment);
    });
  }

  move(direction: Direction): void {
    this.#history.move(direction);
    this.assignment = JSON.parse(this.#history.present);
    this.#keep();
  }

  add(item: Item): void {
    this.edit(({ items }) => items.push(item));
  }

  /** The first of a, b, c and so on that no question has. */
  freeId(): string {
    const taken = questionsOf(this.assignment).map(({ id }) => id);
    return [..."abcdefghijklmnopqrstuvwxyz"].find((id) => !taken.includes(id)) ?? firstFree("q", taken);
  }

  /** A name like `wanted` that no figure or varied value has. */
  freeName(wanted: string): string {
    const taken = [
      ...Object.keys(this.assignment.vary ?? {}),
      ...figuresOf(this.assignment).map(({ figure }) => figure),
    ];
    return firstFree(wanted.replaceAll("-", "_"), taken);
  }

  #follow(assignment: Assignment): void {
    this.#history.record(JSON.stringify(assignment));
    this.assignment = assignment;
    this.changed();
  }

  #keep(): void {
    try {
      localStorage.setItem(KEY, this.#history.present);
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
    this.changed();
  }
}

function firstFree(stem: string, taken: readonly string[], count = 1): string {
  const name = count > 1 ? `${stem}${count}` : stem;
  return taken.includes(name) ? firstFree(stem, taken, count + 1) : name;
}
