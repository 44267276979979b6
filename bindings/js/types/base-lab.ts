import type { EstimateApi } from "./estimate.ts";
import type { ExperimentApi, TrainingApi } from "./experiments.ts";
import type { ModelApi } from "./model.ts";
import type { PictureApi } from "./pictures.ts";
import type { PlacementApi } from "./placement.ts";
import type { StatisticsApi } from "./statistics.ts";
import type { TextbookApi } from "./textbook.ts";

export type Build = "relaxed-simd" | "simd";

export interface EngineMemory {
  /** The size of the WebAssembly memory, which never shrinks, and so is the peak. */
  reserved: number;
  /** Bytes allocated now. */
  used: number;
}

/** The functions that call the core directly. The rest of a Lab is built on them. */
export interface BaseLab
  extends TextbookApi,
    StatisticsApi,
    PlacementApi,
    ModelApi,
    ExperimentApi,
    TrainingApi,
    EstimateApi,
    PictureApi {
  readonly build: Build;
  /** The threads that share each model's work, the caller's included. */
  readonly threads: number;
  memory(): EngineMemory;
}
