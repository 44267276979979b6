import { sum } from "d3-array";
import type { Lab } from "normlab";
import { type Computation, secondsOfModel } from "../../kit/index.ts";
import { evaluationSteps } from "../../kit/training/options.ts";
import { optionsOfRun, raceSteps, type Settings, settingsOfRun } from "./options.ts";
import { Race } from "./race.ts";
import { profileInterval } from "./records.ts";
import type { Result } from "./result.ts";

export async function compute(settings: Settings, { work, progress }: Computation<Result>): Promise<Result> {
  const race = new Race(work);
  try {
    for (;;) {
      const result = await race.advance(settings, race.stepsPerRound);
      if (result.finished) return result;
      progress(result.step / raceSteps(settings), result);
    }
  } finally {
    race.close();
  }
}

export function cost(settings: Settings, lab: Lab): number {
  return sum(settings.runs, (run) => {
    const own = settingsOfRun(settings, run);
    const profiles = 1 + own.steps / profileInterval(own.steps);
    // A profile is about 2.5 steps. Beside each, the evaluations and the samples come to about one evaluation.
    const steps = own.steps + profiles * (2.5 + evaluationSteps(own));
    return secondsOfModel(lab, { work: "step", ...optionsOfRun(settings, run), monitor: true }, steps);
  });
}
