// What the lesson's "Real models" and "Does it use its depth?" say, on several sentences and on several seeds of the random twin.
import { openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { findings, load } from "normlab";
import { expect, test } from "vitest";
import { options } from "../../web/views/checkpoint/options.ts";
import { options as depthOptions } from "../../web/views/depth/options.ts";
import { chosenModels, download } from "./real-models.ts";

const SENTENCES = [
  options.text.default,
  "Water boils sooner on a mountain.",
  "def add(a, b): return a + b",
  "Où est la gare ?",
];

const lab = await load();

test.each(chosenModels())("%s has a massive token only if it is trained and not post-norm", async (id) => {
  const folder = await download(id);
  const read = (file: string) => readFileSync(join(folder, file), "utf8");
  const { encode } = await lab.loadTokenizer({
    tokenizer: read("tokenizer.json"),
    config: read("tokenizer_config.json"),
  });
  const largest = (model, text: string) => findings.largestToken(model.profile({ inputs: [encode(text)] }));
  const config = read("config.json");

  using trained = await lab.loadCheckpoint({ config, weights: await openAsBlob(join(folder, "model.safetensors")) });
  const { placement, layers } = trained.config;
  for (const text of SENTENCES) {
    const { layer, position, ratio, standsOut } = largest(trained, text);
    if (placement === "post") expect(ratio, text).toBeLessThan(3);
    // The lesson names the first token of GPT-2 only. In Pythia a full stop can be larger.
    else if (trained.modelType === "gpt_neox")
      expect([standsOut, layer > 0 && layer < layers], text).toEqual([true, true]);
    else {
      expect(ratio, text).toBeGreaterThan(10);
      expect({ position, isInMiddle: layer > 0 && layer < layers }, text).toEqual({ position: 0, isInMiddle: true });
    }
  }

  if (placement === "post") return;
  for (const seed of [0, 1, 2]) {
    using twin = lab.createRandomTwin({ config, seed, objective: trained.objective });
    expect(largest(twin, SENTENCES[seed + 1]).standsOut, `seed ${seed}`).toBe(false);
  }
});

const DEPTH_MODEL = "distilbert/distilgpt2";

test.runIf(chosenModels().includes(DEPTH_MODEL))(
  "DistilGPT-2 misses its first block far more than a middle one",
  async () => {
    const folder = await download(DEPTH_MODEL);
    const read = (file: string) => readFileSync(join(folder, file), "utf8");
    const { encode } = await lab.loadTokenizer({
      tokenizer: read("tokenizer.json"),
      config: read("tokenizer_config.json"),
    });
    const weights = await openAsBlob(join(folder, "model.safetensors"));
    using model = await lab.loadCheckpoint({ config: read("config.json"), weights });
    const lastOverFirst = [];
    for (const text of [depthOptions.passage.default, ...SENTENCES.slice(0, 2)]) {
      const { loss, silenced } = await model.depthUse({ inputs: [encode(text)] }, { only: ["silenced"] });
      const [first, ...later] = silenced.map((each) => each - loss);
      expect(first, text).toBeGreaterThan(3 * Math.max(...later.slice(0, -1)));
      lastOverFirst.push(later.at(-1) / first);
    }
    expect(Math.max(...lastOverFirst)).toBeGreaterThan(0.9);
  },
);
