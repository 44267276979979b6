// Sentences about one model, each made from its measurements.
import { greatest, max, min, range } from "d3-array";
import { findings } from "normlab";
import {
  formatFixed,
  formatList,
  formatNumber,
  formatPercent,
  formatRanges,
  plural,
  sentences,
} from "../../kit/charts/index.ts";
import { fewTokensCaveat } from "../../kit/checkpoints/depth.ts";
import type { Measured } from "./result.ts";

const DATA = { text: "text", tokens: "tokens", induction: "cycles", chains: "chains" };

export const degrees = (radians: number) => (radians * 180) / Math.PI;
export const hasLoss = ({ measure }: Measured) => measure === "loss";
export const amount = (model: Measured, value: number) => (hasLoss(model) ? formatFixed(value) : formatPercent(value));

function evidence({ tokens, heldOut, passage }: Measured): string {
  const source = heldOut ? `held-out ${DATA[heldOut.data]}` : `the ${passage?.truncated ? "start of the " : ""}passage`;
  return `That rests on ${plural(tokens, "token")} of ${source}${fewTokensCaveat(tokens)}.`;
}

export function spareFinding(model: Measured): string {
  const { name, config, loss, spare, withoutSpare } = model;
  const { ranked, within } = findings.spareBlocks(model);
  const [costliest] = ranked;
  if (model.tokens === 0) return `One token leaves ${name} nothing to predict.`;
  if (!costliest || !Number.isFinite(loss)) return `${name} has overflowed, so its blocks cannot be weighed.`;
  const little = hasLoss(model)
    ? `adding under ${within} to its loss of ${formatFixed(loss)}`
    : `changing its output by under ${formatPercent(within)}`;
  const blocks = plural(config.layers, "block");
  const listed = formatRanges(spare.map((block) => block + 1));
  const cost = hasLoss(model)
    ? `adds ${formatFixed(costliest.cost)}`
    : `changes it by ${formatPercent(costliest.cost)}`;
  return sentences(
    spare.length > 0
      ? `${name} can spare ${spare.length > 1 ? "any one of " : ""}${spare.length} of its ${blocks} (${listed}), ${little}.`
      : `${name} can spare none of its ${blocks} while ${little}.`,
    !Number.isNaN(withoutSpare) &&
      `Without ${spare.length > 2 ? `all ${spare.length}` : "both"} at once, the loss is ${formatFixed(withoutSpare)}.`,
    spare.length < config.layers && `Silencing block ${costliest.block + 1} ${cost}, the most.`,
    evidence(model),
  );
}

/** A model that has learned nothing can spare every block, which says nothing of its wiring. */
export function warning(model: Measured): string {
  const { name, heldOut, files, loss, config } = model;
  if (files?.tokenizerDoubt && !heldOut) return `${name}: ${files.tokenizerDoubt}`;
  if (!Number.isFinite(loss)) return "";
  if (heldOut?.verdict && heldOut.verdict !== "learning")
    return `${name} ${heldOut.verdict} in training, so its blocks have little to lose.`;
  const isLost = hasLoss(model) && loss >= Math.log(config.vocab);
  return isLost ? `${name} does no better here than a uniform guess, so its blocks have little to lose.` : "";
}

export function swapFinding(model: Measured): string {
  const [low, high] = [min(model.swapped), max(model.swapped)];
  if (low === undefined || high === undefined) return "";
  return `Swapping neighbours gives ${amount(model, low)} to ${amount(model, high)}.`;
}

export function angleFinding({ name, angles, config }: Measured): string {
  const turns = range(config.layers).map((block) => degrees(angles[block]?.[block + 1] ?? Number.NaN));
  const [first, last, whole] = [turns[0], turns.at(-1), degrees(angles[0]?.at(-1) ?? Number.NaN)].map(
    (angle = Number.NaN) => `${formatNumber(angle, 3)}°`,
  );
  return `In ${name}, block 1 turns the stream by ${first}, the last block by ${last}, and all together by ${whole}.`;
}

export function effectFinding({ name, effect }: Measured): string {
  const cells = effect.flatMap((row, silenced) => row.map((value, later) => ({ silenced, later, value })));
  const top = greatest(cells, ({ value }) => value);
  if (!top) return `In ${name}, block 1 has no later block to change.`;
  const change = `${formatNumber(top.value, 3)} times its length`;
  return `In ${name}, silencing block ${top.silenced + 1} changes the update of block ${top.later + 1} most, by ${change}.`;
}

export function lensFinding(model: Measured): string {
  const { name, lens, config } = model;
  const middle = Math.floor(config.layers / 2);
  const at = (layer: number) => `${amount(model, lens[layer] ?? Number.NaN)} at layer ${layer}`;
  const measure = hasLoss(model) ? "has a loss of" : "is off its output by";
  return `Stopped early, ${name} ${measure} ${formatList([...new Set([0, middle, config.layers])].map(at))}.`;
}
