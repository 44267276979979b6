import { blockApi } from "./api/blocks.ts";
import { estimateApi } from "./api/estimate.ts";
import { modelApi } from "./api/model.ts";
import { pictureApi } from "./api/pictures.ts";
import { placementApi } from "./api/placements.ts";
import { profileApi } from "./api/profile.ts";
import { stackApi } from "./api/stacks.ts";
import { statisticsApi } from "./api/statistics.ts";
import { checkpointApi } from "./checkpoint/index.ts";
import type { CheckpointApi } from "./checkpoint/types.ts";
import { chooseBuild, instantiate, instantiateThreaded } from "./engine/instantiate.ts";
import { exportApi } from "./export/index.ts";
import type { ExportApi } from "./export/types.ts";
import { limits } from "./limits.ts";
import { readerApi } from "./readers/index.ts";
import type { ReaderApi } from "./readers/types.ts";
import { oneOf, optional, readOptions, size, withDefault } from "./schema.ts";
import { stabilityApi } from "./stability/index.ts";
import type { StabilityApi } from "./stability/types.ts";
import { studyApi } from "./study/index.ts";
import type { StudyApi } from "./study/types.ts";
import { type XiongApi, xiongApi } from "./theory/xiong.ts";
import { tokenizerApi } from "./tokenizer/index.ts";
import type { TokenizerApi } from "./tokenizer/types.ts";
import { trainingApi } from "./training/index.ts";
import type { BaseLab, Build } from "./types/base-lab.ts";

export interface Lab
  extends BaseLab,
    StabilityApi,
    StudyApi,
    CheckpointApi,
    TokenizerApi,
    ExportApi,
    ReaderApi,
    XiongApi {}

export interface LoadOptions {
  /** The fastest that the runtime supports, unless given. "simd" gives the same bits on every device. */
  build?: Build;
  /** Threads for each model's work: 1 unless given. Any number gives the same bits. `lab.threads` says what it got. */
  threads?: number;
}

/** Starts an engine. Each call gives a new one, with its own memory and its own memory limit. */
export async function load(options?: LoadOptions): Promise<Lab> {
  const wanted = readOptions("load", options, {
    build: optional(oneOf(["relaxed-simd", "simd"])),
    threads: withDefault(size(limits.threads), 1),
  });
  const build = chooseBuild(wanted.build);
  const threaded = wanted.threads > 1 ? await instantiateThreaded(build, wanted.threads) : undefined;
  const core = threaded ?? (await instantiate(build));
  const lab: BaseLab = {
    build,
    threads: threaded ? wanted.threads : 1,
    memory: () => core.memory(),
    ...blockApi(core),
    ...stackApi(core),
    ...statisticsApi(core),
    ...placementApi(core),
    ...modelApi(core),
    ...profileApi(core),
    ...trainingApi(core),
    ...estimateApi(core),
    ...pictureApi(core),
  };
  return {
    ...lab,
    ...stabilityApi(lab, core),
    ...studyApi(lab, core),
    ...checkpointApi(core),
    ...tokenizerApi(core),
    ...exportApi(core),
    ...readerApi(lab),
    ...xiongApi(lab),
  };
}
