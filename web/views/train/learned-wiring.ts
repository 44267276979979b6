// Records what a run's wiring has learned. This runs in workers.

import { mean, rollup } from "d3-array";
import type { Lab, LearnedWiring, TrainingRun } from "normlab";
import type { WiringCalls, WiringRecord } from "./result.ts";

type Place = Pick<LearnedWiring["learned"][number], "block" | "line" | "column">;

export interface WiringReader {
  calls: WiringCalls;
  read(run: TrainingRun): WiringRecord;
}

/** The mixing matrix of four streams has this many. */
const MOST_VALUES = 16;
const MOST_TOKENS = 256;

/** The same for all calls that one piece of the program's text makes. */
export const siteOf = ({ line, column }: Place) => `${line}:${column}`;

/** Undefined for a wiring that calls neither `learned` nor `blend`. */
export function wiringReader(lab: Lab, first: TrainingRun): WiringReader | undefined {
  const tokens = first.heldOut().inputs[0]?.slice(0, MOST_TOKENS) ?? [];
  const { learned, blends } = lab.learnedWiring(first, tokens);
  if (learned.length + blends.length === 0) return undefined;
  const isWide = rollup(learned, (calls) => calls.some(({ values }) => values.length > MOST_VALUES), siteOf);
  return {
    calls: {
      learned: learned.map(({ block, line, column, values }) => ({ block, line, column, size: values.length })),
      blends: blends.map(({ block, line, column, sources }) => ({ block, line, column, sources })),
    },
    read(run) {
      const now = lab.learnedWiring(run, tokens);
      return {
        step: run.history.length,
        learned: now.learned.map((call) =>
          isWide.get(siteOf(call)) ? [mean(call.values) ?? Number.NaN] : call.values,
        ),
        blends: now.blends.map(({ weights }) => weights),
      };
    },
  };
}
