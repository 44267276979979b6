#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "graph/graph.h"

namespace normlab {

/// Asks to be shown a value, or the gradient of the loss with respect to it, as soon as that is complete.
struct Tap {
  static constexpr int none = -1;

  ValueId value;
  bool gradient = false;
  /// Shows the value at the end of this stage instead, where it stays until the next stage starts. Of a gradient, it
  /// shows the part that comes from the later stages, if any does.
  int afterStage = none;
  /// Shows the part of the gradient that comes back along this one of Graph::ports, if any does.
  int edge = none;
  /// For a gradient after a stage: values of the same shape, whose gradients are added to it.
  std::vector<ValueId> addends{};
};

enum class Gradients : std::uint8_t { none, ofTaps, ofTapsAndParameters };

/// What a run is for. Nothing else is computed, or kept.
struct Request {
  std::vector<Tap> taps{};
  Gradients gradients = Gradients::none;
  /// Keeps only what passes between stages, and computes each stage again when the backward pass gets there.
  bool recompute = false;
  /// The gradient gets as far as these values, and the ops that made them pass none of it back.
  std::vector<ValueId> stopped{};
  /// In a forward pass, the nodes of each range, from its first to before its second, only give zeros as their last
  /// result.
  std::vector<std::pair<int, int>> silenced{};
};

/// A tap for each boundary, in order.
std::vector<Tap> boundaryTaps(const Graph& graph);

struct Step {
  enum class Action : std::uint8_t {
    forward,
    backward,
    show,
    /// The first place becomes zero, a copy of the second, or the sum of the second and the third.
    zero,
    copy,
    add,
  };

  Action action;
  Write write = Write::replace;
  /// The node, or the tap.
  int subject = 0;
  /// Where its operands start in Plan::places.
  int firstPlace = 0;
};

/// Every step of a run, and the memory that each works in.
///
/// A place is 0 for nothing. The parameters follow, then their gradients, then the slots of the arena.
struct Plan {
  Plan() = default;
  Plan(const Graph& graph, const Request& request);

  std::vector<Step> steps;
  std::vector<int> places;
  std::vector<Shape> slots;
  /// The steps done by the end of each stage of the forward pass. The backward pass is the rest.
  std::vector<int> stageEnds;
  std::vector<int> tapPlaces;
  /// Gradients of parameters that must be zero when the backward pass starts.
  std::vector<int> placesToZero;
  /// Tells it from every other plan, so that a runner knows the one that it has laid out.
  std::uint64_t serial = 0;
  int firstSlot = 0;
  int output = 0;
  /// The caller writes it between the two passes.
  int outputGradient = 0;
  Gradients gradients = Gradients::none;

  [[nodiscard]] bool empty() const { return stageEnds.empty(); }
  [[nodiscard]] int startOf(int stage) const { return stage == 0 ? 0 : stageEnds[stage - 1]; }
  [[nodiscard]] double arenaBytes(BatchShape batch, int scalarBytes) const;
  /// Of the plan itself.
  [[nodiscard]] double bytes() const;
};

}  // namespace normlab
