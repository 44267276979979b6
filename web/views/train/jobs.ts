import type { Lab, TrainingPoint, TrainingRun, TrainOptions } from "normlab";
import { queued } from "../../kit/queue.ts";
import type { JobContext } from "../../kit/work.ts";
import { type WiringReader, wiringReader } from "./learned-wiring.ts";
import { profileInterval } from "./records.ts";
import type { Plan, Records, Standing } from "./result.ts";

const SAMPLE_LENGTH = 96;
// Each measurement costs about three training steps, so the dearer ones are taken less often.
const PROFILES_PER_EVALUATION = 2;
const PROFILES_PER_SAMPLE = 5;

function heldOut(run: TrainingRun): Records["heldOut"][number] {
  const entry = { step: run.history.length, loss: run.evaluate() };
  if (run.data === "text") return entry;
  return { ...entry, accuracy: run.accuracy(), ...(run.data === "chains" && { byLinks: run.accuracyByLinks() }) };
}

function record({ step, loss, accuracy, monitor }: TrainingPoint, records: Records): void {
  records.losses.push(loss);
  if (accuracy !== undefined) records.accuracies.push(accuracy);
  if (monitor) records.monitors.push({ step, ...monitor });
}

interface Measuring {
  pause(): Promise<void>;
  wiring?: WiringReader;
}

/** Measurements fall on fixed steps, so a result does not depend on how the race was paced or paused. */
async function measure(run: TrainingRun, records: Records, { pause, wiring }: Measuring, isFirst = false) {
  const [step, { steps }] = [run.history.length, run.options];
  const isDue = (profiles: number) => isFirst || step % (profiles * profileInterval(steps)) === 0;
  if (isDue(1)) {
    const { weightGradient, tokenSimilarity } = run.profile();
    records.profiles.push({ step, weightGradient, tokenSimilarity: tokenSimilarity.slice(1) });
    await pause();
  }
  if (wiring && (isDue(1) || step === steps)) records.learnedWiring.push(wiring.read(run));
  if (isDue(PROFILES_PER_EVALUATION) || step === steps) {
    records.heldOut.push(heldOut(run));
    if (run.data !== "text") records.guesses.push({ step, ...run.guesses() });
    await pause();
  }
  if (run.data === "text" && (isDue(PROFILES_PER_SAMPLE) || step === steps)) {
    records.samples.push({ step, text: run.sample({ length: SAMPLE_LENGTH }) });
    await pause();
  }
}

/** One run of a race. It stays on its worker, and is moved on a few steps at a time. */
function session(first: TrainingRun, text: string | undefined, lab: Lab) {
  let run = first;
  const wiring = wiringReader(lab, run);
  const fixed = {
    parameterCount: run.parameterCount,
    letterPairLoss: run.letterPairLoss(),
    ...(wiring && { wiringCalls: wiring.calls }),
  };
  let isNew = true;
  let lastHeldOut: Records["heldOut"][number] | undefined;
  const earlierPlans: Plan[] = [];
  /** A file must not be written from a run that is being replaced. */
  const replan = queued(async (steps: number) => {
    const [before, until] = [run, run.history.length];
    if (steps === before.options.steps || steps < until || before.diverged) return;
    const followsPlan = before.options.schedule !== "constant" && until > (earlierPlans.at(-1)?.until ?? 0);
    if (followsPlan) earlierPlans.push({ steps: before.options.steps, until });
    run = await lab.resume(before.save(), { text, steps });
    before.dispose();
  });

  function standing(heldOutLoss: number): Standing {
    const { verdict, finalLoss, stuck, cannotLearn } = lab.verdict(run, { heldOutLoss });
    const overflowStep = Number.isNaN(finalLoss) ? run.history.length : null;
    return { verdict, finalLoss, overflowStep, ...(stuck && { stuck, cannotLearn }) };
  }

  return {
    /** Trains up to step `target` of `steps`, and returns what was measured on the way. A resumed run first gives its past. */
    async advance({ target, steps }: { target: number; steps: number }, { pause, signal }: JobContext) {
      const records: Records = {
        losses: [],
        accuracies: [],
        heldOut: [],
        profiles: [],
        monitors: [],
        samples: [],
        guesses: [],
        learnedWiring: [],
      };
      if (isNew) {
        isNew = false;
        for (const point of run.history) record(point, records);
        if (!run.diverged) await measure(run, records, { pause, wiring }, true);
      }
      const goesOn = run.history.length < Math.min(target, steps);
      if (goesOn) await replan(steps);
      if (goesOn)
        for await (const point of run) {
          record(point, records);
          // The run's own loop lets an abort arrive.
          signal.throwIfAborted();
          if (!point.diverged) await measure(run, records, { pause, wiring });
          if (point.step >= target) break;
        }
      lastHeldOut = records.heldOut.at(-1) ?? lastHeldOut;
      // A held-out loss shows whether the last update overflowed. Between evaluations, the next step will show it.
      const heldOutLoss = lastHeldOut?.step === run.history.length ? lastHeldOut.loss : 0;
      const { letterFrequencyLoss, distinctCharacters } = run.text;
      // Only the rule is wanted, which needs no evaluation.
      const { rule } = lab.verdict(run, { heldOutLoss: 0 });
      return {
        records,
        standing: {
          ...fixed,
          ...standing(heldOutLoss),
          ...(earlierPlans.length > 0 && { earlierPlans }),
        },
        shared: { letterFrequencyLoss, distinctCharacters, vocab: run.config.vocab, rule },
      };
    },
    /** How the run stands between two of its fixed measurements. */
    evaluate(_: null) {
      const entry = heldOut(run);
      return { entry, standing: standing(entry.loss) };
    },
    /** A race may be under way, so only the run can tell which step its file holds. */
    async file({ kind, steps }: { kind: "run" | "weights"; steps: number }) {
      if (kind === "run") await replan(steps);
      return { step: run.history.length, bytes: kind === "run" ? run.save() : lab.toSafetensors(run) };
    },
    dispose: () => run.dispose(),
  };
}

export function openRun(options: TrainOptions, { lab }: JobContext) {
  return session(lab.train({ ...options, monitor: true }), options.text, lab);
}

export async function resumeRun(
  { file, ...options }: { file: Blob; text?: string; steps: number },
  { lab }: JobContext,
) {
  return session(await lab.resume(file, options), options.text, lab);
}

/** What a file holds other than its weights, and the config that its sizes and placement alone would give. */
export async function describeFile(file: Blob, { lab }: JobContext) {
  const { config, run } = await lab.loadWeights(file);
  const { vocab, context, layers, width, heads, placement } = config;
  const model = lab.createModel({ vocab, context, layers, width, heads, placement });
  model.dispose();
  return { config, run, plainConfig: model.config };
}
