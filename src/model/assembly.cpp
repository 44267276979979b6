#include "model/assembly.h"

#include <algorithm>
#include <cmath>

namespace normlab {
namespace {

constexpr double dytAlpha = 0.5;

ValueId declareVector(Graph& graph, const Name& name, Index size, std::vector<double> starts) {
  return graph.declare({.name = name, .cols = size, .starts = std::move(starts)});
}

ValueId addFixed(Graph& graph, Index size, std::vector<double> numbers) {
  return graph.add(op::Fixed{std::move(numbers)}, {}, {{Shape::Rows::one, size}});
}

class Assembly {
 public:
  Assembly(Graph& graph, const Circuit& circuit, ValueId input, NormSpec norm, const AddCall& addCall)
      : graph_(graph), circuit_(circuit), norm_(norm), addCall_(addCall) {
    record(input);
  }

  Layout run() {
    const std::vector<ValueId>& values = layout_.values;
    const std::vector<WireId> updates = circuit_.updates();
    graph_.label({"input"}, values.front());
    for (int stage = 0; stage < std::ssize(circuit_.stageEnds); ++stage) {
      const bool isBlock = stage > 0 && stage <= circuit_.layers();
      const auto block = static_cast<std::int16_t>(stage - 1);
      if (isBlock) graph_.label({"input", block}, graph_.boundaries.back());
      ranks_.clear();
      while (std::ssize(values) < circuit_.stageEnds[stage]) addOperation(circuit_[std::ssize(values)]);
      for (WireId wire = circuit_.startOf(stage); wire < circuit_.stageEnds[stage]; ++wire)
        if (circuit_[wire].isSublayer()) graph_.label(circuit_[wire].name / "update", values[updates[wire]]);
      if (stage <= circuit_.layers()) graph_.endStage(values[circuit_.boundaries[stage]]);
      if (isBlock) graph_.label({"output", block}, graph_.boundaries.back());
    }
    return std::move(layout_);
  }

 private:
  void record(ValueId value) {
    layout_.values.push_back(value);
    layout_.nodeEnds.push_back(static_cast<int>(graph_.nodes.size()));
  }

  void addOperation(const Operation& operation) {
    std::vector<ValueId> inputs;
    inputs.reserve(operation.inputs.size());
    for (const WireId wire : operation.inputs) inputs.push_back(layout_.values[wire]);
    labelInputs(operation, inputs);
    const std::size_t declared = graph_.parameters.size();
    record(opsFor(operation, std::move(inputs)));
    if (operation.verb() != Verb::norm) graph_.label(operation.name / "output", layout_.values.back());
    fileParameters(graph_.parameters.size() - declared, operation.rank);
  }

  /// A norm labels itself, and the items of a list have the labels of what made them.
  void labelInputs(const Operation& operation, const std::vector<ValueId>& inputs) {
    const Verb verb = operation.verb();
    if (inputs.empty() || verb == Verb::norm || verb == Verb::cat) return;
    const bool isOperator = inputs.size() == 2 && verb != Verb::blend && !operation.isSublayer();
    graph_.label(operation.name / (verb == Verb::blend ? "weights" : isOperator ? "left" : "input"), inputs[0]);
    if (isOperator) graph_.label(operation.name / "right", inputs[1]);
  }

  ValueId opsFor(const Operation& operation, std::vector<ValueId> inputs) {
    const Shape shape{operation.shape.perToken ? Shape::Rows::perToken : Shape::Rows::one, operation.shape.width};
    const auto count = static_cast<int>(inputs.size());
    const auto broadcastFrom = [&](int first) {
      for (ValueId& input : std::span(inputs).subspan(first)) input = broadcast(graph_, input, shape);
      return inputs;
    };
    switch (operation.verb()) {
      case Verb::norm: return addNorm(graph_, PartName(operation), normOf(operation), inputs[0]);
      case Verb::attention:
      case Verb::ffn:
      case Verb::linear: return addCall_(operation, inputs);
      case Verb::learned:
        return graph_.add(op::Learned{}, {declareVector(graph_, operation.owner, shape.width, operation.numbers)});
      case Verb::vector: return addFixed(graph_, shape.width, operation.numbers);
      case Verb::curve: return graph_.add(plain(operation.function->curve), inputs);
      case Verb::detach: return graph_.add(op::Detach{}, inputs);
      case Verb::mean: return graph_.add(op::Mean{}, inputs, {shape});
      case Verb::softmax: return graph_.add(op::Softmax{}, inputs);
      case Verb::split: return graph_.add(op::Slice{static_cast<Index>(operation.offset)}, inputs, {shape});
      case Verb::cat:
        for (ValueId& input : inputs) input = broadcast(graph_, input, {shape.rows, graph_.shapes[input].width});
        return graph_.add(op::Cat{count}, inputs, {shape});
      case Verb::blend: return graph_.add(op::Blend{count - 1}, broadcastFrom(1), {shape});
      case Verb::sinkhorn: {
        const Balancing balancing{std::lround(std::sqrt(shape.width)), static_cast<Index>(operation.factor)};
        return graph_.add(op::Sinkhorn{balancing}, inputs, {shape, {Shape::Rows::one, balancing.scratch()}});
      }
      case Verb::scale: return graph_.add(op::Scale{operation.factor, operation.offset}, inputs);
      case Verb::power: return graph_.add(op::Power{operation.factor}, inputs);
      case Verb::quotient: return graph_.add(op::Quotient{}, broadcastFrom(0));
      case Verb::sum:
        if (operation.factor != 1) inputs[1] = graph_.add(op::Scale{operation.factor}, {inputs[1]});
        return graph_.add(op::Sum{}, broadcastFrom(0));
      case Verb::product:
        if (graph_.shapes[inputs[0]] != shape) std::swap(inputs[0], inputs[1]);
        return graph_.add(op::Product{}, {broadcast(graph_, inputs[0], shape), inputs[1]});
      case Verb::input:
      case Verb::building: break;
    }
    return layout_.values.front();
  }

  [[nodiscard]] NormSpec normOf(const Operation& call) const {
    const std::optional<bool> center = call.keywords.center;
    return {!center   ? norm_.kind
            : *center ? NormKind::layer
                      : NormKind::rms,
            norm_.eps, call.factor, call.keywords.affine};
  }

  /// Moves the parameters declared last ahead of those of the stage that have a higher rank.
  void fileParameters(std::size_t count, int rank) {
    const auto place = std::ranges::upper_bound(ranks_, rank);
    const auto fresh = graph_.parameters.end() - static_cast<std::ptrdiff_t>(count);
    std::rotate(fresh - (ranks_.end() - place), fresh, graph_.parameters.end());
    ranks_.insert(place, count, rank);
  }

  Graph& graph_;
  const Circuit& circuit_;
  NormSpec norm_;
  const AddCall& addCall_;
  Layout layout_;
  std::vector<int> ranks_;
};

}  // namespace

DeclaredNorm::DeclaredNorm(Graph& graph, const PartName& part, NormSpec spec, Index width)
    : name(part.taps), spec(spec) {
  const bool isDyt = spec.kind == NormKind::dyt;
  if (isDyt && !spec.affine) return;
  const auto vector = [&](const char* leaf, Index size, double start) {
    return spec.affine ? declareVector(graph, part.parameters / leaf, size, {start}) : addFixed(graph, size, {start});
  };
  gain = vector("gain", width, spec.gainStart);
  if (spec.kind != NormKind::rms) bias = vector("bias", width, 0);
  if (isDyt) alpha = vector("alpha", 1, dytAlpha);
}

ValueId DeclaredNorm::apply(Graph& graph, ValueId x) const {
  const Shape shape = graph.shapes[x];
  if (spec.kind == NormKind::dyt) {
    return graph.label(name, x,
                       spec.affine ? graph.add(op::DynamicTanh{}, {x, gain, bias, alpha}, {shape, shape})
                                   : graph.add(plain(Curve::tanh), {graph.add(op::Scale{dytAlpha}, {x})}));
  }
  const op::Norm norm{spec.kind == NormKind::layer ? RowNormKind::layer : RowNormKind::rms, spec.eps, spec.affine};
  const Shape scales{shape.rows, shape.width / graph.shapes[gain].width};
  return graph.label(name, x, graph.add(norm, {x, gain, bias}, {shape, shape, scales}));
}

ValueId addNorm(Graph& graph, const PartName& name, NormSpec spec, ValueId x) {
  return DeclaredNorm(graph, name, spec, graph.shapes[x].width).apply(graph, x);
}

ValueId broadcast(Graph& graph, ValueId value, Shape shape) {
  return graph.shapes[value] == shape ? value : graph.add(op::Broadcast{}, {value}, {shape});
}

std::vector<int> Layout::edgesOf(const Graph& graph, const Circuit& circuit, WireId reader) const {
  const Operation& operation = circuit[reader];
  if (operation.inputs.empty()) return {};
  std::vector<int> candidates;
  for (int index = nodeEnds[reader] - 1; index >= nodeEnds[reader - 1]; --index) {
    const Node& node = graph.nodes[index];
    for (int port = 0; port < node.traits().inputs; ++port) candidates.push_back(node.firstPort + port);
  }
  // A sublayer reads each input through a node of its own, in order.
  if (operation.isSublayer()) std::ranges::sort(candidates);
  std::vector<int> edges;
  for (const WireId input : operation.inputs) {
    const auto found = std::ranges::find(candidates, values[input], [&](int edge) { return graph.ports[edge]; });
    edges.push_back(*found);
    candidates.erase(found);
  }
  return edges;
}

Layout assemble(Graph& graph, const Circuit& circuit, ValueId input, NormSpec norm, const AddCall& addCall) {
  return Assembly(graph, circuit, input, norm, addCall).run();
}

}  // namespace normlab
