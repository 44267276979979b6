#include "experiments/norm_probe.h"

#include "experiments/specimen.h"

namespace normlab {
namespace {

Series scaledBy(double factor, Series values) {
  for (double& value : values) value *= factor;
  return values;
}

/// Each vector is a token. Only a wrong answer has weights in the head, so the loss's gradient lies along them.
void plantProbe(Transformer<double>& model, In<double> vectors, const Series& gradient) {
  const double size = std::sqrt(static_cast<double>(vectors.cols)) * in_order::length(gradient);
  const Series pull = scaledBy(size > 0 ? 1 / size : 1, gradient);
  copy<double>(vectors, model.weights().valuesOf(model.graph().parameters.front()));
  const View<double> head = model.weights().valuesOf(model.architecture().headWeight());
  for (Index row = 0; row < head.rows; ++row) head.row(row)[vectors.rows] = pull[row];
}

}  // namespace

std::vector<NormProbe> probeNorm(NormKind kind, In<double> vectors, const Series& gradient) {
  const auto count = static_cast<int>(vectors.rows);
  ModelConfig config{.vocab = count + 1, .width = static_cast<int>(vectors.cols)};
  config.norm = kind;
  config.positions = Positions::none;
  config.placement = Placement::ofProgram("x = norm(x)");
  Transformer<double> model(config, {}, InitialWeights::empty);
  plantProbe(model, vectors, gradient);
  Batch batch;
  batch.reshape({count, 1});
  std::iota(batch.inputs.begin(), batch.inputs.end(), 0);
  std::ranges::fill(batch.targets, 0);

  enum : std::uint8_t { output, arrived, left };
  const Graph& graph = model.graph();
  const Request request{{{graph.output}, {graph.output, true}, {graph.boundaries.front(), true}}, Gradients::ofTaps};
  std::vector<std::array<Series, 3>> shown(count);
  Specimen(model, batch).show(request, [&](int tap, In<double> values) {
    for (int token = 0; token < count; ++token) shown[token].at(tap).assign(values.row(token), values.row(token + 1));
  });

  std::vector<NormProbe> probes;
  for (int token = 0; token < count; ++token) {
    const double share = in_order::dot(shown[token][arrived], gradient) / in_order::dot(gradient, gradient);
    const Series passed = scaledBy(std::isnan(share) ? 0 : 1 / share, shown[token][left]);
    Series centred(vectors.row(token), vectors.row(token + 1));
    const double shift = kind == NormKind::layer ? in_order::mean(centred) : 0;
    for (double& entry : centred) entry -= shift;
    const double factor = 1 / std::sqrt(in_order::dot(centred, centred) / config.width + config.eps);
    const bool rescales = kind != NormKind::dyt;
    probes.push_back({centred, shown[token][output], passed, rescales ? scaledBy(1 / factor, passed) : gradient,
                      rescales ? factor : undefined});
  }
  return probes;
}

}  // namespace normlab
