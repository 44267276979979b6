#pragma once

#include <array>

#include "training/source.h"

namespace normlab {

/// A source that makes up its sequences, so that every batch is fresh.
class Task : public Source {
 public:
  void drawTraining(Random& random, Batch& batch) const final {
    for (Index row = 0; row < batch.rows; ++row) drawSequence(random, batch, row);
  }
  [[nodiscard]] Index heldOutCount(Index /*context*/) const final { return split().mostSequences; }
  void copyHeldOut(Index first, Batch& batch) const final {
    constexpr std::array streams{"held out", "validation", "test"};
    for (Index row = 0; row < batch.rows; ++row) {
      Random random(first + row, streams[static_cast<int>(split().part)]);
      drawSequence(random, batch, row);
    }
  }

 private:
  virtual void drawSequence(Random& random, Batch& batch, Index row) const = 0;
};

}  // namespace normlab
