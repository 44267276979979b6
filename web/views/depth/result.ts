import type { ResolvedConfig, TrainingData, Verdict } from "normlab";
import type { DepthMeasurement } from "../../kit/checkpoints/depth.ts";
import type { ModelFacts } from "../../kit/checkpoints/open-model.ts";
import type { ModelKey } from "../../kit/checkpoints/options.ts";

/** A model that was measured on the held-out sequences of its training. */
export interface HeldOut {
  data: TrainingData;
  /** Both are null for a file of weights alone. */
  step: number | null;
  verdict: Verdict | null;
  /** Null for a text. */
  accuracy: number | null;
}

export interface Measured extends DepthMeasurement {
  card: ModelKey;
  name: string;
  config: Pick<ResolvedConfig, "placement" | "layers" | "vocab">;
  /** Null for a model that was trained here. */
  files: Pick<ModelFacts, "url" | "weightFiles" | "modelType" | "isStreamed" | "tokenizerDoubt"> | null;
  /** One of these two is null. `inputs` are the passage's ids, in rows. */
  heldOut: HeldOut | null;
  passage: { inputs: number[][]; truncated: boolean } | null;
}

export interface Result {
  /** Those of the two models that have been trained or loaded. */
  models: Measured[];
}
