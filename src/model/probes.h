#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "graph/plan.h"
#include "kernels/row_statistics.h"
#include "model/architecture.h"

namespace normlab {

/// The taps from which profiles and monitors are read, and what each is for.
struct Probes {
  enum class Reading : std::uint8_t {
    boundary,
    boundaryGradient,
    /// Only for a model that does not read x at every boundary.
    allStreamsGradient,
    attentionUpdate,
    ffnUpdate,
    maxScore,
    entropy,
    firstShare
  };
  struct Probe {
    Reading reading;
    /// The boundary, or the block.
    int index;
  };

  Probes() = default;
  /// The plan shows `others` after the taps of the probes.
  Probes(const Architecture& model, Gradients gradients, const std::vector<Tap>& others = {});

  /// For the first taps of the plan.
  std::vector<Probe> probes;
  Plan plan;
};

/// Sums up the `maxScore` and `entropy` taps of one block, over sequences, heads and calls of attention.
class AttentionTally {
 public:
  template <class T>
  void read(Probes::Reading reading, In<T> values) {
    for (const double value : values.flat()) {
      if (reading == Probes::Reading::entropy) {
        entropy_ += value;
      } else if (count_++ == 0 || std::isnan(value) || value > highest_) {
        highest_ = value;
      }
    }
  }

  [[nodiscard]] double maxScore() const { return highest_; }
  [[nodiscard]] double meanEntropy() const { return count_ > 0 ? entropy_ / count_ : undefined; }

 private:
  double highest_ = undefined;
  double entropy_ = 0;
  int count_ = 0;
};

}  // namespace normlab
