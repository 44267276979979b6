// What a measurement shows. The widget's captions put these answers into words.
import { expected } from "../schema.ts";
import { ranksOf } from "../study/statistics.ts";
import type { DepthUse } from "../types/depth.ts";
import type { Profile } from "../types/model.ts";
import type { StuckCall } from "../types/pictures.ts";
import type { Circuit } from "../types/placement.ts";
import type { Growth, Precision } from "../types/textbook.ts";
import { COLLAPSED } from "./failures.ts";
import { ends, numbers } from "./numbers.ts";

export { type Failure, failures } from "./failures.ts";

/** Two magnitudes closer than this share are the same. */
const SAME = 0.02;
/** Ends of a curve within this factor of each other are level. */
const LEVEL = 1.25;
/** A slope on log axes that is nearer to zero than this is level. */
const LEVEL_SLOPE = 0.15;
/** A token stands out when it is this many times the median token of its layer. */
const OUTLIER = 3;
/** A loss that rises by this many nats is about a tenth more perplexity. */
const LITTLE_COST = 0.1;
/** If rounding the input alone gives this share of the error, the later roundings are not its main cause. */
const MOSTLY = 0.5;
/** A stack that multiplies the input's rounding error by this much is sensitive. */
const AMPLIFIES = 10;
/** A variance within this share of its prediction agrees with it. */
const AGREES = 0.15;

/** The mean and the standard deviation of some fields of a profile, over so many seeds. */
export interface OverSeeds<Field extends keyof Profile> {
  mean: Pick<Profile, Field>;
  std: Pick<Profile, Field>;
  seeds: number;
}

/** The first boundary at which the stream is not finite, or null. */
export function overflowLayer(stream: ArrayLike<number>): number | null {
  const layer = numbers("findings.overflowLayer", "stream", stream).findIndex(
    (magnitude) => !Number.isFinite(magnitude),
  );
  return layer < 0 ? null : layer;
}

export function sameMagnitude(a: number, b: number): boolean {
  return Math.abs(a - b) <= SAME * Math.max(a, b);
}

/** "held" is at √d from the first layer on. */
export function streamTrend(
  growth: Pick<Growth, "magnitudes" | "sqrtWidth">,
): "overflowed" | "held" | "level" | "grows" | "shrinks" {
  const magnitudes = numbers("findings.streamTrend", "magnitudes", growth?.magnitudes);
  const [first, last] = ends(magnitudes);
  if (overflowLayer(magnitudes) !== null) return "overflowed";
  if (magnitudes.length > 2 && magnitudes.slice(1).every((each) => sameMagnitude(each, growth.sqrtWidth)))
    return "held";
  if (sameMagnitude(first, last)) return "level";
  return last > first ? "grows" : "shrinks";
}

/** Of the weights' gradient, from the first block to the last. "noise" is a gap of under two standard errors. */
export function gradientTrend(run: OverSeeds<"weightGradient">): "overflowed" | "level" | "noise" | "falls" | "rises" {
  const [first, last] = ends(numbers("findings.gradientTrend", "mean.weightGradient", run?.mean?.weightGradient));
  const [firstStd, lastStd] = ends(numbers("findings.gradientTrend", "std.weightGradient", run.std?.weightGradient));
  if (!(run.seeds >= 1)) expected({ operation: "findings.gradientTrend", name: "seeds" }, "a count", run.seeds);
  if (!Number.isFinite(first + last)) return "overflowed";
  if (Math.max(first, last) <= LEVEL * Math.min(first, last)) return "level";
  // Judged as a ratio: one huge seed would make any difference, however large, look like noise.
  const relativeError = Math.hypot(firstStd / first, lastStd / last) / Math.sqrt(run.seeds);
  if (Math.abs(Math.log(last / first)) < 2 * relativeError) return "noise";
  return last < first ? "falls" : "rises";
}

/** Of a slope from `lab.fitPowerLaw`. Null where there is none. */
export function slopeTrend(slope: number): "level" | "grows" | "shrinks" | null {
  if (!Number.isFinite(slope)) return null;
  return Math.abs(slope) < LEVEL_SLOPE ? "level" : slope < 0 ? "shrinks" : "grows";
}

/** Whether the tokens end up along one direction. */
export function tokensCollapsed(profile: Pick<Profile, "tokenSimilarity">): boolean {
  return ends(numbers("findings.tokensCollapsed", "tokenSimilarity", profile?.tokenSimilarity))[1] > COLLAPSED;
}

/** By what share the last variance exceeds that of independent branches. */
export function varianceExcess(profile: Pick<Profile, "streamVariance" | "predictedVariance">): {
  excess: number;
  agrees: boolean;
} {
  const [, measured] = ends(numbers("findings.varianceExcess", "streamVariance", profile?.streamVariance));
  const [, predicted] = ends(numbers("findings.varianceExcess", "predictedVariance", profile.predictedVariance));
  const excess = measured / predicted - 1;
  return { excess, agrees: Math.abs(excess) <= AGREES };
}

export interface LargestToken {
  layer: number;
  position: number;
  /** Its magnitude over that of its layer's median token. */
  ratio: number;
  standsOut: boolean;
}

/** The token of a pretrained model that is furthest above the median of its layer. */
export function largestToken(profile: { tokenStream: readonly (readonly number[])[] }): LargestToken {
  const layers = profile?.tokenStream;
  if (!layers?.length) expected({ operation: "findings.largestToken", name: "tokenStream" }, "a row per layer", layers);
  const candidates = layers.map((row, layer) => {
    const norms = numbers("findings.largestToken", `tokenStream[${layer}]`, row);
    const median = norms.toSorted((a, b) => a - b)[Math.floor((norms.length - 1) / 2)] as number;
    const largest = Math.max(...norms);
    const ratio = largest / median || 0;
    return { layer, position: Math.max(0, norms.indexOf(largest)), ratio, standsOut: ratio >= OUTLIER };
  });
  return candidates.reduce((best, next) => (next.ratio > best.ratio ? next : best));
}

/**
 * The blocks that can be silenced, each on its own, for a rise in the loss of less than `within`. `ranked` holds every
 * block whose cost is defined, the costliest first.
 */
export function spareBlocks(use: Pick<DepthUse, "loss" | "silenced">): {
  spare: number[];
  ranked: { block: number; cost: number }[];
  within: number;
} {
  const costs = numbers("findings.spareBlocks", "silenced", use?.silenced)
    .map((loss, block) => ({ block, cost: loss - use.loss }))
    .filter(({ cost }) => !Number.isNaN(cost));
  const spare = costs.filter(({ cost }) => cost < LITTLE_COST).map(({ block }) => block);
  return { spare, ranked: costs.toSorted((a, b) => b.cost - a.cost), within: LITTLE_COST };
}

/** Whether the stack amplifies any small change, and whether the roundings after the input's give most of the error. */
export function errorCauses(precision: Pick<Precision, "error" | "inputOnlyError">): {
  sensitive: boolean;
  accumulates: boolean;
} {
  const [, error] = ends(numbers("findings.errorCauses", "error", precision?.error));
  const [atInput, control] = ends(numbers("findings.errorCauses", "inputOnlyError", precision.inputOnlyError));
  return { sensitive: control / atInput >= AMPLIFIES, accumulates: control < MOSTLY * error };
}

/** A verdict goes by the training loss, which a model can bring down on a short text by learning it by heart. */
export function memorised(run: { verdict: string; heldOutLoss: number; letterFrequencyLoss: number }): boolean {
  return run.verdict === "learning" && run.heldOutLoss > run.letterFrequencyLoss;
}

/**
 * Of `lab.stuckCalls`, those that point to a mistake, and whether they include every sublayer and matrix of the blocks.
 * Other calls count only if their text is stuck wherever it runs: a first block's mix of equal streams is no mistake.
 */
export function stuckParts(
  { operations }: Pick<Circuit, "operations">,
  calls: readonly StuckCall[],
): { stuck: StuckCall[]; cannotLearn: boolean } {
  type Call = Omit<StuckCall, "reason">;
  const isAlwaysStuck = (matches: (call: Call) => boolean) =>
    calls.some(matches) && calls.filter(matches).length === operations.filter(matches).length;
  const sameText = (a: Call) => (b: Call) => a.line === b.line && a.column === b.column && a.verb === b.verb;
  return {
    stuck: calls.filter((call) => call.class === "sublayer" || isAlwaysStuck(sameText(call))),
    cannotLearn: isAlwaysStuck((call) => call.block !== null && (call.class === "sublayer" || call.class === "matrix")),
  };
}

/** Takes each contender's loss on each seed, the lowest mean first. Those with no clear gap share a rank. */
export function pairedRanks(losses: readonly (readonly number[])[]): number[] {
  const isTable = Array.isArray(losses) && losses.every((row) => row?.length >= 2 && row.length === losses[0].length);
  if (!isTable)
    expected({ operation: "pairedRanks", name: "losses" }, "lists of two seeds or more, and as many for each", losses);
  return ranksOf(losses);
}
