import type { NormGain, PretrainedProfile, SkipEffects } from "normlab";
import type { Guess } from "../../kit/checkpoints/depth.ts";
import type { ModelFacts } from "../../kit/checkpoints/open-model.ts";
import type { ModelKey } from "../../kit/checkpoints/options.ts";
import type { Tokens } from "../../kit/checkpoints/tokenizer.ts";
import type { Settings } from "./options.ts";

type Later =
  "medianStream" | "firstStream" | "largestChannels" | "medianEntry" | "firstTokenAttention" | "largestWriter";

/** Here and below, a field is optional because the first release's saved results lack it. */
export interface Measurement {
  profile: Omit<PretrainedProfile, Later> & Partial<Pick<PretrainedProfile, Later>>;
  /** Null until the blocks have been skipped. */
  skips: SkipEffects | null;
}

/** A block and one of its heads, from 0. */
export interface Focus {
  block: number;
  head: number;
}

export interface ModelResult extends ModelFacts {
  card?: ModelKey;
  /** Only of a model that was measured under a rewiring. It has no twin, and no `wiring` to draw. */
  rewiring?: string;
  tokens: Tokens;
  trained: Measurement;
  /** `[position]`: the likeliest next tokens. Empty for a model without a head. */
  guesses?: Guess[][];
  normGains?: Record<string, NormGain>;
  /** `weights[query][key]` are empty in a block without attention. Null while it is still to come. */
  attention?: (Focus & { weights: number[][] }) | null;
  /** The same architecture with random weights; null where that is off or still to come. */
  twin: Measurement | null;
}

export interface Result {
  /** Those of the two models that are loaded, each followed by its rewiring if it has one. */
  models: ModelResult[];
}

/** Without the measurements that have been turned off since they were taken. */
export function askedFor(known: ModelResult, { twin, skips }: Settings): ModelResult {
  const trimmed = (measurement: Measurement) => (skips ? measurement : { ...measurement, skips: null });
  return { ...known, trained: trimmed(known.trained), twin: twin && known.twin ? trimmed(known.twin) : null };
}
