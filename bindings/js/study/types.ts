import type { ResolvedTrainOptions, TextModelConfig, TrainingData, TrainOptions } from "../types/experiments.ts";
import type { Placement } from "../types/placement.ts";

type DataOptions = Pick<TrainOptions, "text" | "tokens" | "task">;
type RunOptions = Omit<TrainOptions, keyof DataOptions | "model" | "parameters" | "monitor" | "signal">;

/** A preset's name or a program, or either with options of the model and of the run that differ from the study's. */
export type StudyWiring =
  | string
  | (Omit<TextModelConfig & RunOptions, "layers" | "seed" | "chains" | "placement"> & {
      placement?: Placement;
      program?: string;
    });

/** Give exactly one of `text`, `tokens` and `task`. */
export interface StudyOptions extends DataOptions {
  /** By name, or a list of presets. The first is the baseline. */
  wirings: Readonly<Record<string, StudyWiring>> | ReadonlyMap<string, StudyWiring> | readonly string[];
  model?: TextModelConfig;
  /** The search for a rate starts from its `learningRate`, and the seeds count up from its `seed`. */
  train?: RunOptions;
  /** The depths: the model's own unless given. */
  layers?: number | readonly number[];
  /** How many test each wiring at each depth: 5 unless given. */
  seeds?: number;
  /**
   * The most sequences that score a test run, of which a tuning run reads a quarter as many. Unless given, it is a
   * quarter of those that a run trains on, and at least 1,024.
   */
  heldOut?: number;
  /** Runs of any earlier study. One with the same key as a run of this study is not trained again. */
  earlier?: readonly (StudyScore & { key: string })[];
  /** This engine, one run at a time, unless given. */
  trainer?: StudyTrainer;
  signal?: AbortSignal;
}

/** All that is needed to train and score one run. It is plain data, which can go to a worker. */
export interface StudyJob {
  /** The run's key, which names its files if it has any. */
  key: string;
  /** With every default filled in, and the study's data. */
  options: TrainOptions;
  /** A corpus trains on its first 80%. The next 10% is its validation data, and the rest its test data. */
  part: "validation" | "test";
  /** The most sequences of that part to read, evenly spaced. */
  heldOut: number;
}

export interface StudyScore {
  /** On the job's held-out data. NaN after an overflow. */
  loss: number;
  /** By the rule of `lab.verdict`. A loss that is NaN or over 20 counts as diverged whatever this says. */
  diverged?: boolean;
  /** For a task. */
  accuracy?: number;
  /** The loss on each of up to eight consecutive pieces of the held-out data. */
  folds?: number[];
  /** For each block, what silencing it adds to the loss on some training sequences. */
  silencingCosts?: number[];
  /** The time of a training step when it was least disturbed. */
  stepSeconds?: number;
}

/** What trains a study's runs: this engine, a pool of workers or another program. */
export interface StudyTrainer {
  /** Names what does the arithmetic, such as "simd". It is part of each run's key, so two engines are never paired. */
  engine: string;
  /** How many runs it takes at once: 1 unless given. */
  jobs?: number;
  /** It trains outside this module, so a model need not fit in the module's memory. */
  external?: boolean;
  /** Ids that only the trainer holds, in place of the study's data. `digest` tells them from any others. */
  tokens?: { length: number; vocab: number; digest: string } | undefined;
  train(job: StudyJob, signal: AbortSignal): Promise<StudyScore>;
}

export interface StudyRun extends StudyScore {
  /** A digest of the engine, the data and every option: runs with one key give one score. */
  key: string;
  stage: "tune" | "test";
  wiring: string;
  layers: number;
  rate: number;
  seed: number;
  diverged: boolean;
}

/** One wiring at one depth. A number that is not known, or not known yet, is NaN. */
export interface StudyRow {
  wiring: string;
  layers: number;
  parameterCount: number;
  /** By rising rate: the tuning seeds' mean validation loss, which is NaN if one of them diverged. */
  rates: { rate: number; loss: number }[];
  /** The best of those. */
  rate: number;
  /** Whether it is still at an end of those tried. */
  atEdge: boolean;
  /** How many test runs diverged. Unless that is 0, the row has no loss, no interval and no verdict. */
  diverged: number;
  /** Of the test runs: the mean loss, its range, and for a task the mean accuracy. */
  loss: number;
  min: number;
  max: number;
  accuracy: number;
  /** From the baseline, seed by seed: the mean, and its unadjusted 95% t interval. */
  difference: number;
  low: number;
  high: number;
  /** The standard error of the difference that is due to the seeds, and the one that is due to the test data. */
  standardError: number;
  dataError: number;
  /** Two-sided, and then after Holm's correction over all rivals and depths. */
  p: number;
  pHolm: number;
  /** Null for the baseline, after a divergence, and until the study has finished. */
  verdict: "better" | "worse" | "unclear" | null;
  /** The test runs' mean. Empty where the trainer does not measure it. */
  silencingCosts: number[];
  /** The lower quartile of its runs' times: other work can slow most of them, and the fastest can be a fifth too fast. */
  stepSeconds: number;
}

export interface StudiedWiring {
  name: string;
  placement: Placement;
  /** The options in which it differs from the study's. */
  own: Record<string, unknown>;
  model: TextModelConfig & { context: number; width: number };
  train: ResolvedTrainOptions;
  /** The sequences that score a test run. */
  testSequences: number;
  /** What a table of the training data's letter pairs scores on those. NaN for a task. */
  letterPairLoss: number;
}

/** A study as it was planned. */
export interface StudyDesign {
  engine: string;
  /** `digest` is the start of the SHA-256 of a text's UTF-8, or of the ids as 32-bit integers. */
  data: { kind: TrainingData; length: number; digest: string };
  wirings: StudiedWiring[];
  layers: number[];
  seeds: number;
}

export interface StudyResult extends StudyDesign {
  finished: boolean;
  /** By wiring and depth, and then by stage, rate and seed, in whichever order they were trained. */
  runs: StudyRun[];
  rows: StudyRow[];
  /** In words: what it found, what limits that, and how it was done. */
  finding: string;
  limits: string[];
  method: string;
}

export interface StudyProgress {
  done: number;
  /** The runs to come if no search widens any further, and if each widens as far as it may. */
  left: number;
  mostLeft: number;
  /** What the runs that are done and those `left` take on one core, as `lab.estimate` has it. */
  secondsDone: number;
  secondsLeft: number;
}

/** Iterate to train: each new run comes as it ends. Leaving the loop stops the work, and a new loop goes on with it. */
export interface Study extends AsyncIterable<StudyRun> {
  progress(): StudyProgress;
  /** As it stands. */
  result(): StudyResult;
}

export interface StudyApi {
  /** Tunes each wiring's rate on validation data, tests it on fresh seeds, and compares it with the baseline in pairs. */
  study(options: StudyOptions): Study;
  /** Trains and scores one run of a study: what a trainer's worker calls. */
  studyRun(job: StudyJob, options?: { signal?: AbortSignal }): Promise<StudyScore>;
}
