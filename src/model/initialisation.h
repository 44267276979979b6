#pragma once

#include <cmath>

#include "model/config.h"

namespace normlab {

/// GPT-2's factor for the matrices that write to the stream: there are two in each block.
inline double residualScale(int layers) { return 1 / std::sqrt(2.0 * layers); }

/// For the initialisations that draw all matrices alike. GPT-NeoX's is the "small init" of Nguyen and Salazar.
inline double commonStd(const ModelConfig& config) {
  return config.init == Init::neox ? std::sqrt(2.0 / (5.0 * config.width)) : config.initStd;
}

inline double matrixStd(const ModelConfig& config, Index inputs, Index outputs) {
  return config.init == Init::xavier ? std::sqrt(2.0 / static_cast<double>(inputs + outputs)) : commonStd(config);
}

/// `gain` is the wiring program's.
inline double blockMatrixStd(const ModelConfig& config, Index inputs, Index outputs, double gain, bool writesToStream) {
  if (writesToStream && config.init == Init::neox)
    return 2 / (config.layers * std::sqrt(config.width)) * config.initGain * gain;
  const double std = matrixStd(config, inputs, outputs) * config.initGain * gain;
  return writesToStream && config.init == Init::gpt2 ? std * residualScale(config.layers) : std;
}

/// Under xavier, the tables that are added together sum to unit variance.
inline double embeddingStd(const ModelConfig& config) {
  const int tables = 1 + (config.positions == Positions::learned ? 1 : 0) + (config.tokenTypes > 0 ? 1 : 0);
  return config.init == Init::xavier ? 1 / std::sqrt(tables) : commonStd(config);
}

}  // namespace normlab
