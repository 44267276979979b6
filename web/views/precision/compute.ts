import type { Lab, Placement, Precision } from "normlab";
import { type Calls, type Computation, is, runCalls, stackOf } from "../../kit/index.ts";
import type { Settings } from "./options.ts";

/** One layer has few elements, so its share of lost updates is noisy. This many means show the trend. */
const MEANS = 20;

const byLayer = is.each(is.numbers, "error", "inputOnlyError", "lostUpdates", "largest");
const meanLostUpdates = is.list(is.object(is.each(is.number, "first", "last", "mean")));
const run = is.object({ placement: is.placement, ...byLayer, meanLostUpdates, formatMax: is.number, ...is.overflow });

export const shape = is.object({ runs: is.list(run) });
export type Result = is.TypeOf<typeof shape>;

export function callsOf(settings: Settings): Calls<"precision"> {
  const { placements, format, branchGain } = settings;
  const each = placements.map((placement) => ({ placement, format, ...stackOf(settings), branchGain }));
  return { name: "precision", each };
}

function localMeans(lab: Lab, { lostUpdates, overflowLayer }: Precision) {
  const layers = (overflowLayer ?? lostUpdates.length) - 1;
  const count = Math.max(0, Math.min(MEANS, layers));
  return Array.from({ length: count }, (_, index) => {
    const first = Math.round((index * layers) / count) + 1;
    const last = Math.round(((index + 1) * layers) / count);
    return { first, last, mean: lab.summarize(lostUpdates.slice(first, last + 1)).mean };
  });
}

export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const { outputs } = await runCalls(callsOf(settings), computation);
  const runs = outputs.map((precision, index) => ({
    placement: settings.placements[index] as Placement,
    ...precision,
    meanLostUpdates: localMeans(computation.lab, precision),
  }));
  return { runs };
}
