#include <emscripten/bind.h>

#include "experiments/attention_maps.h"
#include "experiments/learned_wiring.h"
#include "experiments/norm_probe.h"
#include "experiments/roads.h"
#include "experiments/stuck_calls.h"
#include "experiments/walk.h"
#include "model_handle.h"

namespace normlab::js {
namespace {

val rowArrays(In<double> matrix) {
  val rows = val::array();
  for (Index row = 0; row < matrix.rows; ++row)
    rows.call<void>("push", array(Series(matrix.row(row), matrix.row(row + 1))));
  return rows;
}

val verbOf(const Operation& operation) {
  return record(
      {{"verb", val(operation.function->name)}, {"class", toJs(operation.kind())}, {"block", blockOf(operation)}});
}

val withPosition(val object, const Operation& operation) {
  extend(object, {{"line", val(operation.position.line)}, {"column", val(operation.position.column)}});
  return object;
}

val walkOf(const Specimen& specimen) {
  constexpr static std::array kinds{"update", "norm", "scale", "curve"};
  const Walk walk = streamWalk(specimen);
  return record({{"start", val(walk.start)}, {"moves", array(walk.moves, [](const Move& move) {
                                                return record(
                                                    {{"kind", val(kinds.at(static_cast<std::size_t>(move.kind)))},
                                                     {"block", val(move.block)},
                                                     {"length", val(move.length)},
                                                     {"distance", val(move.distance)},
                                                     {"turn", val(move.turn)},
                                                     {"cosineWithStart", val(move.cosineWithStart)}});
                                              })}});
}

val roadsOf(const Specimen& specimen, Branches branches) {
  constexpr static std::array names{"skip", "bypass", "branch"};
  const Roads roads = gradientRoads(specimen, branches);
  const auto junctionOf = [&](const Junction& junction) {
    val result = verbOf(specimen.model.circuit[junction.operation]);
    extend(result, {{"road", val(names.at(static_cast<std::size_t>(junction.road)))},
                    {"inputs", array(junction.inputs)},
                    {"operation", val(junction.operation)}});
    return result;
  };
  return record({{"junctions", array(roads.junctions, junctionOf)},
                 {"output", val(roads.output)},
                 {"boundaryJunctions", array(roads.boundaryJunctions)},
                 {"loss", val(roads.loss)},
                 {"boundaries", array(roads.boundaries)},
                 {"totals", array(roads.junctions, [](const Junction& each) { return val(each.total); })},
                 {"wires", array(roads.junctions, [](const Junction& each) { return array(each.wires); })}});
}

val attentionOf(const Specimen& specimen) {
  const AttentionInside inside = insideAttention(specimen);
  const auto headOf = [](const HeadMap& head) {
    return record({{"weights", rowArrays(head.weights)},
                   {"maxScore", val(head.maxScore)},
                   {"peak", val(head.peak)},
                   {"stripe", val(head.stripe)}});
  };
  const auto gridOf = [](const Similarity& each) {
    return record({{"cosines", rowArrays(each.cosines)}, {"mean", val(each.mean)}});
  };
  return record({{"heads", array(inside.heads, [&](const auto& heads) { return array(heads, headOf); })},
                 {"similarity", array(inside.similarity, gridOf)}});
}

val learnedWiringOf(const Specimen& specimen) {
  const val learned = val::array();
  const val blends = val::array();
  for (const auto& [wire, numbers] : learnedWiring(specimen)) {
    const Operation& call = specimen.model.circuit[wire];
    val entry = withPosition(record({{"name", val(call.name.text())}, {"block", blockOf(call)}}), call);
    const bool isBlend = !call.inputs.empty();
    entry.set(isBlend ? "weights" : "values", array(numbers));
    if (isBlend) entry.set("sources", array(std::vector(call.inputs.begin() + 1, call.inputs.end())));
    (isBlend ? blends : learned).call<void>("push", entry);
  }
  return record({{"learned", learned}, {"blends", blends}});
}

val normProbes(const std::string& norm, const val& vectors, const val& gradient) {
  return guarded([&] {
    Series arriving;
    readInto(arriving, gradient);
    const auto kind =
        choose<NormKind>(norm, {{"layer", NormKind::layer}, {"rms", NormKind::rms}, {"dyt", NormKind::dyt}});
    return array(probeNorm(kind, readMatrix<double>(vectors), arriving), [](const NormProbe& probe) {
      return record({{"centred", array(probe.centred)},
                     {"output", array(probe.output)},
                     {"passed", array(probe.passed)},
                     {"kept", array(probe.kept)},
                     {"factor", val(probe.factor)}});
    });
  });
}

val stuckCallsOf(const val& config) {
  return guarded([&] {
    return array(stuckCalls(readConfig(config)), [](const StuckCall& stuck) {
      val result = withPosition(verbOf(stuck.call), stuck.call);
      result.set("reason", stuck.isConnected ? "no gradient" : "unconnected");
      return result;
    });
  });
}

}  // namespace

val pictureOf(const Specimen& specimen, std::string_view name) {
  if (name == "walk") return walkOf(specimen);
  if (name == "attention") return attentionOf(specimen);
  if (name == "learned") return learnedWiringOf(specimen);
  return roadsOf(specimen, choose<Branches>(name, {{"open", Branches::open}, {"closed", Branches::closed}}));
}

EMSCRIPTEN_BINDINGS(pictures) {
  emscripten::function("probeNorm", normProbes);
  emscripten::function("stuckCalls", stuckCallsOf);
}

}  // namespace normlab::js
