#include "experiments/precision.h"

#include <cmath>

namespace normlab {
namespace {

void roundTo(FloatFormat format, View<double> x) {
  for (double& value : x.flat()) value = format.round(value);
}

double finiteOrUndefined(double value) { return std::isfinite(value) ? value : undefined; }

double relativeDistance(In<double> x, In<double> exact) {
  const Tensor<double> difference(x.rows, x.cols);
  difference.flat() = x.flat() - exact.flat();
  return finiteOrUndefined(frobeniusNorm(difference) / frobeniusNorm(exact));
}

}  // namespace

Precision precision(const TanhStack& stack, FloatFormat format) {
  StackModel model(stack, precisionHoldings);
  const Tensor<double> roundedInput = Tensor<double>::copyOf(model.input);
  roundTo(format, roundedInput);
  const std::vector<Tap> boundaries = boundaryTaps(model.graph);
  std::vector<Tap> streams = boundaries;
  const Circuit& circuit = model.circuit;
  const std::vector<std::vector<WireId>> live = circuit.liveStreams();
  for (int stage = 0; stage <= stack.layers; ++stage)
    for (const WireId wire : live[stage])
      if (wire >= circuit.startOf(stage) && wire != circuit.boundaries[stage])
        streams.push_back({model.wires[wire], false, stage});

  StackRun exactRun(model, boundaries, model.input);
  StackRun controlRun(model, boundaries, roundedInput);
  StackRun roundedRun(model, streams, roundedInput);
  const Tensor<double> previous(roundedInput.rows, roundedInput.cols);
  Precision result;
  bool overflowed = false;
  for (int boundary = 0; boundary <= stack.layers; ++boundary) {
    model.load(boundary);
    const In<double> exact = exactRun.advance();
    result.inputOnlyError.push_back(relativeDistance(controlRun.advance(), exact));
    result.largest.push_back(exact.flat().allFinite() ? exact.flat().abs().maxCoeff() : undefined);
    if (overflowed) continue;

    const In<double> rounded = roundedRun.advance([format](int, View<double> stream) { roundTo(format, stream); });
    overflowed = !rounded.flat().allFinite();
    if (overflowed) continue;
    const Index unchanged = boundary == 0 ? 0 : (rounded.flat() == previous.flat()).count();
    result.error.push_back(relativeDistance(rounded, exact));
    result.lostUpdates.push_back(static_cast<double>(unchanged) / static_cast<double>(rounded.size()));
    copy<double>(rounded, previous);
  }
  result.error.resize(stack.layers + 1, undefined);
  result.lostUpdates.resize(stack.layers + 1, undefined);
  return result;
}

}  // namespace normlab
