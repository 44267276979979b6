import { configReader, coreConfig } from "../checks/config.ts";
import type { Core, Pictures } from "../engine/core.ts";
import { type UseModel, unwrap } from "../engine/handles.ts";
import { modelOptions } from "../model-options.ts";
import { expected, finite, integer, isRecord, listOf, oneOf, readOptions, refuse, withDefault } from "../schema.ts";
import type { ResolvedConfig } from "../types/model.ts";
import type { PictureApi, Subject } from "../types/pictures.ts";
import { batchReader, handleBehind } from "./passes.ts";

/** Each map holds the square of this. */
const MOST_TOKENS = 1024;
const MOST_VECTORS = 256;

const probeFields = {
  vectors: listOf(listOf(finite, MOST_VECTORS), MOST_VECTORS),
  gradient: listOf(finite, MOST_VECTORS),
  norm: withDefault(oneOf(Object.keys(modelOptions.norm.choices) as ResolvedConfig["norm"][]), "layer"),
};

function subject(operation: string, model: unknown): { use: UseModel; config: ResolvedConfig } {
  const use = isRecord(model) && "parameters" in model && handleBehind.get(model.config as ResolvedConfig);
  if (!use) expected({ operation, name: "model" }, "a model or a training run", model);
  return { use, config: (model as Subject).config };
}

function onTokens<Name extends keyof Pictures>(operation: string, name: Name) {
  return (model: unknown, tokens: unknown) => {
    const { use, config } = subject(operation, model);
    const ids = listOf(integer(0, config.vocab - 1), Math.min(config.context, MOST_TOKENS));
    const inputs = Int32Array.from(ids(tokens, { operation, name: "tokens" }));
    return unwrap(operation, use(operation).picture({ rows: 1, tokens: inputs.length, inputs }, name));
  };
}

export function pictureApi(core: Core): PictureApi {
  const readConfig = configReader(core);
  return {
    streamWalk: onTokens("streamWalk", "walk"),
    insideAttention: onTokens("insideAttention", "attention"),
    learnedWiring: onTokens("learnedWiring", "learned"),
    gradientRoads(model, batch, options) {
      const operation = "gradientRoads";
      const { branches } = readOptions(operation, options, {
        branches: withDefault(oneOf(["open", "closed"]), "open"),
      });
      const { use, config } = subject(operation, model);
      const checked = batchReader(use, config)(operation, batch, "required");
      return unwrap(operation, use(operation).picture(checked, branches));
    },
    probeNorm(options) {
      const operation = "probeNorm";
      const { vectors, gradient, norm } = readOptions(operation, options, probeFields);
      const cols = gradient.length;
      for (const [index, { length }] of vectors.entries())
        if (length !== cols)
          refuse({ operation, name: `vectors[${index}]` }, `must have ${cols} entries, like gradient, got ${length}`);
      const data = Float64Array.from(vectors.flat());
      return unwrap(operation, core.probeNorm(norm, { rows: vectors.length, cols, data }, gradient));
    },
    stuckCalls(given) {
      const { config } = readConfig(given, { operation: "stuckCalls", name: "" });
      return unwrap("stuckCalls", core.stuckCalls(coreConfig(config)));
    },
  };
}
