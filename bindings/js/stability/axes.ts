import { type scheduleFields, share } from "../checks/training.ts";
import { limits } from "../limits.ts";
import { type ModelOption, modelOptions } from "../model-options.ts";
import { type Check, integer, nonNegative, type Place, positive, refuse, seed, size } from "../schema.ts";
import type { TrainOptions } from "../types/experiments.ts";
import type { PlannedCell, StabilityAxis } from "./types.ts";

interface Axis {
  check: Check<number>;
  /** The value that train's own options give, if they do. */
  given(options: TrainOptions): number | undefined;
  apply(options: TrainOptions, value: number): TrainOptions;
  /** Whether it bears on a model's size, so that each value has to be checked with the rest of the config. */
  sizes?: boolean;
}

export const DEFAULT_VALUES: Partial<Record<StabilityAxis, number[]>> = {
  learningRate: [5e-4, 1e-3, 3e-3, 1e-2, 3e-2, 1e-1],
  layers: [2, 4, 8, 12],
  warmup: [0, 50, 100, 200],
  initGain: [0.25, 0.5, 1, 2],
  seed: [0, 1, 2],
};

function modelAxis(name: string, { type, role, min = 0, max = 0 }: ModelOption): Axis {
  return {
    check: type === "size" ? size(max) : type === "integer" ? integer(min, max) : min > 0 ? positive : nonNegative,
    given: ({ model }) => (model as Record<string, number> | undefined)?.[name],
    apply: (options, value) => ({ ...options, model: { ...options.model, [name]: value } }),
    sizes: role === "shape",
  };
}

const trainingChecks = {
  learningRate: positive,
  steps: size(limits.steps),
  batchSize: size(limits.batchSize),
  warmup: integer(0, limits.steps),
  clip: positive,
  weightDecay: nonNegative,
  adamEps: positive,
  momentum: share,
  zLoss: nonNegative,
} satisfies Partial<Record<keyof typeof scheduleFields, Check<number>>>;

function trainingAxis(name: keyof typeof trainingChecks): Axis {
  return {
    check: trainingChecks[name],
    given: (options) => options[name],
    apply: (options, value) => ({ ...options, [name]: value }),
  };
}

function betaAxis(index: 0 | 1): Axis {
  return {
    check: share,
    given: ({ betas }) => betas?.[index],
    apply: (options, beta) => ({ ...options, betas: options.betas?.with(index, beta) as [number, number] }),
  };
}

const shifted = (base: number | undefined, by: number) => ((base ?? 0) + by) % 2 ** 32;

const numeric = Object.entries<ModelOption>(modelOptions).filter(([, { type }]) =>
  ["size", "integer", "number"].includes(type),
);

const table: Record<string, Axis> = {
  ...Object.fromEntries(numeric.map(([name, option]) => [name, modelAxis(name, option)])),
  ...Object.fromEntries(
    Object.keys(trainingChecks).map((name) => [name, trainingAxis(name as keyof typeof trainingChecks)]),
  ),
  beta1: betaAxis(0),
  beta2: betaAxis(1),
  seed: {
    check: seed,
    given: () => undefined,
    apply: (options, offset) => ({
      ...options,
      seed: shifted(options.seed, offset),
      model: { ...options.model, seed: shifted(options.model?.seed, offset) },
    }),
  },
};
export const axes = table as Record<StabilityAxis, Axis>;

/** Options that nothing reads while another has one of these values. */
const UNREAD: { axes: RegExp; under: "optimizer" | "init" | "positions"; values: string[] }[] = [
  { axes: /^momentum$/, under: "optimizer", values: ["adam"] },
  { axes: /^(beta[12]|adamEps)$/, under: "optimizer", values: ["sgd"] },
  { axes: /^initStd$/, under: "init", values: ["xavier"] },
  { axes: /^(rope|windowRope)/, under: "positions", values: ["learned", "none"] },
];

/** Refuses an axis along which all cells would be the same run. */
export function requireEffect(axis: StabilityAxis, { optimizer, model }: TrainOptions, place: Place): void {
  const { init = modelOptions.init.default, positions = modelOptions.positions.default } = model ?? {};
  for (const { axes, under, values } of UNREAD) {
    const value = { optimizer, init, positions }[under];
    if (axes.test(axis) && values.includes(value as string))
      refuse(place, `must be an option that changes a run, but "${axis}" has no effect while ${under} is "${value}"`);
  }
}

/** `shared` must have been checked, which fills in its defaults. */
export function optionsOfCell(shared: TrainOptions, cell: PlannedCell): TrainOptions {
  const { placement, learningRate, axis, value, column } = cell;
  const ofRow = axes[axis].apply({ ...shared, learningRate, model: { ...shared.model, placement } }, value);
  return column ? axes[column.axis].apply(ofRow, column.value) : ofRow;
}
