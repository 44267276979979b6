import { isRecord, refuse, within } from "../../schema.ts";
import type { ModelConfig } from "../../types/model.ts";
import type { Settings } from "../settings.ts";

/** transformers 4 writes `rope_theta` and `rope_scaling`; 5 moves both into `rope_parameters`, and reads either. */
export function ropeSection(settings: Settings): Settings {
  const scaling = settings.section("rope_scaling");
  const rope = scaling.keys().length > 0 ? scaling : settings.section("rope_parameters");
  // Only Gemma 3 has a section for each type of layer.
  for (const key of rope.keys())
    if (isRecord(rope.get(key))) rope.forbid(key, "RoPE settings by type of layer in this family");
  return rope;
}

export const ropeTypeKey = (rope: Settings) => (rope.has("rope_type") ? "rope_type" : "type");

function llama3(rope: Settings, settings: Settings, context: number) {
  const key = "original_max_position_embeddings";
  const trainedContext = settings.count(key, rope.count(key, context));
  const [low, high] = [rope.positive("low_freq_factor"), rope.positive("high_freq_factor")];
  if (high <= low) refuse(within(rope.place, "high_freq_factor"), "must be above low_freq_factor", "format");
  return {
    ropeSlowdown: rope.positive("factor"),
    ropeShortWave: trainedContext / high,
    ropeLongWave: trainedContext / low,
  };
}

/** `base` and `context` stand in for what the section leaves out. */
export function readRope(rope: Settings, settings: Settings, base: number, context: number): Partial<ModelConfig> {
  settings.require("rope_interleaved", false);
  const scaling = rope.choice(ropeTypeKey(rope), "default", {
    default: () => ({}),
    linear: () => ({ ropeSlowdown: rope.positive("factor") }),
    llama3: () => llama3(rope, settings, context),
  });
  return { positions: "rope", ropeBase: rope.positive("rope_theta", base), ...scaling() };
}
