#include "experiments/pretrained.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace normlab {
namespace {

/// Reorders the values.
template <class T>
double medianOf(std::span<T> values) {
  if (std::ranges::any_of(values, [](T value) { return std::isnan(value); })) return undefined;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return (double{*middle} + *std::max_element(values.begin(), middle)) / 2;
}

/// The entry of largest magnitude in each of the three channels where that is largest.
std::vector<Entry> largestChannels(In<float> x) {
  std::vector<Entry> peaks;
  peaks.reserve(x.cols);
  for (Index channel = 0; channel < x.cols; ++channel) peaks.push_back({channel, 0, 0});
  for (Index token = 0; token < x.rows; ++token)
    for (Entry& peak : peaks)
      if (const double value = x.row(token)[peak.channel]; std::abs(value) > std::abs(peak.value))
        peak = {peak.channel, token, value};
  const auto last = peaks.begin() + std::min<Index>(3, x.cols);
  std::ranges::partial_sort(peaks, last, std::greater{}, [](const Entry& peak) { return std::abs(peak.value); });
  return {peaks.begin(), last};
}

Probes admittedProbes(const Agenda<float>& agenda, Objective objective, const std::vector<Tap>& taps) {
  const Job job = profileJob(agenda.model().config(), agenda.batch(), objective);
  Probes probes(agenda.model().architecture(), job.gradients, taps);
  agenda.model().requireRoom(probes.plan, job);
  return probes;
}

}  // namespace

PretrainedProfiler::PretrainedProfiler(Agenda<float>& agenda, Objective objective, const std::vector<Tap>& taps,
                                       const Observer<float>& observer)
    : tokens_(agenda.batch().tokens),
      probes_(admittedProbes(agenda, objective, taps)),
      meter_(result_, agenda.model().architecture(), agenda.batch()),
      magnitudes_(static_cast<Index>(agenda.batch().positions()), agenda.model().config().width),
      writers_(magnitudes_.size()) {
  result_.firstTokenAttention.resize(agenda.model().config().layers);
  const Observer<float> show = [this, observer](int tap, View<float> values) {
    const auto own = static_cast<int>(probes_.probes.size());
    tap < own ? read(probes_.probes[tap], values) : observer(tap - own, values);
  };
  agenda.forward(agenda.model(), probes_.plan, show);
  agenda.then([this, &agenda] { result_.outputMagnitude = magnitude<float>(agenda.model().runner().output()); });
  agenda.backward(probes_.plan, show, objective, result_.loss);
  agenda.then([this, objective] {
    meter_.finish();
    // A single token has no next one to predict.
    if (!objective.projection && tokens_ == 1) std::ranges::fill(result_.streamGradient, undefined);
  });
}

void PretrainedProfiler::read(Probes::Probe probe, In<float> values) {
  meter_.read(probe, values);
  using enum Probes::Reading;
  if (probe.reading == boundary && probe.index == 0) readWrite(values, Name::noBlock, false);
  if (probe.reading == boundary) readBoundary(values);
  if (probe.reading == attentionUpdate || probe.reading == ffnUpdate)
    readWrite(values, probe.index, probe.reading == ffnUpdate);
  if (probe.reading != firstShare) return;
  Series& shares = result_.firstTokenAttention[probe.index];
  shares.resize(values.cols);
  for (Index at = 0; at < values.size(); ++at) shares[at % values.cols] += double{values.data[at]} / values.rows;
}

void PretrainedProfiler::readBoundary(In<float> x) {
  Series lengths(x.rows);
  for (Index row = 0; row < x.rows; ++row) lengths[row] = length(x.row(row), x.cols);
  result_.tokenStream.push_back(lengths);
  result_.medianStream.push_back(medianOf<double>(lengths));
  result_.firstStream.push_back(magnitude<float>({x.data, x.rows / tokens_, x.cols, tokens_ * x.stride}));
  magnitudes_.flat() = x.flat().abs();
  result_.medianEntry.push_back(medianOf(std::span(magnitudes_.data, magnitudes_.size())));
  result_.largestChannels.push_back(largestChannels(x));
  const Entry& peak = result_.largestChannels.back().front();
  result_.largestWriter.push_back(writers_.data()[peak.token * x.cols + peak.channel]);
}

void PretrainedProfiler::readWrite(In<float> values, int block, bool isFfn) {
  for (Index at = 0; at < writers_.size(); ++at)
    if (Writer& writer = writers_.data()[at];
        block == Name::noBlock || std::abs(values.data[at]) > std::abs(writer.value))
      writer = {static_cast<std::int16_t>(block), isFfn, values.data[at]};
}

PretrainedProfile profileFrozen(Transformer<float>& model, Batch batch, Objective objective) {
  Agenda agenda(model, std::move(batch));
  const PretrainedProfiler profiler(agenda, objective);
  agenda.advance();
  return profiler.result();
}

std::vector<NormGain> normGains(Transformer<float>& model) {
  std::vector<NormGain> gains;
  for (const Parameter& parameter : model.graph().parameters) {
    if (!parameter.name.text().ends_with(".gain")) continue;
    const In<float> gain = model.weights().valuesOf(parameter);
    const Summary summary = summarize<float>(gain);
    const auto [min, max] = std::minmax_element(gain.data, gain.data + gain.cols);
    gains.push_back({parameter.name, summary.mean, std::hypot(summary.mean, summary.std), *min, *max});
  }
  return gains;
}

}  // namespace normlab
