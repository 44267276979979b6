import { type AttentionInside, defaultText, NormlabError, type TrainingRun, type TrainOptions } from "normlab";
import { record } from "../../kit/snapshots/record.ts";
import { characterIds } from "../../kit/training/characters.ts";
import type { JobContext } from "../../kit/work.ts";
import type { Moment, Result } from "./result.ts";
import { MOST_TOKENS, requireFewMaps } from "./sizes.ts";

/** The maps are most of a result, and three decimals are more than a colour can show. */
function rounded({ heads, similarity }: AttentionInside): AttentionInside {
  const round = (rows: number[][]) => rows.map((row) => row.map((value) => Math.round(1000 * value) / 1000 + 0));
  return {
    heads: heads.map((own) => own.map((head) => ({ ...head, weights: round(head.weights) }))),
    similarity: similarity.map((grid) => ({ ...grid, cosines: round(grid.cosines) })),
  };
}

function read(phrase: string, vocabulary: readonly string[], context: number) {
  const tokens = [...phrase].slice(0, Math.min(context, MOST_TOKENS));
  return { tokens, ids: characterIds(tokens, vocabulary, { text: "phrase", model: "this model" }) };
}

/** Chains are not typed, so a model of them reads the start of a held-out sequence. */
function heldOutChains(run: TrainingRun) {
  const ids = run.guesses().inputs.slice(0, MOST_TOKENS);
  return { tokens: ids.map((id) => run.text.vocabulary[id] as string), ids };
}

export async function snapshots(
  { options, steps, phrase }: { options: TrainOptions; steps: number[]; phrase: string },
  context: JobContext<Moment & { about: Omit<Result, "frames"> }>,
): Promise<void> {
  const { lab } = context;
  const run = lab.train(options);
  try {
    const words =
      run.data === "chains"
        ? heldOutChains(run)
        : read(phrase || run.decode(run.guesses().inputs), run.text.vocabulary, run.config.context);
    const about = { ...words, task: options.task ?? ("text" as const), causal: run.config.causal };
    const measure = () => ({
      about,
      score: options.task ? run.accuracy() : run.evaluate(),
      ...rounded(lab.insideAttention(run, words.ids)),
    });
    await record(run, steps, measure, context);
  } finally {
    run.dispose();
  }
}

/** A file holds no data. This is the default text where the model can read that, and else a cycle of its symbols. */
function phraseFor(vocabulary: readonly string[]): string {
  const opening = [...defaultText].slice(0, MOST_TOKENS);
  const isReadable = opening.every((token) => vocabulary.includes(token));
  return isReadable ? opening.join("") : vocabulary.slice(-7).join("").repeat(MOST_TOKENS);
}

export async function look({ file, phrase }: { file: Blob; phrase: string }, { lab }: JobContext): Promise<Result> {
  const { config, parameters, vocabulary, run } = await lab.loadWeights(file);
  if (!vocabulary?.length) throw new NormlabError("format", "it has no vocabulary, so its model cannot read a phrase");
  requireFewMaps(config, 1);
  const task = run?.data === "induction" || run?.data === "chains" ? run.data : "text";
  const resumed = task === "chains" ? await lab.resume(file) : undefined;
  const words = resumed ? heldOutChains(resumed) : read(phrase || phraseFor(vocabulary), vocabulary, config.context);
  resumed?.dispose();
  const model = lab.createModel(config);
  try {
    model.setParameters(parameters);
    const frame = { step: run?.step ?? 0, score: null, ...rounded(lab.insideAttention(model, words.ids)) };
    return { ...words, task, causal: config.causal, frames: [frame] };
  } finally {
    model.dispose();
  }
}
