#include "training/training.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace normlab {
namespace {

constexpr Index mostFolds = 8;

ModelConfig fittingSource(const ModelConfig& config, const Source& source) {
  source.requireContext(config.context);
  return config;
}

template <class T>
std::int32_t drawToken(In<T> logits, double temperature, Random& random) {
  Index likeliest = 0;
  const double highest = logits.flat().maxCoeff(&likeliest);
  if (temperature == 0) return static_cast<std::int32_t>(likeliest);
  const auto weightOf = [&](Index token) { return std::exp((logits.data[token] - highest) / temperature); };
  double total = 0;
  for (Index token = 0; token < logits.cols; ++token) total += weightOf(token);
  double remaining = random.uniform() * total;
  for (Index token = 0; token < logits.cols; ++token) {
    remaining -= weightOf(token);
    if (remaining < 0) return static_cast<std::int32_t>(token);
  }
  return static_cast<std::int32_t>(likeliest);
}

}  // namespace

double TrainingOptions::learningRateAt(int stepNumber) const {
  const double peak = step.optimiser.learningRate;
  const double risen = stepNumber <= warmup ? static_cast<double>(stepNumber) / warmup : 1;
  constexpr double fallingShare = 0.3;
  if (schedule == Schedule::trapezoid) return peak * std::min(risen, (steps - stepNumber) / (fallingShare * steps));
  if (schedule == Schedule::constant || stepNumber <= warmup) return peak * risen;
  return peak * (1 + std::cos(std::numbers::pi * (stepNumber - warmup) / (steps - warmup))) / 2;
}

double Tally::accuracy() const {
  return std::reduce(right.begin(), right.end()) / std::reduce(counted.begin(), counted.end());
}

template <class T>
Training<T>::Training(const ModelConfig& config, std::shared_ptr<const Source> source, const TrainingOptions& options)
    : source_(std::move(source)),
      options_(options),
      model_(fittingSource(config, *source_), stepJob({options.batchSize, config.context}, options.step)),
      stepper_(model_, {options.batchSize, config.context}, options.step),
      progress_{.batches{options.seed, "batches"}} {}

template <class T>
std::int32_t* Training<T>::roomForGuesses() {
  guesses_.resize(batch_.inputs.size());
  return guesses_.data();
}

template <class T>
void Training<T>::tallyGuesses(Tally& tally) const {
  for (Index at = 0; at < batch_.positions(); ++at) {
    const Index lookups = source_->lookups(batch_, at);
    if (lookups == 0) continue;
    if (lookups > std::ssize(tally.counted)) {
      tally.counted.resize(lookups);
      tally.right.resize(lookups);
    }
    ++tally.counted[lookups - 1];
    tally.right[lookups - 1] += guesses_[at] == batch_.targets[at] ? 1 : 0;
  }
}

template <class T>
TrainingPoint Training<T>::step() {
  batch_.reshape({options_.batchSize, model_.config().context});
  source_->drawTraining(progress_.batches, batch_);
  StepOptions step = options_.step;
  step.optimiser.learningRate = options_.learningRateAt(progress_.steps + 1);
  const StepResult result = stepper_.step(batch_, step, options_.tracksAccuracy ? roomForGuesses() : nullptr);
  stepTally_.clear();
  if (options_.tracksAccuracy) tallyGuesses(stepTally_);
  return {result, ++progress_.steps, step.optimiser.learningRate, stepTally_.accuracy()};
}

template <class T>
Evaluation Training<T>::evaluate(bool withAccuracy) {
  const Index tokens = model_.config().context;
  const Index sequences = source_->heldOutCount(tokens);
  double total = 0;
  Tally tally;
  std::vector<double> folds(source_->split().part == Split::Part::test ? std::min(mostFolds, sequences) : 1);
  for (Index fold = 0; fold < std::ssize(folds); ++fold) {
    const Index start = sequences * fold / std::ssize(folds);
    const Index end = sequences * (fold + 1) / std::ssize(folds);
    double sum = 0;
    for (Index first = start; first < end; first += options_.batchSize) {
      batch_.reshape({std::min(options_.batchSize, end - first), tokens});
      source_->copyHeldOut(first, batch_);
      model_.forward(batch_);
      sum += model_.loss(batch_, withAccuracy ? roomForGuesses() : nullptr) * static_cast<double>(batch_.rows);
      if (withAccuracy) tallyGuesses(tally);
    }
    total += sum;
    folds[fold] = sum / static_cast<double>(end - start);
  }
  // A model that has overflowed makes no guesses.
  if (std::isnan(total)) std::ranges::fill(tally.right, total);
  return {total / static_cast<double>(sequences), tally.accuracy(), tally, folds};
}

template <class T>
const Batch& Training<T>::fixedBatch() {
  batch_.reshape({options_.batchSize, model_.config().context});
  Random random(options_.seed, "profile");
  source_->drawTraining(random, batch_);
  return batch_;
}

template <class T>
const Batch& Training<T>::heldOut() {
  const Index tokens = model_.config().context;
  batch_.reshape({source_->heldOutCount(tokens), tokens});
  source_->copyHeldOut(0, batch_);
  return batch_;
}

template <class T>
const Batch& Training<T>::example() {
  batch_.reshape({1, model_.config().context});
  source_->copyHeldOut(0, batch_);
  model_.forward(batch_);
  model_.loss(batch_, roomForGuesses());
  return batch_;
}

template <class T>
std::vector<std::int32_t> Training<T>::sample(std::vector<std::int32_t> prompt, Index length, double temperature,
                                              std::uint32_t seed) {
  if (prompt.empty()) prompt = source_->opening();
  const Index start = std::ssize(prompt);
  Random random(seed, "sample");
  for (Index drawn = 0; drawn < length; ++drawn) {
    batch_.reshape({1, std::min<Index>(model_.config().context, std::ssize(prompt))});
    std::copy(prompt.end() - batch_.tokens, prompt.end(), batch_.inputs.begin());
    const In<T> output = model_.forward(batch_);
    const Tensor<T> logits = model_.logits(output.rowRange(output.rows - 1, 1));
    const In<T> choices = logits.block(0, 0, 1, source_->vocab());
    // A model that has overflowed has no next character.
    if (!choices.flat().allFinite()) break;
    prompt.push_back(drawToken<T>(choices, temperature, random));
  }
  return {prompt.begin() + start, prompt.end()};
}

template class Training<float>;
template class Training<double>;

}  // namespace normlab
