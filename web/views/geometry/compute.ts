import { range, sum } from "d3-array";
import type { Lab, NormProbe, NormProbeOptions, Placement, TrainOptions } from "normlab";
import { type Computation, is, jobsIn, modelConfig, secondsOfModel } from "../../kit/index.ts";
import type { Settings } from "./options.ts";
import { denoised, length, times, unit, type Vector } from "./space.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("geometry");

const probe = is.object({ ...is.each(is.numbers, "vector", "centred", "output", "kept", "passed"), factor: is.number });
const move = is.object({
  kind: is.oneOf(["update", "norm", "scale", "curve"]),
  ...is.each(is.number, "block", "length", "distance", "turn", "cosineWithStart"),
});
const walk = is.object({ placement: is.placement, start: is.number, moves: is.list(move) });

export const shape = is.object({
  /** The reader's vector, and then its direction at lengths from 0.1 to 10. Empty for a walk. */
  probes: is.list(probe),
  walks: is.list(walk),
});
export type Result = is.TypeOf<typeof shape>;
export type Probe = is.TypeOf<typeof probe>;

export function probeOptions({ vector, gradient, norm }: Settings): NormProbeOptions {
  const sweep = length(vector) > 0 ? range(-16, 17).map((step) => times(10 ** (step / 16), unit(vector))) : [];
  return { vectors: [vector, ...sweep], gradient, norm };
}

/** What is zero in exact arithmetic is zero here, so that no rounding is shown or charted as a measurement. */
function probeOf(probe: NormProbe, vector: Vector, gradient: Vector): Probe {
  const { centred, output, kept, passed, factor } = probe;
  const gain = Number.isFinite(factor) ? factor : 1;
  return {
    vector: [...vector],
    ...probe,
    centred: denoised(centred, length(vector)),
    output: denoised(output, gain * length(vector)),
    kept: denoised(kept, length(gradient)),
    passed: denoised(passed, gain * length(gradient)),
  };
}

export function runOptions(settings: Settings, placement: Placement): TrainOptions {
  const { layers, seed, text } = settings;
  return { model: { placement, layers, ...modelConfig(settings), seed }, text, batchSize: 1 };
}

export function cost(settings: Settings, lab: Lab): number {
  const seconds = (placement: Placement) => secondsOfModel(lab, { work: "step", ...runOptions(settings, placement) });
  return settings.mode === "norm" ? 0 : sum(settings.placements, seconds);
}

export async function compute(settings: Settings, { lab, work }: Computation<Result>): Promise<Result> {
  if (settings.mode === "norm") {
    const asked = probeOptions(settings);
    const probes = lab
      .probeNorm(asked)
      .map((probe, index) => probeOf(probe, asked.vectors[index] as number[], settings.gradient));
    return { probes, walks: [] };
  }
  const walks = await work.map(settings.placements, async (placement) => ({
    placement,
    ...(await work.run(jobs.walk, runOptions(settings, placement))),
  }));
  return { probes: [], walks };
}
