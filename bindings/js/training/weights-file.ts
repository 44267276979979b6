import { formatShape, quote, readContents } from "../checkpoint/safetensors.ts";
import type { Source } from "../checkpoint/source.ts";
import { refuseStateDict, refuseTransposed } from "../checkpoint/transposed.ts";
import { configReader } from "../checks/config.ts";
import type { Core } from "../engine/core.ts";
import { NormlabError } from "../errors.ts";
import { FORMATS, WEIGHTS_VERSION } from "../export/safetensors.ts";
import { limits } from "../limits.ts";
import { listOf, type Place, refuse, string } from "../schema.ts";
import type { ModelDescription } from "../types/model.ts";
import type { Tensor } from "../types/tensor.ts";

/** The names of the tensors that a saved run has beside its weights start with this. */
export const RUN_PREFIX = "run.";

export interface WeightsFile extends ModelDescription {
  place: Place;
  metadata: Record<string, unknown>;
  parameters: Record<string, Tensor>;
  vocabulary: string[] | undefined;
  /** All of them, the parameters too, in the file's order. */
  tensors: Map<string, Tensor>;
}

export function damaged(place: Place, cause: string): never {
  refuse(place, `is damaged: ${cause}`, "format");
}

/** An entry of the metadata, which is JSON in a string, put through a check. */
export function storedValue<T>(
  { place, metadata }: Pick<WeightsFile, "place" | "metadata">,
  key: string,
  check: (value: unknown, place: Place) => T,
): T {
  try {
    return check(JSON.parse(String(metadata[key])), { operation: place.operation, name: key });
  } catch (error) {
    if (error instanceof SyntaxError) damaged(place, `its ${key} is missing, or is not JSON`);
    if (!(error instanceof NormlabError)) throw error;
    damaged(place, error.message.slice(`${place.operation}: `.length));
  }
}

export function requireVersion(place: Place, what: string, version: unknown, known: string): void {
  if (version === known) return;
  if (!(Number(version) > Number(known))) damaged(place, `it gives no version of ${what} that there is`);
  refuse(
    place,
    `has version ${Number(version)} of ${what}, and this normlab reads ${known}; use a newer one`,
    "unsupported",
  );
}

export function requireTensor(
  file: Pick<WeightsFile, "place" | "tensors">,
  name: string,
  shape: readonly number[],
): Tensor {
  const tensor = file.tensors.get(name) ?? damaged(file.place, `it lacks the tensor ${quote(name)}`);
  if (tensor.shape.join() !== shape.join())
    damaged(file.place, `tensor ${quote(name)} is ${formatShape(tensor.shape)}, where ${formatShape(shape)} is needed`);
  return tensor;
}

/** The model that a file of normlab's describes in its metadata. */
export function storedModel(core: Core, place: Place, metadata: WeightsFile["metadata"]): ModelDescription {
  requireVersion(place, "the weights format", metadata.normlab_version, WEIGHTS_VERSION);
  return storedValue({ place, metadata }, "config", (value, at) => configReader(core)(value, at, true));
}

export async function readWeightsFile(core: Core, source: Source): Promise<WeightsFile> {
  const { place } = source;
  const { tensors: stored, metadata } = await readContents(source);
  refuseStateDict(place, stored);
  if (metadata.normlab_version === undefined)
    refuse(place, "holds weights that normlab did not save; for a pretrained model, use loadCheckpoint", "format");
  const model = storedModel(core, place, metadata);
  const vocabulary =
    metadata.vocabulary === undefined
      ? undefined
      : storedValue({ place, metadata }, "vocabulary", listOf(string, Math.min(limits.vocab, model.config.vocab)));

  refuseTransposed(
    place,
    stored.map((tensor) => ({
      ...tensor,
      needed: Object.hasOwn(model.shapes, tensor.name) ? (model.shapes[tensor.name] as number[]) : tensor.shape,
    })),
  );

  const tensors = new Map<string, Tensor>();
  for (const { name, dtype, shape, start, end } of stored) {
    const isParameter = Object.hasOwn(model.shapes, name);
    if (!isParameter && !name.startsWith(RUN_PREFIX))
      damaged(place, `its config has no place for tensor ${quote(name)}`);
    const allowed = isParameter ? [FORMATS[model.config.dtype]] : Object.values(FORMATS);
    const format =
      allowed.find((each) => each.dtype === dtype) ?? damaged(place, `tensor ${quote(name)} is ${quote(dtype)}`);
    // A copy, since a Buffer's slice is a view, and one that may not be aligned.
    tensors.set(name, { shape, data: new format.array(new Uint8Array(await source.read(start, end)).buffer) });
  }
  const parameters = Object.entries(model.shapes).map(([name, shape]) => [
    name,
    requireTensor({ place, tensors }, name, shape),
  ]);
  return { ...model, place, metadata, vocabulary, tensors, parameters: Object.fromEntries(parameters) };
}
