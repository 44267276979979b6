// One run of a study, on this engine.

import { configReader } from "../checks/config.ts";
import type { Core } from "../engine/core.ts";
import { isRecord, later, oneOf, readOptions, refuse, size } from "../schema.ts";
import { verdict } from "../stability/verdict.ts";
import { startTraining } from "../training/index.ts";
import { isTask } from "../training/tasks.ts";
import { MAX_HELD_OUT } from "./plan.ts";
import { trainToEnd } from "./runner.ts";
import type { StudyJob, StudyScore } from "./types.ts";

const operation = "studyRun";

export async function scoreRun(core: Core, job: StudyJob, signal: AbortSignal | undefined): Promise<StudyScore> {
  const fields = { key: later, options: later, part: oneOf(["validation", "test"]), heldOut: size(MAX_HELD_OUT) };
  const { options, part, heldOut } = readOptions(operation, job, fields);
  if (!isRecord(options)) refuse({ operation, name: "options" }, "must be those of a study's job");
  const { run, evaluate } = startTraining(
    core,
    configReader(core),
    { ...options, signal },
    { part, sequences: heldOut },
  );
  try {
    const stepSeconds = await trainToEnd(run);
    if (run.diverged) return { loss: Number.NaN, diverged: true };
    const { loss, accuracy, folds } = evaluate();
    const diverged = verdict(run, { heldOutLoss: loss }).verdict === "diverged";
    const score = { loss, diverged, ...(isTask(run.data) && { accuracy }), stepSeconds };
    if (part === "validation" || diverged) return score;
    const use = await run.depthUse(undefined, { only: ["silenced"], signal });
    return { ...score, folds, silencingCosts: use.silenced.map((silenced) => silenced - use.loss) };
  } finally {
    run.dispose();
  }
}
