#pragma once

#include "experiments/specimen.h"

namespace normlab {

/// bindings/js/types/pictures.ts defines the fields here and below.
struct HeadMap {
  /// [query, key]
  Tensor<double> weights;
  double maxScore = undefined;
  double peak = undefined;
  double stripe = undefined;
};

struct Similarity {
  Tensor<double> cosines;
  double mean = undefined;
};

struct AttentionInside {
  /// Of each block's first attention.
  std::vector<std::vector<HeadMap>> heads;
  /// For each boundary.
  std::vector<Similarity> similarity;
};

/// What does each head look at in one sequence, and how alike do the tokens become?
AttentionInside insideAttention(const Specimen& specimen);

}  // namespace normlab
