import { type Lab, NormlabError, type Task, type TrainingRun, type TrainOptions } from "normlab";
import { measureDepth } from "../../kit/checkpoints/depth.ts";
import { namingFiles } from "../../kit/checkpoints/file-errors.ts";
import { headerOf } from "../../kit/checkpoints/model-files.ts";
import { labelsIn, vocabularyOf } from "../../kit/checkpoints/tokenizer.ts";
import type { JobContext } from "../../kit/work.ts";
import type { HeldOut } from "./result.ts";

/** Its updates are the share of the work that is done. */
type Context = JobContext<number>;

async function measureRun(run: TrainingRun<unknown>, { lab, signal }: Context) {
  const batch = run.heldOut();
  const measured = await measureDepth({
    program: run.program,
    inputs: batch.inputs[0] ?? [],
    targets: batch.targets[0] ?? [],
    labels: labelsIn(run.text.vocabulary),
    depthUse: () => run.depthUse(batch, { signal }),
    async lossUnder(program) {
      const rewired = run.rewire(program);
      return (await rewired.depthUse(batch, { only: [], signal }).finally(rewired.dispose)).loss;
    },
  });
  const step = run.history.length || null;
  const heldOut: HeldOut = {
    data: run.data,
    step,
    verdict: step ? lab.verdict(run).verdict : null,
    accuracy: run.data === "text" ? null : run.accuracy(),
  };
  return { ...measured, config: run.config, heldOut };
}

export async function train(options: TrainOptions, context: Context) {
  const run = context.lab.train(options);
  try {
    for await (const { step } of run) {
      await context.pause();
      if (step % 5 === 0) context.update(step / run.options.steps);
    }
    return await measureRun(run, context);
  } finally {
    run.dispose();
  }
}

/** A file of weights does not name its task, but each task has tokens of its own. */
function taskOf(vocabulary: readonly string[], context: number, lab: Lab): Task | undefined {
  const model = { layers: 1, width: 2, heads: 1 };
  const probes: TrainOptions[] = [
    { task: "induction", model },
    { task: "chains", chains: 2, model: { ...model, context: Math.max(3, Math.min(context, vocabulary.length)) } },
  ];
  return probes.find((options) => {
    const probe = lab.train(options);
    const { text } = probe;
    probe.dispose();
    return String(text.vocabulary) === String(vocabulary);
  })?.task;
}

interface Saved {
  file: File;
  text: string;
  chains: number;
  context: number;
}

async function runIn({ file, text, chains, context }: Saved, lab: Lab): Promise<TrainingRun<unknown> | undefined> {
  const task = taskOf(await vocabularyOf(file), context, lab);
  const isOfAnotherText = (error: unknown) => error instanceof NormlabError && error.path === "text";
  if ((await headerOf(file))?.run)
    return lab
      .resume(file, task ? {} : { text })
      .catch((error) => (isOfAnotherText(error) ? undefined : Promise.reject(error)));
  if (!task) return undefined;
  const { config: model, parameters } = await lab.loadWeights(file);
  return lab.train({ task, ...(task === "chains" && { chains }), model, parameters });
}

/** Measures a file that normlab saved on its held-out data. Null where that is not at hand. */
export async function measureSaved(saved: Saved, context: Context) {
  const run = await namingFiles({ weights: [saved.file] }, () => runIn(saved, context.lab));
  return run ? measureRun(run, context).finally(run.dispose) : null;
}
