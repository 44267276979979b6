import type { NormGain, Objective, PretrainedProfile, SkipEffects } from "normlab";
import type { ModelSummary } from "./jobs.ts";
import type { ModelKey, Settings } from "./options.ts";
import type { Tokens } from "./tokenizer.ts";

type Later = "medianStream" | "firstStream" | "largestChannels" | "medianEntry" | "firstTokenAttention";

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

export interface ModelResult extends ModelSummary {
  name: string;
  card?: ModelKey;
  /** The folder that the files were downloaded from; null for the reader's own. */
  url: string | null;
  weightFiles: string[];
  objective: Objective;
  tokens: Tokens;
  trained: Measurement;
  normGains?: Record<string, NormGain>;
  /** `weights[query][key]` are empty in a block without attention. Null while it is still to come. */
  attention?: (Focus & { weights: number[][] }) | null;
  /** The same architecture with random weights; null where that is off or still to come. */
  twin: Measurement | null;
}

export interface Result {
  /** Those of the two models that are loaded. */
  models: ModelResult[];
}

/** Without the measurements that have been turned off since they were taken. */
export function askedFor(known: ModelResult, { twin, skips }: Settings): ModelResult {
  const trimmed = (measurement: Measurement) => (skips ? measurement : { ...measurement, skips: null });
  return { ...known, trained: trimmed(known.trained), twin: twin && known.twin ? trimmed(known.twin) : null };
}
