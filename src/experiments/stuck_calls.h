#pragma once

#include "model/architecture.h"

namespace normlab {

struct StuckCall {
  Operation call;
  /// Its result leads to the head, and still no gradient comes back.
  bool isConnected;
};

/// Which calls can training never change? A sublayer counts as stuck if its matrices are, whatever its biases do.
std::vector<StuckCall> stuckCalls(const ModelConfig& config);

}  // namespace normlab
