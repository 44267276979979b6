#include "model/probes.h"

namespace normlab {

Probes::Probes(const Architecture& model, Gradients gradients, const std::vector<Tap>& others) {
  Request request{.gradients = gradients, .recompute = model.config.frozen};
  const auto add = [&](Reading reading, int index, const Tap& tap) {
    probes.push_back({reading, index});
    request.taps.push_back(tap);
  };
  for (const Tap& tap : boundaryTaps(model.graph)) {
    add(Reading::boundary, tap.afterStage, tap);
    add(Reading::boundaryGradient, tap.afterStage, {tap.value, true});
  }
  if (!model.readsX())
    for (const Tap& tap : model.allStreamsTaps()) add(Reading::allStreamsGradient, tap.afterStage, tap);
  for (const auto& [name, value] : model.graph.labels) {
    if (name.block == Name::noBlock) continue;
    if (name.hasPart("maxScore")) add(Reading::maxScore, name.block, {value});
    if (name.hasPart("entropy")) add(Reading::entropy, name.block, {value});
    if (name.hasPart("firstShare") && name.number == 0 && model.config.frozen)
      add(Reading::firstShare, name.block, {value});
    if (name.hasPart("update") && name.number == 0)
      add(std::string_view(name.stem) == "ffn" ? Reading::ffnUpdate : Reading::attentionUpdate, name.block, {value});
  }
  request.taps.insert(request.taps.end(), others.begin(), others.end());
  plan = Plan(model.graph, request);
}

}  // namespace normlab
