// The monitors on offer, and the scale that all runs share for each.

import { extent } from "d3-array";
import { type Axis, drawable } from "../../kit/charts/index.ts";
import { streamGradientField } from "../../kit/profiles/stream-gradient.ts";
import type { Field, WithField } from "../../kit/result-field.ts";
import type { MonitorRecord, RunResult } from "./result.ts";

interface Monitor {
  label: string;
  /** For a summary: "<subject>, by step". */
  subject: string;
  field: Exclude<keyof MonitorRecord, "step">;
  /** It has a value for the embeddings too, as layer 0. */
  atBoundaries?: true;
  /** The ends of a linear scale. Without them the scale is logarithmic. */
  linear?: Pick<Axis, "min" | "max">;
}

/** By the values of the `heat-map` option. */
export const MONITORS = {
  gradient: { label: "Gradient", subject: "The size of each block's weight gradient", field: "weightGradient" },
  similarity: {
    label: "Similarity",
    subject: "Token similarity after each block",
    field: "tokenSimilarity",
    atBoundaries: true,
    linear: { min: 0, max: 1 },
  },
  stream: { label: "Stream", subject: "The size of the stream after each block", field: "stream", atBoundaries: true },
  "stream-gradient": {
    label: "Stream gradient",
    subject: "The size of the stream's gradient after each block",
    field: "streamGradient",
    atBoundaries: true,
  },
  "attention-score": {
    label: "Attention score",
    subject: "Each block's largest attention score",
    field: "maxAttentionLogit",
  },
  "attention-entropy": {
    label: "Attention entropy",
    subject: "The entropy of each block's attention",
    field: "attentionEntropy",
    linear: { min: 0 },
  },
  "update-ratio": {
    label: "Update ratio",
    subject: "The size of each block's update over that of its weights",
    field: "updateRatio",
  },
} satisfies Record<string, Monitor>;

export type MonitorName = keyof typeof MONITORS;

/** One monitor of one run. */
export interface Track {
  isOfAllStreams: boolean;
  /** The layer of each record's first value. */
  firstLayer: number;
  records: { step: number; values: readonly number[] }[];
  /** The values of the record of this step. */
  fieldAt(step: number): Field<readonly number[]>;
}

/** A run without monitors, such as one that an earlier release saved, still has two of them in its profiles. */
export function trackOf({ monitors, profiles, field: run }: WithField<RunResult>, name: MonitorName): Track {
  const { field: named, atBoundaries }: Monitor = MONITORS[name];
  const field = named === "streamGradient" ? streamGradientField(monitors.at(-1)) : named;
  const source: readonly (Partial<MonitorRecord> & { step: number })[] = monitors.length > 0 ? monitors : profiles;
  return {
    isOfAllStreams: field === "allStreamsGradient",
    firstLayer: atBoundaries && source === monitors ? 0 : 1,
    records: source.flatMap(({ step, [field]: values }) => (values ? { step, values } : [])),
    fieldAt: (step) =>
      (run.at(source === monitors ? "monitors" : "profiles") as Field<typeof source>).atStep(step).at(field) as Field<
        number[]
      >,
  };
}

/** A stalled run's gradients can fall without end. Smaller values take the scale's lowest. */
const DECADES = 8;
/** A run that peaks this far above another is left out of the scale, on which it would flatten the rest. */
const EXPLODED = 1000;

export function rangeOf({ records }: Track): { low: number; high: number } {
  const sizes = records.flatMap(({ values }) => values);
  const [low = Number.POSITIVE_INFINITY, high = 0] = extent(sizes, (size) =>
    drawable(size, { log: true }) ? size : null,
  );
  return { low, high };
}

/** One scale for all runs, in whole units or decades so that it seldom moves during a race. */
export function sharedScale(tracks: readonly Track[], name: MonitorName): Axis {
  const { label, linear }: Monitor = MONITORS[name];
  const all = tracks.map(rangeOf).filter(({ high }) => high > 0);
  if (linear) return { label, max: Math.ceil(Math.max(1, ...all.map(({ high }) => high))), ...linear };
  // A peak below 1 counts as 1, so that a run with tiny gradients does not push out the ordinary ones.
  const calmest = Math.max(1, Math.min(...all.map(({ high }) => high)));
  const ranges = all.filter(({ high }) => high <= EXPLODED * calmest);
  const low = Math.min(...ranges.map((range) => range.low));
  const high = Math.max(0, ...ranges.map((range) => range.high));
  const top = high > 0 ? Math.ceil(Math.log10(high)) : 0;
  const bottom = Math.min(top - 1, Math.max(top - DECADES, Math.floor(Math.log10(low))));
  return { label, log: true, min: 10 ** bottom, max: 10 ** top };
}
