#pragma once

#include <cstdint>
#include <vector>

#include "kernels/random.h"
#include "ops/batch.h"

namespace normlab {

/// Which data is held out. A study tunes on one part and tests on another, and any other run has just one.
struct Split {
  enum class Part : std::uint8_t { only, validation, test };

  Part part = Part::only;
  Index mostSequences = 64;
};

/// Where a run's sequences come from. The batches that it fills have their shape already.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] Split split() const { return split_; }
  void setSplit(Split split) { split_ = split; }

  /// Its ids are below this, though a model's vocabulary may be larger.
  [[nodiscard]] virtual int vocab() const = 0;
  /// Refuses a context that it cannot fill.
  virtual void requireContext(Index context) const = 0;
  virtual void drawTraining(Random& random, Batch& batch) const = 0;

  /// The sequences that no step sees are the same in every run.
  [[nodiscard]] virtual Index heldOutCount(Index context) const = 0;
  virtual void copyHeldOut(Index first, Batch& batch) const = 0;

  /// What a sample goes on from, unless it is given a prompt. Empty where the targets are not the next tokens.
  [[nodiscard]] virtual std::vector<std::int32_t> opening() const { return {}; }
  /// How many times a model must look back to find the target at this place of a batch. A guess counts towards
  /// accuracy unless that is 0.
  [[nodiscard]] virtual Index lookups(const Batch& /*batch*/, Index /*at*/) const { return 1; }

 private:
  Split split_;
};

}  // namespace normlab
