import type { Growth, Placement, ProfileSummary } from "normlab";
import { type Calls, type Computation, is, modelConfig, runCalls, stackOf } from "../../kit/index.ts";
import type { Settings } from "./options.ts";

const ends = is.each(is.number, "afterFinalNorm", "sqrtWidth");
const run = is.object({ placement: is.placement, magnitudes: is.numbers, ...ends, ...is.overflow });

export const shape = is.object({
  runs: is.list(run),
  /** What was read from the reader's matrix, if there is one. */
  inputDescription: is.nullable(is.text),
});
export type Result = is.TypeOf<typeof shape>;

export function callsOf(settings: Settings): Calls<"activationGrowth" | "profile"> {
  const { stack, placements, layers, seed, text, input } = settings;
  const textbook = (placement: Placement) => ({ placement, ...stackOf(settings) });
  if (stack === "textbook") return { name: "activationGrowth", each: placements.map(textbook), matrix: input };
  const models = placements.map((placement) => ({ placement, layers, ...modelConfig(settings), seed }));
  return { name: "profile", each: models.map((model) => ({ model, text, batchSize: 2, seeds: 1 })) };
}

function growthOf({ mean, overflowLayer }: ProfileSummary, width: number): Growth {
  return { magnitudes: mean.stream, afterFinalNorm: mean.outputMagnitude, sqrtWidth: Math.sqrt(width), overflowLayer };
}

export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const { outputs, inputDescription } = await runCalls(callsOf(settings), computation);
  const runs = outputs.map((output, index) => ({
    placement: settings.placements[index] as Placement,
    ...("mean" in output ? growthOf(output, settings.width) : output),
  }));
  return { runs, inputDescription };
}
