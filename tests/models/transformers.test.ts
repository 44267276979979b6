import { mkdtempSync, openAsBlob, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "normlab";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  expectGradients,
  expectHiddenStates,
  expectProfile,
  expectSkips,
  streamed,
} from "../api/checkpoint/compare.ts";
import { readExpected } from "../api/checkpoint/files.ts";
import { chosenModels, download, LARGE_MODEL, python } from "./real-models.ts";

const TOLERANCE = 1e-3;
const timeout = 1_200_000;

const TEXTS = [
  "Call me Ishmael. Some years ago, never mind how long precisely, having little or no money in my purse, and " +
    "nothing particular to interest me on shore, I thought I would sail about a little and see the watery part of " +
    "the world. It is a way I have of driving off the spleen and regulating the circulation. Whenever I find myself " +
    "growing grim about the mouth; whenever it is a damp, drizzly November in my soul; whenever I find myself " +
    "involuntarily pausing before coffin warehouses, and bringing up the rear of every funeral I meet; and " +
    "especially whenever my hypos get such an upper hand of me, that it requires a strong moral principle to " +
    "prevent me from deliberately stepping into the street, then I account it high time to get to sea.",
  "Où est le café? Ærøskøbing, São Paulo, naïve Straße, İstanbul, Việt Nam; cafe\u0301 and A\u030a.",
  "层归一化很重要。正規化はどこに置くべきですか？ 정규화 위치 𠮷野家",
  "Whales 🐋🐳, a family 👨‍👩‍👧‍👦, a flag 🇳🇴, a thumb 👍🏽 and ❤️!",
  "Ελληνικά, русский, العربية, हिन्दी, ไทย",
  "  two  spaces,\ta tab\r\nand lines\n\nwith 1234567 3.14 it's I'LL <b>bold</b> [SEP] <|endoftext|> a\u00a0b",
];
// transformers 5 drops the step of SmolLM2's tokenizer.json that splits off digits, and this text shows it.
const DIGITS_AFTER_BLANK_LINE = "lines\n\n123";

describe.each(chosenModels())("%s", (id) => {
  const scratch = mkdtempSync(join(tmpdir(), "normlab-models-"));
  const isLarge = id === LARGE_MODEL;
  // For gradients and attention weights. Pythia's scores are so large that transformers' own f32 is up to 1.3e-3 from
  // its f64 in these, and both sides of the comparison round.
  const scoreTolerance = id.includes("pythia") ? 2 * 1.3e-3 : TOLERANCE;
  let folder: string;
  let ids: { transformers: number[][]; tokenizers: number[][] };
  let reference: ReturnType<typeof readExpected>;
  const read = (file: string) => readFileSync(join(folder, file), "utf8");

  beforeAll(async () => {
    const output = join(scratch, "expected.safetensors");
    folder = await download(id);
    ids = JSON.parse(
      await python(
        "reference.py",
        [folder, output, ...(isLarge ? ["--no-skips"] : [])],
        JSON.stringify([...TEXTS, DIGITS_AFTER_BLANK_LINE]),
      ),
    );
    reference = readExpected(output);
  }, timeout);
  afterAll(() => rmSync(scratch, { recursive: true }));

  test("gives transformers' token ids, on accents, CJK and emoji too", async () => {
    const { encode } = await (await load()).loadTokenizer({
      tokenizer: read("tokenizer.json"),
      config: read("tokenizer_config.json"),
    });
    for (const [index, text] of TEXTS.entries()) expect.soft(encode(text), text).toEqual(ids.transformers[index]);
    expect(encode(DIGITS_AFTER_BLANK_LINE)).toEqual(ids.tokenizers.at(-1));
  });

  test("matches at every layer and token when it is streamed", { timeout }, async () => {
    const weights = await openAsBlob(join(folder, "model.safetensors"));
    const model = await streamed(await load(), { config: read("config.json"), weights, ...reference.batch });
    expectHiddenStates(model, reference, TOLERANCE);
    expectGradients(model, reference, scoreTolerance);
    expectProfile(model, reference, TOLERANCE, scoreTolerance);
  });

  test.skipIf(isLarge).each(["simd", "relaxed-simd"] as const)(
    "matches at every layer and token, within 1.3 times its f32 weights, on %s",
    { timeout },
    async (build) => {
      const lab = await load({ build });
      const weights = await openAsBlob(join(folder, "model.safetensors"));
      using model = await lab.loadCheckpoint({ config: read("config.json"), weights });
      expect(reference.batch.inputs[0]).toHaveLength(128);
      expectHiddenStates(model, reference, TOLERANCE);
      expectGradients(model, reference, scoreTolerance);
      expectProfile(model, reference, TOLERANCE, scoreTolerance);
      await expectSkips(model, reference, TOLERANCE);
      expect(lab.memory().reserved / (4 * model.parameterCount)).toBeLessThan(1.3);
    },
  );
});
