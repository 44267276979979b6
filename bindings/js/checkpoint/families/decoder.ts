// What Llama and its descendants share: RMSNorm, RoPE, a gated feed-forward sublayer, and their tensors' names.

import { limits } from "../../limits.ts";
import { refuse, within } from "../../schema.ts";
import type { ModelConfig } from "../../types/model.ts";
import { normNames } from "../../wiring/equation.ts";
import type { Settings } from "../settings.ts";
import { ACTIVATIONS, type Architecture, blocks, type Family, heads, linear, tensor } from "./family.ts";
import { readRope, ropeSection } from "./rope.ts";
import type { Sliding } from "./sliding.ts";

const tokenEmbedding = "embed_tokens.weight";

const GATED: Record<string, ModelConfig["activation"]> = { silu: "swiglu", "gelu-tanh": "geglu" };
const GATED_ACTIVATIONS = Object.fromEntries(
  Object.entries(ACTIVATIONS).flatMap(([name, curve]) => (GATED[curve] ? [[name, GATED[curve]] as const] : [])),
);

/** Each preset as a line for one sublayer. */
const WIRINGS = {
  pre: { label: "Pre-norm", line: (call: (h: string) => string) => `x = x + ${call("norm(x)")}` },
  branch: { label: "Branch norm", line: (call: (h: string) => string) => `x = x + norm(${call("x")})` },
  sandwich: { label: "Sandwich", line: (call: (h: string) => string) => `x = x + norm(${call("norm(x)")})` },
};

/** What sets one family apart. The sizes are transformers' defaults for keys that a config leaves out. */
export interface Decoder {
  vocab: number;
  context: number;
  hidden: number;
  width?: number;
  layers?: number;
  heads?: number;
  kvHeads?: number;
  headSize?: number;
  eps?: number;
  tiedHead?: boolean;
  activation?: [key: string, fallback: string];
  placement?: keyof typeof WIRINGS;
  /** The stored names of a block's norms, in the order of their calls. */
  norms?: string[];
  /** Added to every stored gain. */
  gainOffset?: number;
  biases?: { qkv?: boolean; out?: boolean; ffn?: boolean };
  /** Its own section of RoPE's settings, and the base that stands in. */
  rope?: [section: Settings, base: number];
  sliding?(layers: number): Sliding;
  config?: Partial<ModelConfig>;
}

function readHeads(settings: Settings, decoder: Decoder, width: number) {
  const hasOwnSize = settings.has("head_dim") || decoder.headSize !== undefined;
  const heads = hasOwnSize
    ? settings.count("num_attention_heads", decoder.heads ?? 32)
    : settings.divisor("num_attention_heads", decoder.heads ?? 32, width, "hidden_size");
  const headSize = settings.count("head_dim", decoder.headSize ?? width / heads);
  if (headSize % 2 !== 0) {
    const place = within(settings.place, hasOwnSize ? "head_dim" : "num_attention_heads");
    refuse(place, "must leave each head an even width, for RoPE", "format");
  }
  const kvHeads = settings.isNull("num_key_value_heads") ? heads : (decoder.kvHeads ?? heads);
  return {
    heads,
    kvHeads: settings.divisor("num_key_value_heads", kvHeads, heads, "num_attention_heads"),
    headSize: heads * headSize === width ? 0 : headSize,
  };
}

/** A preset where all layers are alike, and otherwise the same wiring as a program. */
function wiringOf(preset: keyof typeof WIRINGS, { condition }: Sliding) {
  const { label, line } = WIRINGS[preset];
  const byRole = normNames(preset);
  if (condition === undefined) return { placement: preset, normNames: byRole };
  const program = [line((h) => `attention(${h}, sliding=${condition})`), line((h) => `ffn(${h})`)].join("\n");
  return {
    placement: { program, name: `${label}, sliding layers` },
    normNames: byRole.map((_, index) => `norm${index + 1}`),
  };
}

function readDecoder(settings: Settings, decoder: Decoder): Architecture {
  const { biases = {}, norms = ["input_layernorm", "post_attention_layernorm"] } = decoder;
  const [rope, base] = decoder.rope ?? [ropeSection(settings), settings.positive("rope_theta", 10_000)];
  settings.require("is_causal", true);
  for (const section of [settings, rope]) section.require("partial_rotary_factor", 1);
  const width = settings.count("hidden_size", decoder.width ?? 4096, limits.width);
  const layers = settings.count("num_hidden_layers", decoder.layers ?? 32, limits.layers);
  const context = settings.count("max_position_embeddings", decoder.context);
  const sliding = decoder.sliding?.(layers) ?? { window: 0 };
  const { placement, normNames } = wiringOf(decoder.placement ?? "pre", sliding);
  const gain = (stored: string, name: string) => ({
    ...tensor(`${stored}.weight`, `${name}.gain`),
    offset: decoder.gainOffset,
  });
  // Where only one sublayer has biases, the other's stay 0.
  const bias = Boolean(biases.out || biases.ffn);
  return {
    config: {
      vocab: settings.count("vocab_size", decoder.vocab, limits.vocab),
      // RoPE has no table of positions, so a longer context only limits the input.
      context: Math.min(context, limits.context),
      layers,
      width,
      ...readHeads(settings, decoder, width),
      hidden: settings.count("intermediate_size", decoder.hidden, limits.hidden),
      placement,
      norm: "rms",
      eps: settings.positive("rms_norm_eps", decoder.eps ?? 1e-6),
      finalNorm: true,
      activation: settings.choice(...(decoder.activation ?? ["hidden_act", "silu"]), GATED_ACTIVATIONS),
      ...readRope(rope, settings, base, context),
      window: sliding.window,
      bias,
      qkvBias: !bias && Boolean(biases.qkv),
      tiedHead: settings.flag("tie_word_embeddings", decoder.tiedHead ?? false),
      init: "normal",
      ...decoder.config,
    },
    tensors: [
      tensor(tokenEmbedding, "embed.tokens"),
      ...blocks(layers, "layers", [
        ...norms.map((stored, index) => gain(stored, normNames[index] as string)),
        ...["q", "k", "v"].flatMap((part) =>
          linear(`self_attn.${part}_proj`, `attention.${part}`, biases.qkv ?? false),
        ),
        ...(decoder.config?.qkNorm ? ["q", "k"] : []).map((part) =>
          gain(`self_attn.${part}_norm`, `attention.${part}Norm`),
        ),
        ...linear("self_attn.o_proj", "attention.out", biases.out ?? false),
        ...["gate", "up", "down"].flatMap((part) => linear(`mlp.${part}_proj`, `ffn.${part}`, biases.ffn ?? false)),
      ]),
      gain("norm", "finalNorm"),
    ],
    heads: heads("lm_head"),
  };
}

export function attentionBiases(settings: Settings) {
  const hasBiases = settings.flag("attention_bias", false);
  return { qkv: hasBiases, out: hasBiases };
}

export function decoderFamily(describe: (settings: Settings) => Decoder): Family {
  return {
    prefix: "model.",
    tokenEmbedding,
    backbone: /^(embed_tokens|layers|norm)\./,
    buffers: /\.rotary_emb\.inv_freq$/,
    read: (settings) => readDecoder(settings, describe(settings)),
  };
}
