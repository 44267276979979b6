import { NO_TARGET } from "../api/inspection.ts";
import { batchReader } from "../api/passes.ts";
import { rewireHandle } from "../api/rewire.ts";
import { configReader, coreConfig } from "../checks/config.ts";
import type { Core, CoreBatch } from "../engine/core.ts";
import { own, type UseModel, unwrap } from "../engine/handles.ts";
import { refuse } from "../schema.ts";
import type { NormGain, Objective } from "../types/frozen-model.ts";
import type { CheckpointDescription } from "./types.ts";

export interface FrozenSpec extends Pick<CheckpointDescription, "modelType" | "config" | "start"> {
  objective: Objective;
  /** "random" follows the config's init. With "empty", matrices and biases are 0 and gains 1. */
  weights: "empty" | "random" | "streamed";
}

export interface FrozenModel {
  description: CheckpointDescription & { objective: Objective };
  projects: boolean;
  use: UseModel;
  /** Gives the batch the targets of the model's objective. */
  readBatch(operation: string, batch: unknown): CoreBatch;
  normGains(): Record<string, NormGain>;
  rewire(operation: string, program: string): FrozenModel;
  dispose(): void;
}

function nextTokens({ inputs, tokens }: CoreBatch): Int32Array {
  return inputs.map((_, at) => ((at + 1) % tokens === 0 ? NO_TARGET : (inputs[at + 1] as number)));
}

function frozenModel(
  description: FrozenModel["description"],
  { use, dispose }: Pick<FrozenModel, "use" | "dispose">,
): FrozenModel {
  const read = batchReader(use, description.config);
  const projects = description.objective === "projection";
  return {
    description,
    projects,
    use,
    readBatch(operation, batch) {
      const checked = read(operation, batch, "optional");
      if (checked.targets)
        refuse({ operation, name: "targets" }, "must be left out, since a pretrained model's loss comes from inputs");
      return projects ? checked : { ...checked, targets: nextTokens(checked) };
    },
    normGains() {
      const gains = Object.entries(use("normGains").normGains());
      return Object.fromEntries(gains.map(([name, gain]) => [name.replace(/\.gain$/, ""), gain]));
    },
    rewire: (operation, program) => frozenModel(description, rewireHandle(use, operation, program)),
    dispose,
  };
}

/** An f32 model without gradient buffers, whose backward pass computes each block again. It refuses before it allocates. */
export function createFrozenModel(
  core: Core,
  creation: string,
  { modelType, start, objective, weights, ...spec }: FrozenSpec,
): FrozenModel {
  const { config, parameterCount } = configReader(core)(spec.config, { operation: creation, name: "" });
  const residence = weights === "streamed" ? weights : "frozen";
  const handle = unwrap(creation, core.createModel(coreConfig(config, residence), weights === "random"));
  return frozenModel({ modelType, config, parameterCount, start, objective }, own("model", handle));
}
