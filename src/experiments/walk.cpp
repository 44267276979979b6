#include "experiments/walk.h"

#include "experiments/skip_path.h"

namespace normlab {
namespace {

Move::Kind moveKindOf(FunctionClass kind) {
  switch (kind) {
    case FunctionClass::norm: return Move::Kind::norm;
    case FunctionClass::curve: return Move::Kind::curve;
    case FunctionClass::scale:
    case FunctionClass::detach: return Move::Kind::scale;
    default: return Move::Kind::update;
  }
}

}  // namespace

Walk streamWalk(const Specimen& specimen) {
  const Circuit& circuit = specimen.model.circuit;
  std::vector<Move> moves;
  Request request{{specimen.tapOf(circuit.boundaries.front())}};
  for (int block = 0; block < circuit.layers(); ++block) {
    const WireId end = circuit.boundaries[block + 1];
    // Where x is made afresh from other streams, the whole block is one update.
    const auto path = skipPath(circuit, {&circuit.boundaries[block], 1}, end);
    for (const WireId wire : path.value_or(std::vector{end})) {
      moves.emplace_back().kind = path ? moveKindOf(circuit[wire].kind()) : Move::Kind::update;
      moves.back().block = block;
      request.taps.push_back(specimen.tapOf(wire));
    }
  }

  std::vector<Series> points(request.taps.size());
  specimen.show(request, [&](int tap, In<double> x) { points[tap].assign(x.row(x.rows - 1), x.row(x.rows)); });
  for (std::size_t index = 0; index < moves.size(); ++index) {
    const Series& before = points[index];
    const Series& after = points[index + 1];
    Series step(after.size());
    std::ranges::transform(after, before, step.begin(), std::minus{});
    Move& move = moves[index];
    move.length = in_order::length(after);
    move.distance = in_order::length(step);
    move.turn = std::acos(in_order::cosine(before, after));
    move.cosineWithStart = in_order::cosine(points.front(), after);
  }
  return {in_order::length(points.front()), std::move(moves)};
}

}  // namespace normlab
