// What a card says. Screen readers announce a status, so it holds no number that keeps changing.
import { formatBytes, formatList, formatPercent, placementLabel, plural, sentences } from "../charts/index.ts";
import { listed, shortName } from "./catalogue.ts";
import type { Quote } from "./hub.ts";
import { HubLoad } from "./hub-load.ts";
import type { ModelSummary } from "./jobs.ts";
import type { Load, LoadState } from "./load.ts";
import { NEEDED_FILES } from "./model-files.ts";
import { hostOf, modelName, NO_MODEL, TRAINED } from "./source.ts";

const MOST_NAMES = 4;
const STREAMED = "It is too large for memory, so it is streamed: each measurement reads its files again.";

export const sizeText = ({ bytes, isEstimate }: Quote) => `${isEstimate ? "about " : ""}${formatBytes(bytes)}`;

function describe({ modelType, config, parameterCount, isStreamed }: ModelSummary): string {
  const count = new Intl.NumberFormat("en", { notation: "compact" }).format(parameterCount);
  const size = `${plural(config.layers, "layer")} of width ${config.width}, ${count} parameters`;
  const kind = `${placementLabel(config.placement)} (${modelType === "normlab" ? "trained in normlab" : modelType})`;
  return sentences(`Loaded: ${kind}, ${size}.`, isStreamed && STREAMED);
}

function hubStatus({ state, source, isCached, files }: HubLoad): string {
  const server = hostOf(source);
  if (state.step === "checking") return "Looking up the model…";
  if (state.step === "downloading") return `Downloading from ${server}…`;
  const about = listed(source.id)?.about;
  const where = isCached && state.step !== "quoted" ? "this browser's cache" : server;
  const isEstimate = state.step === "quoted" && state.quote.isEstimate;
  return sentences(
    `${about ? `${about}: ` : ""}${modelName(source)}, ${files.length > 0 ? "downloaded" : `from ${where}`}.`,
    isEstimate ? "The server hides the size from this page, so it is an estimate. 16-bit weights take half." : "",
    state.step === "quoted" && !state.quote.fits && STREAMED,
  );
}

function filesStatus({ state, files }: Load): string {
  if (state.step === "checking") return "Looking through the files…";
  if (files.length === 0)
    return `Drop a model's folder here, or its ${formatList(NEEDED_FILES)}, or weights that you trained in normlab.`;
  const missing = (state.step === "waiting" && state.missing) || [];
  if (missing.length === 0) return "Drop or pick a file to replace an earlier one.";
  const rest = missing.slice(MOST_NAMES - 1);
  return `Still needed: ${formatList(rest.length > 1 ? [...missing.slice(0, MOST_NAMES - 1), `${rest.length} more`] : missing)}.`;
}

export function statusOf(load: Load): string {
  const { state, tokenizerNews, source } = load;
  if (source.id === TRAINED) return "It is trained in this tab, and measured on held-out data.";
  if (source.id === NO_MODEL) return "";
  const tokenizer = tokenizerNews?.isRefusal === false ? tokenizerNews.text : "";
  if (state.step === "reading") return sentences("Reading the weights…", tokenizer);
  if (state.step !== "loaded")
    return sentences(load instanceof HubLoad ? hubStatus(load) : filesStatus(load), tokenizer);
  const uncached = load instanceof HubLoad && load.cacheProblem;
  return sentences(
    describe(state.model.summary),
    tokenizer,
    uncached ? `${uncached}, so next time it is downloaded again.` : "",
  );
}

export function setAsideStatus(load: Load): string {
  const fate = load.model ? "stays loaded until another model has loaded" : "is still on its way";
  return `${shortName(load.source)} ${load.isHeld ? fate : "was not loaded"}.`;
}

export function problemOf({ state, tokenizerNews }: Load): string {
  if (state.step === "failed") return state.message;
  if (tokenizerNews?.isRefusal) return tokenizerNews.text;
  return (state.step === "loaded" && state.model.summary.tokenizerDoubt) || "";
}

export function progressOf(state: LoadState): { fraction: number; text: string } | undefined {
  if (state.step === "reading") return { fraction: state.fraction, text: formatPercent(state.fraction) };
  if (state.step !== "downloading") return undefined;
  return {
    fraction: state.loaded / state.quote.bytes,
    text: `${formatBytes(state.loaded)} of ${sizeText(state.quote)}`,
  };
}
