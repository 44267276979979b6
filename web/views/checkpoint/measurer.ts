// Two ways to the same numbers, on a worker: from weights that the engine holds, or from weights that pass through it.
import { range, sort } from "d3-array";
import type {
  CheckpointDescription,
  InspectOptions,
  Lab,
  NormGain,
  PretrainedModel,
  PretrainedProfile,
  SkipEffects,
  Tensor,
} from "normlab";
import type { JobContext } from "../../kit/work.ts";

/** What a model is measured on, and the block whose attention is wanted. */
export interface Pass {
  ids: number[];
  seed: number;
  block: number;
}

export interface Description extends CheckpointDescription {
  /** Its weights do not fit in memory, so every measurement reads them again. */
  isStreamed?: boolean;
}

/** It is told the share of the work that is done. */
export type Context = JobContext<number>;

export interface Measurer {
  description: Description;
  profile(pass: Pass, context: Context): Promise<{ profile: PretrainedProfile; normGains: Record<string, NormGain> }>;
  skip(pass: Pass, context: Context): Promise<SkipEffects>;
  /** The block's attention weights, as `[1, heads, queries, keys]`. */
  attend(pass: Pass, context: Context): Promise<Tensor>;
  dispose(): void;
}

/** The attention weights that are kept from a pass, so that another head needs no other pass. */
const NUMBERS_KEPT = 2 ** 24;

export const weightsTap = (block: number) => `blocks.${block}.attention.weights`;

const descriptionOf = ({ modelType, config, parameterCount, start }: CheckpointDescription, isStreamed: boolean) => ({
  modelType,
  config,
  parameterCount,
  start,
  isStreamed,
});

const watch = ({ signal, update }: Context): Pick<InspectOptions, "signal" | "onProgress"> => ({
  signal,
  onProgress: ({ done, total }) => update(done / total),
});

function keptMaps() {
  let kept: { ids: string; values: Record<string, Tensor> } | undefined;
  const find = ({ ids, block }: Pass) => (kept?.ids === String(ids) ? kept.values[weightsTap(block)] : undefined);
  function keep(pass: Pass, values: Record<string, Tensor>): Tensor {
    kept = { ids: String(pass.ids), values };
    return find(pass) as Tensor;
  }
  return { find, keep };
}

export function held(model: PretrainedModel): Measurer {
  const maps = keptMaps();
  return {
    description: descriptionOf(model, false),
    async profile({ ids, seed }, context) {
      await context.pause();
      return { profile: model.profile({ inputs: [ids] }, { seed }), normGains: model.normGains() };
    },
    skip: ({ ids }, context) => model.skipBlocks({ inputs: [ids] }, watch(context)),
    attend: async (pass) =>
      maps.find(pass) ??
      maps.keep(pass, model.trace({ inputs: [pass.ids] }, { taps: [weightsTap(pass.block)] }).values),
    dispose: () => model.dispose(),
  };
}

export type Stream = Pick<InspectOptions, "config" | "weights" | "index" | "objective">;

export function streamed(lab: Lab, stream: Stream, described: CheckpointDescription): Measurer {
  const maps = keptMaps();
  const { layers, heads } = described.config;
  const inspect = ({ ids, seed }: Pass, context: Context, asked: Partial<InspectOptions>) =>
    lab.inspectCheckpoint({ ...stream, inputs: [ids], seed, ...asked, ...watch(context) });
  const nearestTaps = ({ ids, block }: Pass) =>
    sort(range(layers), (other) => Math.abs(other - block))
      .slice(0, Math.max(1, NUMBERS_KEPT / (heads * ids.length ** 2)))
      .map(weightsTap);
  const measurer: Measurer = {
    description: descriptionOf(described, true),
    async profile(pass, context) {
      const found = await inspect(pass, context, stream.weights === "random" ? {} : { taps: nearestTaps(pass) });
      // Only the file tells whether the head is tied.
      measurer.description = descriptionOf(found, true);
      maps.keep(pass, found.values);
      return { profile: found.profile, normGains: found.normGains };
    },
    skip: async (pass, context) => (await inspect(pass, context, { skipBlocks: true })).skips as SkipEffects,
    async attend(pass, context) {
      if (!maps.find(pass)) await measurer.profile(pass, context);
      return maps.find(pass) as Tensor;
    },
    dispose() {},
  };
  return measurer;
}

/** Begins a pass and ends it at its first report, by when every tensor's name, shape and place has been checked. */
export async function checkStream(lab: Lab, stream: Stream): Promise<void> {
  const checked = new AbortController();
  const start = { inputs: [[0]], signal: checked.signal, onProgress: () => checked.abort() };
  await lab.inspectCheckpoint({ ...stream, ...start }).catch((error) => {
    if (!checked.signal.aborted) throw error;
  });
}
