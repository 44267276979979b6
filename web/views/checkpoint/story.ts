// Sentences about one model, each made from its measurements.
import { greatest, max, mean, min } from "d3-array";
import { findings } from "normlab";
import {
  formatFixed,
  formatList,
  formatNumber,
  formatPercent,
  formatRanges,
  placementLabel,
  plural,
  sentences,
} from "../../kit/charts/index.ts";
import { fewTokensCaveat } from "../../kit/checkpoints/depth.ts";
import { allStreamsNote } from "../../kit/profiles/stream-gradient.ts";
import { normSeries } from "./norms.ts";
import type { Measurement, ModelResult } from "./result.ts";

const rough = (value = Number.NaN) => formatNumber(value, 3);
const indexOfLargest = (values: readonly number[]) => values.indexOf(Math.max(...values));

export const degrees = (radians: number) => (radians * 180) / Math.PI;

export function objectiveName({ objective }: ModelResult): string {
  return objective === "language-model" ? "the next-token loss" : "a seeded projection of the output";
}

export function streamFinding({ name, config, trained, twin }: ModelResult): string {
  const subject = `${name} (${placementLabel(config.placement).toLowerCase()})`;
  const overflow = findings.overflowLayer(trained.profile.stream);
  if (overflow !== null) return `${subject} overflowed at layer ${overflow}.`;
  const { stream } = trained.profile;
  const peak = indexOfLargest(stream);
  const byWayOf = peak > 0 && peak < config.layers ? `, by way of ${rough(stream[peak])} at layer ${peak}` : "";
  const random = twin ? `; with random weights it ends at ${rough(twin.profile.stream.at(-1))}` : "";
  return `In ${subject} the stream goes from ${rough(stream[0])} to ${rough(stream.at(-1))}${byWayOf}${random}.`;
}

/** The first releases' saved results have no `start`. */
export function twinFinding({ name, twin, start }: ModelResult): string {
  if (!twin || !start) return "";
  return start.known
    ? `The random weights of ${name} are drawn ${start.description}.`
    : `The random weights of ${name} are a guess, since its files do not say how its training began. They are drawn ${start.description}.`;
}

export function tokenFinding({ tokens, trained, twin }: ModelResult): string {
  const { layer, position, ratio, standsOut } = findings.largestToken(trained.profile);
  if (!standsOut) return `No token stands out: the largest is ${formatFixed(ratio, 1)}× the median token of its layer.`;
  const token = `${position === 0 ? "The first token" : `Token ${position + 1}`}, “${tokens.labels[position]}”,`;
  const random = twin
    ? `; with random weights the largest is ${formatFixed(findings.largestToken(twin.profile).ratio, 1)}×`
    : "";
  return `${token} stands out: at layer ${layer} it is ${formatFixed(ratio, 0)}× the median token${random}.`;
}

/** Why the model may not be reading what the reader typed. */
export function nonsenseWarning({ name, modelType, config, objective, tokenizerDoubt, trained }: ModelResult): string {
  if (tokenizerDoubt) return `${name}: ${tokenizerDoubt}`;
  if (!(objective === "language-model" && trained.profile.loss >= Math.log(config.vocab))) return "";
  const causes = ["it is untrained", "the text is unlike any that it knows"];
  if (modelType !== "normlab") causes.push("the tokenizer is another model's");
  return `${name} predicts this text no better than a uniform guess: ${formatList(causes, "disjunction")}.`;
}

export function guessFinding({ name, tokens, guesses = [] }: ModelResult): string {
  const [best] = guesses.at(-1) ?? [];
  const right = guesses.filter(([guess], position) => guess?.id === tokens.ids[position + 1]).length;
  const next = best ? `, and would go on with “${best.label}” (${formatPercent(best.probability)})` : "";
  return `${name} guesses ${right} of ${plural(tokens.ids.length - 1, "next token")}${next}.`;
}

export function rewiringFinding(before: ModelResult, after: ModelResult): string {
  const [was, is] = [before.trained.profile, after.trained.profile];
  const stream = `its stream ends at ${rough(is.stream.at(-1))} in place of ${rough(was.stream.at(-1))}`;
  if (!hasLoss(after)) return `Once ${before.name} is rewired, ${stream}.`;
  const kept = after.guesses?.filter(([guess], position) => guess?.id === before.guesses?.[position]?.[0]?.id).length;
  const guesses = `It keeps its likeliest guess at ${kept} of ${plural(after.tokens.ids.length, "token")}`;
  return `Rewiring takes the loss of ${before.name} from ${rough(was.loss)} to ${rough(is.loss)}. ${guesses}, and ${stream}.`;
}

export function updateFinding({ name, trained: { profile } }: ModelResult): string {
  const range = (values: number[]) => `${rough(min(values))} to ${rough(max(values))}`;
  return `In ${name}, attention adds ${range(profile.attentionUpdate)} and feed-forward ${range(profile.ffnUpdate)}.`;
}

export function turnFinding({ name, trained: { profile } }: ModelResult): string {
  const block = indexOfLargest(profile.turn);
  if (block < 0) return `The turns of ${name} are undefined.`;
  return `Block ${block + 1} of ${name} turns the stream most, by ${rough(degrees(Math.max(...profile.turn)))}°.`;
}

export function gradientFinding(model: ModelResult): string {
  const { allStreamsGradient, streamGradient: ofX } = model.trained.profile;
  const streamGradient = allStreamsGradient ?? ofX;
  if (model.objective === "language-model" && model.tokens.ids.length < 2)
    return `One token leaves ${model.name} nothing to predict, so its gradient is undefined.`;
  const ends = `${rough(streamGradient.at(-1))} at the last layer and ${rough(streamGradient[0])} at the input`;
  return `In ${model.name}, the gradient of ${objectiveName(model)} is ${ends}.${allStreamsGradient ? ` ${allStreamsNote(model.name)}` : ""}`;
}

/** One token has no next to predict. */
export const hasLoss = ({ objective, tokens }: ModelResult) => objective === "language-model" && tokens.ids.length > 1;

/** What skipping each block costs in loss. Undefined for a model that has none. */
export function skipCosts(model: ModelResult) {
  const { profile, skips } = model.trained;
  return skips && hasLoss(model) ? findings.spareBlocks({ loss: profile.loss, silenced: skips.loss }) : undefined;
}

function spareFinding(
  { config, tokens }: ModelResult,
  { spare, ranked, within }: ReturnType<typeof findings.spareBlocks>,
) {
  const [costliest] = ranked;
  if (!costliest) return "";
  const blocks = formatRanges(spare.map((block) => block + 1));
  const some = spare.length > 0 ? `${spare.length} of the ${config.layers} (${blocks}) can each` : "none can";
  const count = tokens.ids.length - 1;
  return sentences(
    `Skipping block ${costliest.block + 1} adds most to the loss, ${formatFixed(costliest.cost)}, and ${some} go for under ${within}.`,
    `That rests on ${plural(count, "token")}${fewTokensCaveat(count)}.`,
  );
}

export function skipFinding(model: ModelResult): string {
  const costs = skipCosts(model);
  if (costs) return spareFinding(model, costs);
  const changes = model.trained.skips?.outputChange ?? [];
  const [most, least] = [indexOfLargest(changes), changes.indexOf(Math.min(...changes))];
  if (most < 0 || most === least) return "";
  const block = (index: number) => `block ${index + 1} (${formatFixed(100 * (changes[index] ?? Number.NaN), 0)}%)`;
  return `Skipping ${block(most)} changes the output most, and ${block(least)} least.`;
}

export function medianFinding({ name, tokens, trained: { profile } }: ModelResult): string {
  if (tokens.ids.length < 2) return `${name} reads one token, which is the mean, the median and the first.`;
  const { stream, medianStream = [], firstStream = [] } = profile;
  const layer = greatest(stream.keys(), (each) =>
    Math.abs(Math.log(Number(stream[each]) / Number(medianStream[each]))),
  );
  if (layer === undefined) return "";
  const sizes = `${rough(stream[layer])} against ${rough(medianStream[layer])}, with the first token at ${rough(firstStream[layer])}`;
  return `In ${name}, the mean is furthest from the median token at layer ${layer}: ${sizes}.`;
}

/** The largest number anywhere in the stream. */
export function peakOf({ trained: { profile } }: ModelResult) {
  const entries = profile.largestChannels?.flatMap((own, layer) => own.map((entry) => ({ ...entry, layer })));
  return greatest(entries ?? [], ({ value }) => Math.abs(value));
}

export function channelFinding(model: ModelResult): string {
  const peak = peakOf(model);
  if (!peak) return "";
  const { channel, token, layer, value } = peak;
  const ratio = Math.abs(value) / Number(model.trained.profile.medianEntry?.[layer]);
  const place = `channel ${channel} of token ${token + 1}, “${model.tokens.labels[token]}”, at layer ${layer}`;
  const writer = model.trained.profile.largestWriter?.[layer];
  const sublayer = writer?.sublayer === "ffn" ? "feed-forward sublayer" : "attention";
  const origin = writer
    ? ` The ${sublayer} of block ${writer.block + 1} writes most to it, ${rough(writer.value)}.`
    : "";
  return `The largest entry of ${model.name} is ${rough(value)}, in ${place}: ${rough(ratio)}× the median entry there.${origin}`;
}

/** For each block, the mean over its heads. */
export const firstShares = ({ profile }: Measurement) =>
  profile.firstTokenAttention?.map((heads) => mean(heads) ?? Number.NaN);

export function sinkFinding({ name, tokens, trained, twin }: ModelResult): string {
  const overall = (from: Measurement) => mean(firstShares(from) ?? []) ?? Number.NaN;
  if (tokens.ids.length < 2) return `${name} reads one token, so no later one can attend to it.`;
  if (Number.isNaN(overall(trained))) return `${name} has no attention to measure.`;
  const random = twin ? `, against ${formatPercent(overall(twin))} with random weights` : "";
  return `${name} gives ${formatPercent(overall(trained))} of its attention to the first token, “${tokens.labels[0]}”${random}.`;
}

export function headFinding({ name, trained, attention }: ModelResult): string {
  if (!attention) return `The map of ${name} is still to come.`;
  const { block, head } = attention;
  const share = trained.profile.firstTokenAttention?.[block]?.[head];
  if (share === undefined) return `Block ${block + 1} of ${name} has no attention.`;
  if (Number.isNaN(share)) return "";
  return `Head ${head + 1} of its block ${block + 1} gives that token ${formatPercent(share)}.`;
}

export function gainFinding(model: ModelResult): string {
  const gains = normSeries(model).flatMap(({ role, gains }) => gains.map((gain) => ({ ...gain, role })));
  const top = greatest(gains, ({ rms }) => rms);
  if (!top) return `${model.name} has no learned gains.`;
  const range = `${rough(min(gains, ({ rms }) => rms))} to ${rough(max(gains, ({ rms }) => rms))}`;
  const role = top.role.toLowerCase();
  const where = top.block === null ? `the ${role} norm` : `block ${top.block + 1} (${role})`;
  return `The gains of ${model.name} run from ${range} in root mean square, and are largest in ${where}.`;
}
