#pragma once

#include <cstdint>

#include "experiments/statistics.h"
#include "model/transformer.h"
#include "training/corpus.h"

namespace normlab {

/// bindings/js/types/model.ts defines each field.
struct StreamProfile {
  double loss = undefined;
  // For each boundary
  Series stream;
  Series meanSquare;
  Series streamVariance;
  Series predictedVariance;
  Series streamGradient;
  /// Empty if x is read at every boundary.
  Series allStreamsGradient;
  Series tokenSimilarity;
  // For each block
  Series turn;
  Series attentionUpdate;
  Series ffnUpdate;
  Series maxAttentionLogit;
  Series attentionEntropy;

  double branchVariance = 0;
  double outputMagnitude = undefined;
};

struct Profile : StreamProfile {
  Series weightGradient;
  Series downGradient;
  double updateSize = undefined;
};

/// What do the activations and gradients look like, layer by layer? Leaves the weights unchanged.
template <class T>
Profile profile(Transformer<T>& model, const Batch& batch);

/// The profile of a new model on `rows` windows of a text, drawn from `batchSeed`.
template <class T>
Profile profileOnText(const ModelConfig& config, const Corpus& text, Index rows, std::uint32_t batchSeed);

Job profileJob(const ModelConfig& config, BatchShape batch, Objective objective = {});
Cost estimateProfile(const Architecture& model, const Job& job);

}  // namespace normlab
