import type { Lab, TrainOptions } from "normlab";
import { batchSizeOption, booleanOption, integerOption, optional, secondsOfModel, seedOption } from "../index.ts";
import { MAX_STEPS, rateOption, warmupOption } from "../training/options.ts";

const ownControl = { control: undefined, ownControl: true };

/** A number that the view's own interface chooses, and that changes only what is looked at. */
export function pointerOption(spec: { label: string; help: string; min: number; max: number }, word?: string) {
  return { ...optional(integerOption({ ...spec, default: spec.min, redrawOnly: true }), word), ...ownControl };
}

/** Their defaults are the race's. */
export const snapshotOptions = {
  train: {
    ...booleanOption({ label: "Train", help: "Trains the model, and keeps pictures on the way.", default: false }),
    ...ownControl,
  },
  atStep: pointerOption(
    { label: "Look at step", help: "The picture nearest to this step is shown.", min: 0, max: MAX_STEPS },
    "latest",
  ),
  learningRate: rateOption(),
  warmup: warmupOption(),
  batchSize: batchSizeOption({ default: 8 }),
  seed: seedOption({ help: "Draws the initial weights and the batches." }),
};

/** A frame is counted as five steps. */
export function secondsOfSnapshots(lab: Lab, { model, batchSize }: TrainOptions, steps: readonly number[]): number {
  return secondsOfModel(lab, { work: "step", model, batchSize }, (steps.at(-1) ?? 0) + 5 * steps.length);
}

/** For a "JavaScript call": trains `run`, and calls `look` at each of `steps`. */
export function snapshotCode(steps: readonly number[]): string {
  return steps.length === 1
    ? "look();"
    : `look();\nfor await (const { step, diverged } of run)\n  if (diverged || [${steps.slice(1).join(", ")}].includes(step)) look();`;
}
