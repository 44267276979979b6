import { isRecord } from "../schema.ts";
import type { Task, TrainOptions } from "../types/experiments.ts";

interface TaskFacts {
  /** The options that the task has unless it is given others. */
  recipe: TrainOptions;
  /** The tokens that can be a target. */
  answers: readonly string[];
  vocabulary(context: number): string[];
  /** A run is learning if its accuracy is over this. */
  learningAccuracy: number;
}

export const SYMBOLS = [..."ABCDEFGHIJKLMNOP"];
const CHAIN_VALUES = SYMBOLS.slice(0, 8);

export const TASKS: Record<Task, TaskFacts> = {
  induction: {
    recipe: { steps: 800, model: { positions: "rope" } },
    answers: SYMBOLS,
    vocabulary: () => SYMBOLS,
    // One layer gets about 0.3, and a model that has found the trick nearly all.
    learningAccuracy: 0.5,
  },
  chains: {
    recipe: {
      chains: 3,
      steps: 2000,
      batchSize: 16,
      optimizer: "muon",
      learningRate: 0.01,
      warmup: 100,
      schedule: "trapezoid",
      model: { context: 24 },
    },
    answers: CHAIN_VALUES,
    vocabulary: (context) => [...Array.from({ length: context }, (_, position) => String(position)), ...CHAIN_VALUES],
    // One layer follows one link and guesses the rest, which gets about 0.5.
    learningAccuracy: 0.6,
  },
};

/** The options of `train` that each task has unless it is given others. */
export const taskDefaults: Readonly<Record<Task, TrainOptions>> = structuredClone({
  induction: TASKS.induction.recipe,
  chains: TASKS.chains.recipe,
});

export const TASK_NAMES = Object.keys(TASKS) as Task[];

export const isTask = (name: unknown): name is Task => TASK_NAMES.includes(name as Task);

const filledIn = (given: Record<string, unknown>, defaults: object = {}) => ({
  ...given,
  ...Object.fromEntries(Object.entries(defaults).filter(([key]) => given[key] === undefined)),
});

/** Options that are yet to be checked, with their task's recipe in place of whatever they leave out. */
export function withRecipe(options: unknown): unknown {
  if (!isRecord(options) || !isTask(options.task)) return options;
  const { recipe } = TASKS[options.task];
  const filled = filledIn(options, recipe);
  return isRecord(options.model) ? { ...filled, model: filledIn(options.model, recipe.model) } : filled;
}
