import { findings, type Lab, type Profile, type XiongProfile } from "normlab";
import type { JobContext } from "../work.ts";
import type { Measures, Run } from "./run.ts";
import { MEASURED, type Trial } from "./trial.ts";

function average(lab: Lab, profiles: Profile[]): Pick<Run, "mean" | "std"> {
  const update = lab.meanAndStd(profiles.map(({ updateSize }) => [updateSize]));
  const fields = [...MEASURED, "allStreamsGradient" as const]
    .filter((field) => profiles[0]?.[field])
    .map((field) => ({ field, ...lab.meanAndStd(profiles.map((profile) => profile[field] ?? [])) }));
  const collect = (part: "mean" | "std") =>
    Object.fromEntries([
      ...fields.map((each) => [each.field, each[part]]),
      ["updateSize", update[part][0]],
    ]) as Measures;
  return { mean: collect("mean"), std: collect("std") };
}

async function profileSeed({ model, text, batchSize }: Trial, seed: number, { lab, signal }: JobContext<Run>) {
  if (text === undefined) return lab.profileXiong({ ...model, seed });
  return { ...(await lab.profile({ model, text, batchSize, seeds: [seed], seed, signal })).mean, paperModel: null };
}

/** Reports the mean so far after each of the first seeds, and then less often, so that averaging stays linear. */
export async function runTrial(trial: Trial, context: JobContext<Run>): Promise<Run> {
  const { lab, pause, update } = context;
  const { placement, layers } = trial.model;
  const profiles: XiongProfile[] = [];
  let reported = 0;
  while (true) {
    await pause();
    profiles.push(await profileSeed(trial, (trial.seed + profiles.length) % 2 ** 32, context));
    if (profiles.length < Math.min(trial.seeds, 1.1 * reported)) continue;
    reported = profiles.length;
    const { mean, std } = average(lab, profiles);
    const [overflowLayer, paperModel] = [findings.overflowLayer(mean.stream), profiles[0]?.paperModel ?? null];
    const run = { placement, layers, seeds: profiles.length, mean, std, overflowLayer, paperModel };
    if (profiles.length === trial.seeds) return run;
    update(run);
  }
}
