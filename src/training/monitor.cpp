#include "training/monitor.h"

#include "kernels/quick_statistics.h"

namespace normlab {

template <class T>
Monitor<T>::Monitor(const Architecture& model, const WeightLayout& layout)
    : graph_(model.graph),
      layers_(model.config.layers),
      probes_(model, Gradients::ofTapsAndParameters),
      attention_(layers_),
      readings_(boundaryFields * (layers_ + 1) + blockFields * layers_ + (model.readsX() ? 0 : layers_ + 1)),
      previousWeights_(layout.size),
      oneToken_(model.config.width) {}

template <class T>
bool Monitor<T>::read(int tap, In<T> values, Index tokens) {
  using Reading = Probes::Reading;
  const auto [reading, index] = probes_.probes[tap];
  if (reading == Reading::boundary) {
    const StreamSummary summary = quickStreamSummary<T>(values, tokens, oneToken_.data());
    at(stream, index) = summary.magnitude;
    at(tokenSimilarity, index) = summary.tokenSimilarity;
    if (index < layers_) attention_[index] = {};
  }
  if (reading == Reading::maxScore || reading == Reading::entropy) attention_[index].template read<T>(reading, values);
  if (reading == Reading::boundaryGradient) at(streamGradient, index) = quickNorm<T>(values);
  if (reading == Reading::allStreamsGradient) readings_.end()[index - layers_ - 1] = quickNorm<T>(values);
  return reading == Reading::boundaryGradient;
}

template <class T>
void Monitor<T>::beforeUpdate(Weights<T>& weights) {
  for (int block = 0; block < layers_; ++block) {
    double squares = 0;
    for (const Parameter& parameter : graph_.parametersOf(block + 1))
      squares += std::pow(quickNorm<T>(weights.gradientsOf(parameter)), 2);
    at(weightGradient, block) = std::sqrt(squares);
    at(maxAttentionLogit, block) = attention_[block].maxScore();
    at(attentionEntropy, block) = attention_[block].meanEntropy();
  }
  if (!std::exchange(knowsWeights_, true)) copy<T>(weights.values(), previousWeights_.view());
}

template <class T>
void Monitor<T>::afterUpdate(Weights<T>& weights) {
  for (int block = 0; block < layers_; ++block) {
    Change total{};
    for (const Parameter& parameter : graph_.parametersOf(block + 1)) {
      const View<T> now = weights.valuesOf(parameter);
      const Change change =
          quickChange(previousWeights_.data() + (now.data - weights.values().data), now.data, now.size());
      total = {total.squaresBefore + change.squaresBefore, total.squaresOfStep + change.squaresOfStep};
    }
    at(updateRatio, block) = std::sqrt(total.squaresOfStep / total.squaresBefore);
  }
}

template class Monitor<float>;
template class Monitor<double>;

}  // namespace normlab
