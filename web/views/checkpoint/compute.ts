import type { Computation } from "../../kit/index.ts";
import { shortName } from "./catalogue.ts";
import { download, quote } from "./hub.ts";
import { Measurements, overview } from "./measurements.ts";
import { requireModel } from "./model-files.ts";
import { checksBeforeDownload, OpenModel } from "./open-model.ts";
import { MODEL_KEYS, type ModelKey, type Settings, sourceOf } from "./options.ts";
import type { Result } from "./result.ts";
import { fileUrl, OWN_FILES } from "./source.ts";

async function open(key: ModelKey, settings: Settings, computation: Computation<Result>): Promise<OpenModel> {
  const { work, signal, files } = computation;
  const [source, checks] = [sourceOf(settings, key), checksBeforeDownload(computation)];
  const own = files?.[key] ?? (source.id === OWN_FILES ? [] : undefined);
  const found = own ?? (await download(source, await quote(source, checks, signal), checks, { signal }));
  const identity = own ? {} : { name: shortName(source), url: fileUrl(source, "") };
  return OpenModel.open(await requireModel(found), identity, work, { signal });
}

/** Takes every measurement, however long, and settles when the last has ended. */
function measureAll(models: OpenModel[], settings: Settings, { progress }: Computation<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const measured = MODEL_KEYS.map(
      (key, index) => new Measurements(models[index] as OpenModel, key, changed, Number.POSITIVE_INFINITY),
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

/** Opens both models, from the `files` of their options or else from the Hub, and compares them. */
export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const models: OpenModel[] = [];
  try {
    for (const key of MODEL_KEYS) models.push(await open(key, settings, computation));
    return await measureAll(models, settings, computation);
  } finally {
    for (const model of models) model.close();
  }
}
