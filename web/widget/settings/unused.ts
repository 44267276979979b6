// Options that have been set, and have no effect on the figure.
import { formatList } from "../../kit/charts/index.ts";
import { meets, type Option } from "../../kit/index.ts";
import { isUsed, type Schema, type Values } from "./settings.ts";

/** The settings that keep an option out of use, as in `“Optimiser” is “Adam”`. */
function obstacles({ options }: Schema, { when = {} }: Option<unknown>, values: Values): string[] {
  const conditions = [when].flat().flatMap(Object.entries);
  const unmet = conditions.filter(([key, wanted]) => !meets(values[key], wanted));
  return [...new Map(unmet)].map(([key, wanted]) => {
    const { label, format, choices } = options[key] as Option<unknown> & { choices?: Record<string, string> };
    return wanted === ""
      ? `“${label}” is given`
      : `“${label}” is “${choices?.[format(values[key])] ?? format(values[key])}”`;
  });
}

/** `written` are the settings of the attributes alone. What their author set for another mode is no mistake. */
export function unusedNotes(schema: Schema, values: Values, written: Values): string[] {
  const byReason = new Map<string, string[]>();
  for (const [key, option] of Object.entries(schema.view.options)) {
    if (option.redrawOnly || isUsed(schema, key, values)) continue;
    const text = option.format(values[key]);
    const isDefault = text === option.format(option.defaultFor?.(values) ?? option.default);
    if (isDefault || (text === option.format(written[key]) && isUsed(schema, key, written))) continue;
    const reasons = obstacles(schema, option, values);
    const reason = reasons.length > 0 ? `while ${formatList(reasons)}` : "at these settings";
    byReason.set(reason, [...(byReason.get(reason) ?? []), `“${option.label}”`]);
  }
  const notes = [...byReason].map(
    ([reason, labels]) => `${formatList(labels)} ${labels.length > 1 ? "have" : "has"} no effect ${reason}.`,
  );
  return [...notes, ...(schema.view.unusedNotes?.(values) ?? [])];
}
