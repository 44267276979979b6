#include "wiring/presets.h"

#include <array>

namespace normlab {
namespace {

constexpr std::string_view normPlaces = "Where the norm goes";
constexpr std::string_view withoutNorms = "Without a norm";
constexpr std::string_view scalesAndGates = "Scales and gates";
constexpr std::string_view rearrangedBlocks = "Rearranged blocks";
constexpr std::string_view severalStreams = "Several streams";
constexpr std::string_view earlierLayers = "Reading earlier layers";

// The only place that knows the presets. Append new ones: the views colour them by their position.
constexpr std::array table{
    Preset{"pre", "Pre-norm", normPlaces,  //
           "x = x + F(norm(x))",
           "Normalises what each sublayer reads and leaves the skip path untouched, so deep stacks train with little "
           "warm-up. GPT-2, Llama and most large language models use it.",
           "Xiong et al. 2020", "https://arxiv.org/abs/2002.04745"},
    Preset{"post", "Post-norm", normPlaces,  //
           "x = norm(x + F(x))",
           "Normalises the sum, which holds the stream at a fixed size but puts a norm on the skip path. The original "
           "Transformer and BERT use it.",
           "Vaswani et al. 2017", "https://arxiv.org/abs/1706.03762"},
    Preset{"none", "No norm", withoutNorms,  //
           "x = x + F(x)",
           "Has plain residual connections, so nothing holds the stream's size. It is the control that shows what the "
           "other placements fix.",
           "He et al. 2015", "https://arxiv.org/abs/1512.03385"},
    Preset{"sandwich", "Sandwich", normPlaces,  //
           "x = x + norm(F(norm(x)))",
           "Normalises what each sublayer reads and what it writes, so that no sublayer can flood the stream. CogView "
           "introduced it, Gemma 2 and 3 use it, and it is studied as Peri-LN.",
           "Ding et al. 2021", "https://arxiv.org/abs/2105.13290"},
    Preset{"branch", "Branch norm", normPlaces,  //
           "x = x + norm(F(x))",
           "Normalises only what each sublayer writes, which bounds every update and keeps the skip path clear. OLMo 2 "
           "uses it, together with QK-norm.",
           "OLMo Team 2025", "https://arxiv.org/abs/2501.00656"},
    Preset{"deepnorm", "DeepNorm", scalesAndGates,  //
           "x = norm((2 * L) ** 0.25 * x + F(x, gain=(8 * L) ** -0.25))",
           "Gives post-norm a heavier skip path and smaller initial branches, which tames the first updates. DeepNet "
           "used it to train 1,000 layers.",
           "Wang et al. 2022", "https://arxiv.org/abs/2203.00555"},
    Preset{"rezero", "ReZero", withoutNorms,
           "a = learned(0)\n"
           "for F in attention, ffn:\n"
           "    x = x + a * F(x)",
           "Drops the norm and gates each block by a learned number that starts at 0, so any depth starts as the "
           "identity. Its authors trained transformers of over 100 layers that way.",
           "Bachlechner et al. 2020", "https://arxiv.org/abs/2003.04887"},
    Preset{"layerscale", "LayerScale", scalesAndGates,  //
           "x = x + learned(1e-4, d) * F(norm(x))",
           "Adds to pre-norm a small learned scale on every channel of each branch, so that deep stacks start near the "
           "identity. CaiT introduced it for vision transformers, and starts the scales at 0.1 up to 18 layers, and "
           "below this preset's value in deeper ones.",
           "Touvron et al. 2021", "https://arxiv.org/abs/2103.17239"},
    Preset{"mix", "Mix-LN", normPlaces,
           "if l < L // 4:\n"
           "    x = norm(x + F(x))\n"
           "else:\n"
           "    x = x + F(norm(x))",
           "Uses post-norm in the first quarter of the blocks and pre-norm after them, to even out the gradients over "
           "depth, so with fewer than four blocks it is plain pre-norm. Its authors tested it on Llama-style language "
           "models.",
           "Li et al. 2024", "https://arxiv.org/abs/2412.13795"},
    Preset{"lns", "LayerNorm Scaling", scalesAndGates,  //
           "x = x + F(norm(x) / sqrt(l + 1))",
           "Divides each of pre-norm's norm outputs by the root of its depth, which slows the stream's growth so "
           "that late layers still count. Its authors tested it on Llama-style language models.",
           "Sun et al. 2025", "https://arxiv.org/abs/2502.05795"},
    Preset{
        "parallel", "Parallel block", rearrangedBlocks,
        "h = norm(x)\n"
        "x = x + attention(h) + ffn(h)",
        "Lets attention and the feed-forward read one norm side by side, so that they can run at once. GPT-J uses it.",
        "Wang and Komatsuzaki 2021", "https://github.com/kingoflolz/mesh-transformer-jax"},
    Preset{"subln", "Sub-LN", normPlaces,  //
           "x = x + F(norm(x), inner_norm=True, gain=sqrt(log(2 * L)))",
           "Adds to pre-norm a second norm inside each sublayer, before its last matrix, and starts the branches "
           "larger with depth. Foundation Transformers offer it as one design for text, vision and speech.",
           "Wang et al. 2022", "https://arxiv.org/abs/2210.06423"},
    Preset{"hybrid", "HybridNorm", normPlaces,
           "x = norm(x + attention(x, qk_norm=True, v_norm=True))\n"
           "x = x + ffn(x)",
           "Normalises q, k and v inside attention, and the stream itself once in each block, to get pre-norm's "
           "stability with post-norm's results. Its authors also start the out and down matrices smaller with depth, "
           "which this preset leaves out.",
           "Zhuo et al. 2025", "https://arxiv.org/abs/2503.04598"},
    Preset{"b2t", "Bottom-to-top", normPlaces,
           "g = 1 / sqrt(L)\n"
           "h = norm(x + attention(x, gain=g, qk_gain=g))\n"
           "x = norm(x + h + ffn(h, gain=g))",
           "Adds to post-norm a path from a block's input to its last norm, so that gradients can bypass the norm "
           "between them. Its authors trained translation models of 100 layers with it.",
           "Takase et al. 2022", "https://arxiv.org/abs/2206.00330"},
    Preset{"residual", "ResiDual", severalStreams,
           "y = x\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        u = F(x)\n"
           "        x = norm(x + u)\n"
           "        y = y + u\n"
           "x = x + norm(y)",
           "Keeps beside post-norm's stream a second that only sums the branches, which gives each a direct path to "
           "the head. Its authors tested it on translation.",
           "Xie et al. 2023", "https://arxiv.org/abs/2304.14802"},
    Preset{"siamese", "SiameseNorm", severalStreams,
           "y = x\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        x = norm(x)\n"
           "        u = F(norm(x + norm(y)))\n"
           "        x = x + u / sqrt(2 * (l + 1))\n"
           "        y = y + u\n"
           "x = norm(norm(x) + norm(y))",
           "Runs a post-norm and a pre-norm stream that share every sublayer, so that each sublayer learns from both. "
           "Its authors tested it on language, vision and diffusion models.",
           "Li et al. 2026", "https://arxiv.org/abs/2602.08064"},
    Preset{"gpas", "GPAS", scalesAndGates,
           "a = learned(0)\n"
           "gate = a * sigmoid(a)\n"
           "for F in attention, ffn:\n"
           "    x = x + F(norm(x))\n"
           "    x = x - gate * detach(x)",
           "Lets pre-norm shrink its stream by a learned gate that the backward pass does not see, so the stream's "
           "growth is curbed and its gradient is not. Its authors tested it on Llama-style language models.",
           "Chen et al. 2025", "https://arxiv.org/abs/2506.22049"},
    Preset{"hyper", "Static Hyper-Connections", severalStreams,
           "y = x\n"
           "k = 0  # the sublayers start by reading x and y in turn\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        u = F(norm(learned(1 - k) * x + learned(k) * y))\n"
           "        z = learned(1) * x + learned(0) * y + learned(1) * u\n"
           "        y = learned(0) * x + learned(1) * y + learned(1) * u\n"
           "        x = z\n"
           "        k = 1 - k\n"
           "x = norm(x + y)",
           "Keeps two streams, and learns how each sublayer reads, mixes and writes them, starting as pre-norm. This "
           "is the paper's static form, whose weights are the same for every token.",
           "Zhu et al. 2024", "https://arxiv.org/abs/2409.19606"},
    Preset{"mhc", "Static mHC", severalStreams,
           "y = x\n"
           "k = 2  # the sublayers start by leaning on x and y in turn\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        u = F(norm(sigmoid(learned(k)) * x + sigmoid(learned(-k)) * y))\n"
           "        p = sigmoid(learned(4))\n"
           "        z = p * x + (1 - p) * y + 2 * sigmoid(learned(0)) * u\n"
           "        y = (1 - p) * x + p * y + 2 * sigmoid(learned(0)) * u\n"
           "        x = z\n"
           "        k = -k\n"
           "x = norm(x + y)",
           "Limits the mixing of Hyper-Connections to weighted means, so that no depth of it can amplify the streams. "
           "This is only the static part of DeepSeek's design, with two streams.",
           "Xie et al. 2025", "https://arxiv.org/abs/2512.24880"},
    Preset{"highway", "Highway gate", scalesAndGates,
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        g = sigmoid(linear(x) + learned(1, d))\n"
           "        x = g * x + (1 - g) * relu(F(norm(x)))",
           "Replaces the sum by a learned gate between the skip path and the branch, for each token and channel. GTrXL "
           "tried it to steady transformers in reinforcement learning.",
           "Parisotto et al. 2019", "https://arxiv.org/abs/1910.06764"},
    Preset{"keel", "Keel", scalesAndGates,
           "if l == 0:\n"
           "    x = x + attention(norm(x))\n"
           "    x = norm(x + ffn(norm(x)))\n"
           "else:\n"
           "    for F in attention, ffn:\n"
           "        x = norm(2 * L * x + F(norm(x)))",
           "Gives post-norm a skip path weighted by the number of sublayers, and a norm on each input, so that "
           "gradients survive any depth. Its authors trained language models of over 1,000 layers with it.",
           "Chen and Wei 2026", "https://arxiv.org/abs/2601.19895"},
    Preset{"dyt", "Dynamic Tanh", withoutNorms,
           "x = learned(sqrt(d)) * x\n"
           "for l in range(L):\n"
           "    x = x + attention(learned(1, d) * tanh(learned(0.8) * x))\n"
           "    x = x + ffn(learned(1, d) * tanh(learned(0.2) * x))\n"
           "x = learned(1, d) * tanh(learned(0.2) * x)",
           "Puts a learned tanh in the place of each of pre-norm's norms, so that no statistics are needed, and scales "
           "the embeddings up to suit it. This is its authors' recipe for LLaMA.",
           "Zhu et al. 2025", "https://arxiv.org/abs/2503.10622"},
    Preset{"attnres", "Attention Residuals", earlierLayers,
           "sources = [x]\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        sources += [F(norm(x))]\n"
           "        key, query = shared(norm), shared(linear)\n"
           "        scores = [query(key(s, center=False), 1, gain=0) for s in sources]\n"
           "        x = blend(softmax(cat(scores)), sources)\n"
           "x = norm(x)",
           "Replaces the running sum by a softmax over the embedding and every earlier sublayer's output, so that each "
           "token chooses what a sublayer reads. Its authors tested it on Kimi Linear.",
           "Kimi Team 2026", "https://arxiv.org/abs/2603.15031"},
    Preset{"attnres-block", "Block Attention Residuals", earlierLayers,
           "size = 2 * ((L + 7) // 8)  # sublayers in each of at most 8 groups\n"
           "sources = [x]\n"
           "k = 0\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        u = F(norm(x))\n"
           "        if k % size == 0:\n"
           "            sources += [u]\n"
           "        else:\n"
           "            sources = sources[:-1] + [sources[-1] + u]\n"
           "        key, query = shared(norm), shared(linear)\n"
           "        scores = [query(key(s, center=False), 1, gain=0) for s in sources]\n"
           "        x = blend(softmax(cat(scores)), sources)\n"
           "        k += 1\n"
           "x = norm(x)",
           "Sums the sublayers' outputs within at most eight groups, and takes the softmax of Attention Residuals over "
           "those sums, so that a sublayer's cost does not grow with depth. Its authors train large models with this "
           "form.",
           "Kimi Team 2026", "https://arxiv.org/abs/2603.15031"},
    Preset{"hyper-dynamic", "Dynamic Hyper-Connections", severalStreams,
           "n = 4\n"
           "xs = [x] * n\n"
           "k = 0  # the sublayers start by reading each stream in turn\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        rms, project = shared(norm), shared(linear)\n"
           "        parts = [split(tanh(project(rms(s, center=False), n + 2, gain=0)), n + 2) for s in xs]\n"
           "        w = [cat([p[i] for p in parts]) for i in range(n + 2)]\n"
           "        a = learned(0.01)\n"
           "        read = a * w[n] + learned([i == k % n for i in range(n)])\n"
           "        carry = [a * w[j] + learned([i == j for i in range(n)]) for j in range(n)]\n"
           "        write = learned(0.01) * w[n + 1] + learned(1, n)\n"
           "        u = F(norm(blend(read, xs)))\n"
           "        xs = [blend(row, xs) + b * u for row, b in zip(carry, split(write, n))]\n"
           "        k += 1\n"
           "    x = sum(xs) / n\n"
           "x = norm(n * x)",
           "Keeps four streams, and lets each token adjust how a sublayer reads, mixes and writes them, starting as "
           "pre-norm. This is the paper's main form, which its authors tested on OLMo and OLMoE.",
           "Zhu et al. 2024", "https://arxiv.org/abs/2409.19606"},
    Preset{
        "mhc-dynamic", "Dynamic mHC", severalStreams,
        "n = 4\n"
        "xs = [x] * n\n"
        "k = 0  # the sublayers start by leaning on each stream in turn\n"
        "for l in range(L):\n"
        "    for F in attention, ffn:\n"
        "        h = norm(cat(xs), center=False, affine=False)\n"
        "        w = split(linear(h, (n + 2) * n), n + 2)\n"
        "        read = sigmoid(learned(0.01) * w[0] + learned([3 if i == k % n else -3 for i in range(n)]))\n"
        "        write = 2 * sigmoid(learned(0.01) * w[1] + learned(0, n))\n"
        "        carry = learned(0.01) * cat(w[2:]) + learned([3 if i % (n + 1) == 0 else -3 for i in range(n * n)])\n"
        "        u = F(norm(blend(read, xs)))\n"
        "        xs = [blend(row, xs) + b * u for row, b in zip(split(sinkhorn(carry, 20), n), split(write, n))]\n"
        "        k += 1\n"
        "    x = sum(xs) / n\n"
        "h = norm(cat(xs), center=False, affine=False)\n"
        "x = norm(blend(sigmoid(learned(0.01) * linear(h, n) + learned(0, n)), xs))",
        "Mixes four streams by a matrix that depends on the token, and whose rows and columns sum to 1, so that no "
        "depth of mixing can amplify them. DeepSeek-V4 uses it.",
        "Xie et al. 2025", "https://arxiv.org/abs/2512.24880"},
    Preset{"denseformer", "DenseFormer", earlierLayers,
           "outputs = [x]\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        x = x + F(norm(x))\n"
           "    outputs += [x]\n"
           "    x = blend(learned([0] * (l + 1) + [1]), outputs)\n"
           "x = norm(x)",
           "Follows each pre-norm block with a learned weighted sum of the embedding and all blocks' outputs so far, "
           "starting as pre-norm. Its authors matched much deeper language models with it.",
           "Pagliardini et al. 2024", "https://arxiv.org/abs/2402.02622"},
    Preset{"value-residual", "Value residual", earlierLayers,
           "h = norm(x)\n"
           "v = linear(h)\n"
           "if l == 0:\n"
           "    first = v\n"
           "x = x + attention(h, v=(first + v) / 2)\n"
           "x = x + ffn(norm(x))",
           "Averages each attention's values with those of the first block, so that deep blocks can still copy what a "
           "token was. Its authors call it ResFormer, and tested it on Llama-style language models.",
           "Zhou et al. 2024", "https://arxiv.org/abs/2410.17897"},
    Preset{"gated-attention", "Gated attention", scalesAndGates,
           "h = norm(x)\n"
           "x = x + attention(h, gate=sigmoid(linear(h)))\n"
           "x = x + ffn(norm(x))",
           "Multiplies what attention's heads give by a sigmoid gate that depends on the token, so that a head can "
           "fall silent without an attention sink. Qwen3-Next uses it.",
           "Qiu et al. 2025", "https://arxiv.org/abs/2505.06708"},
    Preset{"derf", "Derf", withoutNorms,
           "x = learned(sqrt(d)) * x\n"
           "for l in range(L):\n"
           "    for F in attention, ffn:\n"
           "        x = x + F(learned(1, d) * erf(learned(1) * x + learned(0)) + learned(0, d))\n"
           "x = learned(1, d) * erf(learned(1) * x + learned(0)) + learned(0, d)",
           "Puts a learned, shifted error function in the place of each of pre-norm's norms, and scales the embeddings "
           "up, as Dynamic Tanh does. This is its authors' recipe for GPT-2.",
           "Chen et al. 2025", "https://arxiv.org/abs/2512.10938"},
    Preset{"unet", "U-net skips", earlierLayers,
           "outputs = []\n"
           "for l in range(L):\n"
           "    mirror = L - 1 - l\n"
           "    if mirror < l:\n"
           "        x = x + learned(1) * outputs[mirror]\n"
           "    for F in attention, ffn:\n"
           "        x = x + F(norm(x))\n"
           "    outputs += [x]\n"
           "x = norm(x)",
           "Adds the output of each block in the first half to the input of its mirror image in the second, with a "
           "learned weight. It set a speed record for training GPT-2 in modded-nanogpt.",
           "modded-nanogpt 2024", "https://github.com/KellerJordan/modded-nanogpt"},
    Preset{"looped", "Looped block", rearrangedBlocks,
           "norm1, attend, norm2, feed = shared(norm), shared(attention), shared(norm), shared(ffn)\n"
           "for l in range(L):\n"
           "    x = x + attend(norm1(x))\n"
           "    x = x + feed(norm2(x))\n"
           "x = norm(x)",
           "Runs one pre-norm block again and again, so that depth costs no more parameters. The Universal Transformer "
           "introduced the idea, and looped language models build on it.",
           "Dehghani et al. 2018", "https://arxiv.org/abs/1807.03819"},
};

}  // namespace

std::span<const Preset> presets() { return table; }

Placement Placement::ofPreset(std::string_view name) {
  for (std::size_t index = 0; index < table.size(); ++index)
    if (table[index].name == name) return ofProgram(table[index].program, index < releasedPresets);
  refuse("placement", "must be the name of a preset", "the name of a preset", name);
}

Placement Placement::ofProgram(std::string_view source, bool releasedNames) {
  return {std::make_shared<Program>(parseProgram(source)), releasedNames};
}

}  // namespace normlab
