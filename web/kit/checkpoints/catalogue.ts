import { MAIN, modelName, NO_MODEL, OWN_FILES, type Source, TRAINED } from "./source.ts";

export interface ListedModel {
  id: string;
  name: string;
  about: string;
  /** The size of model.safetensors on the main branch, so that it can be shown before any request is made. */
  bytes: number;
}

export const CATALOGUE: readonly ListedModel[] = [
  { id: "distilbert/distilgpt2", name: "distilgpt2", about: "Pre-norm, 6 layers", bytes: 352_824_413 },
  { id: "openai-community/gpt2", name: "GPT-2", about: "Pre-norm, 12 layers", bytes: 548_105_171 },
  { id: "HuggingFaceTB/SmolLM2-135M-Instruct", name: "SmolLM2", about: "Pre-norm, 30 layers", bytes: 269_060_552 },
  { id: "EleutherAI/pythia-70m", name: "Pythia-70m", about: "Parallel, 6 layers", bytes: 166_029_852 },
  { id: "sentence-transformers/all-MiniLM-L6-v2", name: "MiniLM", about: "Post-norm, 6 layers", bytes: 90_868_376 },
  { id: "google-bert/bert-base-uncased", name: "BERT base", about: "Post-norm, 12 layers", bytes: 440_449_768 },
];

const PYTHIA = /^EleutherAI\/pythia-[\d.]+[mb](-deduped)?$/i;
/** The start, the powers of two up to 512, and every thousandth step. The last is also the main branch. */
const PYTHIA_STEPS = [
  0,
  ...Array.from({ length: 10 }, (_, power) => 2 ** power),
  ...Array.from({ length: 143 }, (_, index) => 1000 * (index + 1)),
];

/** Branches that hold the weights of another step, by the hashes in issues 205 and 206 of EleutherAI/pythia. */
const WRONG_STEPS: Record<string, (step: number) => boolean> = {
  "eleutherai/pythia-2.8b": (step) => step <= 65_000 || step % 10_000 === 0 || [103_000, 143_000].includes(step),
  "eleutherai/pythia-12b": (step) => step === 50_000 || step === 58_000,
};

/** Whether a revision is known not to hold the step that it is named for. */
export function holdsOtherWeights({ id, revision }: Pick<Source, "id" | "revision">): boolean {
  const step = /^step(\d+)$/.exec(revision)?.[1];
  return step !== undefined && (WRONG_STEPS[id.toLowerCase()]?.(Number(step)) ?? false);
}

export function listed(id: string): ListedModel | undefined {
  return CATALOGUE.find((model) => model.id === id);
}

export function listedBytes({ id, revision }: Source): number | undefined {
  return revision === MAIN ? listed(id)?.bytes : undefined;
}

/** The steps of its training that a model keeps as branches, "step0" and so on. */
export function trainingSteps(id: string): readonly number[] {
  return PYTHIA.test(id) ? PYTHIA_STEPS.filter((step) => !holdsOtherWeights({ id, revision: `step${step}` })) : [];
}

export function shortName({ id, revision }: Source): string {
  if (id === OWN_FILES) return "Your own model";
  if (id === TRAINED) return "Trained here";
  if (id === NO_MODEL) return "No model";
  return modelName({ id: listed(id)?.name ?? id.slice(id.indexOf("/") + 1), revision });
}
