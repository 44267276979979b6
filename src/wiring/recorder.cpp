#include "wiring/recorder.h"

#include <algorithm>
#include <cmath>

namespace normlab {
namespace {

/// So that the graph itself stays small beside the memory limit.
constexpr int maxOperations = 1 << 18;
constexpr double maxSteps = 1 << 21;

std::string shapeText(WireShape shape) {
  return sentence({shape.perToken ? "[tokens, " : "[", std::to_string(shape.width), "]"});
}

}  // namespace

Recorder::Recorder(Index width) { add({functionFor(Verb::input), {}, {true, width}, {1, 1}}); }

Constant Recorder::constant(const Term& term, std::string_view role) const {
  if (term.object.constant() == nullptr) refuseKind(term, role, "a constant, made of numbers, l, L and d");
  return *term.object.constant();
}

Count Recorder::whole(const Term& term, std::string_view role) const {
  const Constant number = constant(term, role);
  if (!number.isWhole)
    refuseAt(term.position, sentence({role, " must be a whole number, with no point; to divide, write //"}));
  if (std::abs(number.value) >= 0x1p53)
    refuseAt(term.position, sentence({role, " must be below 2 ** 53", where()}), Error::Code::limit);
  return static_cast<Count>(number.value);
}

Index Recorder::size(const Term& term, std::string_view role, Index most) const {
  const double number = constant(term, role).value;
  if (number < 1 || number != std::floor(number))
    refuseAt(term.position, sentence({role, " must be a whole number of 1 or more", where()}));
  if (number > static_cast<double>(most))
    refuseAt(term.position, sentence({role, " must be at most ", std::to_string(most), where()}), Error::Code::limit);
  return static_cast<Index>(number);
}

WireId Recorder::value(const Term& term, std::string_view role) const {
  if (term.object.wire() == noWire) refuseKind(term, role, "a value, such as x or learned(0)");
  return term.object.wire();
}

WireId Recorder::stream(const Term& term, std::string_view role) const {
  const WireId wire = term.object.wire();
  if (wire == noWire || !circuit.isStream(wire)) refuseKind(term, role, "a stream, such as x or norm(x)");
  return wire;
}

const std::vector<Object>& Recorder::items(const Term& term, std::string_view role) const {
  if (term.object.list() == nullptr) refuseKind(term, role, "a list");
  return term.object.list()->items;
}

void Recorder::refuseKind(const Term& term, std::string_view role, std::string_view wanted) const {
  refuseAt(term.position, sentence({role, " must be ", wanted, ", but is ", describe(term.object), where()}));
}

std::string Recorder::describe(const Object& object) const {
  if (object.constant() != nullptr) return "a constant";
  if (object.function() != nullptr) return isRewiring ? "a function" : "a shared function";
  if (object.holder() != nullptr) return object.holder()->block == Name::noBlock ? "outside" : "a block";
  if (object.iterator() != nullptr) return "an iterator";
  if (object.list() != nullptr) return "a list";
  return circuit.isStream(object.wire()) ? "a stream" : "a value of the shape " + shapeText(shapeOf(object.wire()));
}

Constant Recorder::finite(Constant constant, Position position) const {
  if (std::isfinite(constant.value)) return constant;
  refuseAt(position, sentence({"this gives no finite number", where(),
                               block == 0 ? "; l counts from 0, so l + 1 may be meant" : "; change the formula"}));
}

WireShape Recorder::broadcast(WireShape a, WireShape b, Position position) const {
  if (a.width != b.width && a.width != 1 && b.width != 1)
    refuseAt(position, sentence({"the shapes ", shapeText(a), " and ", shapeText(b), " do not fit together", where(),
                                 "; give both as many channels, or one of them a single channel"}));
  return {a.perToken || b.perToken, std::max(a.width, b.width)};
}

Index Recorder::widest() const { return std::max<Index>(1 << 16, 16 * width()); }

std::string Recorder::where() const { return block == Name::noBlock ? "" : " at l = " + std::to_string(block); }

Object Recorder::add(Operation operation) {
  if (circuit.size() > maxOperations)
    refuseAt(operation.position, "all blocks together may have at most 262144 operations; use fewer layers or loops",
             Error::Code::limit);
  if (isRewiring && operation.hasParameters() && !operation.isBorrowed)
    refuseAt(operation.position,
             sentence({"a rewiring can make no new parameters; use the model's own, such as blocks[l].",
                       operation.function->name, operation.isSublayer() ? "" : "1"}));
  operation.name = {operation.function->name, static_cast<std::int16_t>(block)};
  circuit.operations.push_back(std::move(operation));
  return Object(circuit.size() - 1);
}

Object Recorder::list(std::vector<Object> items, List::Type type, Position position) const {
  int depth = 1;
  for (const Object& item : items)
    if (item.list() != nullptr) depth = std::max(depth, item.list()->depth + 1);
  if (depth > maxNesting)
    refuseAt(position, sentence({"lists may be nested at most 64 deep", where()}), Error::Code::limit);
  return Object(std::make_shared<const List>(List{std::move(items), type, depth}));
}

void Recorder::spend(double steps, Position position) {
  steps_ += steps;
  if (steps_ > maxSteps)
    refuseAt(position,
             sentence({"the lists and loops pass 2097152 items and steps in all", where(),
                       "; make them shorter, or use fewer layers"}),
             Error::Code::limit);
}

Circuit Recorder::finish() {
  // Each block counts afresh, and all that is outside the blocks shares the first count.
  std::vector<std::array<int, functions.size()>> counts(circuit.layers() + 1);
  // A later call of a shared function is numbered for its taps alone, so it comes after all that have parameters.
  for (const bool reuses : {false, true}) {
    for (WireId wire = 0; wire < circuit.size(); ++wire) {
      Operation& operation = circuit.operations[wire];
      const bool isShared = operation.firstCall != noWire;
      if (reuses != (isShared && operation.firstCall != wire)) continue;
      const int number = ++counts[operation.name.block + 1][operation.function - functions.data()];
      operation.name.number = operation.isSublayer() && number == 1 ? 0 : number;
      if (operation.isBorrowed) continue;
      operation.owner = circuit[isShared ? operation.firstCall : wire].name;
      operation.owner.isShared = isShared;
    }
  }
  circuit.operations.shrink_to_fit();
  return std::move(circuit);
}

}  // namespace normlab
