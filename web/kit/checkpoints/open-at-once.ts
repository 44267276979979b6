// For a computation that has no cards to click.
import { NormlabError } from "normlab";
import type { Computation } from "../index.ts";
import { shortName } from "./catalogue.ts";
import { download, quote } from "./hub.ts";
import { requireModel } from "./model-files.ts";
import { checksBeforeDownload, OpenModel } from "./open-model.ts";
import { MODEL_KEYS, type ModelKey, type SourceSettings, sourceOf } from "./options.ts";
import { fileUrl, NO_MODEL, OWN_FILES } from "./source.ts";

export function keysInUse(settings: SourceSettings): ModelKey[] {
  const keys = MODEL_KEYS.filter((key) => settings[key] !== NO_MODEL);
  if (keys.length > 0) return keys;
  throw new NormlabError(
    "invalid-argument",
    `model-a and model-b are both "${NO_MODEL}", which leaves nothing to measure`,
  );
}

/** From the `files` of its option, or else from the Hub. */
export async function openAtOnce(
  key: ModelKey,
  settings: SourceSettings,
  computation: Omit<Computation<never>, "progress">,
): Promise<OpenModel> {
  const { work, signal, files } = computation;
  const [source, checks] = [sourceOf(settings, key), checksBeforeDownload(computation)];
  const own = files?.[key] ?? (source.id === OWN_FILES ? [] : undefined);
  const found = own ?? (await download(source, await quote(source, checks, signal), checks, { signal }));
  const identity = own ? {} : { name: shortName(source), url: fileUrl(source, "") };
  return OpenModel.open(await requireModel(found), identity, work, { signal });
}
