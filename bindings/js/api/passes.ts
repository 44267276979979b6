import { readBatch } from "../checks/batch.ts";
import type { CoreBatch } from "../engine/core.ts";
import { type UseModel, unwrap } from "../engine/handles.ts";
import { boolean, type Check, expected, listOf, readOptions, seed, string, withDefault } from "../schema.ts";
import { suggestion } from "../suggestions.ts";
import type { Passes, ResolvedConfig, Trace } from "../types/model.ts";
import type { Tensor } from "../types/tensor.ts";
import {
  depthFields,
  depthRequest,
  depthUseOf,
  inspect,
  inspectAtOnce,
  partByPart,
  predictionOptions,
  predictionsOf,
  progressFields,
  refuseWithoutHead,
} from "./inspection.ts";

/** How a kind of model comes by its loss. */
export interface Scoring {
  /** Reads a batch for a call that takes the loss. */
  readBatch(operation: string, batch: unknown): CoreBatch;
  /** The loss is a seeded projection of the output. */
  projects?: boolean;
}

export function batchReader(use: UseModel, config: ResolvedConfig) {
  return (operation: string, batch: unknown, targetsAre: "required" | "optional") => {
    use(operation);
    return readBatch(operation, batch, config, targetsAre, (rows, tokens) =>
      unwrap(operation, use(operation).requireRoom(rows, tokens)),
    );
  };
}

/** Checks a model's taps by name, and names the tensors that the engine gives for them. */
export function tapReader(taps: () => string[], expectation = "one of the names that taps() gives") {
  let indices: Map<string, number> | undefined;
  const known = () => (indices ??= new Map(Array.from(taps(), (each, index) => [each, index])));
  const tap: Check<string> = (value, place) => {
    const name = string(value, place);
    if (known().has(name)) return name;
    expected(place, expectation, name, undefined, suggestion(name, [...known().keys()]));
  };
  return {
    check: listOf(tap, Number.MAX_SAFE_INTEGER),
    labels: (names: string[]) => Int32Array.from(names, (name) => known().get(name) as number),
    /** The tensors are the values, and then any gradients. */
    named(names: string[], tensors: Tensor[]): Omit<Trace, "loss"> {
      const from = (first: number) =>
        Object.fromEntries(tensors.slice(first, first + names.length).map((tensor, index) => [names[index], tensor]));
      return { values: from(0), gradients: from(names.length) };
    },
  };
}

/** The engine's model behind each one that a user holds, by its config, which no other has. */
export const handleBehind = new WeakMap<ResolvedConfig, UseModel>();

/** What a created model, a training run and a pretrained model all do. */
export function passes(use: UseModel, config: ResolvedConfig, scoring?: Scoring): Passes {
  handleBehind.set(config, use);
  const read = batchReader(use, config);
  const readScored = scoring?.readBatch ?? ((operation: string, batch: unknown) => read(operation, batch, "required"));
  const taps = tapReader(() => use("trace").taps());

  return {
    forward(batch) {
      if (scoring?.projects) refuseWithoutHead("forward");
      const checked = read("forward", batch, "optional");
      return unwrap("forward", use("forward").forward(checked));
    },
    hiddenStates(batch) {
      const checked = read("hiddenStates", batch, "optional");
      return unwrap("hiddenStates", use("hiddenStates").hiddenStates(checked));
    },
    taps: () => use("taps").taps(),
    trace(batch, options) {
      use("trace");
      const given = readOptions("trace", options, {
        taps: taps.check,
        gradients: withDefault(boolean, false),
        seed: withDefault(seed, 0),
      });
      const checked = given.gradients ? readScored("trace", batch) : read("trace", batch, "optional");
      const names = [...new Set(given.taps)];
      const projection = scoring?.projects ? given.seed : undefined;
      const { tensors, loss } = unwrap(
        "trace",
        use("trace").trace(checked, taps.labels(names), given.gradients, projection),
      );
      return { ...taps.named(names, tensors), ...(given.gradients && { loss }) };
    },
    predictions(batch, options) {
      const operation = "predictions";
      if (scoring?.projects) refuseWithoutHead(operation);
      const checked = read(operation, batch, "optional");
      const predictions = predictionOptions(config)(options, { operation, name: "" });
      return predictionsOf(inspectAtOnce(use, operation, checked, { predictions }), checked);
    },
    async depthUse(batch, options) {
      const operation = "depthUse";
      const checked = readScored(operation, batch);
      const given = readOptions(operation, options, { ...depthFields, ...progressFields });
      const request = { depthUse: depthRequest(given) };
      return depthUseOf(await inspect(use, operation, checked, request, partByPart(use, operation, given)), checked);
    },
  };
}
