#include <array>
#include <cstdlib>

#include "experiments/growth.h"
#include "model_support.h"
#include "training/stepper.h"

namespace normlab::testing {
namespace {

constexpr std::array corners{
    "g = sigmoid(linear(norm(x), 1))\r\nx = g * x + (1 - g) * F(norm(x), inner_norm=l > 0)  # é\r\n",
    "\ty = x\n\tfor l in range(L):\n\t\tfor F in (attention, ffn):\n\t\t\tu = F(x); x = norm(x + u)\n\t\t\ty += u\n\tx "
    "-= "
    "detach(y)",
    "if 0 < l <= L - 1 and not l % 2: x *= tanh(learned(.5, d))\nelif l or False:\n  x /= max(1, 2e0 ** -l)\nelse:\n  "
    "x = "
    "(x +\n attention(x, qk_norm=True, v_norm=1, gain=log(d)) \\\n - ffn(-x))",
    "xs = [x] * 2\nf, g = shared(norm), shared(linear)\nfor l in range(L):\n  w = softmax(cat([g(f(s), 1) for s in "
    "xs]))\n"
    "  xs += [ffn(blend(w, xs), out_gain=0) if l in [0, 2] else xs[-1]]\nx = sum(xs[::-2]) / len(xs)",
    "a, b = split(sinkhorn(linear(x, 4) + learned([1, 0, 0, 1]), 3), 2)\nfor i, (v, c) in enumerate(zip([a, b], "
    "range(2))):\n"
    "  x = x + mean(v) ** 2 / exp(attention(norm(x, center=c, affine=False), v=x, gate=erf(vector([i]))))",
};

// clang-format off
constexpr auto pieces = std::to_array<std::string_view>({
    "x", "F", "l", "L", "d", "(", ")", "[", "]", ",", ":", ";", "=", "+", "-", "*", "/", "**", "//", "%", "<", "\n", "\r",
    "\t", " ", "    ", "#", "\\", "0", "1", "9", "1e308", ".", "if ", "else", " and ", "not ", " in ", " for s in xs",
    "norm(", "linear(", "ffn(", "learned(", "shared(", "cat(", "split(", "blend(", "range(", "zip(", "sum(", "gain=", "v=",
    "for l in range(L):\n ", "for F in attention, ffn:\n ", "\xE2", "\x80", std::string_view("\0", 1)});
// clang-format on

std::string mutated(Random& random) {
  const auto pick = [&](const auto& items) { return items[random.below(std::ssize(items))]; };
  const auto example = [&] { return std::string(random.below(3) == 0 ? pick(corners) : pick(presets()).program); };
  std::string text = example();
  for (Index edits = 1 + random.below(3); edits > 0; --edits) {
    const Index at = random.below(std::ssize(text) + 1);
    const Index length = random.below(6);
    switch (random.below(7)) {
      case 0: text.erase(at, length); break;
      case 1: text.insert(at, pick(pieces)); break;
      case 2: text.replace(at, length, pick(pieces)); break;
      case 3: text.insert(at, 1, static_cast<char>(random.below(256))); break;
      case 4: text += "\n" + example(); break;
      case 5: text.insert(at, text.substr(random.below(at + 1), 4 * length)); break;
      default:
        // Runs of one piece reach the limits.
        const std::string piece = random.below(2) == 0 ? std::string(pick(pieces)) : text.substr(at, length);
        for (Index count = Index{1} << random.below(13); count > 0; --count) text.insert(at, piece);
    }
  }
  return text;
}

}  // namespace

// `npm run fuzz` sets the count.
TEST_CASE("a mutated program is planned, or is refused at a place in its text", "[fuzz]") {
  const char* wanted = std::getenv("NORMLAB_FUZZ");
  const long count = wanted != nullptr ? std::strtol(wanted, nullptr, 10) : 1500;
  Random random(1, "programs");
  int accepted = 0;
  int overLimit = 0;
  for (long index = 0; index < count; ++index) {
    const std::string text = mutated(random);
    CAPTURE(index, text);
    try {
      const ModelConfig config = tinyConfig(text);
      const Architecture model(config);
      estimateStep(model, {1, 2});
      if (++accepted % 10 != 0) continue;
      Transformer<float> made(config);
      Stepper<float>(made, {1, 2}, {}).step(randomBatch(config, 1, 2), {});
      activationGrowth({.layers = 2, .placement = config.placement, .width = 6, .tokens = 1});
    } catch (const Error& error) {
      const auto lines = 1 + std::ranges::count_if(text, [](char c) { return c == '\n' || c == '\r'; });
      const auto [line, column] = error.position;
      REQUIRE((line >= 1 && line <= lines && column >= 1 && column <= std::ssize(text) + 1 && !error.problem.empty()));
      overLimit += error.code == Error::Code::limit ? 1 : 0;
    }
  }
  CHECK(accepted > count / 50);
  CHECK(overLimit > 0);
}

}  // namespace normlab::testing
