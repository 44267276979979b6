import { coreConfig } from "../checks/config.ts";
import type { Core, CoreBatch, InspectionHandle } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { limits } from "../limits.ts";
import { pacer } from "../pacing.ts";
import { type Check, expected, oneOf, optional, readOptions, refuse } from "../schema.ts";
import type { ResolvedConfig } from "../types/model.ts";
import { gigabytes, readArchitecture } from "./architecture.ts";
import { createFrozenModel } from "./frozen-model.ts";
import { openCheckpoint, requireConfig, twinOf } from "./open.ts";
import { areCopies, STREAMED_BYTES } from "./pieces.ts";
import type { IsCopy } from "./plan.ts";
import { answer, questionFields } from "./questions.ts";
import { settings } from "./settings.ts";
import { shardIndex } from "./shard-index.ts";
import { sources } from "./source.ts";
import { drawWeights, type Report, readWeights } from "./streaming.ts";
import type { PartialInspection } from "./types.ts";

const operation = "inspectCheckpoint";

const sourcesOrRandom: Check<ReturnType<typeof sources> | "random"> = (value, place) => {
  if (typeof value !== "string") return sources(value, place);
  return value === "random" ? value : expected(place, 'the contents of a file, its handle, or "random"', value);
};

const fields = {
  config: optional(settings),
  weights: sourcesOrRandom,
  index: optional(shardIndex),
  objective: optional(oneOf(["language-model", "projection"])),
  ...questionFields,
};

/** The engine would blame the model's sizes too, which the caller cannot change. */
function requireRoom(core: Core, config: ResolvedConfig, batch: CoreBatch): void {
  const { bytes } = unwrap(
    operation,
    core.estimateModel("profile", coreConfig(config, "streamed"), batch, undefined, false),
  );
  if (bytes <= limits.memory) return;
  const problem = `has too many tokens for this model: ${batch.inputs.length} take ${gigabytes(bytes)}, and the engine has ${gigabytes(limits.memory)}`;
  refuse({ operation, name: "inputs" }, problem, { code: "limit", bytes, blame: ["context"] });
}

export async function inspectCheckpoint(core: Core, options: unknown): Promise<PartialInspection> {
  const { config, weights, ...given } = readOptions(operation, options, fields);
  const pace = pacer(given.signal);
  const report: Report = (done, total) => {
    given.onProgress?.({ done, total });
    return pace();
  };

  async function open() {
    if (weights === "random") {
      const model = readArchitecture(core, config ?? requireConfig(operation));
      const supply = (inspection: InspectionHandle) => drawWeights(inspection, model.shapes, report);
      return { ...twinOf(model, operation, given.seed, given.objective), supply };
    }
    if (given.objective) refuse({ operation, name: "objective" }, 'is only for weights: "random"; a file has its own');
    // A stored head is read for itself in any case, so a glance is enough to tell whether it counts twice.
    const isCopy: IsCopy = (head, embedding) => areCopies(head, embedding, pace, STREAMED_BYTES);
    const { transfers, ...model } = await openCheckpoint(core, {
      operation,
      config,
      weights,
      index: given.index,
      isCopy,
    });
    return { ...model, supply: (inspection: InspectionHandle) => readWeights(core, inspection, transfers, report) };
  }

  const { supply, ...spec } = await open();
  await pace();
  const model = createFrozenModel(core, operation, { ...spec, weights: "streamed" });
  try {
    const batch = model.readBatch(operation, { inputs: given.inputs, types: given.types });
    if (given.profile) requireRoom(core, model.description.config, batch);
    return await answer(model, operation, { ...given, batch }, supply);
  } finally {
    model.dispose();
  }
}
