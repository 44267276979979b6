#pragma once

#include "training/task.h"

namespace normlab {

/// A sequence is a random cycle of distinct symbols, repeated. To go on with it, a model must find where the current
/// symbol stood before and copy what followed, which takes two layers of attention.
class Induction : public Task {
 public:
  static constexpr int symbols = 16;
  static constexpr int shortestCycle = 4;
  static constexpr int longestCycle = 10;

  [[nodiscard]] int vocab() const override { return symbols; }
  void requireContext(Index context) const override;
  /// One cycle, and its first symbol again.
  [[nodiscard]] std::vector<std::int32_t> opening() const override;
  /// Only a symbol that has appeared before has a successor that can be known.
  [[nodiscard]] Index lookups(const Batch& batch, Index at) const override;

 private:
  void drawSequence(Random& random, Batch& batch, Index row) const override;
};

}  // namespace normlab
