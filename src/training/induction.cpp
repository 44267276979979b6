#include "training/induction.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "kernels/error.h"

namespace normlab {

void Induction::drawSequence(Random& random, Batch& batch, Index row) const {
  std::array<std::int32_t, symbols> cycle{};
  std::iota(cycle.begin(), cycle.end(), 0);
  const Index period = shortestCycle + random.below(longestCycle - shortestCycle + 1);
  for (Index at = 0; at < period; ++at) std::swap(cycle[at], cycle[at + random.below(symbols - at)]);
  for (Index at = 0; at < batch.tokens; ++at) {
    batch.inputs[row * batch.tokens + at] = cycle[at % period];
    batch.targets[row * batch.tokens + at] = cycle[(at + 1) % period];
  }
}

void Induction::requireContext(Index context) const {
  if (context > longestCycle) return;
  const std::string got = std::to_string(context);
  refuse("context", "must be at least 11 for induction, so that every cycle repeats, got " + got, "at least 11", got);
}

std::vector<std::int32_t> Induction::opening() const {
  Batch batch;
  batch.reshape({1, longestCycle + 1});
  copyHeldOut(0, batch);
  batch.inputs.erase(std::find(batch.inputs.begin() + 1, batch.inputs.end(), batch.inputs.front()) + 1,
                     batch.inputs.end());
  return batch.inputs;
}

Index Induction::lookups(const Batch& batch, Index at) const {
  const auto here = batch.inputs.begin() + at;
  return std::find(here - at % batch.tokens, here, *here) != here ? 1 : 0;
}

}  // namespace normlab
