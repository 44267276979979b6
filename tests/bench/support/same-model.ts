import type { Lab } from "normlab";
import { quick } from "./timing.ts";
import { batchesOf, configOf, LEARNING_RATE, type Stepper, type Task, VOCAB, type Workload } from "./workloads.ts";

export const CHECKED_STEPS = quick ? 4 : 8;

export function taskOf(lab: Lab, workload: Workload, placement = "pre"): Task {
  const model = lab.createModel({ ...configOf(workload), placement });
  const parameters = model.parameters();
  model.dispose();
  return {
    ...workload,
    placement,
    vocab: VOCAB,
    learningRate: LEARNING_RATE,
    parameters,
    batches: batchesOf(workload),
  };
}

/** From the same weights and batches, engines that run the same model and optimiser give the same falling losses. */
export async function checkAllLearnAlike(steppers: Record<string, Stepper>): Promise<Record<string, string>> {
  const summaries: Record<string, string> = {};
  let reference: number[] | undefined;
  for (const [name, step] of Object.entries(steppers)) {
    const losses: number[] = [];
    while (losses.length < CHECKED_STEPS) losses.push(await step());
    reference ??= losses;
    const [first, last] = [losses[0], losses[CHECKED_STEPS - 1]];
    if (!(last < first - 0.2)) throw new Error(`${name} does not learn: ${losses}`);
    if (!reference.every((loss, index) => Math.abs(loss - losses[index]) < 5e-3))
      throw new Error(`${name} trains another model: its losses are ${losses}, not ${reference}`);
    summaries[name] = `${first.toFixed(3)} → ${last.toFixed(3)}`;
  }
  return summaries;
}
