import { limits } from "../../limits.ts";
import { normNames } from "../../wiring/equation.ts";
import { ACTIVATIONS, blocks, type Family, heads, layerNorm, type TensorRule, tensor } from "./family.ts";

const [attentionNorm, ffnNorm] = normNames("pre");

const tokenEmbedding = "wte.weight";

/** GPT-2's Conv1D is a linear map stored `[in, out]`, as normlab stores it. */
function conv1d(stored: string, ...names: string[]): TensorRule[] {
  return ["weight", "bias"].map((part) => tensor(`${stored}.${part}`, ...names.map((name) => `${name}.${part}`)));
}

export const gpt2: Family = {
  prefix: "transformer.",
  tokenEmbedding,
  backbone: /^(wte|wpe|h|ln_f)\./,
  buffers: /\.attn\.(bias|masked_bias)$/,

  read(settings) {
    settings.require("is_causal", true);
    settings.require("scale_attn_weights", true);
    settings.require("scale_attn_by_inverse_layer_idx", false);
    const widthKey = settings.preferred("hidden_size", "n_embd");
    const width = settings.count(widthKey, 768, limits.width);
    const layers = settings.count(settings.preferred("num_hidden_layers", "n_layer"), 12, limits.layers);
    return {
      config: {
        vocab: settings.count("vocab_size", 50_257, limits.vocab),
        context: settings.count(settings.preferred("max_position_embeddings", "n_positions"), 1024, limits.context),
        layers,
        width,
        heads: settings.divisor(settings.preferred("num_attention_heads", "n_head"), 12, width, widthKey),
        hidden: settings.count("n_inner", 4 * width, limits.hidden),
        placement: "pre",
        eps: settings.positive("layer_norm_epsilon", 1e-5),
        activation: settings.choice("activation_function", "gelu_new", ACTIVATIONS),
        bias: true,
        tiedHead: settings.flag("tie_word_embeddings", true),
        init: "gpt2",
      },
      tensors: [
        tensor(tokenEmbedding, "embed.tokens"),
        tensor("wpe.weight", "embed.positions"),
        ...blocks(layers, "h", [
          ...layerNorm("ln_1", attentionNorm),
          ...conv1d("attn.c_attn", "attention.q", "attention.k", "attention.v"),
          ...conv1d("attn.c_proj", "attention.out"),
          ...layerNorm("ln_2", ffnNorm),
          ...conv1d("mlp.c_fc", "ffn.up"),
          ...conv1d("mlp.c_proj", "ffn.down"),
        ]),
        ...layerNorm("ln_f", "finalNorm"),
      ],
      heads: heads("lm_head"),
    };
  },
};
