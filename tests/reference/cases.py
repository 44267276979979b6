"""The models that make_fixtures.py measures."""

import equation
import papers
import streams

# A name, a model's config, the batch's rows and tokens, and the options of a step.
type Case = tuple[str, dict, tuple[int, int], dict]

EVERY_NORM = {"inputNorm": True, "branchNorm": True, "sumNorm": True}
LLAMA = {"norm": "rms", "activation": "swiglu", "positions": "rope", "tiedHead": True}
BERT = {"placement": "post", "activation": "gelu", "causal": False, "bias": True, "embeddingNorm": True}
MUON = {"optimizer": "muon", "betas": [0.8, 0.9]}
STEP_OPTIONS = {"momentum": 0.6, "weightDecay": 2, "clip": 0.9, "zLoss": 0.1}

# No size in SMALL fills a SIMD tile. LARGE spans several tiles and leaves a remainder; ALIGNED leaves none.
SMALL = {"vocab": 11, "context": 7, "layers": 2, "width": 6, "heads": 3, "hidden": 9}
LARGE = {"vocab": 53, "context": 40, "layers": 2, "width": 70, "heads": 5, "hidden": 101}
ALIGNED = {"vocab": 48, "context": 48, "layers": 2, "width": 48, "heads": 3}


def case(
    name: str, size: dict = SMALL, rows: int = 3, tokens: int = 5, step: dict | None = None, **settings: object
) -> Case:
    return name, size | settings, (rows, tokens), {"learningRate": 0.003} | (step or {})


MODELS = [
    *(
        case(preset, placement=preset, layers=5 if preset == "mix" else 3)
        for preset in equation.presets(block=0, layers=1)
    ),
    case("scales alone", placement={"skipScale": 0.8, "branchScale": -0.6, "inputScale": 1.7}),
    case("every norm and scale", placement=EVERY_NORM | {"skipScale": 1.3, "branchScale": 0.4, "inputScale": 0.7}),
    case("no skip path", placement={"inputNorm": True, "skipScale": 0}),
    case("a learned scale per block after a norm", placement=EVERY_NORM | {"learnedScale": "block"}),
    case("a learned scale per channel before a norm", placement={"sumNorm": True, "learnedScale": "channel"}),
    *(case(f"{norm} in every position", norm=norm, placement=EVERY_NORM, finalNorm=True) for norm in ("rms", "dyt")),
    case("a large eps and no final norm", eps=0.1, finalNorm=False),
    *(case(activation, activation=activation) for activation in ("gelu", "gelu-tanh", "swiglu", "silu")),
    case("rope", positions="rope", heads=1),
    case("no positions", positions="none"),
    case("capped scores", attentionCap=0.7),
    case("capped scores, grouped and unmasked", attentionCap=1.5, kvHeads=1, causal=False, qkNorm=True),
    case("qk-norm", qkNorm=True, heads=2),
    case("qk-norm before rope with another base", qkNorm=True, positions="rope", ropeBase=50, heads=1, eps=0.01),
    case("biases", bias=True, activation="swiglu"),
    case("unmasked", causal=False),
    case("one key and value head", kvHeads=1, bias=True),
    case("a tied head", tiedHead=True),
    case("an embedding norm", embeddingNorm=True, norm="dyt"),
    case("token types", tokenTypes=3),
    case("clipping", step={"clip": 0.9}),
    case("weight decay", step={"weightDecay": 2}, bias=True, placement="layerscale", tokenTypes=2),
    case("z-loss", step={"zLoss": 0.3, "clip": 1.5}),
    case("Adam's betas and eps", step={"betas": [0.6, 0.8], "adamEps": 0.01}),
    case("sgd", step={"optimizer": "sgd", "learningRate": 0.03}),
    case("sgd with every option", step={"optimizer": "sgd", "learningRate": 0.03} | STEP_OPTIONS, bias=True),
    case("muon", step={"optimizer": "muon", "learningRate": 0.02}),
    case("muon with every option", step=MUON | STEP_OPTIONS, kvHeads=1, activation="swiglu", tiedHead=True),
    case("one token and one layer", rows=1, tokens=1, layers=1),
    case("large, like GPT-2", LARGE, tokens=37, activation="gelu-tanh", bias=True, tiedHead=True),
    case("large, like BERT", LARGE, tokens=37, tokenTypes=2, **BERT),
    case("large, like Llama", LARGE, tokens=37, width=60, heads=6, kvHeads=2, qkNorm=True, **LLAMA),
    case("large, with dyt", LARGE, tokens=37, norm="dyt", placement="sandwich", activation="gelu"),
    case("large, with muon and capped scores", LARGE, tokens=37, step=MUON, attentionCap=2, activation="silu"),
    case("capped scores in bands", context=300, rows=1, tokens=300, layers=1, attentionCap=1),
    case("whole tiles", ALIGNED, rows=2, tokens=48, placement="deepnorm", activation="swiglu"),
]

PAPERS = [
    *(case(preset, placement=preset, layers=3) for preset in papers.WIRINGS | streams.WIRINGS),
    *(case(f"{preset}, like Llama", placement=preset, heads=1, **LLAMA) for preset in ("subln", "hybrid", "keel")),
    case("attnres-block in groups of two blocks, and one left over", placement="attnres-block", layers=9, norm="rms"),
    case("unet at an even depth", placement="unet", layers=4, norm="rms"),
    case("gated-attention, like Qwen", placement="gated-attention", kvHeads=1, qkNorm=True, **LLAMA),
]


def program(name: str, *lines: str, **settings: object) -> Case:
    return case(name, placement={"program": "\n".join(lines)}, **settings)


PROGRAMS = [
    program("both short forms", "x = x + F(norm(x))"),
    program("an indent common to all lines, and comments", "", "    h = norm(x)  # F", "# F", "", "    x += ffn(h);"),
    program("tabs and Windows line endings", "for F in (attention, ffn):\r", "\tx = norm(x + F(x))\r", ""),
    program("augmented assignment leaves other names alone", "y = x; x += F(norm(x)); x -= y / 4; x *= 1.5; x /= 2"),
    program(
        "precedence",
        "x = -2 ** 2 / 8 * x - -F(norm(x)) * 2 ** -1 ** 2 - x / 4 / 2 + (1 - 2 - 3) * 2 ** 3 ** 0 / 16 * -x",
    ),
    program(
        "floor division and remainders of negative numbers",
        "x = (-7 // 2 + 5) * x + (-7 % 3 + 7 % -3 + (l - 5) % 2.5 + 7.5 // -2 / 8) * F(norm(x))",
    ),
    program(
        "numbers and functions of constants",
        "c = min(1., .5e1, d) * max(l, 2E-1) + log(L + 1) / sqrt(d) + True - False",
        "x = x + c * F(norm(x))",
    ),
    program(
        "and, or and chained comparisons give Python's values",
        "x = (l and 0.5 or 0.8) * x + ((0 < l <= 1 != 2) + (not l) / 4 + (l >= 2 or l == 7) / 2) * F(norm(x))",
        layers=3,
    ),
    program("a constant that is not evaluated may divide by zero", "x = x + (l > 0 and 1 / l or 2) * F(norm(x))"),
    program(
        "blocks that differ and lack a sublayer",
        "if l == 0:",
        "  x = x + attention(norm(x))",
        "elif l % 2:",
        "  x = norm(x + ffn(x))",
        "else:",
        "  for F in attention, ffn:",
        "      x = x + norm(F(x))",
        layers=3,
    ),
    program("no final norm if the last block has none", "if l < L - 1:", " x = norm(x)", "x = x + F(x)"),
    program("no final norm after a norm under another name", "y = norm(x + F(x))", "x = y"),
    program("a final norm after a scaled norm", "x = 0.5 * norm(x + F(x))"),
    program("a final norm on request", "for l in range(L):", "  x = x + ffn(x) + attention(x)", finalNorm=True),
    program(
        "names keep their values between blocks",
        "if l == 0:",
        "    speed = 0 * x; k = 1",
        "speed = 0.5 * speed + F(norm(x)) / k",
        "x = x + speed",
        "k += 1",
    ),
    program(
        "parameters before and after the loop share one count",
        "a = learned(0.5); y = norm(x); x = linear(x) * a",
        "for l in range(L):",
        "    for F in attention, ffn:",
        "        x = x + a * F(norm(x)) + learned(0.1, d) * y",
        "x = norm(x) * learned(1, d) + linear(y) + ffn(x)",
    ),
    program("calls are counted as they finish", "x = norm(norm(x) + linear(norm(F(linear(norm(x))))))"),
    program(
        "several sublayers of a kind",
        "x = x + 0.5 * ffn(norm(x))",
        "x = x + attention(norm(attention(norm(x), qk_norm=True)))",
        "x = x + 0.5 * ffn(norm(x), inner_norm=True)",
    ),
    program(
        "every pair of shapes",
        "t = linear(norm(x), 1); c = learned(0.5, d); s = learned(-1)",
        "x = (s * t - 1) * x * (c - s) / 4 + F(norm(x)) + tanh(t * c) - t + (2 - c) * sigmoid(s) + t * t * s - s + 0.1",
    ),
    program("streams multiply", "h = norm(x)", "x = x + attention(h) * ffn(h) - h * h / 8"),
    program("a gate for each token", "g = sigmoid(linear(norm(x), 1))", "x = g * x + (1 - g) * F(norm(x))"),
    program("functions of every shape", "x = x + relu(F(norm(x))) * tanh(learned(1, d)) * (relu(linear(x, 1)) + 0.5)"),
    program(
        "detach", "x = x + F(norm(detach(x))) + detach(tanh(linear(x))) * detach(learned(1))", step={"weightDecay": 2}
    ),
    program("unused results", "unused = norm(linear(x)) * learned(2)", "x = x + F(norm(x))", step={"weightDecay": 2}),
    program(
        "muon moves the matrices inside the blocks alone",
        "x = linear(x)",
        "for l in range(L):",
        "    x = x + sigmoid(linear(x, 1)) * ffn(norm(x)) + detach(linear(x))",
        step=MUON | {"weightDecay": 2},
    ),
    program("gains", "x = x + attention(norm(x), gain=0.5, qk_gain=2) + ffn(x, gain=1 / L) + linear(x, gain=0.1)"),
    program(
        "every norm inside the sublayers",
        "x = x + attention(x, qk_norm=True, v_norm=True, inner_norm=True)",
        "x = x + ffn(x, inner_norm=True)",
        norm="dyt",
        kvHeads=1,
        bias=True,
        activation="swiglu",
    ),
    program(
        "qk_norm overrides the model's", "x = x + attention(norm(x), qk_norm=l) + linear(x)", qkNorm=True, bias=True
    ),
    program(
        "two streams, large and unmasked",
        "y = x",
        "for l in range(L):",
        "    for F in attention, ffn:",
        "        u = F(x, inner_norm=True)",
        "        x = norm(x + sigmoid(linear(y, 1)) * u)",
        "        y = y + learned(1, d) * u",
        "x = x + norm(y)",
        size=LARGE,
        tokens=37,
        causal=False,
        activation="gelu",
    ),
]

# Lists, loops, shared weights and values of any width: first as papers use them, and then their corners.
MIXING = [
    program(
        "Attention Residuals in groups",
        "S = max(1, 2 * L // 4)",
        "sources = [x]",
        "k = 0",
        "for l in range(L):",
        "    for F in attention, ffn:",
        "        u = F(norm(x))",
        "        sources = sources + [u] if k % S == 0 else sources[:-1] + [sources[-1] + u]",
        "        k += 1",
        "        key, query = shared(norm), shared(linear)",
        "        x = blend(softmax(cat([query(key(s, center=False), 1, gain=0) for s in sources])), sources)",
        "x = norm(x)",
        layers=4,
    ),
    program(
        "mHC",
        "n = 4",
        "xs = [x] * n",
        "k = 0",
        "for l in range(L):",
        "    for F in attention, ffn:",
        "        h = norm(cat(xs), center=False, affine=False)",
        "        read = sigmoid(learned(0.01) * linear(h, n) + learned([6 * (i == k % n) - 3 for i in range(n)]))",
        "        write = 2 * sigmoid(learned(0.01) * linear(h, n) + learned(0, n))",
        "        carry = learned(0.01) * linear(h, n * n)"
        " + learned([6 * (i % (n + 1) == 0) - 3 for i in range(n * n)])",
        "        u = F(norm(blend(read, xs)))",
        "        xs = [blend(row, xs) + w * u for row, w in zip(split(sinkhorn(carry, 20), n), split(write, n))]",
        "        k += 1",
        "    x = sum(xs) / n",
        "x = norm(x)",
        heads=1,
        **LLAMA,
    ),
    program(
        "DenseFormer",
        "outputs = [x]",
        "for l in range(L):",
        "    for F in attention, ffn:",
        "        x = x + F(norm(x))",
        "    outputs += [x]",
        "    x = blend(learned([0] * (l + 1) + [1]), outputs)",
        "x = norm(x)",
        layers=3,
        activation="gelu",
        causal=False,
    ),
    program(
        "a value residual and gated attention",
        "for l in range(L):",
        "    h = norm(x)",
        "    v = linear(h)",
        "    if l == 0:",
        "        first = v",
        "    x = x + attention(h, v=0.5 * first + 0.5 * v, gate=sigmoid(linear(h)))",
        "    x = x + ffn(norm(x), out_gain=0)",
        "x = norm(x)",
    ),
    program(
        "one block, looped",
        "norm1, attend, norm2, feed = shared(norm), shared(attention), shared(norm), shared(ffn)",
        "for l in range(L):",
        "    x = x + attend(norm1(x))",
        "    x = x + feed(norm2(x))",
        "x = norm(x)",
        layers=3,
        heads=1,
        **LLAMA,
    ),
    program(
        "norms by hand",
        "c = x - mean(x)",
        "x = x + attention(learned(1, d) * c / sqrt(mean(c ** 2) + 1e-5) + learned(0, d))",
        "x = x + ffn(learned(1, d) * erf(learned(0.5) * x + learned(0)) + learned(0, d))",
        activation="gelu",
        causal=False,
    ),
    program(
        "every curve, powers and division by a value",
        "h = norm(x); p = abs(h) + 0.5",
        "x = x + F(gelu(h) / p + silu(h) * log(p) + exp(-p) + p ** -1.5 + h ** 3 / 9 + 1 / sqrt(p))"
        " / learned(2, d) ** 0.5",
    ),
    program(
        "values of other widths, joined and split",
        "a, b, c = split(linear(norm(x), 9), 3)",
        "h = cat([softmax(a) * b, learned([1, -2]), mean(c), vector([0.5]), a / (2 + mean(vector([1, 2])) * c ** 2)])",
        "x = x + F(linear(norm(h, gain=0.5)) + linear(learned(1, 5)))",
    ),
    program(
        "blends of every shape, and of one value twice",
        "u = F(norm(x))",
        "x = blend(linear(x, 5) / 4 + 0.5, [x, u, x, learned(0, d), mean(u)])",
        "x = blend(sinkhorn(learned([0, 1, 2, 0]), 1), [x, u, u, x]) * blend(vector([0.5]), [learned(1, d)]) + x / 2",
    ),
    program(
        "a matrix of three by three, balanced twice, on a large batch",
        "rows = split(sinkhorn(linear(norm(x), 9), 2), 3)",
        "xs = [x, attention(norm(x)), ffn(norm(x))]",
        "x = sum(blend(row, xs) / (i + 1) for i, row in enumerate(rows))",
        size=LARGE,
        tokens=37,
    ),
    program(
        "every kind of norm in a model of Dynamic Tanh",
        "x = x + attention(norm(x, center=True, gain=2) + norm(x, affine=False))",
        "x = x + ffn(norm(x, center=True, affine=False) + norm(x, center=False) + norm(x, gain=0.5))",
        norm="dyt",
    ),
    program(
        "given q, k and v, with QK-norm, RoPE and a gate for each token",
        "h = norm(x)",
        "x = x + attention(h, q=h, k=linear(h), gate=sigmoid(linear(h, 1)), inner_norm=True, out_gain=0.5)",
        "x = x + attention(h, v=learned(1, d) * h, q=learned(0.5, d), v_norm=True) + ffn(h, gain=2, out_gain=0.25)",
        heads=1,
        qkNorm=True,
        positions="rope",
        bias=True,
    ),
    program(
        "weights shared before, in and after the loop",
        "n, m, f, a = shared(norm), shared(linear), shared(ffn), shared(attention)",
        "x = m(n(x, center=False), gain=0.5)",
        "for l in range(L):",
        "    x = x + f(n(f(norm(x), inner_norm=True))) + a(m(x), qk_norm=True) + a(n(x))",
        "x = n(x) + m(x)",
        bias=True,
        step=MUON | {"weightDecay": 2},
    ),
    program(
        "slices, swaps and nested loops",
        "xs, y = [x, 0.5 * x], x",
        "for l in range(L):",
        "    for i, (s, c) in enumerate(zip(xs[::-2], [0.5, -1]), 1):",
        "        xs += [attention(norm(s)) * c if (l + i) % 2 else ffn(norm(s)) / i]",
        "    x, y = y + sum(xs[-2:]), x / len(xs)",
        "x = norm(x + y)",
        layers=3,
    ),
]

FILES = {"models": MODELS, "papers": PAPERS, "programs": PROGRAMS + MIXING}
