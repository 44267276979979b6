#include "experiments/attention_maps.h"

namespace normlab {
namespace {

/// Undefined if any value is.
double largestOf(in_order::Vector values) {
  const bool isDefined = std::ranges::none_of(values, [](double value) { return std::isnan(value); });
  return isDefined ? std::ranges::max(values) : undefined;
}

void readWeights(HeadMap& head, In<double> weights, const std::vector<std::int32_t>& tokens) {
  Series peaks;
  Series onStripe;
  for (Index query = 0; query < weights.rows; ++query) {
    peaks.push_back(largestOf(in_order::rowOf(weights, query)));
    std::optional<double> followers;
    for (Index key = 1; key <= query; ++key)
      if (tokens[key - 1] == tokens[query]) followers = followers.value_or(0) + weights.row(query)[key];
    if (followers) onStripe.push_back(*followers);
  }
  head.weights = Tensor<double>::copyOf(weights);
  head.peak = in_order::mean(peaks);
  head.stripe = in_order::mean(onStripe);
}

Similarity similarityOf(In<double> x) {
  Tensor<double> cosines(x.rows, x.rows);
  Series pairs;
  for (Index a = 0; a < x.rows; ++a) {
    for (Index b = 0; b < x.rows; ++b)
      cosines.row(a)[b] = in_order::cosine(in_order::rowOf(x, a), in_order::rowOf(x, b));
    pairs.insert(pairs.end(), cosines.row(a), cosines.row(a) + a);
  }
  return {std::move(cosines), in_order::mean(pairs)};
}

}  // namespace

AttentionInside insideAttention(const Specimen& specimen) {
  const Architecture& model = specimen.model;
  const Index tokens = specimen.batch.tokens;
  Request request{boundaryTaps(model.graph)};
  const auto boundaries = static_cast<int>(request.taps.size());
  std::vector<Name> maps;
  for (const auto& [name, value] : model.graph.labels) {
    const bool isFirstAttention = std::string_view(name.stem) == "attention" && name.number == 0;
    if (!isFirstAttention || name.block == Name::noBlock || !(name.hasPart("weights") || name.hasPart("scores")))
      continue;
    request.taps.push_back({value});
    maps.push_back(name);
  }
  requireRoomForCopies(model, specimen.batch, request.taps);

  AttentionInside inside;
  inside.heads.resize(model.config.layers);
  specimen.show(request, [&](int tap, In<double> values) {
    if (tap < boundaries) return inside.similarity.push_back(similarityOf(values));
    const Name& name = maps[tap - boundaries];
    std::vector<HeadMap>& heads = inside.heads[name.block];
    heads.resize(model.config.heads);
    for (Index head = 0; head < model.config.heads; ++head) {
      const In<double> map = values.rowRange(head * tokens, tokens);
      if (name.hasPart("scores")) heads[head].maxScore = largestOf(in_order::allOf(map));
      if (name.hasPart("weights")) readWeights(heads[head], map, specimen.batch.inputs);
    }
  });
  return inside;
}

}  // namespace normlab
