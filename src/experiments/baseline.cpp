#include "experiments/baseline.h"

#include "kernels/row_statistics.h"

namespace normlab {
namespace {

/// The stage that makes a value, and the last that reads it. A parameter is made by none.
struct Span {
  static constexpr int none = -1;

  int made = none;
  int lastRead = none;
};

std::vector<Span> spansOf(const Graph& graph) {
  std::vector<Span> spans(graph.shapes.size());
  for (int stage = 0; stage < graph.stageCount(); ++stage) {
    for (int index = graph.startOf(stage).nodes; index < graph.stageEnds[stage].nodes; ++index) {
      const Node& node = graph.nodes[index];
      const std::span<const ValueId> ports = graph.portsOf(node);
      for (const ValueId input : ports.first(node.traits().inputs))
        if (input != noValue) spans[input].lastRead = stage;
      for (const ValueId output : ports.subspan(node.traits().inputs)) spans[output].made = stage;
    }
    spans[stage < std::ssize(graph.boundaries) ? graph.boundaries[stage] : graph.output].lastRead = stage;
  }
  return spans;
}

/// The values that the stages before `first` make and the rest of a forward pass reads.
std::vector<ValueId> carriedInto(const Graph& graph, int first) {
  const std::vector<Span> spans = spansOf(graph);
  std::vector<ValueId> carried;
  for (ValueId value = 0; value < std::ssize(spans); ++value)
    if (const auto [made, lastRead] = spans[value]; made != Span::none && made < first && lastRead >= first)
      carried.push_back(value);
  return carried;
}

}  // namespace

template <class T>
Baseline<T>::Baseline(Agenda<T>& agenda, const std::vector<ValueId>& wanted)
    : agenda_(agenda), kept_(agenda.model().graph().shapes.size()) {
  Transformer<T>& model = agenda.model();
  const Graph& graph = model.graph();
  const Batch& batch = agenda.batch();
  std::vector<Span> spans = spansOf(graph);
  for (const std::vector<ValueId>& values : {wanted, graph.boundaries, {graph.output}})
    for (const ValueId value : values) spans[value].lastRead = graph.stageCount();

  Request request;
  Index channels = 0;
  for (ValueId value = 0; value < std::ssize(spans); ++value) {
    if (spans[value].made == Span::none || spans[value].lastRead <= spans[value].made) continue;
    request.taps.push_back({.value = value, .afterStage = spans[value].made});
    if (graph.shapes[value].rows == Shape::Rows::perToken) channels += graph.shapes[value].width;
  }
  const Plan& plan = agenda.template own<Plan>(graph, request);
  // The boundaries are counted apart, so that a refusal can blame the depth. One more stream is for an observer.
  const auto others = static_cast<int>(std::max<Index>(0, channels / model.config().width - model.config().layers));
  model.requireRoom(
      plan, {.batch = batch, .scoresTokens = !batch.targets.empty(), .streamCopies = others, .copiesBoundaries = true});
  agenda.forward(model, plan, [this, taps = std::move(request.taps)](int tap, In<T> values) {
    kept_[taps[tap].value] = Tensor<T>::copyOf(values);
  });
}

template <class T>
void Baseline<T>::take(Detour<T> detour) {
  const int before = detour.firstStage - 1;
  const auto firstTap = static_cast<int>(detour.request.taps.size());
  std::vector<ValueId> sources = carriedInto(detour.graph, detour.firstStage);
  for (ValueId& value : sources) {
    detour.request.taps.push_back({.value = value, .afterStage = before});
    if (detour.xFrom && value == detour.graph.boundaries[before]) value = detour.graph.boundaries[*detour.xFrom];
  }
  const Plan& plan = agenda_.template own<Plan>(detour.graph, detour.request);
  agenda_.start(detour.model, plan);
  agenda_.then([this, &model = detour.model, firstTap, sources] {
    int tap = firstTap;
    for (const ValueId value : sources) model.runner().tapped(tap++).matrix() = kept_[value].matrix();
  });
  agenda_.stagesFrom(detour.firstStage, detour.model, plan, detour.observer);
}

template <class T>
void Baseline<T>::takeOutputChange(Transformer<T>& model, double& change) {
  agenda_.then([this, &model, &change] {
    const View<T> difference = model.runner().output();
    const Tensor<T>& whole = kept_[agenda_.model().graph().output];
    difference.flat() -= whole.flat();
    double total = 0;
    for (Index row = 0; row < whole.rows; ++row)
      total += length(difference.row(row), whole.cols) / length(whole.row(row), whole.cols);
    change = total / static_cast<double>(whole.rows);
  });
}

template class Baseline<float>;
template class Baseline<double>;

}  // namespace normlab
