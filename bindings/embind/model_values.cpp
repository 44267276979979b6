#include "model_values.h"

namespace normlab::js {
namespace {

/// Leaves the default of an option that is undefined.
struct OptionReader {
  const val& source;

  template <class T>
  void operator()(const char* name, T& option) const {
    option = getOptional<T>(source, name).value_or(option);
  }
  void operator()(const char* name, std::optional<bool>& option) const { option = getOptional<bool>(source, name); }
  template <class T>
  void operator()(const char* name, T& option, Choices<T> choices) const {
    option = choose(get<std::string>(source, name), choices);
  }
};

}  // namespace

Placement readPlacement(const val& placement) {
  if (placement.isString()) return Placement::ofPreset(placement.as<std::string>());
  return Placement::ofProgram(get<std::string>(placement, "program"), get<bool>(placement, "releasedNames"));
}

ModelConfig readConfig(const val& source) {
  const auto weights = get<std::string>(source, "weights");
  ModelConfig config{.placement = readPlacement(source["placement"]),
                     .frozen = weights != "trainable",
                     .streamed = weights == "streamed"};
  config.readOptions(OptionReader{source});
  const auto rewiring = getOptional<std::string>(source, "rewiring");
  return rewiring ? rewired(config, *rewiring) : config;
}

TextbookSpec readTextbookSpec(const val& options) {
  using enum TextbookSublayers;
  return {
      .placement = readPlacement(options["placement"]),
      .sublayers = choose<TextbookSublayers>(get<std::string>(options, "block"),
                                             {{"single", tanh}, {"transformer", attentionAndFfn}, {"given", given}}),
      .width = get<Index>(options, "width"),
      .hidden = get<Index>(options, "hidden"),
      .tokens = get<Index>(options, "tokens")};
}

Objective readObjective(const val& projectionSeed) {
  return projectionSeed.isUndefined() ? Objective{} : Objective{projectionSeed.as<std::uint32_t>()};
}

StepOptions readStepOptions(const val& options) {
  using enum OptimiserKind;
  const val betas = options["betas"];
  return {.optimiser{.kind = choose<OptimiserKind>(get<std::string>(options, "optimizer"),
                                                   {{"adam", adam}, {"sgd", sgd}, {"muon", muon}}),
                     .learningRate = get<double>(options, "learningRate"),
                     .weightDecay = get<double>(options, "weightDecay"),
                     .beta1 = betas[0].as<double>(),
                     .beta2 = betas[1].as<double>(),
                     .eps = get<double>(options, "adamEps"),
                     .momentum = get<double>(options, "momentum")},
          .clip = getOptional<double>(options, "clip"),
          .zLoss = get<double>(options, "zLoss"),
          .monitor = get<bool>(options, "monitor")};
}

void readBatch(Batch& batch, const val& source) {
  batch.rows = get<Index>(source, "rows");
  batch.tokens = get<Index>(source, "tokens");
  readInto(batch.inputs, source["inputs"]);
  readInto(batch.targets, source["targets"]);
  readInto(batch.types, source["types"]);
}

std::vector<Tap> readTaps(const Graph& graph, const val& labels, bool gradients) {
  std::vector<int> indices;
  readInto(indices, labels);
  std::vector<Tap> taps;
  for (int pass = 0; pass < (gradients ? 2 : 1); ++pass)
    for (const int index : indices) taps.push_back({graph.labels.at(index).value, pass == 1});
  return taps;
}

val axesOf(Shape shape, BatchShape batch) {
  using Axes = std::vector<int>;
  switch (shape.rows) {
    case Shape::Rows::perToken: return array(Axes{batch.rows, batch.tokens, shape.width});
    case Shape::Rows::perSequence: return array(Axes{batch.rows, shape.width});
    case Shape::Rows::squares: return array(Axes{batch.rows, shape.width, batch.tokens, batch.tokens});
    default: return array(Axes{shape.width});
  }
}

val shapeOf(const Parameter& parameter) {
  return array(parameter.storage == Storage::vector ? std::vector<int>{parameter.cols}
                                                    : std::vector<int>{parameter.rows, parameter.cols});
}

val toJs(FunctionClass kind) {
  constexpr static std::array names{"input",  "norm",     "sublayer", "matrix", "numbers", "curve",
                                    "detach", "channels", "sum",      "scale",  "building"};
  return val(names.at(static_cast<std::size_t>(kind)));
}

val blockOf(const Operation& operation) {
  return operation.name.block == Name::noBlock ? val::null() : val(operation.name.block);
}

val toJs(const Batch& batch) {
  const auto ids = [](const std::vector<std::int32_t>& all) {
    return borrow(all.data(), all.size()).call<val>("slice");
  };
  return record({{"rows", val(batch.rows)},
                 {"tokens", val(batch.tokens)},
                 {"inputs", ids(batch.inputs)},
                 {"targets", ids(batch.targets)}});
}

val toJs(const Summary& summary) {
  return record({{"mean", val(summary.mean)}, {"std", val(summary.std)}, {"magnitude", val(summary.magnitude)}});
}

val toJs(const StreamProfile& profile) {
  val result = record({{"loss", val(profile.loss)},
                       {"stream", array(profile.stream)},
                       {"meanSquare", array(profile.meanSquare)},
                       {"streamVariance", array(profile.streamVariance)},
                       {"predictedVariance", array(profile.predictedVariance)},
                       {"streamGradient", array(profile.streamGradient)},
                       {"tokenSimilarity", array(profile.tokenSimilarity)},
                       {"turn", array(profile.turn)},
                       {"attentionUpdate", array(profile.attentionUpdate)},
                       {"ffnUpdate", array(profile.ffnUpdate)},
                       {"branchVariance", val(profile.branchVariance)},
                       {"outputMagnitude", val(profile.outputMagnitude)},
                       {"maxAttentionLogit", array(profile.maxAttentionLogit)},
                       {"attentionEntropy", array(profile.attentionEntropy)}});
  if (!profile.allStreamsGradient.empty()) result.set("allStreamsGradient", array(profile.allStreamsGradient));
  return result;
}

val toJs(const Profile& profile) {
  val result = toJs(static_cast<const StreamProfile&>(profile));
  extend(result, {{"weightGradient", array(profile.weightGradient)},
                  {"downGradient", array(profile.downGradient)},
                  {"updateSize", val(profile.updateSize)}});
  return result;
}

}  // namespace normlab::js
