#include "wiring/calls.h"

#include <algorithm>
#include <cmath>

#include "wiring/lists.h"
#include "wiring/operators.h"

namespace normlab {
namespace {

constexpr Index maxSinkhornSteps = 1000;
/// As many f32 as the memory limit holds.
constexpr Count maxMatrix = memoryLimit / 4;

/// Fills in the operation of one call.
class CallReader {
 public:
  CallReader(Recorder& recorder, const Call& call)
      : recorder_(recorder),
        call_(call),
        role_(sentence({"what ", call.function.name, " takes"})),
        operation_{.function = &call.function, .position = call.position} {}

  Object run() {
    const Function& function = call_.function;
    const auto count = std::ssize(call_.arguments);
    if (count < function.fewestArguments || count > function.mostArguments)
      refuseAt(call_.position, sentence({"this call has the wrong number of arguments; write ", function.usage}));
    // A later call of a shared function keeps what it leaves out.
    if (const Operation* first = firstCall()) {
      operation_.factor = first->factor;
      operation_.keywords = first->keywords;
    }
    operation_.inputs = {noWire};
    for (const Call::Keyword& keyword : call_.keywords) readKeyword(keyword);

    switch (function.verb) {
      case Verb::building: return callListFunction(recorder_, function.name, call_.position, call_.arguments);
      case Verb::sum: return sum();
      case Verb::split: return split();
      case Verb::curve:
        if (const Constant* constant = argument(0).object.constant()) return bend(*constant);
        readValue();
        break;
      case Verb::attention:
      case Verb::ffn: read(recorder_.stream(argument(0), role_)); break;
      case Verb::linear: linear(); break;
      case Verb::learned:
      case Verb::vector: numbers(); break;
      case Verb::mean:
        readValue();
        operation_.shape.width = 1;
        break;
      case Verb::cat: cat(); break;
      case Verb::blend: blend(); break;
      case Verb::sinkhorn: sinkhorn(); break;
      default: readValue();
    }
    if (call_.shared != nullptr) share();
    return recorder_.add(std::move(operation_));
  }

 private:
  void readKeyword(const Call::Keyword& keyword) {
    const auto& [name, position, term] = keyword;
    const auto& known = call_.function.keywords;
    if (known.front().empty())
      refuseAt(position, sentence({"this call takes no keyword; write ", call_.function.usage}));
    if (std::ranges::find(known, name) == known.end())
      refuseWord(position, name, sentence({"a keyword of ", call_.function.name}),
                 {known.begin(), std::ranges::find(known, "")});
    if (const auto input = std::ranges::find(attentionInputs, name); input != attentionInputs.end()) {
      operation_.given[input - attentionInputs.begin()] = operation_.inputs.size();
      return operation_.inputs.push_back(recorder_.value(term, name));
    }
    const double value = recorder_.constant(term, name).value;
    Keywords& keywords = operation_.keywords;
    if (name == "gain") operation_.factor = value;
    if (name == "out_gain") keywords.outGain = value;
    if (name == "qk_gain") keywords.qkGain = value;
    if (name == "qk_norm") keywords.qkNorm = value != 0;
    if (name == "v_norm") keywords.vNorm = value != 0;
    if (name == "inner_norm") keywords.innerNorm = value != 0;
    if (name == "sliding") keywords.sliding = value != 0;
    if (name == "center") keywords.center = value != 0;
    if (name == "affine") keywords.affine = value != 0;
    if (!keywords.affine && operation_.factor != 1)
      refuseAt(position, "with affine=False a norm has no gain; multiply its result instead");
  }

  /// The result has the shape of this first input.
  void read(WireId input) {
    operation_.inputs.front() = input;
    operation_.shape = recorder_.shapeOf(input);
  }
  void readValue() { read(recorder_.value(argument(0), role_)); }

  /// Appends the items of a list to the inputs.
  void readValues(const Term& list) {
    const std::vector<Object>& items = recorder_.items(list, role_);
    if (items.empty()) refuseAt(list.position, sentence({"this list is empty", recorder_.where()}));
    recorder_.spend(static_cast<double>(items.size()), list.position);
    for (const Object& item : items) operation_.inputs.push_back(recorder_.value({item, list.position}, "each item"));
  }

  [[nodiscard]] Constant bend(Constant constant) const {
    const Curve curve = call_.function.curve;
    double result = 0;
    activate<double>(curve, {&constant.value, 1, 1}, {&result, 1, 1});
    return recorder_.finite({result, constant.isWhole && curve == Curve::abs}, call_.position);
  }

  void linear() {
    readValue();
    const Index inputs = operation_.shape.width;
    const Index usual = firstCall() != nullptr ? firstCall()->shape.width : recorder_.width();
    operation_.shape.width = call_.arguments.size() > 1 ? width(argument(1)) : usual;
    if (Count{inputs} * operation_.shape.width > maxMatrix)
      refuseAt(call_.position, "this matrix alone would pass the memory limit; make it narrower", Error::Code::limit);
  }

  void numbers() {
    const Term& start = argument(0);
    const bool isLearned = call_.function.verb == Verb::learned;
    operation_.inputs.clear();
    if (isLearned && start.object.list() == nullptr) {
      operation_.numbers = {recorder_.constant(start, "the start of learned").value};
      operation_.isSized = call_.arguments.size() > 1;
      operation_.shape = {false, operation_.isSized ? width(argument(1)) : 1};
    } else {
      const std::vector<Object>& items = recorder_.items(start, role_);
      if (call_.arguments.size() > 1) refuseAt(argument(1).position, "a list has its own size; leave this one out");
      const Term length{Constant::whole(static_cast<double>(items.size())), start.position};
      operation_.shape = {false, recorder_.size(length, "this list's length", recorder_.widest())};
      recorder_.spend(static_cast<double>(items.size()), start.position);
      for (const Object& item : items)
        operation_.numbers.push_back(recorder_.constant({item, start.position}, "each item").value);
    }
    operation_.factor = operation_.numbers.front();
  }

  void cat() {
    operation_.inputs.clear();
    readValues(argument(0));
    double channels = 0;
    operation_.shape.perToken = false;
    for (const WireId input : operation_.inputs) {
      channels += static_cast<double>(recorder_.shapeOf(input).width);
      operation_.shape.perToken |= recorder_.shapeOf(input).perToken;
    }
    operation_.shape.width = width({Constant{channels}, call_.position});
  }

  void blend() {
    const Term& weights = argument(0);
    if (weights.object.list() != nullptr)
      refuseAt(weights.position, "the weights are one value; make it with vector(list), learned(list) or cat(list)");
    readValue();
    readValues(argument(1));
    const Index channels = std::exchange(operation_.shape.width, 1);
    const Index values = std::ssize(operation_.inputs) - 1;
    if (channels != values)
      refuseAt(weights.position, sentence({"the weights need a channel for each of the ", std::to_string(values),
                                           " values, but have ", std::to_string(channels), recorder_.where()}));
    for (const WireId input : std::span(operation_.inputs).subspan(1))
      operation_.shape = recorder_.broadcast(operation_.shape, recorder_.shapeOf(input), argument(1).position);
  }

  void sinkhorn() {
    readValue();
    const Index channels = operation_.shape.width;
    if (const Index side = std::lround(std::sqrt(channels)); side * side != channels)
      refuseAt(argument(0).position, sentence({"sinkhorn reads n * n channels as a matrix, but this has ",
                                               std::to_string(channels), recorder_.where()}));
    operation_.factor = static_cast<double>(recorder_.size(argument(1), "the steps", maxSinkhornSteps));
  }

  Object split() {
    readValue();
    const Index channels = operation_.shape.width;
    const Index parts = recorder_.size(argument(1), "the number of parts", recorder_.widest());
    if (channels % parts != 0)
      refuseAt(argument(1).position, sentence({std::to_string(channels), " channels do not split into ",
                                               std::to_string(parts), " equal parts", recorder_.where()}));
    operation_.shape.width = channels / parts;
    std::vector<Object> pieces;
    for (Index first = 0; first < channels; first += operation_.shape.width) {
      operation_.offset = static_cast<double>(first);
      pieces.push_back(recorder_.add(operation_));
    }
    return recorder_.list(std::move(pieces), List::Type::list, call_.position);
  }

  Object sum() {
    const Term& list = argument(0);
    if (list.object.wire() != noWire)
      refuseAt(list.position, "sum adds the items of a list; for a stream's channels, write mean(v) * d");
    const std::vector<Object>& items = recorder_.items(list, role_);
    recorder_.spend(static_cast<double>(items.size()), list.position);
    Object total = Constant::whole(0);
    for (const Object& item : items) {
      const Term term{item, list.position};
      if (item.constant() == nullptr && item.wire() == noWire)
        recorder_.refuseKind(term, "each item", "a value or a constant");
      total =
          &item == items.data() ? item : applyOperator(recorder_, "+", call_.position, {total, list.position}, term);
    }
    return total;
  }

  void share() {
    const bool isPart = call_.shared->part != nullptr;
    if (const Operation* first = firstCall()) {
      const auto makesMatrices = [](const Operation& call) {
        return std::array{call.given[0] == 0, call.given[1] == 0, call.given[2] == 0};
      };
      const auto widthRead = [this](const Operation& call) { return recorder_.shapeOf(call.inputs.front()).width; };
      const Index firstReads = isPart ? call_.shared->partReads : widthRead(*first);
      const bool sameWidths = firstReads == widthRead(operation_) && first->shape.width == operation_.shape.width;
      const std::string maker = isPart ? "the model" : "line " + std::to_string(first->position.line);
      if (!sameWidths || first->factor != operation_.factor || first->keywords != operation_.keywords ||
          makesMatrices(*first) != makesMatrices(operation_))
        refuseAt(call_.position,
                 sentence({"this call has other ", sameWidths ? "keywords" : "widths", " than the one in ", maker,
                           " that made its parameters", recorder_.where(), "; make them the same"}));
    } else {
      call_.shared->firstCall = recorder_.circuit.size();
    }
    operation_.firstCall = call_.shared->firstCall;
    if (!isPart) return;
    operation_.owner = call_.shared->part->owner;
    operation_.isBorrowed = operation_.owner.isShared = true;
  }

  /// Null unless this is a later call of a shared function, or the call of a part.
  [[nodiscard]] const Operation* firstCall() const {
    if (call_.shared != nullptr && call_.shared->part != nullptr) return call_.shared->part;
    const WireId first = call_.shared != nullptr ? call_.shared->firstCall : noWire;
    return first == noWire ? nullptr : &recorder_.circuit[first];
  }
  [[nodiscard]] const Term& argument(std::size_t index) const { return call_.arguments[index]; }
  [[nodiscard]] Index width(const Term& term) const { return recorder_.size(term, "a width", recorder_.widest()); }

  Recorder& recorder_;
  const Call& call_;
  std::string role_;
  Operation operation_;
};

}  // namespace

Object carryOut(Recorder& recorder, const Call& call) { return CallReader(recorder, call).run(); }

}  // namespace normlab
