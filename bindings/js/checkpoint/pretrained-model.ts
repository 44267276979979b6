import { inspect, inspectAtOnce, partByPart, progressFields } from "../api/inspection.ts";
import { passes } from "../api/passes.ts";
import { rewirable } from "../api/rewire.ts";
import type { Core } from "../engine/core.ts";
import { disposeKey } from "../engine/handles.ts";
import { readOptions, seed, withDefault } from "../schema.ts";
import type { FrozenModel } from "./frozen-model.ts";
import { answer, questionFields } from "./questions.ts";
import type { Inspection, PretrainedModel } from "./types.ts";

export function pretrainedModel(core: Core, frozen: FrozenModel, program?: string): PretrainedModel {
  const { description, projects, use, readBatch, normGains, dispose } = frozen;
  const { config, objective } = description;
  const methods: Omit<PretrainedModel, "program" | "rewire"> = {
    ...description,
    ...passes(use, config, { readBatch, projects }),
    normGains,

    profile(batch, options) {
      const given = readOptions("profile", options, { seed: withDefault(seed, 0) });
      const profile = { taps: new Int32Array(), gradients: false, projectionSeed: projects ? given.seed : undefined };
      return { ...inspectAtOnce(use, "profile", readBatch("profile", batch), { profile }).profile, objective };
    },

    async skipBlocks(batch, options) {
      const operation = "skipBlocks";
      const drive = partByPart(use, operation, readOptions(operation, options, progressFields));
      return (await inspect(use, operation, readBatch(operation, batch), { skipBlocks: true }, drive)).skips;
    },

    async inspect(options: unknown) {
      const operation = "inspect";
      const given = readOptions(operation, options, questionFields);
      const batch = readBatch(operation, { inputs: given.inputs, types: given.types });
      return answer(frozen, operation, { ...given, batch }, partByPart(use, operation, given)) as Promise<Inspection>;
    },

    dispose,
    [disposeKey]: dispose,
  };
  return rewirable(core, methods, (other) => pretrainedModel(core, frozen.rewire("rewire", other), other), program);
}
