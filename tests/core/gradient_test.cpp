#include "model_support.h"

namespace normlab::testing {
namespace {

/// Holds each parameter's gradient, along a random direction, to a central difference of the loss.
void checkGradients(const ModelConfig& config, Index tokens = 5) {
  Transformer<double> model(config);
  const Batch batch = randomBatch(config, 2, tokens);
  Random random(8, "directions");
  // Away from the start, where gains of 1 and scales of 0 would hide mistakes.
  const View<double> all = model.weights().values();
  all.flat() += 0.3 * randomTensor<double>(random, 1, all.size()).flat();
  takeGradients(model, batch);

  for (const Parameter& parameter : model.graph().parameters) {
    constexpr double step = 1e-6;
    const View<double> values = model.weights().valuesOf(parameter);
    const auto direction = randomTensor<double>(random, parameter.rows, parameter.cols);
    const auto original = Tensor<double>::copyOf(values);
    const auto lossAt = [&](double distance) {
      values.flat() = original.flat() + distance * direction.flat();
      model.forward(batch);
      return model.loss(batch);
    };
    const double difference = (lossAt(step) - lossAt(-step)) / (2 * step);
    values.flat() = original.flat();
    CAPTURE(parameter.name.text());
    CHECK_THAT((model.weights().gradientsOf(parameter).flat() * direction.flat()).sum(),
               WithinRel(difference, 1e-6) || WithinAbs(difference, 1e-8));
  }
}

}  // namespace

TEST_CASE("finite differences confirm the backward pass of the presets that fit the one equation") {
  for (const Preset& preset : presets().first(releasedPresets)) {
    CAPTURE(preset.name);
    ModelConfig config = tinyConfig(Placement::ofPreset(preset.name));
    // Mix-LN has a post-norm block only from four layers on.
    if (preset.name == "mix") config.layers = 4;
    checkGradients(config);
  }
}

TEST_CASE("finite differences confirm each norm, in every position") {
  for (const NormKind norm : {NormKind::layer, NormKind::rms, NormKind::dyt}) {
    CAPTURE(norm);
    ModelConfig config = tinyConfig("x = norm(1.3 * x + 0.7 * norm(F(0.6 * norm(x), inner_norm=True)))");
    config.layers = 1;
    config.norm = norm;
    config.finalNorm = true;
    checkGradients(config);
  }
}

TEST_CASE("finite differences confirm every shape of sum and product") {
  for (const std::string_view sign : {" + ", " - ", " * "}) {
    std::string program = "a = learned(0.5); c = learned(0.2, d); t = sigmoid(linear(x, 1)); s = tanh(x); y = x\n";
    for (const std::string_view left : {"a", "c", "t", "s"})
      for (const std::string_view right : {"a", "c", "t", "s"})
        program += sentence({"y += s * (", left, sign, right, ")\n"});
    CAPTURE(sign);
    ModelConfig config = tinyConfig(program + "x = norm(1 - y / 4)");
    config.layers = 1;
    checkGradients(config);
  }
}

TEST_CASE("finite differences confirm wirings in which values share a gradient") {
  for (const char* program : {"x = x + linear(x)", "x = x + x", "x = x * x + x", "h = x + norm(x); x = h + norm(h) + x",
                              "y = x\nfor l in range(L):\n  t = x; x = y; y = t + ffn(t)\nx = x + y",
                              "u = attention(x); x = relu(x) + ffn(x)"}) {
    CAPTURE(program);
    checkGradients(tinyConfig(program));
  }
}

TEST_CASE("finite differences confirm each element-wise function") {
  for (const Function& function : functions) {
    if (function.verb != Verb::curve) continue;
    CAPTURE(function.name);
    // Some are defined only above zero.
    const bool takesAny = std::isfinite([&] {
      double value = -1;
      activate<double>(function.curve, {&value, 1, 1}, {&value, 1, 1});
      return value;
    }());
    checkGradients(tinyConfig(sentence({"x = x + ", function.name, takesAny ? "(tanh(x))" : "(sigmoid(x))"})));
  }
}

TEST_CASE("finite differences confirm the work on channels, for tokens and for single rows") {
  for (const char* rest : {
           "x = x / (1 + p * p) + 2 / sigmoid(p) + p / (2 + tanh(x))",
           "x = x + sigmoid(p) ** 1.7 + p ** 2 + p ** 0 + mean(p)",
           "x = x * softmax(p) + norm(p, center=False, gain=2) + norm(p, affine=False)",
           "a, b = split(p, 2); x = x + linear(cat([b, x, a, a, learned([1, 2])]))",
           "x = blend(linear(p, 4), [x, p, x, mean(x)]) + blend(learned(1, 2), [p, p])",
           "x = x + linear(sinkhorn(linear(p, 9), 1)) + linear(sinkhorn(linear(p, 4), 5))",
           "x = x + attention(x, q=p, gate=sigmoid(p), inner_norm=True) + attention(x, k=p, v=p, gate=mean(p))",
       }) {
    for (const char* first : {"p = linear(x)\n", "p = learned(0.3, d)\n"}) {
      CAPTURE(first, rest);
      ModelConfig config = tinyConfig(sentence({first, rest}));
      config.layers = 1;
      checkGradients(config);
    }
  }
}

TEST_CASE("finite differences confirm shared weights, and a blend of more values than an op has named ports") {
  ModelConfig config = tinyConfig(
      "n, a, f, w = shared(norm), shared(attention), shared(ffn), shared(linear)\n"
      "for l in range(L):\n  x = x + a(n(x), qk_norm=True) + f(w(n(w(x))), inner_norm=True)\n"
      "x = blend(softmax(linear(x, 40)), [x, n(x)] * 20)");
  config.bias = true;
  checkGradients(config);
}

TEST_CASE("finite differences confirm each activation") {
  for (const Activation activation :
       {plain(Curve::gelu), plain(Curve::geluTanh), gated(Curve::silu), gated(Curve::relu)}) {
    CAPTURE(activation.curve, activation.isGate);
    ModelConfig config = tinyConfig();
    config.layers = 1;
    config.activation = activation;
    config.bias = true;
    checkGradients(config);
  }
}

TEST_CASE("finite differences confirm the options of attention and the embeddings") {
  ModelConfig config = tinyConfig();
  Index tokens = 5;
  SECTION("RoPE, norms of q, k and v, shared key heads and a tied head") {
    config.width = 12;
    config.kvHeads = 1;
    config.positions = Positions::rope;
    config.qkNorm = config.tiedHead = true;
    config.placement = Placement::ofProgram("x += attention(norm(x), v_norm=True)");
  }
  SECTION("no mask, token types and a norm after the embeddings") {
    config.causal = false;
    config.tokenTypes = 2;
    config.embeddingNorm = true;
  }
  SECTION("a cap on the scores, and no positions") {
    config.attentionCap = 0.7;
    config.positions = Positions::none;
  }
  SECTION("a sequence so long that it goes by bands, under a cap") {
    config = {.vocab = 5, .context = 260, .width = 2, .hidden = 1, .tiedHead = true, .attentionCap = 0.7};
    config.placement = Placement::ofProgram("x += attention(x)");
    config.window = GENERATE(0, 70);
    tokens = 260;
  }
  SECTION("heads of their own size and scale, partly turned, in a window") {
    config.positions = Positions::rope;
    config.causal = GENERATE(false, true);
    config.headSize = 5;
    config.ropeShare = config.attentionScale = 0.8;
    config.window = 2;
    config.qkNorm = config.qkvBias = true;
    config.qkNormSpan = QkNormSpan::token;
  }
  SECTION("scaled embeddings, offset positions and a cap on the logits") {
    config.embeddingScale = 1.7;
    config.firstPosition = 2;
    config.logitCap = 0.9;
  }
  SECTION("one token") { tokens = 1; }
  checkGradients(config, tokens);
}

}  // namespace normlab::testing
