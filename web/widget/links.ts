// From a link to its result with no element: for the command in Node, and for the course's pages in a browser.
import { type Lab, NormlabError } from "normlab";
import { setPresets } from "../kit/charts/index.ts";
import { applies, type Computation, quoteText } from "../kit/index.ts";
import { createWork, type Threads } from "../workers/work.ts";
import { inReadersWords } from "./refusals.ts";
import { readQuery } from "./settings/link.ts";
import { pastedQuery } from "./settings/pasted-link.ts";
import { readSettings, schemaOf, spellOut } from "./settings/settings.ts";
import type { ComputedFigure } from "./share/computed-figure.ts";

type Texts = Readonly<Record<string, string>>;

/** The view and the settings of a link's query, under any `changes`. Anything that the widget would refuse throws. */
export function readLink(lab: Lab, query: string, changes: Texts = {}) {
  setPresets(lab.catalogue());
  const link = readQuery(query);
  const schema = schemaOf(link.parameters.get("view"), link.parameters.get("v"));
  const unknown = Object.keys(changes)
    .filter((name) => !schema.keys.has(name))
    .map((name) => new NormlabError("invalid-argument", `unknown option ${quoteText(name, [...schema.keys.keys()])}`));
  const { values, problems } = readSettings(schema, (name) => changes[name] ?? link.parameters.get(name));
  const all = [...link.problems, ...unknown, ...problems.values()];
  if (all[0]) throw new NormlabError(all[0].code, all.map(({ message }) => message).join("\n"));
  return { schema, settings: values };
}

export type ComputeOptions = Partial<Pick<Computation<unknown>, "signal" | "progress" | "files">>;

/** Computes a figure to its end, as if every button had been pressed. */
export async function computeOn(
  threads: Threads,
  lab: Lab,
  { schema, settings }: Pick<ComputedFigure, "schema" | "settings">,
  { signal = new AbortController().signal, progress = () => {}, files }: ComputeOptions = {},
): Promise<ComputedFigure> {
  const work = createWork(threads, signal, () => settings.exact);
  const result = await schema.view.compute(settings, { lab, work, signal, progress, files });
  const figure = schema.view.present(result, settings, () => {});
  return { schema, settings, engine: lab.build, result, figure, complete: true };
}

export interface LinkedFigure {
  view: string;
  title: string;
  /** Every option, by its attribute's name. */
  settings: Texts;
  /** Those of the view's own options that apply. */
  options: { name: string; label: string }[];
  /** Estimated, for one core. */
  seconds: number;
  compute(signal?: AbortSignal): Promise<Pick<ComputedFigure, "result" | "figure">>;
}

export interface ExactLinks {
  /** How many figures are worth computing at once. */
  cores: number;
  /** Takes a link as people paste it, and throws for what the figure would refuse. */
  read(link: string, changes?: Texts): LinkedFigure;
}

/** `lab` must be the exact engine. */
export function exactLinks(threads: Threads, lab: Lab): ExactLinks {
  function read(link: string, changes?: Texts): LinkedFigure {
    const figure = readLink(lab, pastedQuery(link), { ...changes, exact: "true" });
    const { schema, settings } = figure;
    const refuse = (error: unknown): never => {
      throw inReadersWords(error, figure);
    };
    const options = [...schema.keys].flatMap(([name, key]) => {
      const option = schema.view.options[key];
      return option && applies(option, settings) ? { name, label: option.label } : [];
    });
    try {
      return {
        view: schema.name,
        title: schema.view.title,
        settings: spellOut(schema, settings),
        options,
        seconds: schema.view.cost(settings, lab),
        compute: (signal) => computeOn(threads, lab, figure, { signal }).catch(refuse),
      };
    } catch (error) {
      return refuse(error);
    }
  }
  return { cores: threads.cores, read };
}
