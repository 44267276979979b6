#include "experiments/stuck_calls.h"

#include <algorithm>

#include "kernels/random.h"
#include "model/transformer.h"

namespace normlab {
namespace {

/// For each value, whether it is a parameter that ever gets a gradient. One that starts with none may get one when
/// others have moved, as ReZero's matrices do, so all that have one are moved until no more follow.
std::vector<bool> parametersThatMove(Transformer<double>& model, const Batch& batch, Random& random) {
  constexpr double nudge = 0.01;
  const Graph& graph = model.graph();
  const Plan plan(graph, {.gradients = Gradients::ofTapsAndParameters});
  Weights<double>& weights = model.weights();
  std::vector<bool> moves(graph.shapes.size());
  for (bool foundMore = true; std::exchange(foundMore, false);) {
    model.forward(batch, plan);
    model.backward(batch);
    for (const Parameter& parameter : graph.parameters) {
      const View<double> gradient = weights.gradientsOf(parameter);
      if (moves[parameter.value] || (gradient.flat() == 0).all()) continue;
      moves[parameter.value] = foundMore = true;
      // By different amounts, or two streams that start alike would stay alike.
      for (Index at = 0; at < gradient.size(); ++at)
        if (gradient.data[at] != 0) weights.valuesOf(parameter).data[at] += nudge * (0.5 + random.uniform());
    }
  }
  return moves;
}

std::vector<bool> wiresThatReachTheHead(const Circuit& circuit) {
  std::vector<bool> reaches(circuit.size());
  reaches[circuit.output] = true;
  for (WireId wire = circuit.size() - 1; wire > 0; --wire)
    for (const WireId input : circuit[wire].inputs)
      if (reaches[wire]) reaches[input] = true;
  return reaches;
}

}  // namespace

std::vector<StuckCall> stuckCalls(const ModelConfig& config) {
  Batch batch;
  batch.reshape({2, std::min(4, config.context)});
  Random random(config.seed, "stuck");
  for (auto* ids : {&batch.inputs, &batch.targets})
    for (std::int32_t& id : *ids) id = static_cast<std::int32_t>(random.below(config.vocab));
  Transformer<double> model(config, {batch, Gradients::ofTapsAndParameters, true});
  const auto& [_, circuit, graph, layout] = model.architecture();
  const std::vector<bool> moves = parametersThatMove(model, batch, random);
  const std::vector<bool> reaches = wiresThatReachTheHead(circuit);
  std::vector<const Parameter*> parameterOf(graph.shapes.size());
  for (const Parameter& parameter : graph.parameters) parameterOf[parameter.value] = &parameter;

  std::vector<StuckCall> stuck;
  for (WireId wire = 1; wire < circuit.size(); ++wire) {
    std::vector<ValueId> own;
    for (int node = layout.nodeEnds[wire - 1]; node < layout.nodeEnds[wire]; ++node)
      for (const ValueId value : graph.portsOf(graph.nodes[node]))
        if (value != noValue && parameterOf[value] != nullptr &&
            (parameterOf[value]->storage == Storage::vector) != circuit[wire].function->hasMatrices())
          own.push_back(value);
    const bool learns = reaches[wire] && std::ranges::any_of(own, [&](ValueId value) { return moves[value]; });
    if (!own.empty() && !learns) stuck.push_back({circuit[wire], reaches[wire]});
  }
  return stuck;
}

}  // namespace normlab
