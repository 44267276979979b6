#pragma once

#include "graph/plan.h"
#include "model/assembly.h"

namespace normlab {

/// The graph of the transformer that a config describes, from token ids to what the head reads.
struct Architecture {
  explicit Architecture(ModelConfig config);
  /// For a variation on a model, whose config has been validated and has `finalNorm` decided.
  Architecture(ModelConfig config, Circuit circuit);

  /// The token embedding, if the head is tied.
  [[nodiscard]] const Parameter& headWeight() const {
    return config.tiedHead ? graph.parameters.front() : graph.parameters.back();
  }

  /// For each boundary that any stream crosses, a tap of the gradients of all those streams, summed.
  [[nodiscard]] std::vector<Tap> allStreamsTaps() const;
  /// Whether x at every boundary is read later on.
  [[nodiscard]] bool readsX() const;
  /// Of the description itself.
  [[nodiscard]] double bytes() const {
    return graph.bytes() + circuit.bytes() + bytesHeld(layout.values) + bytesHeld(layout.nodeEnds);
  }

  /// With `finalNorm` decided.
  ModelConfig config;
  Circuit circuit;
  Graph graph;
  Layout layout;
};

/// The same model, but all that follows its loop runs on the variables as they stood at a boundary. It refuses where
/// that cannot be done.
inline Architecture throughLens(const Architecture& model, int boundary) {
  return {model.config, lowerThroughLens(model.config.placement, model.circuit, boundary)};
}

/// The config of a model that has this one's parameters, under a rewiring program.
ModelConfig rewired(ModelConfig config, std::string_view program);

}  // namespace normlab
