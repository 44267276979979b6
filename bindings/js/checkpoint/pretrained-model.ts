import { passes } from "../api/passes.ts";
import { refusingStrayOptions } from "../checks/methods.ts";
import { disposeKey, unwrap } from "../engine/handles.ts";
import { pacer } from "../pacing.ts";
import { abortSignal, callback, optional, readOptions, refuse, seed, withDefault } from "../schema.ts";
import type { SkipEffect } from "../types/frozen-model.ts";
import { type FrozenModel, skipEffects } from "./frozen-model.ts";
import type { PretrainedModel, SkipOptions } from "./types.ts";

export const progressFields = {
  onProgress: optional(callback<NonNullable<SkipOptions["onProgress"]>>()),
  signal: optional(abortSignal),
};

export function pretrainedModel(frozen: FrozenModel): PretrainedModel {
  const { description, projects, use, readBatch, normGains, dispose } = frozen;
  const { config, objective } = description;
  const shared = passes(frozen.useModel, config, { readBatch, projects });
  return refusingStrayOptions<PretrainedModel>({
    ...description,
    ...shared,
    normGains,

    forward(batch) {
      if (!projects) return shared.forward(batch);
      const problem = "has no language-model head, so it gives no logits; use hiddenStates";
      refuse({ operation: "forward", name: "this model" }, problem, { code: "unsupported", path: undefined });
    },

    profile(batch, options) {
      const given = readOptions("profile", options, { seed: withDefault(seed, 0) });
      const outcome = use("profile").profile(readBatch("profile", batch), projects ? given.seed : undefined);
      return { ...unwrap("profile", outcome), objective };
    },

    async skipBlocks(batch, options) {
      const { onProgress, signal } = readOptions("skipBlocks", options, progressFields);
      const checked = readBatch("skipBlocks", batch);
      const pace = pacer(signal);
      const effects: SkipEffect[] = [];
      for (let block = 0; block < config.layers; block++) {
        await pace();
        effects.push(unwrap("skipBlocks", use("skipBlocks").skipBlock(checked, block)));
        onProgress?.({ done: block + 1, total: config.layers });
      }
      return skipEffects(effects);
    },

    dispose,
    [disposeKey]: dispose,
  });
}
