#pragma once

#include <vector>

#include "experiments/meter.h"
#include "model/agenda.h"

namespace normlab {

/// One number of a stream.
struct Entry {
  Index channel;
  /// Its row of the batch.
  Index token;
  double value;
};

/// The largest of all that sublayers have added to one number of the stream.
struct Writer {
  /// Name::noBlock where nothing that was added is larger than the number's start.
  std::int16_t block;
  bool isFfn;
  float value;
};

/// bindings/js/types/frozen-model.ts defines each field.
struct PretrainedProfile : StreamProfile {
  // For each boundary
  std::vector<Series> tokenStream;
  Series medianStream;
  Series firstStream;
  Series medianEntry;
  std::vector<std::vector<Entry>> largestChannels;
  std::vector<Writer> largestWriter;
  /// [block][head]
  std::vector<Series> firstTokenAttention;
};

/// What does a frozen model do with a batch? It writes its passes on the agenda, and has its answer when that has run.
class PretrainedProfiler {
 public:
  /// The same passes show `taps` to `observer`.
  PretrainedProfiler(Agenda<float>& agenda, Objective objective, const std::vector<Tap>& taps = {},
                     const Observer<float>& observer = {});
  PretrainedProfiler(const PretrainedProfiler&) = delete;
  PretrainedProfiler& operator=(const PretrainedProfiler&) = delete;

  [[nodiscard]] const PretrainedProfile& result() const { return result_; }

 private:
  void read(Probes::Probe probe, In<float> values);
  void readBoundary(In<float> x);
  void readWrite(In<float> values, int block, bool isFfn);

  Index tokens_;
  Probes probes_;
  PretrainedProfile result_;
  Meter<float> meter_;
  Tensor<float> magnitudes_;
  /// For each number of the stream.
  Buffer<Writer> writers_;
};

/// For a model that holds its weights.
PretrainedProfile profileFrozen(Transformer<float>& model, Batch batch, Objective objective);

struct NormGain {
  Name name;
  double mean, rms, min, max;
};

/// What each norm has learned to multiply its channels by.
std::vector<NormGain> normGains(Transformer<float>& model);

}  // namespace normlab
