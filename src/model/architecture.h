#pragma once

#include "model/assembly.h"

namespace normlab {

/// The graph of the transformer that a config describes, from token ids to what the head reads.
struct Architecture {
  explicit Architecture(ModelConfig config);

  /// The token embedding, if the head is tied.
  [[nodiscard]] const Parameter& headWeight() const {
    return config.tiedHead ? graph.parameters.front() : graph.parameters.back();
  }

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

}  // namespace normlab
