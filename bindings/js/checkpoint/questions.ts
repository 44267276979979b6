// The one set of questions that a pretrained model answers, whether it is held or streamed.
import {
  type Driver,
  depthFields,
  depthRequest,
  depthUseOf,
  inspect,
  predictionOptions,
  predictionsOf,
  progressFields,
  refuseWithoutHead,
} from "../api/inspection.ts";
import { tapReader } from "../api/passes.ts";
import { rewiring } from "../api/rewire.ts";
import type { CoreBatch, CoreInspection } from "../engine/core.ts";
import { boolean, type Check, type Checked, later, object, optional, refuse, seed, withDefault } from "../schema.ts";
import type { Tensor } from "../types/tensor.ts";
import type { FrozenModel } from "./frozen-model.ts";
import type { PartialInspection } from "./types.ts";

/** `true`, or the options. */
const askedWith =
  <T>(options: Check<T>): Check<T | undefined> =>
  (value, place) =>
    value === undefined || value === false ? undefined : options(value === true ? {} : value, place);

export const questionFields = {
  inputs: later,
  types: later,
  program: optional(rewiring),
  profile: withDefault(boolean, true),
  taps: later,
  gradients: withDefault(boolean, false),
  seed: withDefault(seed, 0),
  skipBlocks: withDefault(boolean, false),
  depthUse: askedWith(object(depthFields)),
  predictions: later,
  ...progressFields,
};

export type Questions = Checked<typeof questionFields>;

/** The profile's passes also show the hidden states, and any taps that are asked for. */
function profiling(model: FrozenModel, operation: string, given: Questions) {
  const { config, objective } = model.description;
  const taps = tapReader(() => model.use(operation).taps(), "the name of a tap");
  const asked = given.taps === undefined ? [] : taps.check(given.taps, { operation, name: "taps" });
  const boundaries = ["blocks.0.input", ...Array.from({ length: config.layers }, (_, l) => `blocks.${l}.output`)];
  const names = [...new Set([...asked, ...boundaries, "output"])];
  const projectionSeed = model.projects ? given.seed : undefined;
  function read({ profile, tensors }: CoreInspection) {
    const all = taps.named(names, tensors);
    const tapped = (name: string) => all.values[name] as Tensor;
    const pick = (from: Record<string, Tensor>) =>
      Object.fromEntries(Object.entries(from).filter(([name]) => asked.includes(name)));
    return {
      hiddenStates: { boundaries: boundaries.map(tapped), output: tapped("output") },
      profile: { ...profile, objective },
      values: pick(all.values),
      gradients: pick(all.gradients),
    };
  }
  return { request: { taps: taps.labels(names), gradients: given.gradients, projectionSeed }, read };
}

export async function answer(
  model: FrozenModel,
  operation: string,
  { batch, ...given }: Questions & { batch: CoreBatch },
  drive: Driver,
): Promise<PartialInspection> {
  if (given.program !== undefined) {
    const rewired = model.rewire(operation, given.program);
    return answer(rewired, operation, { ...given, batch, program: undefined }, drive).finally(rewired.dispose);
  }
  for (const name of ["taps", "gradients"] as const)
    if (given[name] && !given.profile) refuse({ operation, name }, "needs the profile's passes; leave profile out");
  const profile = given.profile ? profiling(model, operation, given) : undefined;
  const readPredictions = askedWith(predictionOptions(model.description.config));
  const predictions = readPredictions(given.predictions, { operation, name: "predictions" });
  if (predictions && model.projects) refuseWithoutHead(operation);
  const { skipBlocks } = given;
  const depthUse = given.depthUse && depthRequest(given.depthUse);
  const request = { profile: profile?.request, skipBlocks, depthUse, predictions };
  const found = await inspect(model.use, operation, batch, request, drive);
  return {
    ...model.description,
    ...profile?.read(found),
    normGains: model.normGains(),
    ...(skipBlocks && { skips: found.skips }),
    ...(depthUse && { depthUse: depthUseOf(found, batch) }),
    ...(predictions && { predictions: predictionsOf(found, batch) }),
  };
}
