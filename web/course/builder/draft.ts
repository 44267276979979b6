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
  readonly #past: string[] = [];
  #lastField: unknown;

  constructor(private readonly changed: () => void) {
    // Or this tab would overwrite what was written in another.
    addEventListener("storage", ({ key }) => key === KEY && this.#follow(stored()));
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  /** Edits in a row to one `field` are undone together. */
  edit(change: (assignment: Assignment) => unknown, field?: unknown): void {
    if (!field || field !== this.#lastField) this.#past.push(JSON.stringify(this.assignment));
    this.#lastField = field;
    change(this.assignment);
    this.#keep();
  }

  replace(assignment: Assignment): void {
    this.edit(() => {
      this.assignment = structuredClone(assignment);
    });
  }

  undo(): void {
    this.assignment = JSON.parse(this.#past.pop() ?? JSON.stringify(this.assignment));
    this.#lastField = undefined;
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
    this.#past.push(JSON.stringify(this.assignment));
    this.assignment = assignment;
    this.changed();
  }

  #keep(): void {
    try {
      localStorage.setItem(KEY, JSON.stringify(this.assignment));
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
