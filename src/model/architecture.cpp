#include "model/architecture.h"

#include <optional>

#include "model/initialisation.h"
#include "wiring/parts.h"

namespace normlab {
namespace {

/// The parts of a transformer, as ops.
class Builder {
 public:
  Builder(Graph& graph, const ModelConfig& config) : graph_(graph), config_(config), norm_{config.norm, config.eps} {}

  Layout build(const Circuit& circuit) {
    const ValueId embedded = embedding();
    if (config_.positions == Positions::rope) {
      angles_ = angles({config_.ropeBase, config_.ropeSlowdown, config_.ropeShortWave, config_.ropeLongWave});
      windowAngles_ = config_.windowRopeBase > 0 ? angles({config_.windowRopeBase}) : angles_;
    }
    Layout layout =
        assemble(graph_, circuit, embedded, norm_, [this](const Operation& call, std::vector<ValueId> inputs) {
          if (call.verb() == Verb::linear) return linear(call, inputs[0]);
          // The order of these sums is part of every stored result: a sublayer's own first, and then the skip path's.
          for (ValueId& input : inputs) input = graph_.add(op::Identity{}, {input});
          return call.verb() == Verb::attention ? attention(call, inputs) : feedForward(call, inputs[0]);
        });
    ValueId x = layout.values[circuit.output];
    if (*config_.finalNorm) x = addNorm(graph_, Name{"finalNorm"}, norm_, x);
    if (!config_.tiedHead)
      matrix(Name{"head"}, config_.width, config_.vocab, matrixStd(config_, config_.width, config_.vocab));
    graph_.finish(graph_.label({"output"}, x));
    return layout;
  }

 private:
  enum class Role : std::uint8_t { plain, qkv, writesToStream };

  struct Projection {
    ValueId weight;
    ValueId bias;
    bool isShared;
  };

  ValueId embedding() {
    const Name name{"embed"};
    const auto table = [&](bool exists, const char* part, int rows) {
      if (!exists) return noValue;
      return graph_.declare({name / part, rows, config_.width, stored(Storage::matrix), {}, embeddingStd(config_)});
    };
    const int positions = config_.firstPosition + config_.context;
    ValueId x = graph_.add(
        op::Embedding{config_.firstPosition},
        {table(true, "tokens", config_.vocab), table(config_.positions == Positions::learned, "positions", positions),
         table(config_.tokenTypes > 0, "types", config_.tokenTypes)},
        {Shape::perToken(config_.width)});
    if (config_.embeddingScale != 1) x = graph_.add(op::Scale{config_.embeddingScale}, {x});
    graph_.label(name / "output", x);
    return config_.embeddingNorm ? addNorm(graph_, name / "norm", norm_, x) : x;
  }

  ValueId angles(op::RopeAngles rope) {
    return graph_.add(rope, {}, {{Shape::Rows::perPosition, config_.ropeWidth()}});
  }

  /// out(softmax(q · kᵀ / √headWidth) · v)
  ValueId attention(const Operation& call, const std::vector<ValueId>& inputs) {
    const PartName own(call);
    const Name& name = call.name;
    const Keywords& keywords = call.keywords;
    const Index width = config_.width;
    const Index heads = config_.heads;
    const Index headWidth = config_.headWidth();
    const Index qWidth = heads * headWidth;
    const Index kvWidth = config_.kvHeads * headWidth;
    const auto given = [&](int which, Index channels) { return keywordInput(call, inputs, which, channels); };
    const std::array ready{given(0, qWidth), given(1, kvWidth), given(2, kvWidth)};
    const auto projectionFor = [&](int which, const char* part, Index outputs, double gain) {
      return ready.at(which) != noValue ? Projection{} : projection(own / part, width, outputs, gain, Role::qkv);
    };
    const std::array projections{projectionFor(0, "q", qWidth, keywords.qkGain),
                                 projectionFor(1, "k", kvWidth, keywords.qkGain),
                                 projectionFor(2, "v", kvWidth, call.factor)};
    const Projection out = projection(own / "out", qWidth, width, call.factor * keywords.outGain, Role::writesToStream);
    const auto rmsNorm = [&](bool exists, const char* part, Index span) -> std::optional<DeclaredNorm> {
      if (!exists) return {};
      return DeclaredNorm(graph_, own / part, {NormKind::rms, config_.eps}, span);
    };
    const bool qkNorm = keywords.qkNorm.value_or(config_.qkNorm);
    const bool byHead = config_.qkNormSpan == QkNormSpan::head;
    const auto qNorm = rmsNorm(qkNorm, "qNorm", byHead ? headWidth : qWidth);
    const auto kNorm = rmsNorm(qkNorm, "kNorm", byHead ? headWidth : kvWidth);
    const auto vNorm = rmsNorm(keywords.vNorm, "vNorm", headWidth);

    const Index window = keywords.sliding ? config_.window : 0;
    const ValueId turns = window > 0 ? windowAngles_ : angles_;
    const auto project = [&](int which, const std::optional<DeclaredNorm>& norm, const char* rope) {
      ValueId value = ready.at(which) != noValue ? ready.at(which) : apply(projections.at(which), inputs[0]);
      if (norm) value = norm->apply(graph_, value);
      if (rope == nullptr || turns == noValue) return value;
      return graph_.label(name / rope, value, graph_.add(op::Rope{headWidth}, {value, turns}));
    };
    // Backwards, so that the reverse walk adds their gradients in the order q, k, v.
    const ValueId v = graph_.label(name / "v", project(2, vNorm, nullptr));
    const ValueId k = graph_.label(name / "k", project(1, kNorm, "kRope"));
    const ValueId q = graph_.label(name / "q", project(0, qNorm, "qRope"));

    using Port = op::Attention::Port;
    const Shape squares{Shape::Rows::squares, heads};
    const Shape perHead{Shape::Rows::perSequence, heads};
    const Shape kept{Shape::Rows::keptSquares, heads};
    const Shape bands{Shape::Rows::bands, config_.attentionCap == 0 ? 1 : 2};
    const op::Attention attend{heads,          heads / config_.kvHeads, headWidth,
                               config_.causal, config_.attentionCap,    config_.attentionScale,
                               window};
    ValueId mixed = graph_.add(attend, {q, k, v},
                               {Shape::perToken(qWidth), kept, squares, squares, perHead, perHead, perHead, bands});
    for (const auto& [part, port] : {std::pair{"scores", Port::scores},
                                     {"weights", Port::weights},
                                     {"maxScore", Port::maxScore},
                                     {"entropy", Port::entropy},
                                     {"firstShare", Port::firstShare},
                                     {"mixed", Port::mixed}})
      graph_.label(name / part, mixed + port - Port::mixed);
    if (const ValueId gate = given(3, qWidth); gate != noValue) mixed = graph_.add(op::Product{}, {mixed, gate});
    if (keywords.innerNorm) mixed = addNorm(graph_, own / "innerNorm", norm_, mixed);
    return apply(out, mixed);
  }

  /// What a call gives for one of `attentionInputs`, with a row for each token. It is noValue if the call gives none.
  ValueId keywordInput(const Operation& call, const std::vector<ValueId>& inputs, int which, Index channels) {
    if (call.given.at(which) == 0) return noValue;
    const ValueId value = inputs[call.given.at(which)];
    const Index has = graph_.shapes[value].width;
    const std::string_view keyword = attentionInputs.at(which);
    if (has != channels && !(has == 1 && keyword == "gate"))
      refuseAt(call.position,
               sentence({keyword, " must have ", std::to_string(channels), " channels, which is ",
                         keyword == "k" || keyword == "v" ? "kvHeads" : "heads", " times a head's size, but has ",
                         std::to_string(has), "; make it with linear(h, ", std::to_string(channels), ")"}));
    return broadcast(graph_, value, Shape::perToken(has));
  }

  /// down(curve(up h)), or with a gate down(curve(gate h) · up h)
  ValueId feedForward(const Operation& call, ValueId h) {
    const PartName own(call);
    const Name& name = call.name;
    const auto widen = [&](const char* part) {
      return graph_.label(name / part, apply(projection(own / part, config_.width, config_.hidden, call.factor), h));
    };
    const ValueId up = widen("up");
    ValueId hidden = config_.activation.isGate ? graph_.add(config_.activation, {widen("gate"), up})
                                               : graph_.add(config_.activation, {up});
    graph_.label(name / "hidden", hidden);
    if (call.keywords.innerNorm) hidden = addNorm(graph_, own / "innerNorm", norm_, hidden);
    const double gain = call.factor * call.keywords.outGain;
    return apply(projection(own / "down", config_.hidden, config_.width, gain, Role::writesToStream), hidden);
  }

  ValueId linear(const Operation& call, ValueId h) {
    const Index inputs = graph_.shapes[h].width;
    const double std = blockMatrixStd(config_, inputs, call.shape.width, call.factor, false);
    return apply({matrix(call.owner, inputs, call.shape.width, std), noValue, call.owner.isShared}, h);
  }

  Projection projection(const PartName& part, Index inputs, Index outputs, double gain, Role role = Role::plain) {
    const Name& name = part.parameters;
    const bool hasBias = config_.bias || (config_.qkvBias && role == Role::qkv);
    return {matrix(name, inputs, outputs, blockMatrixStd(config_, inputs, outputs, gain, role == Role::writesToStream)),
            hasBias ? graph_.declare({.name = name / "bias", .cols = outputs, .starts = {0}}) : noValue, name.isShared};
  }

  ValueId matrix(const Name& name, Index inputs, Index outputs, double std) {
    const Storage storage = stored(config_.frozen ? Storage::packed : Storage::matrix);
    return graph_.declare({name / "weight", inputs, outputs, storage, {}, std});
  }

  [[nodiscard]] Storage stored(Storage ifKept) const { return config_.streamed ? Storage::streamed : ifKept; }

  ValueId apply(Projection projection, ValueId x) {
    return graph_.add(op::Linear{config_.frozen, projection.isShared}, {x, projection.weight, projection.bias},
                      {{graph_.shapes[x].rows, graph_.shapes[projection.weight].width}});
  }

  Graph& graph_;
  const ModelConfig& config_;
  NormSpec norm_;
  ValueId angles_ = noValue;
  ValueId windowAngles_ = noValue;
};

}  // namespace

Architecture::Architecture(ModelConfig given) : config(std::move(given)) {
  config.validate();
  circuit = lower(config.placement, config.layers, config.width);
  config.finalNorm = config.finalNorm.value_or(circuit.wantsFinalNorm);
  layout = Builder(graph, config).build(circuit);
}

Architecture::Architecture(ModelConfig given, Circuit lowered)
    : config(std::move(given)), circuit(std::move(lowered)), layout(Builder(graph, config).build(circuit)) {}

ModelConfig rewired(ModelConfig config, std::string_view program) {
  config.placement = {
      .program = std::make_shared<Program>(parseProgram(program, Dialect::rewiring)),
      .parts = std::make_shared<Parts>(config.placement, config.layers, config.width, config.finalNorm)};
  config.finalNorm = false;
  return config;
}

std::vector<Tap> Architecture::allStreamsTaps() const {
  std::vector<Tap> taps;
  int boundary = 0;
  for (const std::vector<WireId>& streams : circuit.liveStreams()) {
    if (!streams.empty()) taps.push_back({layout.values[streams.front()], true, boundary});
    for (std::size_t index = 1; index < streams.size(); ++index)
      taps.back().addends.push_back(layout.values[streams[index]]);
    ++boundary;
  }
  return taps;
}

bool Architecture::readsX() const {
  const std::vector<WireId> readers = circuit.lastReaders();
  for (int boundary = 0; boundary <= circuit.layers(); ++boundary)
    if (readers[circuit.boundaries[boundary]] < circuit.stageEnds[boundary]) return false;
  return true;
}

}  // namespace normlab
