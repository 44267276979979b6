// From a call's config and weights to the model that they describe, before any weight is read.
import type { Core } from "../engine/core.ts";
import { expected, refuse } from "../schema.ts";
import { storedModel } from "../training/weights-file.ts";
import type { Objective } from "../types/frozen-model.ts";
import { type CheckpointArchitecture, readArchitecture } from "./architecture.ts";
import type { FrozenSpec } from "./frozen-model.ts";
import type { Transfer } from "./pieces.ts";
import { type IsCopy, planTransfers } from "./plan.ts";
import { readContents } from "./safetensors.ts";
import { Settings } from "./settings.ts";
import type { ShardIndex } from "./shard-index.ts";
import type { Source } from "./source.ts";
import { refuseStateDict } from "./transposed.ts";

type Described = Omit<FrozenSpec, "weights">;

interface Opening {
  operation: string;
  config: Settings | undefined;
  weights(): Promise<Source[]>;
  index: ShardIndex | undefined;
  /** Refuses an architecture that the call cannot take. */
  admit?(model: CheckpointArchitecture, config: Settings): void;
  isCopy: IsCopy;
}

export function requireConfig(operation: string): never {
  expected({ operation, name: "config" }, "config.json as text, as bytes or parsed", undefined);
}

export async function openCheckpoint(core: Core, opening: Opening): Promise<Described & { transfers: Transfer[] }> {
  const { operation } = opening;
  const place = { operation, name: "weights" };
  const read = (config: Settings) => {
    const model = readArchitecture(core, config);
    opening.admit?.(model, config);
    return model;
  };
  const given = opening.config && read(opening.config);
  const files = await Promise.all((await opening.weights()).map(readContents));
  for (const { tensors } of files) refuseStateDict(place, tensors);
  const ownConfig = () => {
    const metadata = files[0]?.metadata;
    if (metadata?.normlab_version === undefined) requireConfig(operation);
    return new Settings({ model_type: "normlab", ...storedModel(core, place, metadata).config }, place);
  };
  const model = given ?? read(ownConfig());
  const shards = files.map(({ tensors }) => tensors);
  const stored = opening.index ? opening.index(shards) : shards.flat();
  const { transfers, tiedHead, objective } = await planTransfers(stored, model, place, opening.isCopy);
  return {
    modelType: model.modelType,
    start: model.start,
    config: { ...model.config, tiedHead },
    objective,
    transfers,
  };
}

/** The architecture as its training starts. */
export function twinOf(model: CheckpointArchitecture, operation: string, seed: number, asked?: Objective): Described {
  const { modelType, start, config } = model;
  const objective = asked ?? (config.causal ? "language-model" : "projection");
  if (objective === "language-model" && !config.causal)
    refuse({ operation, name: "objective" }, 'must be "projection" for an encoder, which sees the next token');
  return {
    modelType,
    start,
    objective,
    config: { ...config, tiedHead: config.tiedHead || objective === "projection", seed },
  };
}
