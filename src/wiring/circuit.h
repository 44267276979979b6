#pragma once

#include <optional>
#include <vector>

#include "graph/name.h"
#include "kernels/view.h"
#include "wiring/functions.h"
#include "wiring/presets.h"

namespace normlab {

/// The index of the operation whose result a wire carries.
using WireId = int;
inline constexpr WireId noWire = -1;

/// [tokens, width] or [width].
struct WireShape {
  bool perToken = true;
  Index width = 1;

  bool operator==(const WireShape&) const = default;
};

/// The keywords of a call that take constants, but for `gain`.
struct Keywords {
  double qkGain = 1;
  double outGain = 1;
  std::optional<bool> qkNorm{};
  std::optional<bool> center{};
  bool vNorm = false;
  bool innerNorm = false;
  /// Attention keeps to the model's window, if there is one.
  bool sliding = true;
  bool affine = true;

  bool operator==(const Keywords&) const = default;
};

/// The keywords of attention that take values.
inline constexpr std::array<std::string_view, 4> attentionInputs{"q", "k", "v", "gate"};

/// One call or operator of a program, in one block, with its constants worked out.
struct Operation {
  const Function* function;
  /// Of a blend, the weights come first. Of attention, h comes first.
  std::vector<WireId> inputs{};
  WireShape shape{};
  Position position{};
  /// scale: factor · input + offset.  sum: first + factor · second.  power: the exponent.  sinkhorn: the steps.
  /// learned and vector: the first of `numbers`.  Otherwise the keyword `gain`.
  double factor = 1;
  /// Of a split, the first channel of its part.
  double offset = -0.0;
  /// learned and vector: a number for each channel, or one for all.
  std::vector<double> numbers{};
  /// learned: it was given a width, which at d = 1 is all that tells a scale for each channel from a single one.
  bool isSized = false;
  Keywords keywords{};
  /// For each of `attentionInputs`, its place in `inputs`, or 0 if it is not given.
  std::array<std::uint8_t, attentionInputs.size()> given{};
  /// Of a shared function's call: the call that made the parameters, which may be this one.
  WireId firstCall = noWire;
  /// In a rewiring: `owner` names parameters that the model has already.
  bool isBorrowed = false;
  /// Of its taps.
  Name name{};
  /// Of its parameters, which is `name` unless they are shared.
  Name owner{};
  /// Within a block, parameters are listed by this first.
  int rank = 0;

  [[nodiscard]] Verb verb() const { return function->verb; }
  [[nodiscard]] FunctionClass kind() const { return function->kind; }
  [[nodiscard]] bool isSublayer() const { return kind() == FunctionClass::sublayer; }
  /// It is of a function that has parameters, which a norm with affine=False lacks all the same.
  [[nodiscard]] bool isPart() const { return function->canBeShared() || verb() == Verb::learned; }
  [[nodiscard]] bool hasParameters() const { return isPart() && keywords.affine; }
  /// It has parameters of its own, one input at most, and no keyword but `gain`.
  [[nodiscard]] bool isPlain() const { return keywords == Keywords{} && inputs.size() <= 1 && firstCall == noWire; }
};

/// A program with its loops unrolled. Like a graph it comes in stages, with block l as stage l + 1.
struct Circuit {
  /// The first is the input.
  std::vector<Operation> operations;
  std::vector<int> stageEnds;
  std::vector<WireId> boundaries;
  WireId output = noWire;
  /// The default of `finalNorm`.
  bool wantsFinalNorm = false;

  [[nodiscard]] const Operation& operator[](WireId wire) const { return operations[wire]; }
  [[nodiscard]] int size() const { return static_cast<int>(operations.size()); }
  [[nodiscard]] int layers() const { return static_cast<int>(boundaries.size()) - 1; }
  [[nodiscard]] WireId startOf(int stage) const { return stage == 0 ? 0 : stageEnds[stage - 1]; }
  /// Whether it is [tokens, d].
  [[nodiscard]] bool isStream(WireId wire) const { return operations[wire].shape == operations.front().shape; }

  /// For each call of a sublayer, what becomes of its result within its stage, just before it meets another stream.
  [[nodiscard]] std::vector<WireId> updates() const;
  /// For each wire, the last operation that reads it: noWire if none does, and `size()` for the output.
  [[nodiscard]] std::vector<WireId> lastReaders() const;
  /// For each boundary, the streams that are made before it and read after it.
  [[nodiscard]] std::vector<std::vector<WireId>> liveStreams() const;
  /// Of the description itself.
  [[nodiscard]] double bytes() const;
};

enum class Sublayers : std::uint8_t {
  attentionAndFfn,
  /// The textbook's stack, where `for F` runs once. That call is a Verb::attention.
  one,
};

Circuit lower(const Placement& placement, int layers, Index width, Sublayers sublayers = Sublayers::attentionAndFfn);

/// The circuit `whole` of this placement, but its last stage runs on the variables as they stood at a boundary. It
/// refuses where that stage cannot run, or makes a call with parameters that it does not make in `whole`.
Circuit lowerThroughLens(const Placement& placement, const Circuit& whole, int boundary);

}  // namespace normlab
