// The simplified model of Xiong et al. 2020 (section 3.3), and what that paper predicts of it.
import { NormlabError } from "../errors.ts";
import { limits } from "../limits.ts";
import { type Check, readOptions, seed, size, withDefault } from "../schema.ts";
import type { BaseLab } from "../types/base-lab.ts";
import type { Profile } from "../types/model.ts";
import type { Placement } from "../types/placement.ts";
import type { Tensor } from "../types/tensor.ts";
import type { OverSeeds } from "./findings.ts";
import { numbers } from "./numbers.ts";

export type XiongModel = "Pre-LN" | "Post-LN";

export interface XiongOptions {
  /** "pre" unless given. */
  placement?: Placement;
  /** 24, 64 and 32 unless given. */
  layers?: number;
  width?: number;
  context?: number;
  seed?: number;
}

export interface XiongProfile extends Profile {
  /** Which of the paper's two models this is. With any other wiring its predictions do not apply. */
  paperModel: XiongModel | null;
}

export interface XiongApi {
  /** One unmasked head that attends evenly, square matrices, and inputs that are independent Gaussians. */
  profileXiong(options?: XiongOptions): XiongProfile;
}

export const xiong = Object.freeze({
  /** Theorem 1: the slope of the last block's gradient against depth, on log axes. */
  gradientSlope: Object.freeze({ "Pre-LN": -0.5, "Post-LN": 0 }),

  /** Lemma 2: the bounds on Pre-LN's expected mean square after so many blocks. */
  meanSquareBounds: (blocks: number) => ({ low: 1 + blocks / 2, high: 1 + (3 * blocks) / 2 }),

  /** The boundaries at which the mean square is over three standard errors outside those bounds. */
  layersOutsideBounds(run: OverSeeds<"meanSquare">): number[] {
    const means = numbers("xiong.layersOutsideBounds", "mean.meanSquare", run?.mean?.meanSquare);
    const stds = numbers("xiong.layersOutsideBounds", "std.meanSquare", run.std?.meanSquare);
    return means.flatMap((mean, layer) => {
      const margin = (3 * (stds[layer] ?? Number.NaN)) / Math.sqrt(run.seeds);
      const { low, high } = xiong.meanSquareBounds(layer);
      return mean + margin >= low && mean - margin <= high ? [] : [layer];
    });
  },
});

const fields = {
  // createModel checks it.
  placement: ((value) => value ?? "pre") as Check<Placement>,
  layers: withDefault(size(limits.layers), 24),
  width: withDefault(size(limits.width), 64),
  context: withDefault(size(limits.context), 32),
  seed: withDefault(seed, 0),
};

function squareMatrix(width: number, diagonal: number): Tensor {
  const data = new Float32Array(width * width);
  for (let row = 0; row < width; row++) data[row * width + row] = diagonal;
  return { shape: [width, width], data };
}

function paperModelOf(lab: BaseLab, placement: Placement, layers: number): XiongModel | null {
  const blocks = (each: Placement) => JSON.stringify(lab.wiring(each, { layers }));
  const isExactly = (preset: string) => blocks(placement) === blocks(preset);
  try {
    return isExactly("pre") ? "Pre-LN" : isExactly("post") ? "Post-LN" : null;
  } catch (error) {
    // The model has been made, so this placement is sound, but does not fit the one equation.
    if (error instanceof NormlabError) return null;
    throw error;
  }
}

export function xiongApi(lab: BaseLab): XiongApi {
  return {
    profileXiong(options) {
      const setup = readOptions("profileXiong", options, fields);
      const { placement, layers, width, context } = setup;
      const model = lab.createModel({ ...setup, vocab: context + 1, heads: 1, hidden: width, causal: false });
      try {
        // With q = k = 0, attention is a plain average.
        const [zero, identity] = [squareMatrix(width, 0), squareMatrix(width, 1)];
        for (let block = 0; block < layers; block++)
          for (const [part, matrix] of Object.entries({ q: zero, k: zero, out: identity }))
            model.setParameters({ [`blocks.${block}.attention.${part}.weight`]: matrix });
        // No token occurs twice, which makes the inputs independent.
        const inputs = Array.from({ length: context }, (_, position) => position);
        const profile = model.profile({ inputs: [inputs], targets: [inputs.map((token) => token + 1)] });
        return { ...profile, paperModel: paperModelOf(lab, placement, layers) };
      } finally {
        model.dispose();
      }
    },
  };
}
