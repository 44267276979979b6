import { expect, test } from "vitest";
import { simd as lab } from "../engines.ts";
import { f32, join, pack, split, tiny } from "./files.ts";

using model = lab.createModel({ vocab: 5, context: 3, layers: 1, width: 4, heads: 1 });
const own = Buffer.from(lab.toSafetensors({ parameters: model.parameters(), config: model.config }));
const config = { model_type: "normlab", ...model.config };

function transposed(file: Buffer, names: RegExp): Buffer {
  const { header, data } = split(file);
  for (const name of Object.keys(header)) if (names.test(name)) header[name].shape.reverse();
  return join(header, data);
}

const READERS = {
  loadWeights: (weights) => lab.loadWeights(weights),
  loadCheckpoint: (weights) => lab.loadCheckpoint({ weights }),
  "loadCheckpoint with a config": (weights) => lab.loadCheckpoint({ weights, config }),
  inspectCheckpoint: (weights) => lab.inspectCheckpoint({ weights, inputs: [[1, 2]] }),
};

test.each(Object.entries(READERS))("%s says that a file's matrices are transposed", async (_, read) => {
  await expect(read(transposed(own, /\.weight$/))).rejects.toThrow(
    /has its matrices transposed: "blocks\.0\.ffn\.up\.weight" is \[16, 4\], where \[4, 16\] is needed; transpose them, the square ones too$/,
  );
  await expect(read(transposed(own, /^head/))).rejects.toThrow(/transposed: "head\.weight"/);
  const stateDict = pack({ "module.embed.tokens.weight": f32([5, 4]) });
  await expect(read(stateDict)).rejects.toThrow(/state_dict .* transposed .* --save weights\.safetensors/);
});

test("a pretrained model's are too, unless another shape differs as well", async () => {
  const gpt2 = tiny("gpt2");
  const weights = transposed(gpt2.weights, /c_(attn|fc|proj)\.weight$/);
  await expect(lab.loadCheckpoint({ config: gpt2.config, weights })).rejects.toThrow(/has its matrices transposed/);
  const longer = { ...gpt2.config, n_positions: gpt2.config.n_positions + 1 };
  await expect(lab.loadCheckpoint({ config: longer, weights })).rejects.toThrow(/another model/);
});
