#include "experiments/skipping.h"

namespace normlab {
namespace {

/// Whether each stage reads, of what the blocks before it made, only its boundary.
bool passesOnlyX(const Graph& graph) {
  std::vector<int> stageOf(graph.shapes.size());
  for (int stage = 1; stage < graph.stageCount(); ++stage) {
    const auto isForeign = [&](ValueId value) {
      return value != noValue && value != graph.boundaries[stage - 1] && stageOf[value] > 0 && stageOf[value] < stage;
    };
    for (int index = graph.startOf(stage).nodes; index < graph.stageEnds[stage].nodes; ++index) {
      const Node& node = graph.nodes[index];
      if (std::ranges::any_of(graph.portsOf(node), isForeign)) return false;
      for (const ValueId output : graph.portsOf(node).subspan(node.traits().inputs)) stageOf[output] = stage;
    }
    if (isForeign(stage < std::ssize(graph.boundaries) ? graph.boundaries[stage] : graph.output)) return false;
  }
  return true;
}

}  // namespace

BlockSkipper::BlockSkipper(Agenda<float>& agenda) : baseline_(agenda), effects_(agenda.model().config().layers) {
  const bool isDefined = passesOnlyX(agenda.model().graph());
  for (int block = 0; block < std::ssize(effects_); ++block) {
    agenda.addPart([this, &agenda, block, isDefined] {
      if (!isDefined) return;
      baseline_.take({.firstStage = block + 2, .model = agenda.model(), .xFrom = block});
      if (!agenda.batch().targets.empty()) agenda.takeLoss(agenda.model(), effects_[block].loss);
      baseline_.takeOutputChange(agenda.model(), effects_[block].outputChange);
    });
  }
}

}  // namespace normlab
