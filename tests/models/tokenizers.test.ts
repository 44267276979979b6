import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { load, type Tokenizer } from "normlab";
import { beforeAll, expect, test } from "vitest";
import { python } from "./real-models.ts";

const MODELS = [
  "openai-community/gpt2",
  "HuggingFaceTB/SmolLM2-135M-Instruct",
  "google-bert/bert-base-uncased",
  "FacebookAI/roberta-base",
  "EleutherAI/pythia-70m",
  // For SentencePiece's table, which multilingual encoders have as well, in a file a sixth the size of theirs.
  "google-t5/t5-small",
];

const awkward: string[] = JSON.parse(
  readFileSync(new URL("../api/fixtures/tokenizers.json", import.meta.url), "utf8"),
).texts;
const scraps = [...awkward.join(""), ...awkward.join(" ").split(" "), "<|endoftext|>", "[SEP]", "<|im_end|>"];
const mixtures = fc.sample(fc.string({ unit: fc.constantFrom(...scraps), maxLength: 12 }), { numRuns: 300, seed: 0 });
const texts = ["Add ½ cup", "ΟΔΟΣ", ...awkward, ...mixtures];

const lab = await load();
const models = new Map<string, { tokenizer: Tokenizer; config; ids: number[][] }>();

beforeAll(async () => {
  const answers = JSON.parse(await python("token_ids.py", MODELS, JSON.stringify(texts)));
  for (const id of MODELS) {
    const read = (file: string) => readFileSync(join(answers[id].folder, file), "utf8");
    const tokenizer = await lab.loadTokenizer({ tokenizer: read("tokenizer.json") });
    const config = read("config.json");
    models.set(id, { tokenizer, config, ids: answers[id].ids });
  }
});

test.each(MODELS)("%s gives Python's ids", (id) => {
  const { tokenizer, ids } = models.get(id);
  for (const [index, text] of texts.entries()) expect(tokenizer.encode(text), JSON.stringify(text)).toEqual(ids[index]);
});

// T5 is of no family that normlab reads.
test.each(MODELS.slice(0, -1))("%s accepts its own tokenizer, and refuses or doubts the others", (id) => {
  const { config } = models.get(id);
  const trusted = MODELS.filter((other) => {
    try {
      return models.get(other).tokenizer.doubtAbout(config) === null;
    } catch (error) {
      expect(error.message).toMatch(/from another model/);
      return false;
    }
  });
  // RoBERTa's has the size and the special ids that Pythia expects. Only the loss tells that pair apart.
  expect(trusted).toEqual(id.includes("pythia") ? ["FacebookAI/roberta-base", id] : [id]);
});
