import { modelForText, modelPaths, refuseHopelessModel, requireRoom } from "../api/corpus.ts";
import { readParameters } from "../api/model.ts";
import { source } from "../checkpoint/source.ts";
import { configReader, coreConfig, type ReadConfig } from "../checks/config.ts";
import { dataFields, readTraining, type Schedule, withStepDefaults } from "../checks/training.ts";
import type { Core, Split } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { limits } from "../limits.ts";
import { abortSignal, expected, optional, readOptions, size } from "../schema.ts";
import type { TextModelConfig, TrainingApi, TrainingRun } from "../types/experiments.ts";
import type { ModelDescription } from "../types/model.ts";
import { type Data, type GivenData, holding, kindOf, openData, taskVocabulary } from "./data.ts";
import { type RunParts, trainingRun } from "./run.ts";
import { dataToResume, readRun, requireSameData, writeRun } from "./saved-run.ts";
import { readWeightsFile } from "./weights-file.ts";

/** Refuses all that `train` would refuse of these models on this data, and builds none of them. */
export function checkTraining(
  core: Core,
  operation: string,
  job: GivenData & Omit<Schedule, "steps"> & { models: readonly { model: TextModelConfig; placementPath: string }[] },
): void {
  const data = openData(core, operation, job, job.models[0]?.model.context);
  holding(data, () => {
    for (const { model, placementPath } of job.models) {
      const vocab = job.task ? taskVocabulary(operation, job.task, model.context).length : data.vocab;
      const { config } = modelForText(configReader(core, placementPath), operation, model, vocab);
      unwrap(operation, core.requireContext(data.source, config.context), modelPaths(operation));
      requireRoom(core, operation, config, job.batchSize, withStepDefaults(job));
    }
  });
  data.corpus?.delete();
}

function start(core: Core, operation: string, data: Data, model: ModelDescription, options: RunParts["options"]) {
  const outcome = core.createTraining(data.source, coreConfig(model.config), options);
  const handles = unwrap(operation, outcome, modelPaths(operation));
  const write: RunParts["write"] = (state) => writeRun(core, state);
  const setWeights = (name: string, values: Float32Array | Float64Array) =>
    unwrap(operation, handles.model.write(name, values));
  return { parts: { ...model, handles, data, options, write }, setWeights };
}

/** Starts a run on train's options. A study gives a `split`, and reads more of an evaluation than users do. */
export function startTraining(core: Core, readConfig: ReadConfig, value: unknown, split?: Split) {
  const operation = "train";
  const { options, ...given } = readTraining(operation, value);
  kindOf(operation, given);
  const dataLength = (given.text ?? given.tokens?.ids ?? "").length;
  refuseHopelessModel(core, readConfig, operation, { model: given.model, dataLength, batchSize: options.batchSize });
  const data = openData(core, operation, { ...given, split }, given.model.context);
  return holding(data, () => {
    const model = modelForText(readConfig, operation, given.model, data.vocab, given.parameters !== undefined);
    const weights = readParameters({ operation, name: "parameters" }, given.parameters ?? {}, model);
    const { parts, setWeights } = start(core, operation, data, model, options);
    for (const [name, values] of weights) setWeights(name, values);
    return {
      run: trainingRun(core, { ...parts, history: [], signal: given.signal }),
      evaluate: () => unwrap("evaluate", parts.handles.run.evaluate(given.task !== undefined)),
    };
  });
}

export function trainingApi(core: Core): TrainingApi {
  const readConfig = configReader(core);
  const train = (value: unknown) => startTraining(core, readConfig, value).run;

  async function resume(bytes: unknown, value: unknown) {
    const operation = "resume";
    const { text, tokens } = dataFields;
    const fields = { text, tokens, steps: optional(size(limits.steps)), signal: optional(abortSignal) };
    const given = readOptions(operation, value, fields);
    const file = await readWeightsFile(core, source(bytes, { operation, name: "the file" }));
    const saved = readRun(file);
    given.signal?.throwIfAborted();
    const { steps = saved.options.steps } = given;
    if (steps < saved.history.length)
      expected({ operation, name: "steps" }, `at least the ${saved.history.length} that the run has taken`, steps);

    const data = openData(core, operation, dataToResume(saved, given), file.config.context);
    return holding(data, () => {
      requireSameData(saved, data, file.config.vocab);
      const { parts, setWeights } = start(core, operation, data, file, Object.freeze({ ...saved.options, steps }));
      for (const [name, tensor] of Object.entries(file.parameters)) setWeights(name, tensor.data);
      parts.handles.run.restore(saved.history.length, saved);
      return trainingRun(core, { ...parts, history: saved.history, signal: given.signal });
    });
  }

  return {
    train: train as (options: unknown) => TrainingRun<never>,
    resume: resume as (bytes: unknown, options: unknown) => Promise<TrainingRun<never>>,
    async loadWeights(bytes) {
      const file = await readWeightsFile(core, source(bytes, { operation: "loadWeights", name: "the file" }));
      const { config, parameters, vocabulary } = file;
      if (file.metadata.run === undefined) return { config, parameters, vocabulary };
      const { history, data, options } = readRun(file);
      return { config, parameters, vocabulary, run: { step: history.length, data: data.kind, options } };
    },
  };
}
