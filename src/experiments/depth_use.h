#pragma once

#include <vector>

#include "experiments/baseline.h"
#include "experiments/predictions.h"

namespace normlab {

/// bindings/js/types/depth.ts defines each field. For a batch without targets, the change in the output stands in for
/// the loss.
struct DepthUse {
  double loss = 0;
  // For each boundary
  std::vector<Series> angles;
  Series lens;
  std::vector<Predictions> guesses;
  // For each block, though the last has none to be swapped with
  Series silenced;
  Series swapped;
  std::vector<Series> effect;
};

/// What is not asked stays undefined.
struct DepthQuestions {
  bool lens = true;
  bool silenced = true;
  bool swapped = true;
};

/// How much does each block matter? Every question is a detour from one baseline, so all cost about L passes.
template <class T>
class DepthProber {
 public:
  /// Adds a part for each question to the agenda, and has its answer when that has run.
  explicit DepthProber(Agenda<T>& agenda, DepthQuestions asked = {});

  [[nodiscard]] const DepthUse& result() const { return result_; }

 private:
  void measureAngles();
  void lookThroughLens(int boundary);
  void silence(int block);
  void swapWithNext(int block);
  /// Takes the loss of the last pass, and any guesses that are wanted.
  void score(Transformer<T>& model, double& loss, Predictions* guesses = nullptr);
  /// From x after a block of a pass in which an earlier one is silent.
  [[nodiscard]] double effectOn(int block, In<T> x) const;

  Agenda<T>& agenda_;
  int layers_;
  Baseline<T> baseline_;
  /// x at the last boundary that such a pass has reached.
  Tensor<T> previous_;
  DepthUse result_;
};

}  // namespace normlab
