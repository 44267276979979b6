#pragma once

#include <algorithm>
#include <vector>

#include "model/transformer.h"

namespace normlab {

/// An observer's copies count against the memory limit, wherever it keeps them.
inline void requireRoomForCopies(const Architecture& model, BatchShape batch, const std::vector<Tap>& taps) {
  double bytes = 0;
  for (const Tap& tap : taps)
    bytes += static_cast<double>(model.graph.shapes[tap.value].in(batch).bytes(model.config.scalarBytes()));
  if (!fitsInMemory(bytes)) refuseMemory(bytes, {"taps"});
}

/// Shows the taps on one batch, and returns the objective's value if the request has gradients.
template <class T>
std::optional<double> runRequest(Transformer<T>& model, const Batch& batch, const Request& request, Objective objective,
                                 const Observer<T>& observer) {
  const bool hasGradients = request.gradients != Gradients::none;
  const Plan plan(model.graph(), request);
  model.requireRoom(plan, {batch, request.gradients, hasGradients && !objective.projection});

  // Tapped attention maps can be far larger than anything else that the model will need.
  const Count arena = model.runner().arenaBytes();
  model.forward(batch, plan, observer);
  const auto value = hasGradients ? std::optional(model.backward(batch, observer, objective)) : std::nullopt;
  model.runner().resizeArena(arena);
  return value;
}

/// For an observer that keeps a copy of each tap.
template <class T>
std::optional<double> trace(Transformer<T>& model, const Batch& batch, const std::vector<Tap>& taps,
                            Objective objective, const Observer<T>& observer) {
  requireRoomForCopies(model.architecture(), batch, taps);
  const Gradients gradients = std::ranges::any_of(taps, &Tap::gradient) ? Gradients::ofTaps : Gradients::none;
  return runRequest(model, batch, {taps, gradients, model.config().frozen}, objective, observer);
}

}  // namespace normlab
