import { limits } from "../../limits.ts";
import { refuse, within } from "../../schema.ts";
import { normNames } from "../../wiring/equation.ts";
import type { Settings } from "../settings.ts";
import { ACTIVATIONS, type Architecture, blocks, type Family, heads, layerNorm, linear, tensor } from "./family.ts";

const [attentionNorm, ffnNorm] = normNames("post");

const tokenEmbedding = "embeddings.word_embeddings.weight";
const buffers = /^embeddings\.(position_ids|token_type_ids)$/;

const ENCODER = {
  placement: "post",
  embeddingNorm: true,
  causal: false,
  bias: true,
  // An encoder's head is never read, and a tied one takes no memory.
  tiedHead: true,
  init: "normal",
} as const;

const EMBEDDINGS = [
  tensor(tokenEmbedding, "embed.tokens"),
  tensor("embeddings.position_embeddings.weight", "embed.positions"),
  ...layerNorm("embeddings.LayerNorm", "embed.norm"),
];

const tiedHead = (settings: Settings, stored: string) =>
  settings.flag("tie_word_embeddings", true) ? heads(stored) : [];

function readBert(settings: Settings, vocab: number, head: string, firstPosition = 0): Architecture {
  settings.require("position_embedding_type", "absolute");
  settings.require("is_decoder", false);
  settings.require("is_causal", false);
  const width = settings.count("hidden_size", 768, limits.width);
  const layers = settings.count("num_hidden_layers", 12, limits.layers);
  const context = settings.count("max_position_embeddings", 512, limits.context + firstPosition) - firstPosition;
  if (context < 1)
    refuse(within(settings.place, "max_position_embeddings"), "must be above pad_token_id + 1", "format");
  return {
    config: {
      vocab: settings.count("vocab_size", vocab, limits.vocab),
      context,
      firstPosition,
      layers,
      width,
      heads: settings.divisor("num_attention_heads", 12, width, "hidden_size"),
      hidden: settings.count("intermediate_size", 3072, limits.hidden),
      eps: settings.positive("layer_norm_eps", 1e-12),
      activation: settings.choice("hidden_act", "gelu", ACTIVATIONS),
      tokenTypes: settings.count("type_vocab_size", 2, limits.vocab),
      ...ENCODER,
    },
    tensors: [
      ...EMBEDDINGS,
      tensor("embeddings.token_type_embeddings.weight", "embed.types"),
      ...blocks(layers, "encoder.layer", [
        ...linear("attention.self.query", "attention.q"),
        ...linear("attention.self.key", "attention.k"),
        ...linear("attention.self.value", "attention.v"),
        ...linear("attention.output.dense", "attention.out"),
        ...layerNorm("attention.output.LayerNorm", attentionNorm),
        ...linear("intermediate.dense", "ffn.up"),
        ...linear("output.dense", "ffn.down"),
        ...layerNorm("output.LayerNorm", ffnNorm),
      ]),
    ],
    heads: tiedHead(settings, head),
  };
}

export const bert: Family = {
  prefix: "bert.",
  tokenEmbedding,
  backbone: /^(embeddings|encoder)\./,
  buffers,
  read: (settings) => readBert(settings, 30_522, "cls.predictions.decoder"),
};

export const roberta: Family = {
  ...bert,
  prefix: "roberta.",
  read: (settings) => readBert(settings, 50_265, "lm_head.decoder", settings.index("pad_token_id", 1) + 1),
};

/** `sinusoidal_pos_embds` only says how the stored table of positions was made. */
export const distilbert: Family = {
  prefix: "distilbert.",
  tokenEmbedding,
  backbone: /^(embeddings|transformer)\./,
  buffers,

  read(settings) {
    settings.require("is_causal", false);
    const widthKey = settings.preferred("hidden_size", "dim");
    const width = settings.count(widthKey, 768, limits.width);
    const layers = settings.count(settings.preferred("num_hidden_layers", "n_layers"), 6, limits.layers);
    return {
      config: {
        vocab: settings.count("vocab_size", 30_522, limits.vocab),
        context: settings.count("max_position_embeddings", 512, limits.context),
        layers,
        width,
        heads: settings.divisor(settings.preferred("num_attention_heads", "n_heads"), 12, width, widthKey),
        hidden: settings.count("hidden_dim", 3072, limits.hidden),
        eps: 1e-12,
        activation: settings.choice("activation", "gelu", ACTIVATIONS),
        ...ENCODER,
      },
      tensors: [
        ...EMBEDDINGS,
        ...blocks(layers, "transformer.layer", [
          ...["q", "k", "v", "out"].flatMap((part) => linear(`attention.${part}_lin`, `attention.${part}`)),
          ...layerNorm("sa_layer_norm", attentionNorm),
          ...linear("ffn.lin1", "ffn.up"),
          ...linear("ffn.lin2", "ffn.down"),
          ...layerNorm("output_layer_norm", ffnNorm),
        ]),
      ],
      heads: tiedHead(settings, "vocab_projector"),
    };
  },
};
