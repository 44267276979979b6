#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "graph/runner.h"
#include "model/estimate.h"
#include "model/head.h"

namespace normlab {

enum class InitialWeights : std::uint8_t { random, empty };

/// What a backward pass differentiates: the cross-entropy against the batch's targets, unless there is a projection.
struct Objective {
  /// The output's dot product with normal draws from this seed, for a model without a usable head. The plain sum of
  /// the output would not do: behind a LayerNorm its gradient is zero.
  std::optional<std::uint32_t> projection{};
  Scoring scoring{};
};

/// An architecture with its weights, and the memory to run it in.
template <class T>
class Transformer {
 public:
  /// Refuses, before it allocates, unless `purpose` will fit as well.
  explicit Transformer(const ModelConfig& config, const Job& purpose = {}, InitialWeights = InitialWeights::random);
  /// A variation on `source`, which shares its weights and its working memory.
  Transformer(Architecture model, Transformer& source);
  Transformer(const Transformer&) = delete;
  Transformer& operator=(const Transformer&) = delete;

  [[nodiscard]] const Architecture& architecture() const { return model_; }
  [[nodiscard]] const ModelConfig& config() const { return model_.config; }
  [[nodiscard]] const Graph& graph() const { return model_.graph; }
  [[nodiscard]] Weights<T>& weights() { return weights_; }
  [[nodiscard]] Runner<T>& runner() { return workspace_->runner; }
  /// For a pass that looks at nothing and keeps nothing.
  const Plan& forwardPlan();

  /// Throws a `limit` Error unless what the job needs, beyond what the model holds, would fit.
  void requireRoom(const Plan& plan, const Job& job);
  /// Allocates now what a pass would allocate.
  void reserve(const Plan& plan, const Job& job);

  void validateTargets(const Batch& batch) const;
  /// Readies the runner. The plan and the batch must outlive the pass.
  void start(const Batch& batch, const Plan& plan);
  /// Returns the output, after any final norm. It stays valid until the next pass, forward or backward.
  In<T> forward(const Batch& batch, const Plan& plan, const Observer<T>& observer = {});
  In<T> forward(const Batch& batch) { return forward(batch, forwardPlan()); }

  [[nodiscard]] Head<T> head();
  /// [rows of x, vocab]
  [[nodiscard]] Tensor<T> logits(In<T> x);
  /// Room for a slice of the batch's logits.
  View<T> logitRows(BatchShape batch);
  /// Takes the logits of the last forward pass from others, without holding all of them at once.
  void subtractLogits(BatchShape batch, View<T> from);
  /// The mean cross-entropy of the last forward pass.
  double loss(const Batch& batch, std::int32_t* guesses = nullptr) { return crossEntropy(batch, {}, {0, guesses}); }
  /// Follows a forward pass whose plan has gradients. Writes the output's, and returns the objective's value.
  double differentiate(const Batch& batch, Objective objective);
  /// The same, and then carries the gradient back.
  double backward(const Batch& batch, const Observer<T>& observer = {}, Objective objective = {});

 private:
  struct Workspace {
    Runner<T> runner;
    Buffer<T> logitSlice;
  };

  void validate(const Batch& batch) const;
  double crossEntropy(const Batch& batch, View<T> outputGradient, Scoring scoring);

  Architecture model_;
  Weights<T> weights_;
  std::shared_ptr<Workspace> workspace_ = std::make_shared<Workspace>();
  Plan forwardPlan_;
  Gradients gradients_ = Gradients::none;
};

}  // namespace normlab
