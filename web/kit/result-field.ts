// A figure's numbers, each with the field of the result that it was read from. The builder of assignments makes a
// question of that, so it must lead to the same cell or mark for every seed.

/** Where a number stands, in the figure's own words: "Layer" 3. */
export interface Place {
  name: string;
  at: string | number;
  /** The formula counts from the end, and so follows a depth or a number of steps that differs by student. */
  isLast?: boolean;
  /** The option that fixes this place, where the figure has chosen it from the result. */
  option?: string;
}

/** The name that stands for the result in a field's formula. */
export const RESULT = "result";

type Entry<List> = List extends ArrayLike<infer Item> ? Item : never;
export type WithField<Item> = Item & { field: Field<Item> };

export class Field<Value = unknown> {
  constructor(
    /** Undefined where the result has no such field. */
    readonly value: Value | undefined,
    /** As an assignment's answer has it: "result.runs[0].magnitudes[-1]". With "" nobody can ask for the value. */
    readonly formula: string,
    readonly place: readonly Place[] = [],
  ) {}

  at<Key extends keyof Value>(key: Key): Field<NonNullable<Value[Key]>> {
    const step = typeof key === "number" ? `[${key}]` : `.${String(key)}`;
    return new Field(this.value?.[key] ?? undefined, this.formula + step, this.place);
  }

  last(): Field<Entry<Value>> {
    const list = (this.value ?? []) as ArrayLike<Entry<Value>>;
    return new Field(list[list.length - 1], `${this.formula}[-1]`, this.place);
  }

  /** Says where the field stands, where `along` and `atStep` have not. */
  placed(...place: Place[]): Field<Value> {
    return new Field(this.value, this.formula, [...this.place, ...place]);
  }

  /** An entry of a list that runs along the axis `name`, on which it stands `at`. */
  along(name: string, index: number, at = index): Field<Entry<Value>> {
    const list = (this.value ?? []) as ArrayLike<Entry<Value>>;
    const isLast = index > 0 && index === list.length - 1;
    return new Field(list[index], `${this.formula}[${isLast ? -1 : index}]`, [...this.place, { name, at, isLast }]);
  }

  /** The entry whose `key` is `wanted`, in a list whose order or spacing is not the same for everyone. */
  where(key: keyof Entry<Value> & string, wanted: number): Field<Entry<Value>> {
    const entry = ((this.value ?? []) as Entry<Value>[]).find((each) => each[key] === wanted);
    return new Field(entry, `${this.formula}[${key} == ${wanted}]`, this.place);
  }

  /** Of records that each have a `step`, the one of this step. */
  atStep(step: number): Field<Entry<Value>> {
    const records = (this.value ?? []) as { step: number }[];
    return records.length > 1 && records.at(-1)?.step === step
      ? this.along("Step", records.length - 1, step)
      : this.where("step" as keyof Entry<Value> & string, step).placed({ name: "Step", at: step });
  }

  /** A list's entries, each with its own field. */
  entries(): WithField<Entry<Value>>[] {
    return ((this.value ?? []) as Entry<Value>[]).map((entry, index) => ({
      ...(entry as Entry<Value> & object),
      field: new Field(entry, `${this.formula}[${index}]`, this.place),
    }));
  }
}

export const fieldOf = <Result>(result: Result) => new Field(result, RESULT);

/** A value that a figure has worked out with one of the formulas' functions. */
export function worked(value: number, name: "sum" | "length", ...fields: Field[]): Field<number> {
  return new Field(value, `${name}(${fields.map(({ formula }) => formula).join(", ")})`, fields[0]?.place);
}

/** A value that differs by seed or by device, and that no formula gives: a verdict, a rank or a time. */
export const unasked = <Value>(value: Value | null | undefined) => new Field(value ?? undefined, "");
