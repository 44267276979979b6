// The module's refusals name a function and its options. A reader knows only the controls.
import { limits, NormlabError } from "normlab";
import { formatCount, formatList, sentences } from "../kit/charts/index.ts";
import { applies, asError, kebabCase, problemText } from "../kit/index.ts";
import { controlsOf, type Schema, type Values } from "./settings/settings.ts";

/** The options that may stand for one of the module's names, where they have another. The first that applies does. */
const OPTIONS_FOR = new Map([
  ["layers", ["layers", "depths"]],
  ["width", ["width", "input"]],
  ["tokens", ["tokens", "input", "context"]],
  ["hidden", ["ffnWidth"]],
  ["learningRates", ["rates"]],
  ["values", ["depths", "warmups", "initGains"]],
  ["initStd", ["std"]],
  ["placement", ["placements", "design", "runs"]],
]);

/** A view at its settings. */
interface Figure {
  schema: Schema;
  settings: Values;
}

function optionFor(name: string, { schema: { view }, settings }: Figure) {
  return (OPTIONS_FOR.get(name) ?? [name]).flatMap((key) => {
    const option = Object.hasOwn(view.options, key) && view.options[key];
    return option && applies(option, settings) ? { key, label: `“${option.label}”` } : [];
  })[0];
}

/** It asks the reader to change only what this figure lets them. */
function advice(blame: readonly string[], figure: Figure): string {
  const options = blame.flatMap((name) => optionFor(name, figure) ?? []);
  const { inSight, more } = controlsOf(figure.schema, figure.settings);
  const offered = options.flatMap(({ key, label }) => {
    const isIn = (entries: typeof inSight) => entries.some(([shown]) => shown === key);
    return isIn(inSight) ? label : isIn(more) ? `${label} (under More)` : [];
  });
  if (offered.length > 0) return `Reduce ${formatList(new Set(offered), "disjunction")}.`;
  const attributes = new Set(options.map(({ key }) => kebabCase(key)));
  return attributes.size > 0 ? `The figure's author must reduce ${formatList(attributes, "disjunction")}.` : "";
}

function reword(error: NormlabError, figure: Figure): string {
  const { operation, path = "", problem, bytes, blame = [] } = error;
  if (bytes !== undefined) {
    const [needed, limit] = [bytes, limits.memory].map((size) => formatCount(Math.ceil(size / 2 ** 20)));
    const shared = bytes > limits.memory ? "" : ", which other models share";
    return sentences(
      `This needs ${needed} MiB of memory, but the limit is ${limit} MiB${shared}.`,
      advice(blame, figure),
    );
  }
  const [name = "", row] = (operation === "readMatrix" ? "input" : path.replace("model.", "")).split(/[[\].]/);
  const label = optionFor(name, figure)?.label;
  if (!label) return problemText(error).replace(/^[a-z]/, (letter) => letter.toUpperCase());
  if (error.line) return `${label}, line ${error.line}, column ${error.column}: ${problem}`;
  if (operation === "readMatrix") return `${label}: ${problemText(error)}`;
  return `${name === "input" && row ? `Row ${Number(row) + 1} of ` : ""}${label} ${problem}`;
}

export function inReadersWords(error: unknown, figure: Figure): Error {
  if (!(error instanceof NormlabError) || (!error.operation && error.bytes === undefined)) return asError(error);
  return new NormlabError(error.code, reword(error, figure).replace(/[^.?]$/, "$&."), { cause: error });
}
