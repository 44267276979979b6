import { sum } from "d3-array";
import type { Lab } from "normlab";
import { placementLabel } from "../../kit/charts/index.ts";
import { keysInUse, openAtOnce } from "../../kit/checkpoints/open-at-once.ts";
import type { OpenModel } from "../../kit/checkpoints/open-model.ts";
import { MODEL_KEYS, type ModelKey } from "../../kit/checkpoints/options.ts";
import { TRAINED } from "../../kit/checkpoints/source.ts";
import { type Computation, jobsIn, secondsOfModel, type Work } from "../../kit/index.ts";
import { evaluationSteps } from "../../kit/training/options.ts";
import { runOptions, type Settings } from "./options.ts";
import type { Measured, Result } from "./result.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("depth");

type Watch = { signal: AbortSignal; onUpdate(fraction: number): void };

/** Of training a model and measuring it. A checkpoint's cost is not known until it has loaded. */
export function secondsFor(card: ModelKey, settings: Settings, lab: Lab): number {
  if (settings[card] !== TRAINED) return 0;
  const { model, batchSize, optimizer } = runOptions(settings, card);
  const steps = settings.steps + 2 * (model?.layers ?? 1) * evaluationSteps(settings);
  return secondsOfModel(lab, { work: "step", model, batchSize, optimizer }, steps);
}

export const cost = (settings: Settings, lab: Lab) => sum(MODEL_KEYS, (card) => secondsFor(card, settings, lab));

export async function measureTrained(card: ModelKey, settings: Settings, work: Work, watch: Watch): Promise<Measured> {
  const measured = await work.run(jobs.train, runOptions(settings, card), watch);
  return { card, name: placementLabel(measured.config.placement), files: null, passage: null, ...measured };
}

export async function measureLoaded(
  card: ModelKey,
  model: OpenModel,
  { passage, tokens, text, chains }: Settings,
  work: Work,
  watch: Watch,
): Promise<Measured> {
  const { files, summary } = model;
  const own = { file: files.weights[0] as File, context: summary.config.context, text, chains };
  const saved = !files.tokenizer && !summary.isStreamed && (await work.run(jobs.measureSaved, own, watch));
  const measured = saved
    ? { ...saved, passage: null }
    : { ...(await model.depthUse({ text: passage, limit: tokens }, watch)), heldOut: null };
  const { name, config, url, weightFiles, modelType, isStreamed, tokenizerDoubt } = model.facts;
  return { card, name, config, files: { url, weightFiles, modelType, isStreamed, tokenizerDoubt }, ...measured };
}

export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const { work, signal, progress } = computation;
  const cards = keysInUse(settings);
  const done = cards.map(() => 0);
  const models = await work.map(cards, async (card, index) => {
    const onUpdate = (fraction: number) => progress(sum(done.fill(fraction, index, index + 1)) / cards.length);
    if (settings[card] === TRAINED) return measureTrained(card, settings, work, { signal, onUpdate });
    const model = await openAtOnce(card, settings, computation);
    return measureLoaded(card, model, settings, work, { signal, onUpdate }).finally(() => model.close());
  });
  return { models };
}
