import { placementCheck } from "../checks/placement.ts";
import { trainFields } from "../checks/training.ts";
import type { Core } from "../engine/core.ts";
import { limits } from "../limits.ts";
import { modelOptions } from "../model-options.ts";
import {
  type Check,
  distinct,
  integer,
  later,
  oneOf,
  optional,
  positive,
  readOptions,
  refuse,
  seed,
  size,
  withDefault,
} from "../schema.ts";
import { runAll, trainToEnd } from "../study/runner.ts";
import { checkTraining } from "../training/index.ts";
import { isTask, withRecipe } from "../training/tasks.ts";
import type { BaseLab } from "../types/base-lab.ts";
import type { TrainOptions } from "../types/experiments.ts";
import type { Placement } from "../types/placement.ts";
import { axes, DEFAULT_VALUES, optionsOfCell, requireEffect } from "./axes.ts";
import { planCells } from "./plan.ts";
import { verdictIn } from "./stuck.ts";
import type { PlannedCell, StabilityAxis, StabilityCell, StabilityGrid, StabilityOptions } from "./types.ts";

const MAX_AXIS = 64;
export const MAX_CELLS = limits.placements * MAX_AXIS * MAX_AXIS;

const DEFAULT_STEPS = 250;
const DEFAULT_BATCH_SIZE = 4;

const placeOf = (name: string) => ({ operation: "stability", name });

/** A cell reports its placement as it was given. */
function placementIn(core: Core): Check<Placement> {
  const check = placementCheck(core);
  return (value, place) => {
    check(value, place);
    return structuredClone(value as Placement);
  };
}

const alone = <Value>(value: Value | undefined) => (value === undefined ? undefined : [value]);

/** An axis whose values are left out holds train's own option of that name, or else its usual values. */
function readAxis(options: StabilityOptions, axis: StabilityAxis, listName: "values" | "columnValues") {
  const { check, given } = axes[axis];
  const own = optional(check)(given(options), placeOf(axis in modelOptions ? `model.${axis}` : axis));
  const rates = axis === "learningRate" ? options.learningRates : undefined;
  if (rates && options[listName])
    refuse(placeOf(listName), "must be left out, since learningRates gives the same axis");
  const values =
    options[listName] ??
    rates ??
    alone(own) ??
    DEFAULT_VALUES[axis] ??
    refuse(placeOf(listName), `must be given for the axis "${axis}"`);
  return { axis, values: distinct(check, MAX_AXIS)(values, placeOf(listName)) };
}

function readGrid(core: Core, options: StabilityOptions) {
  const anyAxis = oneOf(Object.keys(axes) as StabilityAxis[]);
  const { placements, learningRates, axis, values, columnAxis, columnValues, only, ...given } = readOptions(
    "stability",
    withRecipe(options),
    {
      ...trainFields,
      batchSize: withDefault(size(limits.batchSize), DEFAULT_BATCH_SIZE),
      placements: optional(distinct(placementIn(core), limits.placements)),
      learningRates: optional(distinct(positive, MAX_AXIS)),
      axis: withDefault(anyAxis, "layers"),
      values: later,
      columnAxis: withDefault(anyAxis, "learningRate"),
      columnValues: later,
      only: later,
    },
  );
  const shared = { ...given, steps: given.steps ?? DEFAULT_STEPS };
  if (axis === columnAxis) refuse(placeOf("axis"), `must differ from columnAxis, but both are "${axis}"`);
  if (learningRates && axis !== "learningRate" && columnAxis !== "learningRate")
    refuse(placeOf("learningRates"), "must be left out where neither axis is the learning rate; give one learningRate");
  requireEffect(axis, shared, placeOf("axis"));
  requireEffect(columnAxis, shared, placeOf("columnAxis"));
  optional(seed)(shared.model.seed, placeOf("model.seed"));
  const plan = planCells({
    placements: placements ??
      alone(optional(placementIn(core))(shared.model.placement, placeOf("model.placement"))) ?? ["pre", "post"],
    rows: readAxis(options, axis, "values"),
    columns: readAxis(options, columnAxis, "columnValues"),
    learningRate: shared.learningRate,
  });
  const indices = optional(distinct(integer(0, plan.length - 1), plan.length))(only, placeOf("only"));
  return { shared, plan, cells: indices?.map((index) => plan[index] as PlannedCell) ?? plan };
}

async function trainCell(lab: BaseLab, shared: TrainOptions, cell: PlannedCell): Promise<StabilityCell> {
  const run = lab.train(optionsOfCell(shared, cell));
  try {
    await trainToEnd(run);
    const heldOutLoss = run.diverged ? Number.NaN : run.evaluate();
    return {
      ...structuredClone(cell),
      ...verdictIn(lab)(run, { heldOutLoss }),
      heldOutLoss,
      letterFrequencyLoss: run.text.letterFrequencyLoss,
      letterPairLoss: run.letterPairLoss(),
      losses: run.history.map(({ loss }) => loss),
      ...(isTask(run.data) && { accuracies: run.history.map(({ accuracy }) => accuracy as number) }),
      ...(isTask(run.data) && Number.isFinite(heldOutLoss) && { guesses: run.guesses() }),
      layers: run.config.layers,
      width: run.config.width,
      parameterCount: run.parameterCount,
    };
  } finally {
    run.dispose();
  }
}

export function stability(lab: BaseLab, core: Core, options: StabilityOptions): StabilityGrid {
  const { shared, plan, cells } = readGrid(core, options);
  // A bad model or text, or a depth too large for memory, is refused now rather than part of the way through.
  const sizeOf = (along?: PlannedCell["column"]) => along && axes[along.axis].sizes && along.value;
  const sizes = new Map(cells.map((cell) => [`${cell.panel} ${sizeOf(cell)} ${sizeOf(cell.column)}`, cell]));
  const batchSize = cells.reduce((most, cell) => Math.max(most, optionsOfCell(shared, cell).batchSize ?? 1), 1);
  const models = Array.from(sizes.values(), (cell) => ({
    model: optionsOfCell(shared, cell).model ?? {},
    placementPath: options.placements ? `placements[${cell.panel}]` : "model.placement",
  }));
  checkTraining(core, "stability", { ...shared, batchSize, models });
  return {
    plan: structuredClone(plan),
    [Symbol.asyncIterator]() {
      const waiting = cells.values();
      return runAll({
        next: () => waiting.next().value,
        train: (cell, signal) => trainCell(lab, { ...shared, signal }, cell),
        jobs: 1,
        signal: shared.signal,
      });
    },
  };
}
