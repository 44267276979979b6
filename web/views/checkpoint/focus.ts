// Which block and head of a model the reader looks into.
import { maxIndex } from "d3-array";
import type { ModelKey } from "../../kit/checkpoints/options.ts";
import { FOCUS_KEYS, type Settings } from "./options.ts";
import type { Focus, ModelResult } from "./result.ts";

const within = (chosen: number, count: number) => Math.max(0, Math.min(chosen, count) - 1);

/** It is known before a model is measured, so that one pass of a streamed model is enough. */
export function blockOf(settings: Settings, card: ModelKey, layers: number): number {
  return within(settings[FOCUS_KEYS[card].block] ?? Math.ceil(layers / 2), layers);
}

export function sharesIn({ trained }: ModelResult, block: number): number[] {
  return trained.profile.firstTokenAttention?.[block] ?? [];
}

export function focusOf(settings: Settings, card: ModelKey, model: ModelResult): Focus {
  const block = blockOf(settings, card, model.config.layers);
  const shares = sharesIn(model, block);
  return { block, head: within(settings[FOCUS_KEYS[card].head] ?? maxIndex(shares) + 1, shares.length) };
}

export function settingsAt(card: ModelKey, { block, head }: Focus): Partial<Settings> {
  return { [FOCUS_KEYS[card].block]: block + 1, [FOCUS_KEYS[card].head]: head + 1 };
}
