import type { Lab, ProfileSummary } from "normlab";
import {
  type Calls,
  type Computation,
  codeOfCalls,
  costOfCalls,
  is,
  jobsIn,
  literal,
  modelConfig,
  runCalls,
  secondsOf,
} from "../../kit/index.ts";
import type * as Jobs from "./jobs.ts";
import type { Settings } from "./options.ts";

const jobs = jobsIn<typeof Jobs>("init");
export const INITS = ["normal", "gpt2"] as const;

const byLayer = is.each(is.numbers, "streamVariance", "streamVarianceStd", "predictedVariance");
const variance = is.object({ ...byLayer, branchVariance: is.number, ...is.overflow });
const histogram = is.object({ std: is.number, edges: is.numbers, counts: is.numbers });
const scales = is.each(is.number, "std", "residualScale", "scaledStd");
const weights = is.object({ ...scales, attentionProj: histogram, ffProj: histogram });

export const shape = is.object({ ...is.each(variance, ...INITS), weights });
export type Result = is.TypeOf<typeof shape>;
export type Variance = is.TypeOf<typeof variance>;

function callsOf(settings: Settings): Calls<"profile"> {
  const { layers, std, seed, seeds, text } = settings;
  const models = INITS.map((init) => ({
    init,
    layers,
    ...modelConfig(settings),
    placement: "pre",
    initStd: std,
    seed,
  }));
  return { name: "profile", each: models.map((model) => ({ model, text, batchSize: 2, seeds })) };
}

function varianceOf({ mean, std, overflowLayer }: ProfileSummary): Variance {
  const { streamVariance, predictedVariance, branchVariance } = mean;
  return { streamVariance, streamVarianceStd: std.streamVariance, predictedVariance, branchVariance, overflowLayer };
}

/** Both histograms have the same bins, so that the narrowing shows. */
function weightsInput({ matrixWidth, layers, std, seed }: Settings): Jobs.WeightsInput {
  return { weights: { width: matrixWidth, layers, std, seed }, histogram: { bins: 81, min: -4 * std, max: 4 * std } };
}

export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const [normal, gpt2] = (await runCalls(callsOf(settings), computation)).outputs.map(varianceOf) as [
    Variance,
    Variance,
  ];
  return { normal, gpt2, weights: await computation.work.run(jobs.weights, weightsInput(settings)) };
}

export function cost(settings: Settings, lab: Lab): number {
  // Drawing the two matrices is as much work as two of the textbook's layers.
  const matrices = secondsOf(lab, { work: "activationGrowth", layers: 2, width: settings.matrixWidth, tokens: 1 });
  return matrices + costOfCalls(callsOf(settings), lab);
}

export function code(settings: Settings): string {
  const { weights, histogram } = weightsInput(settings);
  return `${codeOfCalls(callsOf(settings), "mean.streamVariance", "mean.predictedVariance")}
const weights = lab.initPreNormWeights(${literal(weights)});
console.log(weights.residualScale, weights.scaledStd);
for (const matrix of [weights.attentionProj, weights.ffProj])
  console.log(lab.histogram(matrix, ${literal(histogram)}));`;
}
