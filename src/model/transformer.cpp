#include "model/transformer.h"

#include <algorithm>
#include <string>

#include "kernels/random.h"

namespace normlab {
namespace {

void requireIds(const char* name, const std::vector<std::int32_t>& ids, const Batch& batch, int lowest, int count) {
  const auto isOutside = [=](std::int32_t id) { return id < lowest || id >= count; };
  if (std::ssize(ids) != batch.positions() || std::ranges::any_of(ids, isOutside))
    refuse(name, "must hold rows × tokens ids, each from 0 to " + std::to_string(count - 1));
}

template <class T>
Architecture admitted(ModelConfig config, const Job& purpose) {
  config.dtype = static_cast<Dtype>(sizeof(T));
  Architecture model(std::move(config));
  requireRoom(model, plainPlan(model, purpose), purpose);
  return model;
}

/// Scaled so that the gradient has a norm near 1.
template <class T>
double project(In<T> output, View<T> gradient, std::uint32_t seed) {
  Random(seed, "projection")
      .fillNormal(gradient.data, gradient.size(), 1 / std::sqrt(static_cast<double>(output.size())));
  return (output.flat().template cast<double>() * gradient.flat().template cast<double>()).sum();
}

}  // namespace

template <class T>
Transformer<T>::Transformer(const ModelConfig& config, const Job& purpose, InitialWeights initial)
    : model_(admitted<T>(config, purpose)), weights_(model_.graph) {
  if (initial == InitialWeights::random) weights_.drawMatrices(config.seed);
}

template <class T>
Transformer<T>::Transformer(Architecture model, Transformer& source)
    : model_(std::move(model)), weights_(model_.graph, source.weights_), workspace_(source.workspace_) {}

template <class T>
const Plan& Transformer<T>::forwardPlan() {
  if (forwardPlan_.empty()) forwardPlan_ = Plan(graph(), {});
  return forwardPlan_;
}

template <class T>
void Transformer<T>::requireRoom(const Plan& plan, const Job& job) {
  // Of what the model holds, only that counts which the job uses again.
  const bool trains = job.gradients == Gradients::ofTapsAndParameters;
  const Count weights = trains ? weights_.bytes() : Buffer<T>::bytesOf(weights_.layout().size);
  const auto arena =
      static_cast<Count>(std::min(static_cast<double>(runner().arenaBytes()), plan.arenaBytes(job.batch, sizeof(T))));
  const Count slice = std::min(workspace_->logitSlice.bytes(), logitSlice(job.batch, config()).bytes(sizeof(T)));
  normlab::requireRoom(model_, plan, job, weights + arena + (job.scoresTokens ? slice : 0));
}

template <class T>
void Transformer<T>::reserve(const Plan& plan, const Job& job) {
  requireRoom(plan, job);
  runner().start(graph(), plan, weights_, {job.batch});
  if (job.scoresTokens) logitRows(job.batch);
}

template <class T>
void Transformer<T>::validate(const Batch& batch) const {
  if (batch.rows < 1 || batch.tokens < 1 || batch.tokens > config().context)
    refuse("inputs", sentence({"must have rows of 1 to ", std::to_string(config().context), " tokens (the context)"}));
  requireIds("inputs", batch.inputs, batch, 0, config().vocab);
  if (!batch.types.empty()) requireIds("types", batch.types, batch, 0, std::max(1, config().tokenTypes));
}

template <class T>
void Transformer<T>::validateTargets(const Batch& batch) const {
  requireIds("targets", batch.targets, batch, Batch::noTarget, config().vocab);
}

template <class T>
void Transformer<T>::start(const Batch& batch, const Plan& plan) {
  validate(batch);
  const bool lacksGradients = plan.gradients == Gradients::ofTapsAndParameters && weights_.gradients().size() == 0;
  if (!runner().isLaidOut(plan, batch) &&
      (lacksGradients || plan.arenaBytes(batch, sizeof(T)) > static_cast<double>(runner().arenaBytes())))
    requireRoom(plan, {batch, plan.gradients, plan.gradients != Gradients::none && !batch.targets.empty()});
  runner().start(graph(), plan, weights_, {batch, &batch});
  gradients_ = plan.gradients;
}

template <class T>
In<T> Transformer<T>::forward(const Batch& batch, const Plan& plan, const Observer<T>& observer) {
  start(batch, plan);
  runner().forward(observer);
  return runner().output();
}

template <class T>
Head<T> Transformer<T>::head() {
  const Parameter& weight = model_.headWeight();
  return {{weights_.valuesOf(weight), weight.storage == Storage::packed},
          gradients_ == Gradients::ofTapsAndParameters ? weights_.gradientsOf(weight) : View<T>{},
          config().tiedHead,
          config().logitCap};
}

template <class T>
Tensor<T> Transformer<T>::logits(In<T> x) {
  Tensor<T> result(x.rows, config().vocab);
  head().logits(x, result);
  return result;
}

template <class T>
View<T> Transformer<T>::logitRows(BatchShape batch) {
  const Extent slice = logitSlice(batch, config());
  if (slice.bytes(sizeof(T)) > workspace_->logitSlice.bytes()) {
    workspace_->logitSlice = {};
    workspace_->logitSlice = Buffer<T>::zeros(slice.bytes(sizeof(T)) / Count{sizeof(T)});
  }
  return {workspace_->logitSlice.data(), static_cast<Index>(slice.rows), slice.cols, slice.stride};
}

template <class T>
void Transformer<T>::subtractLogits(BatchShape batch, View<T> from) {
  const View<T> slice = logitRows(batch);
  for (Index top = 0; top < from.rows; top += slice.rows) {
    const Index rows = std::min(slice.rows, from.rows - top);
    head().logits(runner().output().rowRange(top, rows), slice.rowRange(0, rows));
    for (Index row = 0; row < rows; ++row) from.rowArray(top + row) -= slice.rowArray(row);
  }
}

template <class T>
double Transformer<T>::crossEntropy(const Batch& batch, View<T> outputGradient, Scoring scoring) {
  validateTargets(batch);
  return head().crossEntropy(runner().output(), batch, logitRows(batch), outputGradient, scoring);
}

template <class T>
double Transformer<T>::differentiate(const Batch& batch, Objective objective) {
  const View<T> gradient = runner().outputGradient();
  return objective.projection ? project<T>(runner().output(), gradient, *objective.projection)
                              : crossEntropy(batch, gradient, objective.scoring);
}

template <class T>
double Transformer<T>::backward(const Batch& batch, const Observer<T>& observer, Objective objective) {
  const double value = differentiate(batch, objective);
  runner().backward(observer);
  return value;
}

template class Transformer<float>;
template class Transformer<double>;

}  // namespace normlab
