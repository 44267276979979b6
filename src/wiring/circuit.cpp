#include "wiring/circuit.h"

#include <algorithm>

#include "kernels/memory.h"

namespace normlab {

std::vector<WireId> Circuit::updates() const {
  std::vector<WireId> update(operations.size(), noWire);
  // For each stream that is made from one call's result and from no other stream, that call.
  std::vector<WireId> origin(operations.size(), noWire);
  std::vector<bool> hasMet(operations.size());
  for (int stage = 0; stage < std::ssize(stageEnds); ++stage) {
    const auto callBehind = [&](WireId wire) { return origin[wire] >= startOf(stage) ? origin[wire] : noWire; };
    for (WireId wire = startOf(stage); wire < stageEnds[stage]; ++wire) {
      std::vector<WireId> streams = operations[wire].inputs;
      std::erase_if(streams, [this](WireId input) { return !isStream(input); });
      const WireId call = streams.empty() ? noWire : callBehind(streams.front());
      if (std::ranges::any_of(streams, [&](WireId input) { return callBehind(input) != call; })) {
        for (const WireId input : streams) {
          const WireId met = callBehind(input);
          if (met == noWire || hasMet[met]) continue;
          update[met] = input;
          hasMet[met] = true;
        }
      } else if (call != noWire && !hasMet[call] && isStream(wire) && !operations[wire].isSublayer()) {
        origin[wire] = call;
        update[call] = wire;
      }
      if (operations[wire].isSublayer()) origin[wire] = update[wire] = wire;
    }
  }
  return update;
}

std::vector<WireId> Circuit::lastReaders() const {
  std::vector<WireId> readers(operations.size(), noWire);
  for (WireId wire = 0; wire < size(); ++wire)
    for (const WireId input : operations[wire].inputs) readers[input] = wire;
  readers[output] = size();
  return readers;
}

std::vector<std::vector<WireId>> Circuit::liveStreams() const {
  const std::vector<WireId> readers = lastReaders();
  std::vector<std::vector<WireId>> streams;
  std::vector<WireId> live;
  for (int stage = 0; stage <= layers(); ++stage) {
    for (WireId wire = startOf(stage); wire < stageEnds[stage]; ++wire)
      if (isStream(wire)) live.push_back(wire);
    std::erase_if(live, [&](WireId wire) { return readers[wire] < stageEnds[stage]; });
    streams.push_back(live);
  }
  return streams;
}

double Circuit::bytes() const {
  double total = bytesHeld(operations) + bytesHeld(stageEnds) + bytesHeld(boundaries);
  for (const Operation& operation : operations) total += bytesHeld(operation.inputs) + bytesHeld(operation.numbers);
  return total;
}

}  // namespace normlab
