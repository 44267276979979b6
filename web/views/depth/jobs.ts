import { type Lab, NormlabError, type Task, type TrainingRun, type TrainOptions } from "normlab";
import { measureDepth } from "../../kit/checkpoints/depth.ts";
import { namingFiles } from "../../kit/checkpoints/file-errors.ts";
import { headerOf } from "../../kit/checkpoints/model-files.ts";
import { labelsIn, vocabularyOf } from "../../kit/checkpoints/tokenizer.ts";
import type { JobContext } from "../../kit/work.ts";
import type { HeldOut } from "./result.ts";

/** Its updates are the share of the work that is done. */
type Context = JobContext<number>;

async function measureRun(run: TrainingRun<unknown>, { lab, signal }: Context, update?: Context["update"]) {
  const batch = run.heldOut();
  const measured = await measureDepth({
    program: run.program,
    inputs: batch.inputs[0] ?? [],
    targets: batch.targets[0] ?? [],
    labels: labelsIn(run.text.vocabulary),
    depthUse: () => run.depthUse(batch, { signal, onProgress: ({ done, total }) => update?.(done / total) }),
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

const areAlike = (a: readonly string[], b: readonly string[]) => JSON.stringify(a) === JSON.stringify(b);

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
    return areAlike(text.vocabulary, vocabulary);
  })?.task;
}

interface Saved {
  file: File;
  text: string;
  chains: number;
  context: number;
}

async function runIn({ file, text, chains, context }: Saved, lab: Lab): Promise<TrainingRun<unknown> | undefined> {
  const vocabulary = await vocabularyOf(file);
  const task = taskOf(vocabulary, context, lab);
  if (!task && !areAlike(lab.describeText(text).vocabulary, vocabulary)) return undefined;
  if ((await headerOf(file))?.run) return lab.resume(file, task ? {} : { text });
  const { config: model, parameters } = await lab.loadWeights(file);
  return lab.train({ ...(task ? { task } : { text }), ...(task === "chains" && { chains }), model, parameters });
}

/** A run may be of another text with the same characters, and a model that can be held may be too large to train. */
const isOutOfReach = (error: unknown) =>
  error instanceof NormlabError && (error.path === "text" || error.code === "limit");

/** Measures a file that normlab saved on its held-out data. Null where that is not at hand. */
export async function measureSaved(saved: Saved, context: Context) {
  const run = await namingFiles({ weights: [saved.file] }, () =>
    runIn(saved, context.lab).catch((error) => (isOutOfReach(error) ? undefined : Promise.reject(error))),
  );
  return run ? measureRun(run, context, context.update).finally(run.dispose) : null;
}
