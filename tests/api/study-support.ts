import type { StudyJob, StudyOptions } from "normlab";
import { simd as lab } from "./engines.ts";

export async function finish(options: StudyOptions) {
  const study = lab.study(options);
  const trained = [];
  for await (const run of study) trained.push(run);
  return { ...study.result(), trained };
}

/** A trainer that makes up each score from the job's placement, depth, rate, seed and part. */
export function madeUp(score, more = {}) {
  async function train({ options: { model, learningRate, seed }, part }: StudyJob) {
    const made = await score({ placement: model.placement, layers: model.layers, rate: learningRate, seed, part });
    return typeof made === "number" ? { loss: made } : made;
  }
  return { engine: "made up", train, ...more };
}

/** Lowest at `best`. */
export const bowl = (rate: number, best: number) => 1 + Math.log2(rate / best) ** 2 / 100;
