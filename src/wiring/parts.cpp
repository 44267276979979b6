#include "wiring/parts.h"

#include <map>

#include "wiring/equation.h"

namespace normlab {
namespace {

/// The same call again, on the parameters that it had.
Operation borrowed(Operation call, Position position) {
  call.position = position;
  call.firstCall = noWire;
  call.rank = 0;
  call.isBorrowed = call.owner.isShared = true;
  return call;
}

}  // namespace

std::string nameInBlock(Name name) {
  name.block = Name::noBlock;
  return name.text();
}

Parts::Parts(const Placement& placement, int layers, Index width, std::optional<bool> finalNorm)
    : circuit_(lower({placement.program}, layers, width)), names_(circuit_.size()) {
  for (int stage = 1; stage < std::ssize(circuit_.stageEnds); ++stage) {
    const auto readAlso = [&](WireId wire) {
      if (wire < circuit_.startOf(stage) && wire != circuit_.boundaries[stage - 1] && circuit_[wire].shape.perToken)
        hasOneStream_ = false;
    };
    for (WireId wire = circuit_.startOf(stage); wire < circuit_.stageEnds[stage]; ++wire)
      for (const WireId input : circuit_[wire].inputs) readAlso(input);
    readAlso(stage <= layers ? circuit_.boundaries[stage] : circuit_.output);
  }
  for (WireId wire = 0; wire < circuit_.size(); ++wire) {
    const Operation& call = circuit_[wire];
    if (call.isPart() && (call.firstCall == noWire || call.firstCall == wire)) names_[wire] = nameInBlock(call.name);
  }
  if (placement.releasedNames) giveReleasedNames(circuit_);

  const Operation& last = circuit_[circuit_.output];
  if (finalNorm.value_or(circuit_.wantsFinalNorm)) {
    finalNorm_ = {.function = functionFor(Verb::norm), .inputs = {0}, .shape = last.shape, .owner = {"finalNorm"}};
  } else if (last.verb() == Verb::norm && circuit_.output >= circuit_.startOf(layers + 1)) {
    finalNorm_ = last;
  }
}

Object Parts::blocks(const Recorder& recorder) const {
  std::vector<Object> all;
  all.reserve(circuit_.layers());
  for (int block = 0; block < circuit_.layers(); ++block) all.emplace_back(PartHolder{block});
  return recorder.list(std::move(all), List::Type::list, {1, 1});
}

std::optional<Object> Parts::finalNorm() const {
  return finalNorm_ ? std::optional(functionOf(*finalNorm_)) : std::nullopt;
}

Object Parts::functionOf(const Operation& call) const {
  return Object(std::make_shared<SharedFunction>(SharedFunction{
      .function = call.function, .part = &call, .partReads = circuit_[call.inputs.front()].shape.width}));
}

Object Parts::find(Recorder& recorder, PartHolder holder, std::string_view name, Position position) const {
  const bool isOutside = holder.block == Name::noBlock;
  std::vector<std::string> known;
  for (const int stage : isOutside ? std::vector{0, circuit_.layers() + 1} : std::vector{holder.block + 1}) {
    for (WireId wire = circuit_.startOf(stage); wire < circuit_.stageEnds[stage]; ++wire) {
      const Operation& call = circuit_[wire];
      if (names_[wire] == name)
        return call.verb() == Verb::learned ? recorder.add(borrowed(call, position)) : functionOf(call);
      if (!names_[wire].empty()) known.push_back(names_[wire]);
    }
  }
  const std::string place = isOutside ? "outside the blocks" : "of block " + std::to_string(holder.block);
  refuseWord(position, name, sentence({"a part ", place, known.empty() ? ", where there are none" : ""}), known);
}

Object Parts::callBlock(Recorder& recorder, int block, WireId x, Position position) const {
  if (!hasOneStream_)
    refuseAt(position, "more than x passes between this model's blocks, so call their parts, as its own program does",
             Error::Code::unsupported);
  std::map<WireId, WireId> copies{{circuit_.boundaries[block], x}};
  // A block may also read what earlier stages made of learned and fixed numbers.
  std::vector<WireId> pending;
  for (WireId wire = circuit_.startOf(block + 1); wire < circuit_.stageEnds[block + 1]; ++wire) pending.push_back(wire);
  while (!pending.empty()) {
    const WireId wire = pending.back();
    pending.pop_back();
    if (copies.emplace(wire, noWire).second)
      pending.insert(pending.end(), circuit_[wire].inputs.begin(), circuit_[wire].inputs.end());
  }
  for (auto& [wire, copy] : copies) {
    if (copy != noWire) continue;
    Operation operation = borrowed(circuit_[wire], position);
    for (WireId& input : operation.inputs) input = copies.at(input);
    copy = recorder.add(std::move(operation)).wire();
  }
  return Object(copies.at(circuit_.boundaries[block + 1]));
}

}  // namespace normlab
