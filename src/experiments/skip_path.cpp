#include "experiments/skip_path.h"

#include <algorithm>
#include <limits>

namespace normlab {

std::optional<std::vector<WireId>> skipPath(const Circuit& circuit, std::span<const WireId> from, WireId to) {
  struct Way {
    double cost = std::numeric_limits<double>::infinity();
    WireId previous = noWire;
  };
  const WireId first = from.empty() ? to : std::min(to, std::ranges::min(from));
  std::vector<Way> ways(to - first + 1);
  for (const WireId start : from)
    if (start <= to) ways[start - first].cost = 0;
  for (WireId wire = first + 1; wire <= to; ++wire) {
    const Operation& operation = circuit[wire];
    if (!circuit.isStream(wire)) continue;
    const bool isDetour = operation.function->hasMatrices() || operation.kind() == FunctionClass::detach;
    // A detour costs more than any way through all other operations.
    const double toll = isDetour ? circuit.size() : 1;
    Way& way = ways[wire - first];
    for (const WireId input : operation.inputs)
      if (input >= first && ways[input - first].cost + toll < way.cost) way = {ways[input - first].cost + toll, input};
  }
  if (std::isinf(ways.back().cost)) return {};
  std::vector<WireId> path;
  for (WireId wire = to; ways[wire - first].previous != noWire; wire = ways[wire - first].previous)
    path.push_back(wire);
  std::ranges::reverse(path);
  return path;
}

}  // namespace normlab
