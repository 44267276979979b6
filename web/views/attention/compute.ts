import type { Lab } from "normlab";
import { type Computation, jobsIn } from "../../kit/index.ts";
import { secondsOfSnapshots } from "../../kit/snapshots/options.ts";
import { runOptions, type Settings, stepsOf } from "./options.ts";
import type { Result } from "./result.ts";
import { requireFewMaps } from "./sizes.ts";

export const jobs = jobsIn<typeof import("./jobs.ts")>("attention");

export function cost(settings: Settings, lab: Lab): number {
  if (settings.weights) return 0;
  requireFewMaps(settings, stepsOf(settings).length);
  return secondsOfSnapshots(lab, runOptions(settings), stepsOf(settings));
}

export async function compute(settings: Settings, { work, progress, files }: Computation<Result>): Promise<Result> {
  const { weights, phrase } = settings;
  if (weights) {
    const file = files?.weights?.[0];
    if (!file) throw new Error(`This figure needs the file ${weights}.`);
    return work.run(jobs.look, { file, phrase });
  }
  let result: Result | undefined;
  await work.run(
    jobs.snapshots,
    { options: runOptions(settings), steps: stepsOf(settings), phrase },
    {
      onUpdate({ about, ...frame }) {
        result = { ...about, frames: [...(result?.frames ?? []), frame] };
        if (settings.train) progress(frame.step / settings.steps, result);
      },
    },
  );
  return result as Result;
}
