import { NormlabError } from "normlab";
import {
  applies,
  isPrimary,
  kebabCase,
  type Option,
  type OptionTable,
  rejectText,
  type View,
} from "../../kit/index.ts";
import { DEFAULT_VIEW, views } from "../views.ts";
import { type CommonSettings, commonOptions, MORE } from "./common.ts";

/** Of links and snippets. It goes up only if an existing option must change its meaning. */
export const FORMAT_VERSION = "1";

export type Values = Readonly<Record<string, unknown>> & CommonSettings;

/** A view with its own options and the common ones. */
export interface Schema {
  name: string;
  view: View;
  options: OptionTable;
  /** The key of each attribute or URL parameter. */
  keys: ReadonlyMap<string, string>;
}

export const schemas: ReadonlyMap<string, Schema> = new Map(
  [...views].map(([name, view]) => {
    const options = { ...view.options, ...commonOptions(view.options) };
    return [name, { name, view, options, keys: new Map(Object.keys(options).map((key) => [kebabCase(key), key])) }];
  }),
);

export function schemaOf(view: string | null | undefined, version?: string | null): Schema {
  if (typeof version === "string" && version !== FORMAT_VERSION)
    rejectText("v", `${FORMAT_VERSION} (a later format needs a later normlab)`, version);
  const names = [...schemas.keys()];
  return schemas.get(view ?? DEFAULT_VIEW) ?? rejectText("view", `one of ${names.join(", ")}`, view ?? "", names);
}

export function axisProblem({ yMin, yMax }: CommonSettings): NormlabError | null {
  if (yMin === null || yMax === null || yMin < yMax) return null;
  return new NormlabError("invalid-argument", `y-max (${yMax}) must be above y-min (${yMin})`);
}

/** An option that could not be read has its default among the `values`, and its key among the `problems`. */
export function readSettings({ options }: Schema, textOf: (name: string) => string | null | undefined) {
  const problems = new Map<string, NormlabError>();
  const read = (key: string, option: Option<unknown>) => {
    const text = textOf(kebabCase(key));
    try {
      return typeof text === "string" ? option.parse(text, kebabCase(key)) : option.default;
    } catch (error) {
      if (!(error instanceof NormlabError)) throw error;
      problems.set(key, error);
      return option.default;
    }
  };
  const given = Object.fromEntries(Object.entries(options).map(([key, option]) => [key, read(key, option)]));
  for (const [key, { defaultFor }] of Object.entries(options))
    if (defaultFor && typeof textOf(kebabCase(key)) !== "string") given[key] = defaultFor(given) ?? given[key];
  const values = given as Values;
  const crossed = axisProblem(values);
  if (crossed) problems.set("yMax", crossed);
  return { values, problems };
}

/** Every option as text, under its attribute's name, so that a later change of defaults cannot alter a figure. */
export function spellOut({ options }: Schema, values: Values): Record<string, string> {
  return Object.fromEntries(
    Object.entries(options).map(([key, option]) => [kebabCase(key), option.format(values[key])]),
  );
}

export function isUsed({ view, options }: Schema, key: string, values: Values): boolean {
  return view.uses?.(key, values) ?? applies(options[key] as Option<unknown>, values);
}

/** The options whose controls the figure shows, at once or behind "More". */
export function controlsOf({ view }: Schema, values: Values) {
  const { controls } = values;
  const usable = Object.entries(view.options).filter(
    ([, option]) => option.control && !option.forAuthor && applies(option, values),
  );
  const inSight = controls
    ? controls.flatMap((listed) => usable.filter(([key]) => key === listed))
    : usable.filter(([, option]) => isPrimary(option, values));
  const offersMore = controls?.includes(MORE) ?? true;
  return { inSight, more: offersMore ? usable.filter((entry) => !inSight.includes(entry)) : [] };
}

/** The view's settings that apply, as short `[name, text]` pairs for people to read. */
export function briefSettings(schema: Schema, values: Values): [string, string][] {
  return Object.entries(schema.view.options)
    .filter(([key, option]) => applies(option, values) || isUsed(schema, key, values))
    .map(([key, option]): [string, string] => {
      const text = (option.brief ?? option.format)(values[key]).replace(/\s+/g, " ");
      return [kebabCase(key), text.length > 200 ? `${text.slice(0, 200)}…` : text];
    })
    .filter(([, text]) => text !== "");
}

/** Whether going from one set of values to the other calls for a new computation. */
export function needsComputing(schema: Schema, before: Values, after: Values): boolean {
  const changed = ([key, option]: [string, Option<unknown>]) =>
    !option.redrawOnly &&
    option.format(before[key]) !== option.format(after[key]) &&
    (isUsed(schema, key, before) || isUsed(schema, key, after));
  return before.exact !== after.exact || Object.entries(schema.view.options).some(changed);
}
