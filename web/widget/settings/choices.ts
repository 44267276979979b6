// One element's settings: its attributes, under the changes of a script, a saved figure or the reader.
import { NormlabError } from "normlab";
import { kebabCase, quoteText } from "../../kit/index.ts";
import { misspeltAttributes } from "./attributes.ts";
import { readSettings, type Schema, schemaOf, type Values } from "./settings.ts";

/** More would bury the first. */
const MAX_PROBLEMS_SHOWN = 5;

export type Texts = Readonly<Record<string, string>>;

export interface Choices {
  /** As text, by attribute. Deleting one gives the attribute the last word again. */
  changes: Texts;
  /** Where the element has no `view` attribute, that of the saved figure. */
  savedView: string | null;
  /** Whether to go on in spite of misspelt attributes and a damaged link. */
  slipsForgiven: boolean;
}

/** Throws if the view or the version is unknown. */
export function schemaFor(element: Element, { savedView }: Pick<Choices, "savedView">): Schema {
  return schemaOf(element.getAttribute("view") ?? savedView, element.getAttribute("v"));
}

export function readUnder(element: Element, schema: Schema, changes: Texts) {
  return readSettings(schema, (name) => changes[name] ?? element.getAttribute(name));
}

export function readChoices(element: HTMLElement, choices: Choices, linkProblems: readonly NormlabError[]) {
  const schema = schemaFor(element, choices);
  const { values, problems } = readUnder(element, schema, choices.changes);
  const slips = choices.slipsForgiven ? [] : [...linkProblems, ...misspeltAttributes(element, schema)];
  const unknown = Object.keys(choices.changes)
    .filter((name) => !schema.keys.has(name))
    .map((name) => new NormlabError("invalid-argument", `unknown option ${quoteText(name, [...schema.keys.keys()])}`));
  const all = [...slips, ...unknown, ...problems.values()].slice(0, MAX_PROBLEMS_SHOWN);
  const message = all.map((problem) => problem.message).join("\n");
  return { schema, values, problem: all[0] ? new NormlabError(all[0].code, message) : null };
}

/** Values by their options' keys, as texts by their attributes' names. */
export function textsOf({ options }: Schema, values: Partial<Values>): Texts {
  const given = Object.entries(options).filter(([key]) => key in values);
  return Object.fromEntries(given.map(([key, option]) => [kebabCase(key), option.format(values[key])]));
}

/** Goes on with whatever could be read, and defaults for the rest. */
export function forgiven(element: Element, choices: Choices): Partial<Choices> {
  const schema = schemaFor(element, choices);
  const known = Object.entries(choices.changes).filter(([name]) => schema.keys.has(name));
  const unread = [...readUnder(element, schema, choices.changes).problems.keys()];
  const defaults = textsOf(schema, Object.fromEntries(unread.map((key) => [key, schema.options[key]?.default])));
  return { changes: { ...Object.fromEntries(known), ...defaults }, slipsForgiven: true };
}
