// The one description of a view's result. Its type is inferred from it, and a saved result is checked against it.

import * as v from "valibot";
import type { Operation, Schematic } from "./circuit/schematic.ts";

export { array as list, boolean, type InferOutput as TypeOf, nullable, optional, picklist as oneOf } from "valibot";

/** Further fields are kept, since they are part of the public result, but no figure can read them. */
export const object = v.looseObject as unknown as typeof v.object;

/**
 * For a type that the module or the kit describes, of which a figure reads these `fields`: `partOf<Monitor>()({ … })`.
 * It compiles only if every value of that type passes.
 */
export const partOf =
  <Type>() =>
  <Fields extends v.ObjectEntries>(
    fields: Fields & (Type extends v.InferOutput<v.ObjectSchema<Fields, undefined>> ? unknown : never),
  ) =>
    v.looseObject(fields) as unknown as v.GenericSchema<unknown, Type>;

export const number = v.union([v.number(), v.nan()]);
export const numbers = v.array(number);
/** A file writes "NaN" for that number, so a text that happens to read the same is turned back here. */
export const text = v.pipe(v.union([v.string(), number]), v.transform(String));

export const byName = <Shape extends v.GenericSchema>(shape: Shape) => v.record(v.string(), shape);

/** Several fields of one shape, to spread into an `object`. */
export function each<Shape, Field extends string>(shape: Shape, ...fields: Field[]) {
  return Object.fromEntries(fields.map((field) => [field, shape])) as Record<Field, Shape>;
}

export const wiring = v.strictObject({
  ...each(v.boolean(), "inputNorm", "branchNorm", "sumNorm"),
  ...each(number, "skipScale", "branchScale", "inputScale", "branchInitGain"),
  learnedScale: v.picklist(["none", "block", "channel"]),
});
export const placement = v.union([
  v.string(),
  v.partial(wiring),
  v.strictObject({ program: v.string(), name: v.optional(text) }),
]);
export const overflow = { overflowLayer: v.nullable(number) };
export const guess = object({ ...each(number, "id", "probability"), label: text });
export const verdict = v.picklist(["learning", "stalled", "diverged"]);

/** Files of release 38349db give an operation no class and no label. These are its verbs, but for the curves. */
const RELEASED_VERBS = new Map([
  ["input", ["input", "Input"]],
  ["norm", ["norm", "Norm"]],
  ["attention", ["sublayer", "Attention"]],
  ["ffn", ["sublayer", "Feed-forward"]],
  ["linear", ["matrix", "Linear"]],
  ["learned", ["numbers", "Learned"]],
  ["detach", ["detach", "Detach"]],
  ["sum", ["sum", "Sum"]],
  ["product", ["scale", "Product"]],
  ["scale", ["scale", "Scale"]],
]);

/** An operation of a circuit, or a junction of the highway, with these further fields. */
export const operationWith = <Type>(fields: v.ObjectEntries) =>
  v.pipe(
    v.looseObject({ ...fields, verb: text, inputs: numbers, ...each(v.optional(text), "class", "label") }),
    v.transform((operation) => {
      const [kind, label] = RELEASED_VERBS.get(operation.verb) ?? ["curve", operation.verb];
      return { class: kind, label, ...operation };
    }),
  ) as unknown as v.GenericSchema<unknown, Type>;

const operation = operationWith<Operation>({
  ...each(text, "shape", "tap"),
  ...each(number, "factor", "offset", "line", "column"),
  inside: v.optional(v.array(text)),
});
export const schematic = partOf<Schematic>()({
  operations: v.array(operation),
  ...each(numbers, "stageEnds", "boundaries"),
  output: number,
});
