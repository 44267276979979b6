// Two ways to the same numbers, on a worker: from weights that the engine holds, or from weights that pass through it.
import { range, sort } from "d3-array";
import type {
  CheckpointDescription,
  DepthUse,
  InspectOptions,
  InspectQuestions,
  Lab,
  NormGain,
  Objective,
  Predictions,
  PretrainedModel,
  PretrainedProfile,
  SkipEffects,
  Tensor,
} from "normlab";
import type { JobContext } from "../work.ts";

/** What a model is measured on, and the block whose attention is wanted. */
export interface Pass {
  ids: number[];
  seed: number;
  block: number;
  /** A rewiring. */
  program?: string;
  /** How many guesses at each next token are wanted beside the profile, if any. */
  top?: number;
}

interface Profiled {
  profile: PretrainedProfile;
  normGains: Record<string, NormGain>;
  predictions?: Predictions;
}

type DepthQuestions = Pick<InspectQuestions, "inputs" | "program" | "depthUse">;

export interface Description extends CheckpointDescription {
  objective: Objective;
  /** Its weights do not fit in memory, so every measurement reads them again. */
  isStreamed?: boolean;
}

/** Its updates are the progress, from 0 to 1. */
export type Context = JobContext<number>;

export interface Measurer {
  description: Description;
  profile(pass: Pass, context: Context): Promise<Profiled>;
  depthUse(questions: DepthQuestions, context: Context): Promise<DepthUse>;
  skip(pass: Pass, context: Context): Promise<SkipEffects>;
  /** The block's attention weights, as `[1, heads, queries, keys]`. */
  attend(pass: Pass, context: Context): Promise<Tensor>;
  dispose(): void;
}

/** The attention weights that are kept from a pass, so that another head needs no other pass. */
const NUMBERS_KEPT = 2 ** 24;

export const weightsTap = (block: number) => `blocks.${block}.attention.weights`;

function descriptionOf({ modelType, config, parameterCount, start, objective }: Description, isStreamed: boolean) {
  return { modelType, config, parameterCount, start, objective, isStreamed };
}

const watch = ({ signal, update }: Context): Pick<InspectOptions, "signal" | "onProgress"> => ({
  signal,
  onProgress: ({ done, total }) => update(done / total),
});

function keptMaps() {
  let kept: { key: string; values: Record<string, Tensor> } | undefined;
  const keyOf = ({ ids, program = "" }: Pass) => `${ids} ${program}`;
  const find = (pass: Pass) => (kept?.key === keyOf(pass) ? kept.values[weightsTap(pass.block)] : undefined);
  function keep(pass: Pass, values: Record<string, Tensor>): Tensor {
    kept = { key: keyOf(pass), values };
    return find(pass) as Tensor;
  }
  return { find, keep };
}

type Ask = (questions: InspectQuestions & { profile: false }) => Promise<{ skips?: SkipEffects; depthUse?: DepthUse }>;

/** What is asked alike of held and streamed weights. */
function changedPasses(ask: Ask): Pick<Measurer, "skip" | "depthUse"> {
  const answer = (questions: InspectQuestions, context: Context) =>
    ask({ ...questions, ...watch(context), profile: false });
  return {
    skip: async ({ ids, program, seed }, context) =>
      (await answer({ inputs: [ids], program, seed, skipBlocks: true }, context)).skips as SkipEffects,
    depthUse: async (questions, context) => (await answer(questions, context)).depthUse as DepthUse,
  };
}

export function held(original: PretrainedModel): Measurer {
  const maps = keptMaps();
  function under<T>({ ids, program }: Pass, measure: (model: PretrainedModel, batch: { inputs: number[][] }) => T): T {
    const rewired = program === undefined ? undefined : original.rewire(program);
    try {
      return measure(rewired ?? original, { inputs: [ids] });
    } finally {
      rewired?.dispose();
    }
  }
  return {
    description: descriptionOf(original, false),
    ...changedPasses((questions) => original.inspect(questions)),
    async profile({ seed, top, ...pass }, context) {
      await context.pause();
      return under({ ...pass, seed }, (model, batch) => ({
        profile: model.profile(batch, { seed }),
        normGains: model.normGains(),
        ...(top && { predictions: model.predictions(batch, { top }) }),
      }));
    },
    attend: async (pass) =>
      maps.find(pass) ??
      maps.keep(
        pass,
        under(pass, (model, batch) => model.trace(batch, { taps: [weightsTap(pass.block)] }).values),
      ),
    dispose: () => original.dispose(),
  };
}

export type Stream = Pick<InspectOptions, "config" | "weights" | "index" | "objective">;

export function streamed(lab: Lab, stream: Stream, described: Description): Measurer {
  const maps = keptMaps();
  const { layers, heads } = described.config;
  const inspect = ({ ids, seed, program, top }: Pass, taps: string[], context: Context) => {
    const asked = { predictions: top !== undefined && { top }, taps: taps.length > 0 ? taps : undefined };
    return lab.inspectCheckpoint({ ...stream, inputs: [ids], seed, program, ...asked, ...watch(context) });
  };
  /** Only in a family's own wiring is every block known to have attention. */
  const nearestTaps = ({ ids, block, program }: Pass) =>
    sort(range(program || described.modelType === "normlab" ? 0 : layers), (other) => Math.abs(other - block))
      .slice(0, Math.max(1, NUMBERS_KEPT / (heads * ids.length ** 2)))
      .map(weightsTap);
  return {
    description: descriptionOf(described, true),
    ...changedPasses((questions) => lab.inspectCheckpoint({ ...stream, ...questions })),
    async profile(pass, context) {
      const taps = stream.weights === "random" ? [] : nearestTaps(pass);
      const { profile, normGains, predictions, values } = await inspect(pass, taps, context);
      if (taps.length > 0) maps.keep(pass, values);
      return { profile, normGains, ...(predictions && { predictions }) };
    },
    async attend(pass, context) {
      const taps = [...new Set([weightsTap(pass.block), ...nearestTaps(pass)])];
      return maps.find(pass) ?? maps.keep(pass, (await inspect(pass, taps, context)).values);
    },
    dispose() {},
  };
}

/** Asks nothing, and so only checks every tensor's name, shape and place. */
export function checkStream(lab: Lab, stream: Stream): Promise<Description> {
  return lab.inspectCheckpoint({ ...stream, inputs: [[0]], profile: false });
}
