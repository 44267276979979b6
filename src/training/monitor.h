#pragma once

#include <span>
#include <vector>

#include "graph/weights.h"
#include "model/probes.h"

namespace normlab {

/// Measures every layer during a training step, from the passes that the step makes anyway.
template <class T>
class Monitor {
 public:
  Monitor(const Architecture& model, const WeightLayout& layout);

  [[nodiscard]] const Plan& plan() const { return probes_.plan; }
  /// For each boundary: stream, streamGradient, tokenSimilarity. Then for each block: weightGradient,
  /// maxAttentionLogit, attentionEntropy, updateRatio. Last comes any allStreamsGradient. Each field's entries stand
  /// together.
  [[nodiscard]] const std::vector<double>& readings() const { return readings_; }

  /// Returns whether the tap was a boundary's gradient.
  bool read(int tap, In<T> values, Index tokens);
  void beforeUpdate(Weights<T>& weights);
  void afterUpdate(Weights<T>& weights);

 private:
  enum BoundaryField : std::uint8_t { stream, streamGradient, tokenSimilarity, boundaryFields };
  enum BlockField : std::uint8_t { weightGradient, maxAttentionLogit, attentionEntropy, updateRatio, blockFields };
  double& at(BoundaryField field, int boundary) { return readings_[field * (layers_ + 1) + boundary]; }
  double& at(BlockField field, int block) {
    return readings_[boundaryFields * (layers_ + 1) + field * layers_ + block];
  }

  const Graph& graph_;
  int layers_;
  Probes probes_;
  std::vector<AttentionTally> attention_;
  std::vector<double> readings_;
  /// From the first step on, nothing but the optimiser may change the weights.
  bool knowsWeights_ = false;
  Buffer<T> previousWeights_;
  Buffer<T> oneToken_;
};

}  // namespace normlab
