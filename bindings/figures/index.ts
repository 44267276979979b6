// The public face of `normlab/figures`: any figure's link, computed in Node.

import { NormlabError } from "normlab";
import { MODEL_KEYS } from "../../web/kit/checkpoints/options.ts";
import { NO_MODEL, OWN_FILES } from "../../web/kit/checkpoints/source.ts";
import { applies, kebabCase, type Option, rejectText } from "../../web/kit/index.ts";
import { plainTable } from "../../web/kit/numbers-shown.ts";
import { computeOn } from "../../web/widget/links.ts";
import { inReadersWords } from "../../web/widget/refusals.ts";
import { readQuery } from "../../web/widget/settings/link.ts";
import { pastedQuery } from "../../web/widget/settings/pasted-link.ts";
import { type Schema, spellOut } from "../../web/widget/settings/settings.ts";
import { jsonFile } from "../../web/widget/share/saved.ts";
import { csvFile } from "../../web/widget/share/texts.ts";
import { labFor } from "../../web/workers/engines.ts";
import type { Threads } from "../../web/workers/work.ts";
import { draw } from "./drawing.ts";
import { oneThread, readLink } from "./headless.ts";
import { withThreads } from "./threads.ts";

export interface RunLinkOptions {
  /** Called with the share that is done, from 0 to 1. A figure that is quick may never call it. */
  onProgress?(fraction: number): void;
  /** Rejects the run with the signal's reason, at its next step or seed. */
  signal?: AbortSignal;
  /** The files of a model that a link cannot hold, by its option: `{ "model-a": [config, weights, tokenizer] }`. */
  files?: Readonly<Record<string, readonly File[]>>;
  /** Takes the place of the link's text. */
  text?: string;
  /** The cores to use, if the work is long enough to share: 1 unless given. */
  jobs?: number;
}

export interface ComputedFigure {
  view: string;
  /** Every option as it would stand in a link. */
  settings: Record<string, string>;
  engine: "simd" | "relaxed-simd";
  /** As the element's `result`. */
  result: unknown;
  /** What the figure concludes from the result. */
  caption: string;
  /** The data table. Null is a cell that does not apply. */
  table(): { columns: string[]; rows: (string | number | null)[][] };
  /** The text of the file that the menu's "JSON" saves. */
  json(): string;
  /** The text of the file that the menu's "CSV" saves. */
  csv(): string;
  /** The text of the file that the menu's "SVG" saves, in the light theme. */
  svg(): Promise<string>;
}

/** Workers take a moment to start, so shorter work than this is done without them. */
const SHARED_FROM_SECONDS = 1;

/** A link's + is a space, so a typed program loses its sums. */
function withPlusHint(error: Error, query: string): Error {
  const lacksOperator = /, column \d+: expected /.test(error.message);
  if (!(error instanceof NormlabError) || !lacksOperator || !/\{[^}]*\+/.test(query)) return error;
  const message = `${error.message} In a link, "+" stands for a space: write a plus as %2B.`;
  return new NormlabError(error.code, message, { ...error.details, cause: error });
}

function filesByKey({ keys, name: view }: Schema, files: NonNullable<RunLinkOptions["files"]>) {
  const keyOf = (name: string) =>
    MODEL_KEYS.find((key) => key === keys.get(name)) ?? rejectText("files", `for a model of the ${view} view`, name);
  return Object.fromEntries(Object.entries(files).map(([name, given]) => [keyOf(name), given]));
}

/** Where the link or the files name one model, and nothing speaks of the other, that is left out. */
function modelsNamed(query: string, files: Record<string, unknown>) {
  const { parameters } = readQuery(query);
  const isNamed = (key: string) => key in files || (parameters.get(kebabCase(key)) ?? NO_MODEL) !== NO_MODEL;
  // A model's options all end as its own does: "model-b", "revision-b", "placement-b".
  const isMentioned = (key: string) => [...parameters.keys()].some((name) => name.endsWith(kebabCase(key).slice(-2)));
  const modelOf = (key: string) =>
    key in files ? OWN_FILES : MODEL_KEYS.some(isNamed) && !isMentioned(key) && NO_MODEL;
  return Object.fromEntries(MODEL_KEYS.map((key) => [key, modelOf(key)]).filter(([, model]) => model));
}

/**
 * Computes a figure to its end, as if every button had been pressed. `link` is a whole address, `embed.html?…` or the
 * query alone. Whatever the figure would refuse rejects with a NormlabError.
 */
export async function runLink(link: string | URL, options: RunLinkOptions = {}): Promise<ComputedFigure> {
  if (typeof link !== "string" && !(link instanceof URL))
    throw new NormlabError("invalid-argument", "runLink: link must be a string or a URL");
  const { onProgress, signal, text, jobs = 1 } = options;
  if (!Number.isInteger(jobs) || jobs < 1) rejectText("runLink: jobs", "a positive integer", String(jobs));
  if (text !== undefined && typeof text !== "string") rejectText("runLink: text", "a string", String(text));
  const query = pastedQuery(String(link));
  const { schema, settings: linked } = readLink(await labFor(false), query, text === undefined ? {} : { text });
  if (text !== undefined && !applies(schema.options.text as Option<unknown>, linked))
    throw new NormlabError("invalid-argument", `the ${schema.name} view reads no text at these settings`);
  const files = filesByKey(schema, options.files ?? {});
  const settings = { ...linked, ...modelsNamed(query, files) };
  const progress = (fraction: number | null) => fraction === null || onProgress?.(fraction);
  try {
    const lab = await labFor(settings.exact);
    // It refuses at once what would fail for memory halfway.
    const seconds = schema.view.cost(settings, lab);
    // Files that Node reads as they are needed cannot go to a worker.
    const needsNoWorkers = seconds < SHARED_FROM_SECONDS || Object.keys(files).length > 0;
    const compute = (threads: Threads) => computeOn(threads, lab, { schema, settings }, { signal, progress, files });
    const computed = await (needsNoWorkers ? compute(oneThread(lab, jobs)) : withThreads(lab, jobs, compute));
    const { engine, result, figure } = computed;
    return {
      view: schema.name,
      settings: spellOut(schema, settings),
      engine,
      result,
      caption: figure.caption,
      table: () => plainTable(figure.table()),
      json: () => jsonFile(computed),
      csv: () => csvFile(computed),
      svg: async () => (await draw(computed, ["whole"])).join(),
    };
  } catch (error) {
    throw signal?.aborted ? signal.reason : withPlusHint(inReadersWords(error, { schema, settings }), query);
  }
}
