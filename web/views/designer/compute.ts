import type { Lab, Placement } from "normlab";
import { type Computation, formatPlacement, jobsIn, modelConfig } from "../../kit/index.ts";
import type { Trial } from "../../kit/profiles/trial.ts";
import { costOfTrials, runTrials } from "../../kit/profiles/trials.ts";
import { designOf, mistakeIn } from "./design.ts";
import type { Settings } from "./options.ts";
import type { Result } from "./result.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("designer");

/** The design, then each rival that is not the design itself. */
export function contenders({ design, rivals }: Settings): Placement[] {
  return [design, ...rivals.filter((rival) => formatPlacement(rival) !== formatPlacement(design))];
}

export function modelOf(settings: Settings, placement: Placement) {
  const { layers, width, heads, context } = settings;
  return { ...modelConfig(settings), layers, width, heads, context, placement };
}

export function pytorch(settings: Settings, lab: Lab) {
  const { design, batchSize, seed, text, learningRate, warmup, steps } = settings;
  const model = { ...modelOf(settings, design), seed };
  return { scripts: [lab.toPyTorch({ model, text, batchSize, seed, learningRate, warmup, steps })], text };
}

export function trialsOf(settings: Settings): Trial[] {
  const { text, batchSize, seed, seeds } = settings;
  return contenders(settings).map((placement) => ({
    model: modelOf(settings, placement),
    text,
    batchSize,
    seed,
    seeds,
  }));
}

export async function compute(settings: Settings, { lab, work, progress }: Computation<Result>): Promise<Result> {
  const { preset, blocks, program } = designOf(lab, settings.design, settings);
  const [trials, { text, seed }] = [trialsOf(settings), settings];
  const model = { ...modelOf(settings, settings.design), seed };
  const result: Result = { preset: preset?.name ?? null, blocks, runs: [], program };
  const measuring = work.run(jobs.measure, { model, text }).then((wires) => {
    result.wires = wires;
  });
  // Where both are refused, as for an empty text, the profile gives the better reason.
  measuring.catch(() => {});
  const runs = await runTrials(trials, { work, progress: (share, runs = []) => progress(share, { ...result, runs }) });
  await measuring;
  return { ...result, runs };
}

/** A design with a mistake costs nothing: it opens in the editor, to be mended. */
export function cost(settings: Settings, lab: Lab): number {
  return mistakeIn(lab, settings.design, settings) ? 0 : costOfTrials(trialsOf(settings), lab);
}
