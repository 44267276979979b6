export type {
  CheckpointConfig,
  CheckpointDescription,
  CheckpointOptions,
  CheckpointProgress,
  Inspection,
  InspectOptions,
  InspectQuestions,
  NormGain,
  Objective,
  PartialInspection,
  PretrainedModel,
  PretrainedProfile,
  SkipEffects,
  SkipOptions,
  TrainingStart,
  WeightsFile,
} from "./checkpoint/types.ts";
export { type ErrorDetails, NormlabError, type NormlabErrorCode } from "./errors.ts";
export type { PyTorchOptions, SafetensorsOptions } from "./export/types.ts";
export { type Lab, type LoadOptions, load } from "./lab.ts";
export { limits } from "./limits.ts";
export { type ModelOption, modelOptions } from "./model-options.ts";
export { readText } from "./readers/text.ts";
export type { MatrixReading, ReadMatrixOptions, ReadTextOptions, TextEncoding, TextReading } from "./readers/types.ts";
export type {
  PlacementComparison,
  PlacementResult,
  PlannedCell,
  RateResult,
  RunRecord,
  RunVerdict,
  StabilityAxis,
  StabilityCell,
  StabilityGrid,
  StabilityOptions,
  Verdict,
} from "./stability/types.ts";
export type {
  StudiedWiring,
  Study,
  StudyDesign,
  StudyJob,
  StudyOptions,
  StudyProgress,
  StudyResult,
  StudyRow,
  StudyRun,
  StudyScore,
  StudyTrainer,
  StudyWiring,
} from "./study/types.ts";
export * as findings from "./theory/findings.ts";
export { type XiongModel, type XiongOptions, type XiongProfile, xiong } from "./theory/xiong.ts";
export type { EncodeOptions, Tokenizer, TokenizerOptions } from "./tokenizer/types.ts";
export { defaultText } from "./training/default-text.ts";
export { taskDefaults } from "./training/tasks.ts";
export type { Build, EngineMemory } from "./types/base-lab.ts";
export type {
  DepthOptions,
  DepthUse,
  Prediction,
  PredictionOptions,
  Predictions,
  ProgressOptions,
} from "./types/depth.ts";
export type { Estimate, EstimateOptions } from "./types/estimate.ts";
export type {
  Guesses,
  LinkAccuracy,
  LoadedWeights,
  Monitor,
  ProfileOptions,
  ProfileSummary,
  ResolvedTrainOptions,
  ResumeOptions,
  SampleOptions,
  Task,
  TextDescription,
  TextModelConfig,
  Tokens,
  TrainingData,
  TrainingPoint,
  TrainingRun,
  TrainOptions,
} from "./types/experiments.ts";
export type {
  Batch,
  HiddenStates,
  Inputs,
  Model,
  ModelConfig,
  ModelDescription,
  Passes,
  Profile,
  ResolvedConfig,
  RewiredModel,
  StepOptions,
  StreamProfile,
  TapOptions,
  Trace,
} from "./types/model.ts";
export type {
  AttentionInside,
  Head,
  Junction,
  LearnedWiring,
  Move,
  NormProbe,
  NormProbeOptions,
  Roads,
  StuckCall,
  Subject,
  Walk,
} from "./types/pictures.ts";
export type {
  CatalogueEntry,
  Circuit,
  CircuitOperation,
  FunctionClass,
  LanguageFunction,
  Placement,
  PlacementPreset,
  Wiring,
  WiringProgram,
} from "./types/placement.ts";
export type { Histogram, Summary } from "./types/statistics.ts";
export type { MatrixLike, Tensor, TensorLike, VectorLike } from "./types/tensor.ts";
export type {
  BlockTrace,
  Decomposition,
  Growth,
  NormOptions,
  Precision,
  PrecisionOptions,
  PreNormWeights,
  StackOptions,
  Sublayer,
  SublayerTrace,
  TraceOptions,
  TransformerBlock,
  TransformerBlockOptions,
} from "./types/textbook.ts";
export { formatWiring, parseWiring, wiringProgram } from "./wiring/equation.ts";
