#include "wiring/equation.h"

#include <array>
#include <utility>

namespace normlab {
namespace {

[[noreturn]] void refuseShape(const Circuit& circuit, WireId wire) {
  refuseAt(circuit[wire].position,
           "this needs the same equation round each sublayer, x = norm(a * x + b * norm(F(c * norm(x)))), of which "
           "any norm and factor may be left out",
           Error::Code::unsupported);
}

/// Peels the equation off a wire, from the outside in.
struct Peeler {
  const Circuit& circuit;
  WireId at;
  /// Peeling stops here.
  WireId floor = noWire;

  [[nodiscard]] bool is(Verb verb) const { return at != floor && circuit[at].verb() == verb; }
  WireId peel() { return std::exchange(at, circuit[at].inputs.front()); }
  WireId norm() { return is(Verb::norm) && circuit[at].isPlain() && circuit[at].factor == 1 ? peel() : noWire; }
  double factor() { return is(Verb::scale) && circuit[at].offset == 0 ? circuit[peel()].factor : 1; }

  WireId learnedFactor() {
    if (!is(Verb::product)) return noWire;
    const std::vector<WireId>& factors = circuit[at].inputs;
    for (const int side : {0, 1}) {
      const Operation& factor = circuit[factors[side]];
      if (factor.verb() != Verb::learned || factor.numbers.size() > 1) continue;
      at = factors[1 - side];
      return factors[side];
    }
    return noWire;
  }
};

/// Fills in all of `found` that lies before the sum.
bool matchTerms(const Circuit& circuit, WireId skip, WireId branch, WireId blockInput, Connection& found) {
  Wiring& wiring = found.wiring;
  Peeler skipPath{circuit, skip, blockInput};
  wiring.skipScale = skipPath.factor();
  found.input = skipPath.at;
  found.branch = branch;

  Peeler path{circuit, branch, found.input};
  found.learned = path.learnedFactor();
  wiring.branchScale = found.learned == noWire ? path.factor() : circuit[found.learned].factor;
  if (found.learned != noWire) {
    const Operation& scale = circuit[found.learned];
    const bool isPerChannel = scale.isSized && scale.shape.width == circuit[0].shape.width;
    wiring.learnedScale = isPerChannel ? LearnedScale::channel : LearnedScale::block;
  }
  found.branchNorm = path.norm();
  if (!(path.is(Verb::attention) || path.is(Verb::ffn)) || !circuit[path.at].isPlain()) return false;
  found.sublayer = path.peel();
  wiring.branchInitGain = circuit[found.sublayer].factor;
  found.branchInput = path.at;
  wiring.inputScale = path.factor();
  found.inputNorm = path.norm();
  wiring.inputNorm = found.inputNorm != noWire;
  wiring.branchNorm = found.branchNorm != noWire;
  return path.at == found.input;
}

Connection connectionEndingAt(const Circuit& circuit, WireId output, WireId blockInput) {
  Peeler peeler{circuit, output, blockInput};
  Connection found{.wiring{.sumNorm = peeler.norm() != noWire}, .sum = peeler.at, .output = output};
  const Operation& sum = circuit[found.sum];
  if (!peeler.is(Verb::sum) || sum.factor != 1 ||
      !(matchTerms(circuit, sum.inputs[0], sum.inputs[1], blockInput, found) ||
        matchTerms(circuit, sum.inputs[1], sum.inputs[0], blockInput, found)))
    refuseShape(circuit, output);
  return found;
}

}  // namespace

std::vector<Connection> connectionsOf(const Circuit& circuit, int block) {
  std::vector<Connection> connections;
  const WireId input = circuit.boundaries[block];
  for (WireId at = circuit.boundaries[block + 1]; at != input; at = connections.front().input)
    connections.insert(connections.begin(), connectionEndingAt(circuit, at, input));
  if (connections.empty()) refuseShape(circuit, input);
  for (std::size_t index = 0; index < connections.size(); ++index) {
    const Operation& sublayer = circuit[connections[index].sublayer];
    const bool isInPlace = index < 2 && sublayer.verb() == (index == 0 ? Verb::attention : Verb::ffn);
    if (!isInPlace || sublayer.name.block != block) refuseShape(circuit, connections[index].sublayer);
  }
  return connections;
}

std::vector<Wiring> wiringsOf(const Circuit& circuit) {
  if (circuit.boundaries.front() != 0) refuseShape(circuit, circuit.boundaries.front());
  if (circuit.output != circuit.boundaries.back()) refuseShape(circuit, circuit.output);
  std::vector<Wiring> wirings;
  for (int block = 0; block < circuit.layers(); ++block) {
    const std::vector<Connection> both = connectionsOf(circuit, block);
    const Connection& first = both.front();
    const Connection& last = both.back();
    // One scale of a block is shared by its sublayers, and one for each channel is not.
    const bool sharesRightly = first.learned == noWire ||
                               (circuit[first.learned].name.block == block &&
                                (first.learned == last.learned) == (first.wiring.learnedScale == LearnedScale::block));
    if (both.size() != 2 || first.wiring != last.wiring || !sharesRightly) refuseShape(circuit, last.output);
    wirings.push_back(first.wiring);
  }
  return wirings;
}

void giveReleasedNames(Circuit& circuit) {
  constexpr std::array roles{"inputNorm", "branchNorm", "sumNorm", "branchScale"};
  for (int block = 0; block < circuit.layers(); ++block) {
    int rank = 0;
    const auto rename = [&](WireId wire, const Name& name) {
      Operation& operation = circuit.operations[wire];
      operation.name = operation.owner = name;
      operation.rank = ++rank;
    };
    WireId sharedScale = noWire;
    for (const Connection& connection : connectionsOf(circuit, block)) {
      Operation& sublayer = circuit.operations[connection.sublayer];
      const bool isShared = connection.wiring.learnedScale == LearnedScale::block;
      if (isShared) sharedScale = connection.learned;
      const std::array parts{connection.inputNorm, connection.branchNorm,
                             connection.wiring.sumNorm ? connection.output : noWire,
                             isShared ? noWire : connection.learned};
      for (std::size_t role = 0; role < parts.size(); ++role) {
        if (parts[role] != noWire) rename(parts[role], sublayer.name / roles[role]);
      }
      sublayer.rank = ++rank;
    }
    if (sharedScale != noWire) rename(sharedScale, {"branchScale", static_cast<std::int16_t>(block)});
  }
}

}  // namespace normlab
