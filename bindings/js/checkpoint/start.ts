// How a model's training drew its first weights. config.json has no entry for that, but some trainers leave marks in it.
import type { ModelConfig } from "../types/model.ts";
import type { Settings } from "./settings.ts";
import type { TrainingStart } from "./types.ts";

type Start = TrainingStart & { config: Partial<ModelConfig> };

/** Layers × width. The two largest were trained with GPT-NeoX's defaults, which are GPT-2's, and not as the others. */
const PYTHIAS = ["6×128", "6×256", "6×512", "12×768", "24×1024", "16×2048", "24×2048", "32×2560"];
const LARGEST_PYTHIAS = ["32×4096", "36×5120"];
const PYTHIA_VOCABS = [50_304, 50_432, 50_688];

const SCALED = "the out and down matrices divided by √(2L)";

function pythiaStart({ layers, width, vocab, ropeShare }: ModelConfig, settings: Settings): Start | undefined {
  if (!PYTHIA_VOCABS.includes(vocab) || ropeShare !== 0.25 || !settings.flag("use_parallel_residual", true)) return;
  const sizes = `${layers}×${width}`;
  if (PYTHIAS.includes(sizes)) {
    const description = "as Pythia's: a standard deviation of √(2 / 5d), and of 2 / (L√d) in the out and down matrices";
    return { config: { init: "neox" }, known: true, description };
  }
  if (!LARGEST_PYTHIAS.includes(sizes)) return;
  const description = `as the largest Pythias': a standard deviation of 0.02, with ${SCALED}`;
  return { config: { init: "gpt2", initStd: 0.02 }, known: true, description };
}

/** `config` is what the model's family made of `settings`. */
export function trainingStart(config: ModelConfig, settings: Settings): Start {
  const modelType = settings.get("model_type");
  if (modelType === "normlab") return { config: {}, known: true, description: "by the model's own init" };
  // transformers takes 0 for "not set" as well.
  const initStd = settings.get("initializer_range") === 0 ? 0.02 : settings.positive("initializer_range", 0.02);
  const spread = `a standard deviation of ${Number(initStd.toPrecision(3))}`;
  // Only nanotron, which trained SmolLM, writes this key.
  if (settings.has("is_llama_config"))
    return { config: { init: "gpt2", initStd }, known: true, description: `as nanotron's: ${spread}, with ${SCALED}` };
  const description = `as transformers would draw them: ${spread}${config.init === "gpt2" ? `, with ${SCALED}` : ""}`;
  const guess = { config: { initStd }, known: false, description };
  return (modelType === "gpt_neox" && pythiaStart(config, settings)) || guess;
}
