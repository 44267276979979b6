import { NormlabError } from "normlab";
import { keysInUse, openAtOnce } from "../../kit/checkpoints/open-at-once.ts";
import type { OpenModel } from "../../kit/checkpoints/open-model.ts";
import type { ModelKey } from "../../kit/checkpoints/options.ts";
import { type Computation, kebabCase, programProblem } from "../../kit/index.ts";
import { Measurements, overview } from "./measurements.ts";
import { PROGRAM_KEYS, type Settings } from "./options.ts";
import type { Result } from "./result.ts";
import { mistakeIn } from "./rewirer.ts";

/** Takes every measurement, however long, and settles when the last has ended. */
function measureAll(models: Map<ModelKey, OpenModel>, settings: Settings, { progress }: Computation<Result>) {
  return new Promise<Result>((resolve, reject) => {
    const measured = [...models].flatMap(([key, model]) =>
      (settings[PROGRAM_KEYS[key]].trim() ? [false, true] : [false]).map(
        (isRewired) => new Measurements(model, key, changed, Number.POSITIVE_INFINITY, isRewired),
      ),
    );
    function changed(): void {
      const { models, fraction, failure } = overview(measured);
      if (failure) reject(failure.error);
      else if (fraction === null) resolve({ models });
      else progress(fraction, { models });
    }
    for (const measurements of measured) measurements.follow(settings);
  });
}

export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const models = new Map<ModelKey, OpenModel>();
  try {
    for (const key of keysInUse(settings)) {
      const model = await openAtOnce(key, settings, computation);
      models.set(key, model);
      const mistake = mistakeIn(settings[PROGRAM_KEYS[key]], model, computation.lab);
      if (mistake) throw new NormlabError(mistake.code, `${kebabCase(PROGRAM_KEYS[key])}: ${programProblem(mistake)}`);
    }
    return await measureAll(models, settings, computation);
  } finally {
    for (const model of models.values()) model.close();
  }
}
