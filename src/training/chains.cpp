#include "training/chains.h"

#include <array>
#include <numeric>

#include "kernels/error.h"

namespace normlab {

void Chains::requireContext(Index context) const {
  if (context > chains_) return;
  const std::string got = std::to_string(context);
  const std::string expected = "at least " + std::to_string(chains_ + 1);
  refuse("context", sentence({"must be ", expected, ", to leave room after the chains' roots, got ", got}), expected,
         got);
}

void Chains::drawSequence(Random& random, Batch& batch, Index row) const {
  std::array<std::int32_t, values> rootValue{};
  std::iota(rootValue.begin(), rootValue.end(), length_);
  for (Index chain = 0; chain < chains_; ++chain)
    std::swap(rootValue[chain], rootValue[chain + random.below(values - chain)]);
  std::array<std::int32_t, values> lastMember{};
  for (Index at = 0; at < batch.tokens; ++at) {
    const bool isRoot = at < chains_;
    const Index chain = isRoot ? at : random.below(chains_);
    batch.inputs[row * batch.tokens + at] = isRoot ? rootValue[chain] : lastMember[chain];
    batch.targets[row * batch.tokens + at] = rootValue[chain];
    lastMember[chain] = static_cast<std::int32_t>(at);
  }
}

Index Chains::lookups(const Batch& batch, Index at) const {
  const std::int32_t* sequence = &batch.inputs[at - at % batch.tokens];
  Index links = 0;
  for (std::int32_t token = batch.inputs[at]; token < length_; token = sequence[token]) ++links;
  return links;
}

}  // namespace normlab
