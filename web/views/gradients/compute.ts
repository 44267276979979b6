import type { Lab, Placement } from "normlab";
import { type Computation, is, modelConfig } from "../../kit/index.ts";
import { type Measures, type Run, runShape } from "../../kit/profiles/run.ts";
import type { Trial } from "../../kit/profiles/trial.ts";
import { runTrials, withPlacement } from "../../kit/profiles/trials.ts";
import { type Field, fieldOf } from "../../kit/result-field.ts";
import type { Settings } from "./options.ts";

/** What the sweep follows as the model gets deeper. */
export const SWEPT = {
  lastGradient: (measures: Field<Measures>) => measures.at("downGradient").last(),
  firstGradient: (measures: Field<Measures>) => measures.at("downGradient").at(0),
  updateSize: (measures: Field<Measures>) => measures.at("updateSize"),
  lastSimilarity: (measures: Field<Measures>) => measures.at("tokenSimilarity").last(),
};

export const swept = (measures: Measures, statistic: keyof typeof SWEPT) =>
  SWEPT[statistic](fieldOf(measures)).value ?? Number.NaN;

const FITTED = ["lastGradient", "firstGradient", "updateSize"] as const;

/** statistic ≈ coefficient · layers^slope */
const fit = is.object({
  placement: is.placement,
  statistic: is.oneOf(FITTED),
  ...is.each(is.number, "slope", "coefficient"),
});
export type Fit = is.TypeOf<typeof fit>;

export const shape = is.object({
  runs: is.list(runShape),
  /** Empty unless a depth sweep has ended. */
  fits: is.list(fit),
});
export type Result = is.TypeOf<typeof shape>;

/** Lemma 2 bounds an expectation, so its test needs many seeds. */
function automaticSeeds({ setup, mode }: Settings): number {
  if (setup === "text") return mode === "layers" ? 4 : 3;
  return mode === "layers" ? 32 : 8;
}

export function depthsOf({ mode, layers, depths }: Settings): number[] {
  return mode === "layers" ? [layers] : [...new Set(depths)].sort((a, b) => a - b);
}

export function trialsOf(settings: Settings): Trial[] {
  const { width, context, text, batchSize, seed } = settings;
  const seeds = settings.seeds ?? automaticSeeds(settings);
  const [config, data] =
    settings.setup === "text" ? [modelConfig(settings), { text, batchSize }] : [{}, { batchSize: 1 }];
  return depthsOf(settings).flatMap((layers) =>
    settings.placements.map((placement) => ({
      model: { ...config, width, context, layers, placement },
      ...data,
      seed,
      seeds,
    })),
  );
}

function fitSlopes(lab: Lab, runs: Run[], placement: Placement): Fit[] {
  const own = withPlacement(runs, placement);
  const depths = own.map((run) => run.layers);
  return FITTED.map((statistic) => {
    const values = own.map((run) => swept(run.mean, statistic));
    return { placement, statistic, ...lab.fitPowerLaw(depths, values) };
  });
}

export async function compute(settings: Settings, { lab, work, progress }: Computation<Result>): Promise<Result> {
  const runs = await runTrials(trialsOf(settings), {
    work,
    progress: (fraction, partial = []) => progress(fraction, { runs: partial, fits: [] }),
  });
  const fitted = depthsOf(settings).length > 1 ? settings.placements : [];
  return { runs, fits: fitted.flatMap((placement) => fitSlopes(lab, runs, placement)) };
}
