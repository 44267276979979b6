import { checkRewiring, ownProgram, rewiring } from "../api/rewire.ts";
import type { Core } from "../engine/core.ts";
import { boolean, oneOf, optional, readOptions, seed, withDefault } from "../schema.ts";
import { readArchitecture, requireWeightsFit, weightsFit } from "./architecture.ts";
import { createFrozenModel } from "./frozen-model.ts";
import { inspectCheckpoint } from "./inspect.ts";
import { loadCheckpoint } from "./load.ts";
import { twinOf } from "./open.ts";
import { pretrainedModel } from "./pretrained-model.ts";
import { settings } from "./settings.ts";
import type { CheckpointApi, Inspection } from "./types.ts";

export function checkpointApi(core: Core): CheckpointApi {
  return {
    loadCheckpoint: (options) => loadCheckpoint(core, options),
    inspectCheckpoint: (options: unknown) => inspectCheckpoint(core, options) as Promise<Inspection>,

    describeCheckpoint(options) {
      const operation = "describeCheckpoint";
      const given = readOptions(operation, options, {
        config: settings,
        streamed: withDefault(boolean, false),
        program: optional(rewiring),
      });
      const model = readArchitecture(core, given.config);
      if (!given.streamed) requireWeightsFit(core, model, given.config.place);
      const { modelType, config, parameterCount, start } = model;
      if (given.program !== undefined) checkRewiring(core, operation, config, given.program);
      return {
        modelType,
        config,
        parameterCount,
        start,
        program: given.program ?? ownProgram(core, operation, config),
        ...(given.streamed && { fits: weightsFit(core, model, operation) }),
      };
    },

    createRandomTwin(options) {
      const operation = "createRandomTwin";
      const given = readOptions(operation, options, {
        config: settings,
        seed: withDefault(seed, 0),
        objective: optional(oneOf(["language-model", "projection"])),
      });
      const model = readArchitecture(core, given.config);
      requireWeightsFit(core, model, given.config.place);
      const twin = twinOf(model, operation, given.seed, given.objective);
      return pretrainedModel(core, createFrozenModel(core, operation, { ...twin, weights: "random" }));
    },
  };
}
