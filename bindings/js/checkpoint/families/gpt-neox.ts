import { limits } from "../../limits.ts";
import { refuse, within } from "../../schema.ts";
import { normNames } from "../../wiring/equation.ts";
import { ACTIVATIONS, blocks, type Family, heads, layerNorm, linear, tensor } from "./family.ts";
import { readRope, ropeSection } from "./rope.ts";

const [attentionNorm, ffnNorm] = normNames("pre");

const tokenEmbedding = "embed_in.weight";

/** Unlike GPT-J's, which is the preset, this parallel block has a norm for each sublayer. */
const PARALLEL = { name: "Parallel, two norms", program: "x = x + attention(norm(x)) + ffn(norm(x))" };

export const gptNeox: Family = {
  prefix: "gpt_neox.",
  tokenEmbedding,
  backbone: /^(embed_in|layers|final_layer_norm)\./,
  buffers: /\.attention\.(bias|masked_bias|rotary_emb\.inv_freq)$/,

  read(settings) {
    const width = settings.count("hidden_size", 6144, limits.width);
    const layers = settings.count("num_hidden_layers", 44, limits.layers);
    const headCount = settings.divisor("num_attention_heads", 64, width, "hidden_size");
    const context = settings.count("max_position_embeddings", 2048);
    const rope = ropeSection(settings);
    const base = rope.positive("rope_theta", settings.positive("rotary_emb_base", 10_000));
    const ropeShare = rope.positive("partial_rotary_factor", settings.positive("rotary_pct", 0.25));
    const turned = Math.floor((width / headCount) * ropeShare);
    if (ropeShare > 1 || turned === 0 || turned % 2 === 1) {
      const key = rope.has("partial_rotary_factor")
        ? within(rope.place, "partial_rotary_factor")
        : within(settings.place, "rotary_pct");
      refuse(
        key,
        `turns ${turned} of a head's ${width / headCount} channels, but normlab turns whole pairs of them`,
        "unsupported",
      );
    }
    // Versions of transformers differ on whether these count, so they must agree with those that do.
    settings.require("rope_theta", base);
    settings.require("partial_rotary_factor", ropeShare);
    settings.require("head_dim", width / headCount);
    settings.require("is_causal", true);
    const isParallel = settings.flag("use_parallel_residual", true);
    const hasBias = settings.flag("attention_bias", true);
    const qkv = (part: string) => ({
      stored: `attention.query_key_value.${part}`,
      parameters: ["q", "k", "v"].map((each) => `attention.${each}.${part}`),
      transposed: true,
      turns: headCount,
    });
    return {
      config: {
        vocab: settings.count("vocab_size", 50_432, limits.vocab),
        context: Math.min(context, limits.context),
        layers,
        width,
        heads: headCount,
        hidden: settings.count("intermediate_size", 24_576, limits.hidden),
        placement: isParallel ? PARALLEL : "pre",
        eps: settings.positive("layer_norm_eps", 1e-5),
        finalNorm: true,
        activation: settings.choice("hidden_act", "gelu", ACTIVATIONS),
        ...readRope(rope, settings, base, context),
        ropeShare,
        bias: true,
        tiedHead: settings.flag("tie_word_embeddings", false),
        init: "normal",
      },
      tensors: [
        tensor(tokenEmbedding, "embed.tokens"),
        ...blocks(layers, "layers", [
          ...layerNorm("input_layernorm", isParallel ? "norm1" : attentionNorm),
          ...(hasBias ? ["weight", "bias"] : ["weight"]).map(qkv),
          ...linear("attention.dense", "attention.out", hasBias),
          ...layerNorm("post_attention_layernorm", isParallel ? "norm2" : ffnNorm),
          ...linear("mlp.dense_h_to_4h", "ffn.up"),
          ...linear("mlp.dense_4h_to_h", "ffn.down"),
        ]),
        ...layerNorm("final_layer_norm", "finalNorm"),
      ],
      heads: heads("embed_out", "lm_head"),
    };
  },
};
