#include "experiments/learned_wiring.h"

namespace normlab {

std::vector<WiringNumbers> learnedWiring(const Specimen& specimen) {
  const Circuit& circuit = specimen.model.circuit;
  std::vector<WiringNumbers> found;
  Request request;
  for (WireId wire = 0; wire < circuit.size(); ++wire) {
    const Verb verb = circuit[wire].verb();
    if (verb != Verb::learned && verb != Verb::blend) continue;
    found.push_back({wire, {}});
    request.taps.push_back(specimen.tapOf(verb == Verb::blend ? circuit[wire].inputs.front() : wire));
  }
  specimen.show(request, [&](int tap, In<double> values) {
    for (Index col = 0; col < values.cols; ++col) found[tap].numbers.push_back(values.matrix().col(col).mean());
  });
  return found;
}

}  // namespace normlab
