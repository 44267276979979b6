import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { simd as lab } from "../engines.ts";
import { checkpoints } from "./files.ts";

const { texts, models, cases } = JSON.parse(
  readFileSync(new URL("../fixtures/tokenizers.json", import.meta.url), "utf8"),
);

function fileOf(name: string) {
  const { model, file } = cases[name];
  return { ...file, model: { ...models[model], ...file.model } };
}

const open = (name: string, changes = {}, config = {}) =>
  lab.loadTokenizer({ tokenizer: { ...fileOf(name), ...changes }, config });
const openTiny = (name: string, config = {}) =>
  lab.loadTokenizer({ tokenizer: readFileSync(`${checkpoints}${name}/tokenizer.json`), config });

test.each(Object.keys(cases))("gives Python's ids: %s", async (name) => {
  const { encode } = await open(name);
  for (const [index, text] of texts.entries())
    expect.soft(encode(text).join(" "), JSON.stringify(text)).toBe(cases[name].ids[index]);
});

test("a model without a type is known by its fields, as in old files", async () => {
  for (const name of ["GPT-2", "BERT", "XLM-R", "WordLevel"]) {
    const { encode } = await open(name, { model: { ...fileOf(name).model, type: undefined } });
    expect(encode(texts[0]).join(" ")).toBe(cases[name].ids[0]);
  }
});

test("tokenizer_config.json has the last word on BERT's case", async () => {
  const { encode } = await open("cased BERT", {}, { do_lower_case: true });
  expect(`1 ${encode(texts[1]).join(" ")} 2`).toBe(cases.BERT.ids[1]);
});

test("a cut text keeps the special tokens at both ends, in either version", async () => {
  for (const name of ["RoBERTa", "RoBERTa, version 2.0"]) {
    const { encode, labels } = await open(name);
    expect(labels(encode("<mask><mask><mask>", { limit: 3 }))).toEqual(["<s>", "<mask>", "</s>"]);
  }
});

// The ids of these two are from tokenizers 0.23 and transformers 5.17.
test("BPE with a suffix and no unknown token leaves an unknown character out, with its suffix", async () => {
  const vocab = { a: 0, b: 1, "a</w>": 2, "b</w>": 3, ab: 4, "ab</w>": 5, c: 6 };
  const model = { type: "BPE", end_of_word_suffix: "</w>", vocab, merges: ["a b", "a b</w>"] };
  const { encode } = await lab.loadTokenizer({ tokenizer: { model, pre_tokenizer: { type: "WhitespaceSplit" } } });
  const ids = { ab: [5], "ab?": [4], "a?b": [5], "?ab": [5], abc: [4], "?": [], "a? b": [0, 3], cab: [6, 5] };
  for (const [text, expected] of Object.entries(ids)) expect.soft(encode(text), text).toEqual(expected);
});

test("a token that only tokenizer_config.json lists stays whole, under the next free id", async () => {
  const listed = { 261: { content: "<|endoftext|>", special: true }, 300: { content: "<think>" } };
  const { encode, decode } = await openTiny("gpt2", { added_tokens_decoder: listed });
  expect(encode("a<think>b")).toEqual([64, 262, 65]);
  expect(decode([64, 262, 65])).toBe("a<think>b");
});

test("decode gives back what byte-level BPE encoded, and nothing for no ids", async () => {
  const { encode, decode } = await openTiny("gpt2");
  for (const text of [...texts, ""]) expect.soft(decode(encode(text))).toBe(text);
});

test("labels are visible, and the bytes of one character are labelled with it", async () => {
  const { encode, labels } = await openTiny("gpt2");
  expect(labels(encode("the\n b", { limit: 3 }))).toEqual(["the", "↵", "␣"]);
  expect(labels(encode("a語b"))).toEqual(["a", "語 1/3", "語 2/3", "語 3/3", "b"]);
  expect(labels(encode("a語b", { limit: 2 }))).toEqual(["a", "\ufffd"]);
});

test.each([
  ["<html>", /tokenizer is an HTML page/],
  ["{", /tokenizer must be the contents of tokenizer.json, and is not JSON/],
  ["{}", /tokenizer has no vocabulary/],
  ["null", /tokenizer must be a JSON object/],
])("%s is no tokenizer", (tokenizer, message) => expect(lab.loadTokenizer({ tokenizer })).rejects.toThrow(message));

describe("what cannot be right is refused by name", () => {
  const splitBy = (Regex: unknown) => ({ pre_tokenizer: { type: "Split", pattern: { Regex }, behavior: "Isolated" } });
  const bpeWith = (settings: object) => ({ model: { ...fileOf("GPT-2").model, ...settings } });
  test.each([
    ['the version "3.0"', { version: "3.0" }],
    ['pre-tokenizer of the type "UnicodeScripts"', { pre_tokenizer: { type: "UnicodeScripts" } }],
    ['normalizer of the type "constructor"', { normalizer: { type: "constructor" } }],
    ['model of the type "Chars"', bpeWith({ type: "Chars" })],
    ["BPE with dropout", bpeWith({ dropout: 0.1 })],
    ["continuing_subword_prefix", bpeWith({ continuing_subword_prefix: "##" })],
    ["(?> in a pattern", splitBy("(?>a|ab)c")],
    ["\\G in a pattern", splitBy("\\Ga")],
    ["(?i:é) in a pattern", splitBy("(?i:é)")],
    ["the possessive )++", splitBy("(?:ab)++")],
    ["the pattern \\p{Klingon}", splitBy("\\p{Klingon}")],
    ["\\b in a pattern", splitBy({ pattern: "\\ba", syntax: "fancy_regex" })],
    ["a POSIX class", splitBy({ pattern: "[[:upper:]]", syntax: "oniguruma" })],
    ['the syntax "pcre"', splitBy({ pattern: "a", syntax: "pcre" })],
  ])("%s", (named, changes) => expect(open("GPT-2", changes)).rejects.toThrow(named));

  test("a word that has no token, where nothing stands for unknown text", async () => {
    const { encode } = await open("WordLevel", { model: { ...fileOf("WordLevel").model, unk_token: "absent" } });
    expect(() => encode("whale narwhal")).toThrow("no token for “narwhal”");
  });
});

describe("a tokenizer from another model", async () => {
  const { vocab, ...tokenizer } = await open("RoBERTa");
  const doubtAbout = ({ vocab, config }) => tokenizer.doubtAbout({ model_type: "gpt2", vocab_size: vocab, ...config });

  test("is refused if its ordinary tokens lie beyond the embedding, but not for a special one", () => {
    expect(() => doubtAbout({ vocab: vocab - 2, config: {} })).toThrow(/tokens, but the model has .* another model/);
    expect(doubtAbout({ vocab: vocab - 1, config: {} })).toBeNull();
  });

  test("is doubted if the embedding is larger than padding explains", () => {
    expect(doubtAbout({ vocab: vocab + 60, config: {} })).toBeNull();
    expect(doubtAbout({ vocab: 2000, config: {} })).toContain(`has ${vocab} tokens, but the model has 2,000`);
  });

  test("is doubted if none of config.json's special tokens is special in it", () => {
    const doubt = (config) => doubtAbout({ vocab, config });
    expect(doubt({ eos_token_id: 3 })).toContain("token 3 ends a text, but tokenizer.json has the ordinary “!” there");
    expect(doubt({ eos_token_id: [3, 2], pad_token_id: 4 })).toBeNull();
    expect(doubt({ eos_token_id: 50256, bos_token_id: null })).toBeNull();
  });
});
