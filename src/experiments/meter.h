#pragma once

#include <vector>

#include "experiments/profile.h"
#include "model/probes.h"

namespace normlab {

/// Turns what the taps show into a StreamProfile.
template <class T>
class Meter {
 public:
  Meter(StreamProfile& result, const Architecture& model, BatchShape batch)
      : result_(result),
        tokens_(batch.tokens),
        previous_(static_cast<Index>(batch.positions()), model.config.width),
        blocks_(model.config.layers) {
    const ModelConfig& config = model.config;
    result.streamGradient.resize(config.layers + 1);
    if (!model.readsX()) result.allStreamsGradient.resize(config.layers + 1);
    for (Series* series : {&result.attentionUpdate, &result.ffnUpdate}) series->assign(config.layers, undefined);
  }

  void read(Probes::Probe probe, In<T> values) {
    const int index = probe.index;
    switch (probe.reading) {
      using enum Probes::Reading;
      case boundary: return readBoundary(index, values);
      case boundaryGradient: result_.streamGradient[index] = frobeniusNorm(values); return;
      case allStreamsGradient: result_.allStreamsGradient[index] = frobeniusNorm(values); return;
      case attentionUpdate: return readUpdate(result_.attentionUpdate, index, values);
      case ffnUpdate: return readUpdate(result_.ffnUpdate, index, values);
      case maxScore:
      case entropy: return blocks_[index].attention.template read<T>(probe.reading, values);
      case firstShare: return;
    }
  }

  void finish() {
    const auto updates = static_cast<double>(variances_.size());
    for (const double variance : variances_) result_.branchVariance += variance / updates;
    if (variances_.empty()) result_.branchVariance = undefined;
    result_.predictedVariance.push_back(result_.streamVariance.front());
    double updatesSoFar = 0;
    for (const Block& block : blocks_) {
      updatesSoFar += block.updates;
      result_.predictedVariance.push_back(result_.streamVariance.front() + updatesSoFar * result_.branchVariance);
      result_.maxAttentionLogit.push_back(block.attention.maxScore());
      result_.attentionEntropy.push_back(block.attention.meanEntropy());
    }
  }

 private:
  struct Block {
    int updates = 0;
    AttentionTally attention;
  };

  void readBoundary(int index, In<T> x) {
    const Summary summary = summarize<T>(x);
    const double variance = summary.std * summary.std;
    result_.stream.push_back(summary.magnitude);
    result_.meanSquare.push_back(variance + summary.mean * summary.mean);
    result_.streamVariance.push_back(variance);
    result_.tokenSimilarity.push_back(tokenSimilarity<T>(x, tokens_));
    if (index > 0) result_.turn.push_back(meanAngle<T>(previous_, x));
    copy<T>(x, previous_);
  }

  void readUpdate(Series& magnitudes, int block, In<T> update) {
    const Summary summary = summarize<T>(update);
    magnitudes[block] = summary.magnitude;
    variances_.push_back(summary.std * summary.std);
    ++blocks_[block].updates;
  }

  StreamProfile& result_;
  Index tokens_;
  Tensor<T> previous_;
  std::vector<Block> blocks_;
  Series variances_;
};

}  // namespace normlab
