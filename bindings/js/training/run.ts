import { inRows } from "../api/inspection.ts";
import { batchReader, passes } from "../api/passes.ts";
import { rewirable, trainedRewirer } from "../api/rewire.ts";
import { idsBelow, text } from "../checks/training.ts";
import type { Core, CoreBatch, ModelHandle, TrainingHandle } from "../engine/core.ts";
import { disposeKey, own, unwrap } from "../engine/handles.ts";
import { pacer } from "../pacing.ts";
import { type Check, nonNegative, readOptions, refuse, seed, size, withDefault } from "../schema.ts";
import type { ResolvedTrainOptions, TrainingPoint, TrainingRun } from "../types/experiments.ts";
import type { Inputs, ModelDescription } from "../types/model.ts";
import { type Data, decode, encode } from "./data.ts";
import { pointOf, record } from "./history.ts";
import type { RunState } from "./saved-run.ts";

const MAX_SAMPLE_LENGTH = 100_000;

export interface RunParts extends Omit<ModelDescription, "shapes"> {
  handles: { run: TrainingHandle; model: ModelHandle };
  data: Data;
  options: ResolvedTrainOptions;
  history: TrainingPoint[];
  signal: AbortSignal | undefined;
  write(state: RunState): Uint8Array<ArrayBuffer>;
}

const asRows = ({ inputs, targets, tokens }: CoreBatch) => ({
  inputs: inRows(inputs, tokens),
  targets: inRows(targets ?? [], tokens),
});

/** Takes over the handles and the data. */
export function trainingRun(core: Core, parts: RunParts): TrainingRun<string | number[]> {
  const { config, parameterCount, data, options, history } = parts;
  const { use, dispose: disposeRun } = own("run", parts.handles.run);
  const { use: useModel, dispose: disposeModel } = own("run", parts.handles.model);
  const corpus = data.corpus && own("run", data.corpus);
  const dispose = () => {
    for (const each of [disposeRun, disposeModel, corpus?.dispose]) each?.();
  };
  // The caller may cut `history` down, as a chart does, but a saved run needs every step.
  const points = [...history];
  const read = batchReader(useModel, config);
  const shared = passes(useModel, config);
  const orFixedBatch = (operation: string, batch?: Inputs) =>
    batch === undefined ? asRows(use(operation).fixedBatch()) : batch;
  const pause = pacer(parts.signal);
  let { step: stepsDone = 0, diverged = false } = history.at(-1) ?? {};
  const prompt: Check<ArrayLike<number>> =
    data.kind === "tokens" ? idsBelow(data.vocab) : (value, place) => encode(data, text(value, place), place);

  const methods: Omit<TrainingRun<string | number[]>, "program" | "rewire"> = {
    config,
    parameterCount,
    data: data.kind,
    text: structuredClone(data.description),
    options,
    history,
    get diverged() {
      return diverged;
    },
    async *[Symbol.asyncIterator]() {
      use("train");
      const isOver = () => diverged || stepsDone >= options.steps;
      while (!isOver()) {
        await pause();
        // A second loop over the same run may have taken the last step during the pause.
        if (isOver()) return;
        const point = unwrap("train", use("train").step());
        ({ step: stepsDone, diverged } = point);
        history.push(record(points, pointOf(point, config.layers)));
        yield pointOf(point, config.layers);
      }
    },
    evaluate: () => unwrap("evaluate", use("evaluate").evaluate(false)).loss,
    accuracy: () => unwrap("accuracy", use("accuracy").evaluate(true)).accuracy,
    accuracyByLinks() {
      const operation = "accuracyByLinks";
      if (data.kind !== "chains")
        refuse({ operation, name: "the run" }, `must be on chains, but is on ${data.kind}`, "unsupported");
      const { counted, right } = unwrap(operation, use(operation).evaluate(true));
      return counted.map((positions, at) => ({
        links: at + 1,
        accuracy: (right[at] as number) / positions,
        positions,
      }));
    },
    guesses: () => unwrap("guesses", use("guesses").guesses()),
    letterPairLoss() {
      use("letterPairLoss");
      return corpus
        ? unwrap("letterPairLoss", corpus.use("letterPairLoss").letterPairLoss(config.context))
        : Number.NaN;
    },
    heldOut: () => asRows(use("heldOut").heldOut()),
    ...shared,
    profile(batch) {
      const checked = read("profile", orFixedBatch("profile", batch), "required");
      return unwrap("profile", useModel("profile").profile(checked));
    },
    depthUse: async (batch, settings) => shared.depthUse(orFixedBatch("depthUse", batch), settings),
    sample(settings) {
      const run = use("sample");
      if (data.kind === "chains")
        refuse(
          { operation: "sample", name: "the run" },
          "is on chains, where a model names roots and predicts no next token; use guesses()",
          "unsupported",
        );
      const given = readOptions("sample", settings, {
        length: withDefault(size(MAX_SAMPLE_LENGTH), 200),
        prompt: withDefault(prompt, []),
        temperature: withDefault(nonNegative, 1),
        seed: withDefault(seed, 0),
      });
      const ids = unwrap("sample", run.sample(given.prompt, given.length, given.temperature, given.seed));
      return data.kind === "tokens" ? ids : decode(data, ids, { operation: "sample", name: "prompt" });
    },
    encode(value) {
      const place = { operation: "encode", name: "text" };
      return encode(data, text(value, place), place);
    },
    decode(ids) {
      const place = { operation: "decode", name: "ids" };
      return decode(data, idsBelow(data.vocab)(ids, place), place);
    },
    parameters: () => useModel("parameters").parameters(),
    save() {
      const state = use("save").state();
      return parts.write({
        config,
        data,
        options,
        history: points,
        parameters: useModel("save").parameters(),
        ...state,
      });
    },
    dispose,
    [disposeKey]: dispose,
  };
  return rewirable(core, methods, trainedRewirer(core, useModel, { config, parameterCount }));
}
