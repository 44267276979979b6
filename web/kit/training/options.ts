// What the train and stability views share: the options of one training run, other than its placement and rate.
import { type TrainOptions, modelOptions as table, taskDefaults } from "normlab";
import { sentences } from "../charts/format.ts";
import {
  batchSizeOption,
  booleanOption,
  choiceOption,
  integerOption,
  layersOption,
  modelOptions,
  type NumberSpec,
  numberOption,
  type Option,
  optional,
  type SettingsOf,
  seedOption,
  textOption,
} from "../index.ts";

/** Every step's loss is kept and redrawn on the page's thread. */
export const MAX_STEPS = 100_000;

export function rateOption(spec: Partial<NumberSpec> = {}) {
  const basics = { label: "Learning rate", help: "The optimiser's rate after the warm-up.", default: 3e-3 };
  return numberOption({ ...basics, min: 1e-12, max: 1e12, slider: [1e-4, 0.3], log: true, ...spec });
}

export function warmupOption(spec: Partial<NumberSpec> = {}) {
  const basics = { label: "Warm-up", help: "The steps over which the rate rises from zero.", default: 0 };
  return integerOption({ ...basics, min: 0, max: MAX_STEPS, slider: [0, 400], step: 10, ...spec });
}

function optimiserOptions() {
  const withAdam = { when: { optimizer: ["adam", "muon"] } };
  const share = { min: 0, max: 0.999999, stops: [0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999] };
  const beta = (label: string, moment: string, value: number) =>
    numberOption({ label, help: `The decay of Adam's mean of the ${moment}.`, default: value, ...share, ...withAdam });
  const optimizer = choiceOption({
    label: "Optimiser",
    help: "Muon moves the blocks' matrices, and leaves the rest to Adam at the same rate.",
    choices: { adam: "Adam", sgd: "SGD", muon: "Muon" },
    default: "adam",
  });
  return {
    optimizer: byTask(optimizer, ({ optimizer }) => optimizer),
    beta1: beta("Beta 1", "gradient", 0.9),
    beta2: beta("Beta 2", "squared gradient", 0.98),
    adamEps: numberOption({
      label: "Adam's epsilon",
      help: "Added to the root of Adam's mean square. Smaller gradients than this take smaller steps.",
      default: 1e-8,
      min: 1e-30,
      max: 1,
      stops: [1e-15, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4],
      ...withAdam,
    }),
    momentum: optional(
      numberOption({
        label: "Momentum",
        help: "Auto is 0.9 for SGD and 0.95 for Muon.",
        default: 0.9,
        ...share,
        when: { optimizer: ["sgd", "muon"] },
      }),
    ),
    zLoss: numberOption({
      label: "Z-loss",
      help: "The weight of a penalty on the square of the logits' log-sum-exp. The loss that is shown leaves it out.",
      default: 0,
      min: 0,
      max: 1000,
      stops: [0, 1e-5, 1e-4, 1e-3, 0.01, 0.1],
    }),
  };
}

/** As in `lab.train`, a task may have a default of its own, which `read` finds. */
export function byTask<Value>(
  option: Option<Value>,
  read: (recipe: TrainOptions) => NoInfer<Value> | undefined,
): Option<Value> {
  const own = new Map(Object.entries(taskDefaults).map(([task, recipe]) => [task, read(recipe)]));
  const notes = [...own].map(
    ([task, value]) => value !== undefined && `For ${task} the default is "${option.format(value)}".`,
  );
  return { ...option, help: sentences(option.help, ...notes), defaultFor: ({ task }) => own.get(String(task)) };
}

/** The rate that the runs of a figure share. */
export const learningRateOption = (spec?: Partial<NumberSpec>) =>
  byTask(rateOption(spec), ({ learningRate }) => learningRate);

/** The options in which the runs of one figure may differ. */
export function recipeOptions(defaults: { steps: number; batchSize: number }) {
  const model = modelOptions({ width: 32, heads: 2, context: 32 });
  const steps = integerOption({
    label: "Steps",
    help: "The length of each run.",
    default: defaults.steps,
    min: 1,
    max: MAX_STEPS,
    stops: [50, 100, 150, 200, 250, 300, 400, 600, 800, 1000, 2000, 5000],
  });
  const schedule = choiceOption({
    label: "Schedule",
    help: "What the rate does after the warm-up. A trapezoid falls to zero over the last 30% of the steps.",
    choices: { constant: "Constant", cosine: "Cosine", trapezoid: "Trapezoid" },
    default: "constant",
  });
  return {
    layers: layersOption({ default: 8, slider: [1, 48] }),
    steps: byTask(steps, ({ steps }) => steps),
    warmup: byTask(warmupOption(), ({ warmup }) => warmup),
    schedule: byTask(schedule, ({ schedule }) => schedule),
    clip: optional(
      numberOption({
        label: "Gradient clipping",
        help: "Gradients with a larger norm are scaled down to it.",
        default: 1,
        min: 1e-12,
        max: 1e12,
      }),
      "off",
    ),
    weightDecay: numberOption({
      label: "Weight decay",
      help: "Decoupled decay of the matrices and embeddings, as in AdamW.",
      default: 0,
      min: 0,
      max: 1000,
      stops: [0, 0.01, 0.03, 0.1, 0.3, 1],
    }),
    ...optimiserOptions(),
    batchSize: byTask(batchSizeOption({ default: defaults.batchSize }), ({ batchSize }) => batchSize),
    ...model,
    context: {
      ...byTask(
        { ...model.context, help: `${model.context.help} It is the length of a task's sequences.` },
        ({ model }) => model?.context,
      ),
      primary: { task: "chains" },
    },
    positions: byTask(model.positions, ({ model }) => model?.positions),
    attentionCap: numberOption({ ...table.attentionCap, max: 1e12, stops: [0, 5, 10, 20, 30, 50, 100] }),
    seed: seedOption({ help: "Draws the initial weights and the batches, which all runs share." }),
  };
}

export function trainingOptions(defaults: { steps: number; batchSize: number }) {
  return {
    task: choiceOption({
      label: "Task",
      help: "Predict the next character of a text; carry on a random cycle of symbols, which takes two layers; or follow chains of links back to their roots, which goes on rewarding depth.",
      choices: { text: "Text", induction: "Induction", chains: "Chains" },
      default: "text",
      primary: true,
    }),
    chains: integerOption({
      label: "Chains",
      help: "How many chains a sequence has. With fewer, or a longer context, each is longer.",
      default: taskDefaults.chains.chains as number,
      min: 2,
      max: 8,
      slider: [2, 8],
      primary: true,
      when: { task: "chains" },
    }),
    ...recipeOptions(defaults),
    text: textOption({ when: { task: "text" } }),
    autoplay: booleanOption({
      label: "Autoplay",
      help: "Starts without a click, if the work is short.",
      default: false,
      forAuthor: true,
    }),
  };
}

export type TrainingSettings = SettingsOf<ReturnType<typeof trainingOptions>>;

/** One evaluation on the held-out text, in training steps. It reads some 32 sequences, forwards only. */
export const evaluationSteps = ({ batchSize }: { batchSize: number }) => Math.max(1, 12 / batchSize);

/** For a caption: a loss that is low for this reason says nothing of the placement. */
export function maskWarning({ causal }: { causal: boolean }): string {
  return causal ? "" : "Without the causal mask, a model can see the character that it is to predict.";
}
