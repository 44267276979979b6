import { NormlabError } from "normlab";
import { describe, expect, test } from "vitest";
import { simd as lab } from "../engines.ts";
import { f32, join, pack, renamed, split, TINY_MODELS, tiny } from "./files.ts";

const models = Object.fromEntries(TINY_MODELS.map((name) => [name, tiny(name)]));
const { gpt2, bert, llama } = models;

/** Also holds that the refusal comes before any weight is read, and so before the model is allocated. */
async function expectRefusal(options, code, message) {
  const before = lab.memory();
  const progress = [];
  const error = await lab
    .loadCheckpoint({ config: gpt2.config, weights: gpt2.weights, onProgress: (p) => progress.push(p), ...options })
    .catch((reason) => reason);
  expect(error).toBeInstanceOf(NormlabError);
  expect(error.message).toMatch(/^loadCheckpoint: /);
  expect(error.message).toMatch(message);
  expect(error.code).toBe(code);
  expect(progress).toEqual([]);
  expect(lab.memory()).toEqual(before);
}

const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 548105171\n`;
const HTML = "\n<!DOCTYPE html>\n<html><body>502 Bad Gateway</body></html>";

function withHeader(edit) {
  const { header, data } = split(gpt2.weights);
  edit(header["transformer.h.1.ln_1.bias"]);
  return join(header, data);
}

function without(name) {
  const { [name]: _, ...rest } = gpt2.tensors;
  return pack(rest);
}

describe("weights", () => {
  test.each([
    ["an empty file", Buffer.alloc(0), /is an empty file/],
    ["a file cut in its length", gpt2.weights.subarray(0, 5), /is truncated/],
    ["a file cut in its header", gpt2.weights.subarray(0, 100), /is truncated/],
    ["a file cut in its data", gpt2.weights.subarray(0, -1), `truncated: it has ${gpt2.weights.length - 1} bytes`],
    ["a Git LFS pointer", Buffer.from(LFS_POINTER), /Git LFS pointer/],
    ["an HTML page", Buffer.from(HTML), /HTML page/],
    ["a zipped pickle", Buffer.from("PK\x03\x04\0\0\b\b\0\0archive/data.pkl", "latin1"), /pickle/],
    ["a plain pickle", Buffer.from("80028a0a6cfc9c46f9206aa850192e", "hex"), /pickle/],
    ["GGUF", Buffer.from("GGUF\x03\0\0\0\0\0\0\0"), /GGUF/],
    ["the index of the shards", Buffer.from('{\n  "metadata": {}, "weight_map": {}}'), /pass the shards/],
    ["noise", Buffer.alloc(64, 0xff), /not a safetensors file/],
    ["a header that is not JSON", join(Buffer.from("{oops"), Buffer.alloc(0)), /not valid JSON/],
    ["offsets outside the file", withHeader((t) => t.data_offsets.splice(1, 1, 2 ** 40)), /outside the file.*ln_1/],
    ["negative offsets", withHeader((t) => t.data_offsets.fill(-4)), /ln_1.bias" needs .* data_offsets/],
    ["reversed offsets", withHeader((t) => t.data_offsets.reverse()), /run backwards/],
    ["overlapping tensors", withHeader((t) => t.data_offsets.splice(0, 2, 0, 48)), /overlap/],
    ["a shape that its bytes do not fill", withHeader((t) => t.shape.push(2 ** 32)), /offsets span 48 bytes/],
    ["bytes after the end", Buffer.concat([gpt2.weights, Buffer.alloc(3)]), /3 bytes after its last tensor/],
    ["a missing tensor", without("transformer.h.2.mlp.c_fc.bias"), /missing tensor "h.2.mlp.c_fc.bias"$/],
    ["one file twice", [gpt2.weights, gpt2.weights], /twice/],
    ["a bad shard", [gpt2.weights, Buffer.from(HTML)], /weights\[1\] is an HTML page/],
  ])("%s", (_, weights, message) => expectRefusal({ weights }, "format", message));

  test("a missing shard", () => {
    const { config, shards } = tiny("llama-sharded");
    return expectRefusal({ config, weights: shards[0] }, "format", /missing tensor .* shard/);
  });

  test("a missing shard that holds only the head", async () => {
    const { config, tensors } = models.qwen2;
    const { "lm_head.weight": _, ...rest } = tensors;
    await expectRefusal({ config, weights: pack(rest) }, "format", /missing tensor "lm_head.weight"; is a shard/);
    using blocks = await lab.loadCheckpoint({
      config,
      weights: pack(renamed(rest, (name) => name.replace("model.", ""))),
    });
    expect(blocks.objective).toBe("projection");
  });

  test("a quantised tensor", () => {
    const quantised = { dtype: "I8", shape: [12], bytes: Buffer.alloc(12) };
    const weights = pack({ ...gpt2.tensors, "transformer.ln_f.bias": quantised });
    return expectRefusal({ weights }, "unsupported", /"transformer.ln_f.bias" as "I8".*F32, F16, BF16/);
  });

  test("NaN, with its position, and nothing is left allocated", async () => {
    const broken = f32([48, 12], (index) => (index === 29 ? Number.NaN : 0));
    const { used } = lab.memory();
    const weights = pack({ ...gpt2.tensors, "transformer.wpe.weight": broken });
    await expect(lab.loadCheckpoint({ config: gpt2.config, weights })).rejects.toThrow(/NaN in .*wpe.* at \[2, 5\]/);
    expect(lab.memory().used).toBe(used);
  });

  test("a file that can no longer be read", () => {
    const weights = new File([gpt2.weights], "model.safetensors");
    weights.slice = () => ({ arrayBuffer: () => Promise.reject(new DOMException("gone", "NotReadableError")) });
    return expectRefusal({ weights }, "format", /weights \(model.safetensors\) could not be read/);
  });
});

describe("a config from another model", () => {
  test.each([
    ["another type", bert.config, /holds a gpt2 model, but config.model_type is "bert"/],
    ["another width", { ...gpt2.config, n_embd: 24 }, /of shape \[270, 12\], where the config needs \[270, 24\]/],
    ["more layers", { ...gpt2.config, n_layer: 4 }, /missing tensor "h.3.ln_1.weight" and 11 more/],
    ["fewer layers", { ...gpt2.config, n_layer: 2 }, /"transformer.h.2.*no place/],
  ])("%s", async (_, config, message) => {
    await expectRefusal({ config }, "format", message);
    await expectRefusal({ config }, "format", /from another model\?/);
  });

  test("biases that the config does not have", () => {
    const { config, shards } = tiny("llama-sharded");
    return expectRefusal({ config: { ...config, attention_bias: false }, weights: shards }, "format", /bias.*no place/);
  });
});

describe("config", () => {
  test.each([
    ["gpt2", "model_type", "t5"],
    ["gpt2", "model_type", "constructor"],
    ["gpt2", "scale_attn_weights", false],
    ["gpt2", "scale_attn_by_inverse_layer_idx", true],
    ["gpt2", "activation_function", "quick_gelu"],
    ["gpt2", "add_cross_attention", true],
    ["gpt2", "is_causal", false],
    ["gpt2", "auto_map", { AutoModel: "modeling_custom.Model" }],
    ["bert", "position_embedding_type", "relative_key"],
    ["bert", "is_decoder", true],
    ["bert", "hidden_act", "mish"],
    ["bert", "pruned_heads", { 0: [1] }],
    ["llama", "rope_scaling", { type: "dynamic", factor: 2 }],
    ["llama", "rope_parameters", { rope_type: "yarn", rope_theta: 50 }],
    ["llama", "rope_parameters", { partial_rotary_factor: 0.5 }],
    ["llama", "rope_parameters", { full_attention: { rope_theta: 50 } }],
    ["qwen3", "rope_parameters", { full_attention: { rope_theta: 50 } }],
    ["gpt-neox", "rope_parameters", { full_attention: { rope_theta: 50 } }],
    ["llama", "partial_rotary_factor", 0.5],
    ["llama", "rope_interleaved", true],
    ["llama", "hidden_act", "gelu"],
    ["llama", "sliding_window", 4],
    ["llama", "is_causal", false],
    ["llama", "per_layer_config", { 1: { rms_norm_eps: 1 } }],
    ["llama", "quantization_config", { quant_method: "gptq" }],
    ["mistral", "layer_types", ["sliding_attention", "full_attention"]],
    ["gpt-neox", "rope_scaling", { rope_type: "longrope" }],
    ["gpt-neox", "rope_theta", 500],
    ["gpt-neox", "partial_rotary_factor", 1],
    ["gpt-neox", "head_dim", 8],
    ["qwen2", "layer_types", ["full_attention", "chunked_attention"]],
    ["qwen3", "rope_scaling", { rope_type: "yarn", factor: 4 }],
    ["gemma2", "hidden_activation", "relu"],
    ["gemma2", "use_bidirectional_attention", true],
    ["gemma3", "attn_logit_softcapping", 50],
    ["gemma3", "rope_parameters", { sliding_attention: { rope_type: "linear", factor: 2 } }],
    ["gemma3", "rope_parameters", { rope_type: "linear", factor: 2 }],
    ["gpt-neox", "rope_parameters", { partial_rotary_factor: 0.3 }],
    ["gemma3", "rope_scaling", { type: "linear", factor: 8 }],
    ["gemma3", "model_type", "gemma3"],
    ["olmo2", "clip_qkv", 8],
    ["roberta", "position_embedding_type", "relative_key_query"],
    ["roberta", "is_decoder", true],
    ["distilbert", "activation", "tanh"],
  ])("%s with %s = %j is refused by name", (type, key, value) => {
    const { config, weights } = models[type];
    return expectRefusal({ config: { ...config, [key]: value }, weights }, "unsupported", `config.${key}`);
  });

  test.each([
    [
      "llama",
      { rope_scaling: { rope_type: "llama3", factor: 8 } },
      "config.rope_scaling.low_freq_factor must be a number",
    ],
    ["llama", { rope_scaling: { rope_type: "linear" } }, "config.rope_scaling.factor must be a number"],
    ["llama", { head_dim: 7 }, "config.head_dim must leave each head an even width"],
    ["qwen2", { use_sliding_window: false }, "config.sliding_window must be in use"],
    ["gemma2", { layer_types: ["full_attention"] }, "config.layer_types must be a list of 3"],
    ["roberta", { pad_token_id: 47 }, "config.max_position_embeddings must be above"],
  ])("%s with %j makes no sense", (type, change, message) => {
    const { config, weights } = models[type];
    return expectRefusal({ config: { ...config, ...change }, weights }, "format", message);
  });

  test.each([
    ["", /config is empty/],
    [LFS_POINTER, /config is a Git LFS pointer/],
    [HTML, /config is an HTML page/],
    ["./config.json", /must be the contents of config.json/],
    ['{"model_type": "gpt2", "layer_norm_epsilon": NaN}', /layer_norm_epsilon must be a number above 0, got "NaN"/],
    ["[]", /must be a JSON object/],
    [{ do_lower_case: true }, /no "model_type"/],
    [{ ...gpt2.config, n_layer: "3" }, /config.n_layer must be a positive integer, got "3"/],
    [{ ...gpt2.config, n_head: 5 }, /config.n_head \(5\) must divide n_embd \(12\)/],
    [{ ...gpt2.config, layer_norm_epsilon: -1 }, /config.layer_norm_epsilon must be a number above 0/],
    [{ ...llama.config, num_key_value_heads: 3 }, /num_key_value_heads \(3\) must divide/],
  ])("a malformed one (%#)", (config, message) => expectRefusal({ config }, "format", message));

  test("a model too large for memory", async () => {
    await expectRefusal({ config: { model_type: "llama" } }, "limit", /too large for memory.*6,738,415,616 parameters/);
    await expectRefusal({ config: { ...gpt2.config, n_layer: 2 ** 32 + 3 } }, "limit", /config.n_layer/);
    expect(() => lab.describeCheckpoint({ config: { model_type: "llama" } })).toThrow(/^describeCheckpoint: .*large/);
  });
});

test.each([
  [{ weights: "model.safetensors" }, /weights must be a Blob, .* or a FileHandle/],
  [{ weights: [] }, /weights must be an array with at least one entry/],
  [{ config: undefined }, /config must be config.json as text/],
  [{ config: Promise.resolve({}) }, /got a Promise/],
  [{ weigths: gpt2.weights }, /did you mean "weights"/],
])("a wrong argument (%#)", (options, message) => expectRefusal(options, "invalid-argument", message));
