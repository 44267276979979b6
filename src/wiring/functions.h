#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kernels/activations.h"

namespace normlab {

/// How a function's arguments are read, and which ops it becomes.
enum class Verb : std::uint8_t {
  input,
  norm,
  attention,
  ffn,
  linear,
  learned,
  vector,
  curve,
  detach,
  mean,
  softmax,
  cat,
  split,
  blend,
  sinkhorn,
  sum,
  product,
  quotient,
  power,
  scale,
  /// It is worked out while the model is built, and leaves no operation.
  building,
};

/// What a function is to those who analyse or draw a wiring, and need not know each one.
enum class FunctionClass : std::uint8_t {
  input,
  norm,
  sublayer,
  matrix,
  /// Learned or fixed numbers.
  numbers,
  /// Bends each number, or each token's numbers.
  curve,
  detach,
  /// Joins, divides or averages channels.
  channels,
  /// Adds values.
  sum,
  /// Multiplies a value.
  scale,
  building,
};

/// A function or an operator of the language. The lowering, the diagram and the export all read it from here.
struct Function {
  const char* name;
  Verb verb;
  FunctionClass kind;
  /// How to call it. An operator has none.
  std::string_view usage;
  std::string_view label;
  /// PyTorch's name for it. It is empty where the exported script defines the function, or Python does.
  std::string_view pytorch{};
  int fewestArguments = 1;
  int mostArguments = fewestArguments;
  std::array<std::string_view, 11> keywords{};
  Curve curve{};

  [[nodiscard]] constexpr bool hasMatrices() const {
    return kind == FunctionClass::sublayer || kind == FunctionClass::matrix;
  }
  [[nodiscard]] constexpr bool canBeShared() const { return hasMatrices() || kind == FunctionClass::norm; }
};

inline constexpr int anyNumber = 1 << 16;

constexpr Function elementWise(const char* name, Curve curve, std::string_view usage, std::string_view label,
                               std::string_view pytorch) {
  return {name, Verb::curve, FunctionClass::curve, usage, label, pytorch, 1, 1, {}, curve};
}

constexpr Function whileBuilding(const char* name, std::string_view usage, int fewest = 1, int most = 1) {
  return {name, Verb::building, FunctionClass::building, usage, name, {}, fewest, most};
}

// clang-format off
inline constexpr std::array functions = [] {
  using enum FunctionClass;
  return std::array{
    Function{"norm", Verb::norm, norm, "norm(v)", "Norm", {}, 1, 1, {"gain", "center", "affine"}},
    Function{"attention", Verb::attention, sublayer, "attention(h)", "Attention", {}, 1, 1,
             {"gain", "out_gain", "inner_norm", "qk_norm", "v_norm", "qk_gain", "sliding", "q", "k", "v", "gate"}},
    Function{"ffn", Verb::ffn, sublayer, "ffn(h)", "Feed-forward", {}, 1, 1, {"gain", "out_gain", "inner_norm"}},
    Function{"linear", Verb::linear, matrix, "linear(v) or linear(v, n)", "Linear", {}, 1, 2, {"gain"}},
    Function{"learned", Verb::learned, numbers, "learned(start), learned(start, n) or learned(list)", "Learned", {}, 1, 2},
    Function{"vector", Verb::vector, numbers, "vector(numbers)", "Fixed"},
    elementWise("tanh", Curve::tanh, "tanh(v)", "tanh", "torch.tanh"),
    elementWise("sigmoid", Curve::sigmoid, "sigmoid(v)", "Sigmoid", "torch.sigmoid"),
    elementWise("relu", Curve::relu, "relu(v)", "ReLU", "torch.relu"),
    elementWise("gelu", Curve::gelu, "gelu(v)", "GELU", "functional.gelu"),
    elementWise("silu", Curve::silu, "silu(v)", "SiLU", "functional.silu"),
    elementWise("sqrt", Curve::sqrt, "sqrt(v)", "Root", "torch.sqrt"),
    elementWise("log", Curve::log, "log(v)", "log", "torch.log"),
    elementWise("exp", Curve::exp, "exp(v)", "exp", "torch.exp"),
    elementWise("abs", Curve::abs, "abs(v)", "Absolute", "torch.abs"),
    elementWise("erf", Curve::erf, "erf(v)", "erf", "torch.erf"),
    Function{"detach", Verb::detach, detach, "detach(v)", "Detach", "torch.Tensor.detach"},
    Function{"mean", Verb::mean, channels, "mean(v)", "Mean"},
    Function{"softmax", Verb::softmax, curve, "softmax(v)", "Softmax"},
    Function{"sinkhorn", Verb::sinkhorn, curve, "sinkhorn(v, steps)", "Sinkhorn", {}, 2},
    Function{"cat", Verb::cat, channels, "cat(values)", "Join"},
    Function{"split", Verb::split, channels, "split(v, parts)", "Part", {}, 2},
    Function{"blend", Verb::blend, sum, "blend(w, values)", "Blend", {}, 2},
    Function{"sum", Verb::sum, sum, "sum(values)", "Sum"},
    whileBuilding("shared", "shared(norm), and likewise linear, attention and ffn"),
    whileBuilding("min", "min(a, b)", 1, anyNumber),
    whileBuilding("max", "max(a, b)", 1, anyNumber),
    whileBuilding("len", "len(list)"),
    whileBuilding("range", "range(stop) or range(start, stop, step)", 1, 3),
    whileBuilding("zip", "zip(list, list)", 1, anyNumber),
    whileBuilding("enumerate", "enumerate(list) or enumerate(list, start)", 1, 2),
    Function{"input", Verb::input, input, {}, "Input"},
    Function{"product", Verb::product, scale, {}, "Product"},
    Function{"quotient", Verb::quotient, scale, {}, "Quotient"},
    Function{"power", Verb::power, curve, {}, "Power"},
    Function{"scale", Verb::scale, scale, {}, "Scale"},
  };
}();
// clang-format on

/// Null if a program can call none of this name.
inline const Function* findFunction(std::string_view name) {
  for (const Function& function : functions)
    if (function.name == name && !function.usage.empty()) return &function;
  return nullptr;
}

inline const Function* functionFor(Verb verb) {
  for (const Function& function : functions)
    if (function.verb == verb) return &function;
  return nullptr;
}

}  // namespace normlab
