#pragma once

#include "experiments/specimen.h"

namespace normlab {

struct WiringNumbers {
  /// A call of `learned` or of `blend`.
  WireId operation;
  /// Its values, or the mean of its weights over the tokens.
  Series numbers;
};

/// What has a wiring learned about how to mix its streams?
std::vector<WiringNumbers> learnedWiring(const Specimen& specimen);

}  // namespace normlab
