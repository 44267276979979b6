// The measurements that the core writes on an agenda (src/model/agenda.h): how each is asked for, run and read.
import type { CoreBatch, CoreInspection, CorePredictions, CoreRequest, InspectionHandle } from "../engine/core.ts";
import { type UseModel, unwrap } from "../engine/handles.ts";
import { pacer } from "../pacing.ts";
import { abortSignal, callback, integer, listOf, object, oneOf, optional, refuse, withDefault } from "../schema.ts";
import type { DepthQuestion, DepthUse, Prediction, Predictions, ProgressOptions } from "../types/depth.ts";
import type { ResolvedConfig } from "../types/model.ts";

/** Does an inspection's work. */
export type Driver = (inspection: InspectionHandle) => Promise<void>;

export const NO_TARGET = -1;
const QUESTIONS = ["lens", "silenced", "swapped"] as const;

export const progressFields = {
  onProgress: optional(callback<NonNullable<ProgressOptions["onProgress"]>>()),
  signal: optional(abortSignal),
};

const someQuestions = listOf(oneOf(QUESTIONS), QUESTIONS.length);

/** An empty list leaves the loss and the angles. */
export const depthFields = {
  only: optional<DepthQuestion[]>((value, place) =>
    Array.isArray(value) && value.length === 0 ? [] : someQuestions(value, place),
  ),
};

export const depthRequest = ({ only = QUESTIONS }: { only?: readonly DepthQuestion[] | undefined }) =>
  Object.fromEntries(only.map((question) => [question, true]));

export const predictionOptions = ({ vocab, layers }: ResolvedConfig) =>
  object({
    top: withDefault(integer(1, vocab), Math.min(5, vocab)),
    boundary: withDefault(integer(0, layers), layers),
  });

export function refuseWithoutHead(operation: string): never {
  const problem = "has no language-model head, so it gives no logits; use hiddenStates";
  refuse({ operation, name: "this model" }, problem, { code: "unsupported", path: undefined });
}

/** For a model that holds its weights, and a request that has no parts. */
export function inspectAtOnce(
  use: UseModel,
  operation: string,
  batch: CoreBatch,
  request: CoreRequest,
): CoreInspection {
  const inspection = unwrap(operation, use(operation).inspect(batch, request));
  try {
    unwrap(operation, inspection.advance());
    return inspection.result();
  } finally {
    inspection.delete();
  }
}

export async function inspect(use: UseModel, operation: string, batch: CoreBatch, request: CoreRequest, drive: Driver) {
  const inspection = unwrap(operation, use(operation).inspect(batch, request));
  try {
    await drive(inspection);
    return inspection.result();
  } finally {
    inspection.delete();
  }
}

/** Drives a model that holds its weights, and lets the event loop run between the parts. */
export function partByPart(use: UseModel, operation: string, { onProgress, signal }: ProgressOptions): Driver {
  return async (inspection) => {
    const pace = pacer(signal);
    const total = inspection.partCount();
    for (let done = 0; done <= total; done++) {
      await pace();
      use(operation);
      if (done > 0) unwrap(operation, inspection.writeNextPart());
      unwrap(operation, inspection.advance());
      if (done > 0) onProgress?.({ done, total });
    }
  };
}

export function inRows<T>(items: ArrayLike<T>, length: number): T[][] {
  const rowAt = (row: number): T[] => Array.prototype.slice.call(items, row * length, (row + 1) * length);
  return Array.from({ length: items.length / length }, (_, row) => rowAt(row));
}

const paired = ({ ids, probabilities }: CorePredictions): Prediction[] =>
  ids.map((id, index) => ({ id, probability: probabilities[index] as number }));

export function predictionsOf({ predictions }: CoreInspection, { inputs, tokens }: CoreBatch): Predictions {
  return inRows(inRows(paired(predictions), predictions.ids.length / inputs.length), tokens);
}

export function depthUseOf({ depthUse }: CoreInspection, { inputs, targets }: CoreBatch): DepthUse {
  return {
    measure: targets ? "loss" : "output-change",
    tokens: (targets?.filter((target) => target !== NO_TARGET) ?? inputs).length,
    ...depthUse,
    guesses: depthUse.guesses.map(paired),
  };
}
