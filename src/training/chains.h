#pragma once

#include "training/task.h"

namespace normlab {

/// The first positions are roots, and hold distinct values. Each later one joins a root's chain at random, and its
/// token is the position of that chain's last member. The target is always the root's value, so a position that is k
/// links from its root takes k lookups, and more layers can follow more links.
///
/// The ids below `length` are positions, and the values come after them.
class Chains : public Task {
 public:
  static constexpr int values = 8;

  /// There may be up to `values` chains.
  Chains(int length, int chains) : length_(length), chains_(chains) {}

  [[nodiscard]] int vocab() const override { return length_ + values; }
  void requireContext(Index context) const override;
  /// A root's target is its own token, so it does not count.
  [[nodiscard]] Index lookups(const Batch& batch, Index at) const override;

 private:
  void drawSequence(Random& random, Batch& batch, Index row) const override;

  int length_;
  int chains_;
};

}  // namespace normlab
