// A saved run is a weights file with more in it. docs/runs.md describes the format.
import crc32 from "crc-32";
import { scheduleFields, withScheduleDefaults } from "../checks/training.ts";
import type { Core, OptimiserState } from "../engine/core.ts";
import { weightsContents, writeSafetensors } from "../export/safetensors.ts";
import { limits } from "../limits.ts";
import { finite, integer, listOf, object, oneOf, refuse, seed } from "../schema.ts";
import type { ResolvedTrainOptions, TrainingPoint } from "../types/experiments.ts";
import type { ResolvedConfig } from "../types/model.ts";
import type { Tensor } from "../types/tensor.ts";
import type { Data, GivenData } from "./data.ts";
import { pointOf, readingCount, readingsOf } from "./history.ts";
import { isTask, TASK_NAMES } from "./tasks.ts";
import { damaged, RUN_PREFIX, requireTensor, requireVersion, storedValue, type WeightsFile } from "./weights-file.ts";

const RUN_VERSION = "1";
const HISTORY_COLUMNS = ["loss", "learningRate", "gradientNorm", "diverged", "accuracy"] as const;
/** What each optimiser remembers of a parameter. Muon's momentum stands in the first moment's place. */
const MEMORIES = { adam: ["first", "second"], muon: ["first", "second"], sgd: ["velocity"] };

export interface RunState extends OptimiserState {
  config: ResolvedConfig;
  data: Data;
  options: ResolvedTrainOptions;
  history: readonly TrainingPoint[];
  parameters: Record<string, Tensor>;
}

const count = integer(0, Number.MAX_SAFE_INTEGER);
const runEntry = object({
  options: object(scheduleFields),
  data: object({ kind: oneOf(["text", "tokens", ...TASK_NAMES]), length: count, vocab: count, checksum: finite }),
  steps: integer(0, limits.steps),
  monitored: count,
  updates: count,
  random: listOf(seed, 2),
});

export type SavedRun = Pick<ReturnType<typeof runEntry>, "data"> &
  OptimiserState & { options: ResolvedTrainOptions; history: TrainingPoint[] };

const memoryNames = ({ optimizer }: ResolvedTrainOptions, parameters: object) =>
  MEMORIES[optimizer].flatMap((memory) =>
    Object.keys(parameters).map((name) => [`${RUN_PREFIX}${memory}.${name}`, name] as const),
  );

const SUMMED_METADATA = ["normlab_version", "config", "vocabulary", "program", "normlab_run_version", "run"];
const SUMMED_MEMORIES = [...new Set(Object.values(MEMORIES).flat())];

/**
 * One wrong bit would change a run's course unseen. The order of the sum is fixed here, since other programs write a
 * file's entries in orders of their own.
 */
function checksumOf(metadata: object, tensors: ReadonlyMap<string, Tensor>, parameters: object): string {
  const weights = Object.keys(parameters);
  const memories = SUMMED_MEMORIES.flatMap((memory) => weights.map((name) => `${RUN_PREFIX}${memory}.${name}`));
  let sum = crc32.str(JSON.stringify(metadata, SUMMED_METADATA));
  for (const name of [`${RUN_PREFIX}history`, `${RUN_PREFIX}monitors`, ...weights, ...memories]) {
    const data = tensors.get(name)?.data;
    if (data) sum = crc32.buf(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), sum);
  }
  return String(sum >>> 0);
}

export function writeRun(core: Core, state: RunState): Uint8Array<ArrayBuffer> {
  const { config, data, options, history, parameters, updates, random } = state;
  const vocabulary = data.kind === "tokens" ? undefined : data.description.vocabulary;
  const weights = weightsContents(core, "save", { parameters, config, vocabulary });
  const table = (rows: number[][], columns: number) => ({
    shape: [rows.length, columns],
    // A NaN's sign is an accident of how it was made, and must not tell two files apart. A run that was begun in an
    // earlier release has shorter monitors at its start.
    data: Float64Array.from(
      rows.flatMap((row) => Array.from({ length: columns }, (_, column) => row[column] ?? Number.NaN)),
      (value) => (Number.isNaN(value) ? Number.NaN : value),
    ),
  });
  const monitors = history.flatMap(({ step, monitor }) => (monitor ? [[step, ...readingsOf(monitor)]] : []));
  // The f64 tables come first, so that every tensor is aligned.
  const tensors = new Map<string, Tensor>([
    [
      `${RUN_PREFIX}history`,
      table(
        history.map((point) => HISTORY_COLUMNS.map((key) => Number(point[key]))),
        HISTORY_COLUMNS.length,
      ),
    ],
    [`${RUN_PREFIX}monitors`, table(monitors, monitors.at(-1)?.length ?? 1 + readingCount(config.layers, false))],
    ...weights.tensors,
    ...memoryNames(options, parameters).map(([name, of], index): [string, Tensor] => [
      name,
      { shape: (parameters[of] as Tensor).shape, data: state.optimizer[index] as Tensor["data"] },
    ]),
  ]);
  const { kind, vocab, checksum, description } = data;
  const stands = { steps: history.length, monitored: monitors.length, updates, random };
  const run = JSON.stringify({ options, data: { kind, length: description.length, vocab, checksum }, ...stands });
  const metadata = { ...weights.metadata, normlab_run_version: RUN_VERSION, run };
  return writeSafetensors({ ...metadata, checksum: checksumOf(metadata, tensors, parameters) }, tensors);
}

export function readRun(file: WeightsFile): SavedRun {
  const { place, metadata, config, parameters } = file;
  if (metadata.run === undefined && metadata.normlab_run_version === undefined)
    refuse(
      place,
      "holds only weights, and no saved run; open it with loadWeights, and train from its parameters",
      "format",
    );
  requireVersion(place, "the format of saved runs", metadata.normlab_run_version, RUN_VERSION);
  if (metadata.checksum !== checksumOf(metadata, file.tensors, parameters))
    damaged(place, "its contents do not match their checksum");
  const { steps, monitored, data, updates, random, ...stored } = storedValue(file, "run", runEntry);
  if (random.length !== 2) damaged(place, "its run has no place in the stream of batches");
  const options = withScheduleDefaults(stored.options);
  if ((data.kind === "chains") !== (options.chains !== undefined)) damaged(place, "its options do not fit its task");

  const rowsOf = (name: string, rows: number, columns: number) => {
    const table = requireTensor(file, RUN_PREFIX + name, [rows, columns]).data;
    return Array.from({ length: rows }, (_, row) => Array.from(table.subarray(row * columns, (row + 1) * columns)));
  };
  const hasAllStreams = file.tensors.get(`${RUN_PREFIX}monitors`)?.shape[1] === 1 + readingCount(config.layers, true);
  const readings = new Map(
    rowsOf("monitors", monitored, 1 + readingCount(config.layers, hasAllStreams)).map(([step, ...row]) => [step, row]),
  );
  const history = rowsOf("history", steps, HISTORY_COLUMNS.length).map((row, index) => {
    const [loss, learningRate, gradientNorm, diverged, accuracy] = row as [number, number, number, number, number];
    const step = index + 1;
    const point = { step, loss, learningRate, gradientNorm, diverged: diverged === 1, readings: readings.get(step) };
    return pointOf(isTask(data.kind) ? { ...point, accuracy } : point, config.layers);
  });
  const optimizer = memoryNames(options, parameters).map(
    ([name, of]) => requireTensor(file, name, file.shapes[of] ?? []).data,
  );
  return { options, data, history, updates, random, optimizer };
}

const operation = "resume";

/** A run needs the kind of data that it had, except for a task, which it remembers. */
export function dataToResume({ data: { kind }, options }: SavedRun, given: GivenData): GivenData {
  for (const name of ["text", "tokens"] as const) {
    if (name !== kind && given[name] !== undefined)
      refuse({ operation, name }, `must be left out: this run is on ${kind}`);
    if (name === kind && given[name] === undefined)
      refuse({ operation, name }, "must be given, since a saved run does not hold what it was trained on");
  }
  return isTask(kind) ? { task: kind, chains: options.chains } : given;
}

export function requireSameData({ data: saved }: SavedRun, data: Data, modelVocab: number): void {
  const { length } = data.description;
  if (
    length === saved.length &&
    data.checksum === saved.checksum &&
    data.vocab === saved.vocab &&
    data.vocab <= modelVocab
  )
    return;
  const unit = data.kind === "text" ? "characters" : "ids";
  const cause =
    length !== saved.length
      ? `that had ${saved.length} ${unit}, and this has ${length}`
      : data.checksum === saved.checksum
        ? `that had a vocab of ${saved.vocab}, and this has ${data.vocab}`
        : `it is as long, but some ${unit} differ`;
  refuse({ operation, name: data.kind }, `is not what this run was trained on: ${cause}`);
}
