#pragma once

#include <cstdint>
#include <vector>

#include "experiments/statistics.h"
#include "model/agenda.h"

namespace normlab {

/// The likeliest tokens of each position in turn, the likeliest first.
struct Predictions {
  std::vector<std::int32_t> ids;
  Series probabilities;
};

/// Which tokens does the model expect? It follows a forward pass on the agenda, and holds one slice of logits at a
/// time. The loss is undefined for a batch without targets.
template <class T>
void takePredictions(Agenda<T>& agenda, Transformer<T>& model, Index top, Predictions& predictions, double& loss);

}  // namespace normlab
