// A model's use of its depth, as a figure holds it. This runs in a worker.
import { type DepthUse, findings, NormlabError, type Prediction } from "normlab";
import { dropBlocks } from "./edits.ts";

export type Guess = Prediction & { label: string };

export interface DepthMeasurement extends Omit<DepthUse, "guesses"> {
  /** The start of the first sequence, and at each of its positions the token that is to be guessed, if there is one. */
  sequence: { labels: string[]; targets: (number | null)[] };
  /** `[boundary][position]`, along that sequence. */
  guesses: Guess[][];
  /** The blocks that can each be silenced at little cost, from 0. */
  spare: number[];
  spareCount: number;
  /** The loss when all of those are left out. NaN for fewer than two, and where the wiring or the measure rules it out. */
  withoutSpare: number;
}

export interface Subject {
  /** The model's own wiring. */
  program: string;
  /** Of the first sequence. */
  inputs: readonly number[];
  targets: readonly number[];
  labels(ids: number[]): string[];
  depthUse(): Promise<DepthUse>;
  lossUnder(program: string): Promise<number>;
}

/** The lens's guesses would otherwise be most of a result. */
export const LENS_TOKENS = 128;

/** On fewer tokens, chance alone moves a block's cost by about as much as a spare block may cost. */
export const fewTokensCaveat = (tokens: number) =>
  tokens < 200 ? ", too few to rank blocks whose costs are close" : "";

export const labelled = (labels: Subject["labels"]) => (guess: Prediction) => ({
  ...guess,
  label: labels([guess.id]).join(""),
});

async function lossWithout(blocks: number[], { program, lossUnder }: Subject): Promise<number> {
  const dropped = dropBlocks(program, blocks);
  if (!dropped) return Number.NaN;
  // A later block may read a variable that one of these sets.
  return lossUnder(dropped).catch((error) =>
    error instanceof NormlabError && error.line !== undefined ? Number.NaN : Promise.reject(error),
  );
}

export async function measureDepth(subject: Subject): Promise<DepthMeasurement> {
  const use = await subject.depthUse();
  const ids = subject.inputs.slice(0, LENS_TOKENS);
  const { spare } = findings.spareBlocks(use);
  return {
    ...use,
    sequence: { labels: subject.labels(ids), targets: ids.map((_, position) => subject.targets[position] ?? null) },
    guesses: use.guesses.map((guesses) => guesses.slice(0, ids.length).map(labelled(subject.labels))),
    spare,
    spareCount: spare.length,
    withoutSpare: use.measure === "loss" && spare.length > 1 ? await lossWithout(spare, subject) : Number.NaN,
  };
}
