import { sum } from "d3-array";
import type { Lab } from "normlab";
import { type Computation, jobsIn } from "../../kit/index.ts";
import { secondsOfSnapshots } from "../../kit/snapshots/options.ts";
import { runOptions, type Settings, stepsOf } from "./options.ts";
import type { Result, Run } from "./result.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("highway");

export const cost = (settings: Settings, lab: Lab) =>
  sum(settings.placements, (placement) => secondsOfSnapshots(lab, runOptions(settings, placement), stepsOf(settings)));

export async function compute(settings: Settings, { work, progress }: Computation<Result>): Promise<Result> {
  const { placements } = settings;
  const steps = stepsOf(settings);
  const runs = placements.map((): Run | undefined => undefined);
  const result = () => ({ runs: runs.filter((run) => run !== undefined) });
  const recordings = placements.map((placement, index) =>
    work.run(
      jobs.snapshots,
      { options: runOptions(settings, placement), steps },
      {
        onUpdate({ wiring, ...frame }) {
          runs[index] = { placement, wiring, ...runs[index], frames: [...(runs[index]?.frames ?? []), frame] };
          const done = sum(runs, (run) => run?.frames.at(-1)?.step) / placements.length / settings.steps;
          if (settings.train) progress(done, runs.includes(undefined) ? undefined : result());
        },
      },
    ),
  );
  await Promise.all(recordings);
  return result();
}
