#include "experiments/profile.h"

#include <cmath>

#include "experiments/meter.h"
#include "training/optimiser.h"

namespace normlab {
namespace {

template <class T>
void measureWeightGradients(Transformer<T>& model, Profile& result) {
  for (int block = 0; block < model.config().layers; ++block) {
    double& whole = result.weightGradient.emplace_back(0);
    double& down = result.downGradient.emplace_back(undefined);
    for (const Parameter& parameter : model.graph().parametersOf(block + 1)) {
      const double norm = frobeniusNorm(model.weights().gradientsOf(parameter));
      whole = std::hypot(whole, norm);
      if (parameter.name.hasPart("down") && parameter.name.number == 0 && parameter.storage == Storage::matrix)
        down = norm;
    }
  }
}

/// Uses up the gradients, in whose place the updated weights are built, and the logits from before the update.
template <class T>
double firstUpdateSize(Transformer<T>& model, const Batch& batch, View<T> logits) {
  constexpr auto learningRate = static_cast<T>(1e-5);
  Weights<T>& weights = model.weights();
  // After bias correction, a fresh Adam's moments are g and g².
  auto g = weights.gradients().flat();
  g = weights.values().flat() - learningRate * g / (g.abs() + static_cast<T>(OptimiserOptions{}.eps));

  weights.swapValuesAndGradients();
  try {
    model.forward(batch);
    model.subtractLogits(batch, logits);
  } catch (...) {
    weights.swapValuesAndGradients();
    throw;
  }
  weights.swapValuesAndGradients();
  return frobeniusNorm(logits) / std::sqrt(static_cast<double>(logits.size()));
}

}  // namespace

Job profileJob(const ModelConfig& config, BatchShape batch, Objective objective) {
  return {.batch = batch,
          .gradients = config.frozen ? Gradients::ofTaps : Gradients::ofTapsAndParameters,
          .scoresTokens = !objective.projection,
          .logitCopies = config.frozen ? 0 : 1,
          .streamCopies = config.frozen ? 4 : 1};
}

Cost estimateProfile(const Architecture& model, const Job& job) {
  const int scalar = model.config.scalarBytes();
  Cost cost = estimate(model, Probes(model, job.gradients).plan, job);
  constexpr double passesOverEachStream = 20;
  cost.spend({.values = passesOverEachStream * static_cast<double>(job.batch.positions()) * model.config.width}, scalar,
             model.config.layers);
  if (model.config.frozen) {
    // Each token's length at each boundary, and a copy for the median.
    cost.bytes += static_cast<double>(job.batch.positions()) * (model.config.layers + 2) * sizeof(double);
  } else {
    cost.spend(model.graph, Plan(model.graph, {}), job.batch, scalar);
  }
  return cost;
}

template <class T>
Profile profile(Transformer<T>& model, const Batch& batch) {
  const Job job = profileJob(model.config(), batch);
  const Probes probes(model.architecture(), job.gradients);
  model.requireRoom(probes.plan, job);
  Profile result;
  Meter<T> meter(result, model.architecture(), batch);
  const Observer<T> observer = [&](int tap, In<T> values) { meter.read(probes.probes[tap], values); };
  const In<T> output = model.forward(batch, probes.plan, observer);
  result.outputMagnitude = magnitude<T>(output);
  const Tensor<T> logits = model.logits(output);
  result.loss = model.backward(batch, observer);
  meter.finish();
  measureWeightGradients(model, result);
  result.updateSize = firstUpdateSize<T>(model, batch, logits);
  return result;
}

template <class T>
Profile profileOnText(const ModelConfig& config, const Corpus& text, Index rows, std::uint32_t batchSeed) {
  text.requireLength(2);
  const BatchShape shape{rows, std::min<Index>(config.context, text.length() - 1)};
  Transformer<T> model(config, profileJob(config, shape));
  Batch batch;
  batch.reshape(shape);
  Random random(batchSeed, "profile");
  text.drawWindows(text.length(), random, batch);
  return profile(model, batch);
}

template Profile profile(Transformer<float>&, const Batch&);
template Profile profile(Transformer<double>&, const Batch&);
template Profile profileOnText<float>(const ModelConfig&, const Corpus&, Index, std::uint32_t);
template Profile profileOnText<double>(const ModelConfig&, const Corpus&, Index, std::uint32_t);

}  // namespace normlab
