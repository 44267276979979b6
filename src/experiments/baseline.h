#pragma once

#include <optional>
#include <vector>

#include "model/agenda.h"

namespace normlab {

/// A pass that is the baseline's up to some stage, and differs from there on.
template <class T>
struct Detour {
  int firstStage;
  /// Before that stage its graph is the baseline's.
  Transformer<T>& model;
  /// What is planned: the model's graph, or a copy that hands its parameters to other ops.
  const Graph& graph = model.graph();
  Request request{};
  Observer<T> observer{};
  /// Starts from x as it stood at this boundary, in place of the one before the first stage.
  std::optional<int> xFrom{};
};

/// One full pass, which keeps all that passes from stage to stage. So a detour computes only the stages that differ.
template <class T>
class Baseline {
 public:
  /// Writes the pass on the agenda, which must outlive it. It keeps the `wanted` values too.
  explicit Baseline(Agenda<T>& agenda, const std::vector<ValueId>& wanted = {});
  Baseline(const Baseline&) = delete;
  Baseline& operator=(const Baseline&) = delete;

  // These only add to the agenda.
  void take(Detour<T> detour);
  /// The mean over tokens of ‖the last pass's output − the baseline's‖ / ‖the baseline's‖. It uses that output up.
  void takeOutputChange(Transformer<T>& model, double& change);

  /// Known once the pass has run.
  [[nodiscard]] In<T> boundary(int index) const { return kept_[agenda_.model().graph().boundaries[index]]; }

 private:
  Agenda<T>& agenda_;
  /// By value, and empty for most.
  std::vector<Tensor<T>> kept_;
};

}  // namespace normlab
