#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "training/source.h"
#include "training/stepper.h"

namespace normlab {

/// What the learning rate does after its warm-up. A trapezoid stays level, and then falls in a straight line to 0.
enum class Schedule : std::uint8_t { constant, cosine, trapezoid };

struct TrainingOptions {
  int steps = 400;
  Index batchSize = 8;
  /// Its learning rate is the peak.
  StepOptions step{.optimiser{.learningRate = 3e-3}};
  int warmup = 0;
  Schedule schedule = Schedule::constant;
  /// Draws the batches, so runs that share it see the same ones whatever their models.
  std::uint32_t seed = 0;
  /// Each step reports the accuracy on its own batch.
  bool tracksAccuracy = false;

  /// Steps count from 1.
  [[nodiscard]] double learningRateAt(int stepNumber) const;
};

struct TrainingPoint : StepResult {
  int step;
  double learningRate;
  double accuracy;
};

/// The guesses that count, and those that were right. Entry k of each is for the targets that take k + 1 lookups.
struct Tally {
  std::vector<double> counted;
  std::vector<double> right;

  [[nodiscard]] double accuracy() const;
  void clear() {
    counted.clear();
    right.clear();
  }
};

struct Evaluation {
  double loss;
  double accuracy;
  Tally tally;
  /// The loss on each of a few consecutive pieces of a study's test data, which shows how noisy that data is.
  std::vector<double> folds;
};

/// Where a run stands, beside its weights and its optimiser.
struct Progress {
  int steps = 0;
  Random batches;
};

/// A model that learns from a source.
template <class T>
class Training {
 public:
  Training(const ModelConfig& config, std::shared_ptr<const Source> source, const TrainingOptions& options);

  TrainingPoint step();
  /// On the held-out sequences. The accuracy is undefined unless asked for.
  Evaluation evaluate(bool withAccuracy = false);
  /// Always the same training sequences, to measure the model on.
  const Batch& fixedBatch();
  /// All the sequences that `evaluate` reads.
  const Batch& heldOut();
  /// The first held-out sequence, after which `guesses` are the model's for it.
  const Batch& example();
  /// Continues `prompt`, or else the source's opening. A temperature of 0 takes the likeliest token.
  std::vector<std::int32_t> sample(std::vector<std::int32_t> prompt, Index length, double temperature,
                                   std::uint32_t seed);

  [[nodiscard]] const std::vector<std::int32_t>& guesses() const { return guesses_; }
  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] Transformer<T>& model() { return model_; }
  [[nodiscard]] Stepper<T>& stepper() { return stepper_; }
  [[nodiscard]] Progress& progress() { return progress_; }

 private:
  std::int32_t* roomForGuesses();
  void tallyGuesses(Tally& tally) const;

  std::shared_ptr<const Source> source_;
  TrainingOptions options_;
  Transformer<T> model_;
  Stepper<T> stepper_;
  Progress progress_;
  Batch batch_;
  std::vector<std::int32_t> guesses_;
  /// Kept, so that a step allocates nothing.
  Tally stepTally_;
};

}  // namespace normlab
