import { configReader, coreConfig } from "../checks/config.ts";
import type { Core } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { NormlabError } from "../errors.ts";
import { limits } from "../limits.ts";
import { type Place, refuse, within } from "../schema.ts";
import type { ModelConfig, ModelDescription } from "../types/model.ts";
import { bert, distilbert, roberta } from "./families/bert.ts";
import type { Family, TensorRule } from "./families/family.ts";
import { gemma2, gemma3 } from "./families/gemma.ts";
import { gptNeox } from "./families/gpt-neox.ts";
import { gpt2 } from "./families/gpt2.ts";
import { llama, mistral } from "./families/llama.ts";
import { normlab } from "./families/normlab.ts";
import { olmo2 } from "./families/olmo2.ts";
import { qwen2, qwen3 } from "./families/qwen.ts";
import type { Settings } from "./settings.ts";
import { trainingStart } from "./start.ts";
import type { CheckpointDescription, TrainingStart } from "./types.ts";

export const FAMILIES: Record<CheckpointDescription["modelType"], Family> = {
  gpt2,
  gpt_neox: gptNeox,
  llama,
  mistral,
  qwen2,
  qwen3,
  gemma2,
  gemma3_text: gemma3,
  olmo2,
  bert,
  roberta,
  distilbert,
  normlab,
};

export interface CheckpointArchitecture extends ModelDescription {
  modelType: CheckpointDescription["modelType"];
  start: TrainingStart;
  family: Family;
  tensors: TensorRule[];
  heads: TensorRule[];
  /** The config is of a model that was saved with its language-model head. */
  promisesHead: boolean;
}

function refuseUnimplemented(settings: Settings): void {
  settings.require("add_cross_attention", false);
  settings.forbid("quantization_config", "quantised weights");
  settings.forbid("pruned_heads", "pruned heads");
  settings.forbid("per_layer_config", "settings that differ between layers");
  settings.forbid("auto_map", "models with code of their own");
}

function describe(core: Core, config: ModelConfig, place: Place): ModelDescription {
  try {
    return configReader(core)(config, { operation: place.operation, name: "" }, true);
  } catch (error) {
    if (!(error instanceof NormlabError)) throw error;
    const code = error.code === "limit" ? "limit" : "format";
    refuse(place, `describes a model that cannot be built: ${error.path} ${error.problem}`, code);
  }
}

export const gigabytes = (count: number) => `${(count / 2 ** 30).toFixed(2)} GiB`;

function weightsCost(core: Core, { config }: ModelDescription, operation: string) {
  return unwrap(
    operation,
    core.estimateModel("model", coreConfig(config, "frozen"), { rows: 0, tokens: 0 }, undefined, false),
  );
}

/** Whether the weights alone would fit in an empty engine. */
export function weightsFit(core: Core, model: ModelDescription, operation: string): boolean {
  return weightsCost(core, model, operation).bytes <= limits.memory;
}

export function requireWeightsFit(core: Core, model: ModelDescription, place: Place): void {
  const { bytes, blame } = weightsCost(core, model, place.operation);
  if (bytes <= limits.memory) return;
  refuse(
    place,
    `describes a model too large for memory: its ${model.parameterCount.toLocaleString("en")} parameters ` +
      `take ${gigabytes(bytes)} as f32, and the engine has ${gigabytes(limits.memory)}; choose a smaller model, or use inspectCheckpoint`,
    { code: "limit", bytes, blame },
  );
}

/** Turns a config.json into normlab's config and the list of tensors to read. Allocates nothing in the engine. */
export function readArchitecture(core: Core, settings: Settings): CheckpointArchitecture {
  if (!settings.has("model_type"))
    refuse(settings.place, 'has no "model_type", so it is not the config.json of a transformers model', "format");
  if (settings.get("model_type") === "gemma3")
    refuse(
      within(settings.place, "model_type"),
      'is "gemma3", a model of text and images, but normlab reads only those of text alone, such as Gemma 3 1B',
      "unsupported",
    );
  const family = settings.choice("model_type", "", FAMILIES);
  refuseUnimplemented(settings);
  const { config, tensors, heads } = family.read(settings);
  const { config: init, ...start } = trainingStart(config, settings);
  const model = describe(core, { ...config, ...init }, settings.place);
  const modelType = settings.get("model_type") as CheckpointArchitecture["modelType"];
  const rules = Array.isArray(tensors) ? tensors : tensors(Object.keys(model.shapes));
  const promisesHead =
    family === normlab || /ForCausalLM|LMHeadModel/.test(JSON.stringify(settings.get("architectures") ?? ""));
  return { ...model, modelType, start, family, tensors: rules, heads, promisesHead };
}
