#pragma once

#include <vector>

#include "experiments/baseline.h"
#include "kernels/row_statistics.h"

namespace normlab {

struct SkipEffect {
  /// The mean over tokens of ‖output without the block − output‖ / ‖output‖.
  double outputChange = undefined;
  /// Undefined for a batch without targets.
  double loss = undefined;
};

/// What does leaving out one block do? That is undefined where anything but x passes from block to block.
class BlockSkipper {
 public:
  /// Adds a part for each block to the agenda, and has its answer when that has run.
  explicit BlockSkipper(Agenda<float>& agenda);

  [[nodiscard]] const std::vector<SkipEffect>& result() const { return effects_; }

 private:
  Baseline<float> baseline_;
  std::vector<SkipEffect> effects_;
};

}  // namespace normlab
