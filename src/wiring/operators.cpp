#include "wiring/operators.h"

#include <algorithm>
#include <cmath>

#include "wiring/lists.h"

namespace normlab {
namespace {

/// What Python refuses, or answers with a complex number, is not finite here.
double arithmetic(std::string_view sign, double a, double b) {
  if (sign == "+") return a + b;
  if (sign == "-") return a - b;
  if (sign == "*") return a * b;
  if (sign == "/") return a / b;
  if (sign == "**") return std::pow(a, b);
  // The remainder takes the divisor's sign, and the quotient is what goes with it.
  double remainder = std::fmod(a, b);
  if (remainder != 0 && (remainder < 0) != (b < 0)) remainder += b;
  return sign == "%" ? remainder : std::round((a - remainder) / b);
}

Constant onConstants(const Recorder& recorder, std::string_view sign, Position position, Constant a, Constant b) {
  // Python's whole numbers are exact at any size.
  if ((sign == "%" || sign == "//") && std::max(std::abs(a.value), std::abs(b.value)) >= 0x1p53)
    refuseAt(position, sentence({"\"", sign, "\" needs numbers below 2 ** 53", recorder.where()}), Error::Code::limit);
  const bool isWhole = a.isWhole && b.isWhole && sign != "/" && (sign != "**" || b.value >= 0);
  return recorder.finite({arithmetic(sign, a.value, b.value), isWhole}, position);
}

Object onOneValue(Recorder& recorder, Verb verb, Position position, WireId input, double factor, double offset = -0.0) {
  return recorder.add({functionFor(verb), {input}, recorder.shapeOf(input), position, factor, offset});
}

Object onTwoValues(Recorder& recorder, std::string_view sign, Position position, WireId a, WireId b) {
  const Verb verb = sign == "*" ? Verb::product : sign == "/" ? Verb::quotient : Verb::sum;
  const WireShape shape = recorder.broadcast(recorder.shapeOf(a), recorder.shapeOf(b), position);
  return recorder.add({functionFor(verb), {a, b}, shape, position, sign == "-" ? -1.0 : 1.0});
}

}  // namespace

Object applyOperator(Recorder& recorder, std::string_view sign, Position position, const Term& a, const Term& b) {
  if (a.object.list() != nullptr || b.object.list() != nullptr) return onLists(recorder, sign, position, a, b);
  const Constant* left = a.object.constant();
  const Constant* right = b.object.constant();
  if (left != nullptr && right != nullptr) return onConstants(recorder, sign, position, *left, *right);

  constexpr std::string_view role = "each side of an operator";
  const WireId first = left != nullptr ? noWire : recorder.value(a, role);
  const WireId second = right != nullptr ? noWire : recorder.value(b, role);
  if (sign == "//" || sign == "%")
    refuseAt(position, sentence({"\"", sign, "\" works only on constants; a value takes +, -, *, / and **"}));
  if (sign == "**") {
    if (right == nullptr) refuseAt(position, "only a constant is a power; for a ** v, write exp(v * log(a))");
    return onOneValue(recorder, Verb::power, position, first, right->value);
  }
  if (left == nullptr && right == nullptr) return onTwoValues(recorder, sign, position, first, second);

  const auto scale = [&](WireId input, double factor, double offset = -0.0) {
    return onOneValue(recorder, Verb::scale, position, input, factor, offset);
  };
  const double direction = sign == "-" ? -1 : 1;
  if (right != nullptr) {
    if (sign == "*") return scale(first, right->value);
    if (sign == "/") return scale(first, recorder.finite({1 / right->value}, position).value);
    return scale(first, 1, direction * right->value);
  }
  if (sign == "*") return scale(second, left->value);
  if (sign == "/") return scale(onOneValue(recorder, Verb::power, position, second, -1).wire(), left->value);
  return scale(second, direction, left->value);
}

Object negate(Recorder& recorder, Position position, const Term& operand) {
  if (const Constant* constant = operand.object.constant()) return Constant{-constant->value, constant->isWhole};
  return onOneValue(recorder, Verb::scale, position, recorder.value(operand, "what \"-\" negates"), -1);
}

bool compare(Recorder& recorder, std::string_view sign, const Term& a, const Term& b) {
  constexpr std::string_view role = "each side of a comparison";
  const double left = recorder.constant(a, role).value;
  if (sign.ends_with("in")) {
    const std::vector<Object>& items = recorder.items(b, "what follows \"in\"");
    recorder.spend(static_cast<double>(items.size()), b.position);
    const auto matches = [&](const Object& item) { return recorder.constant({item, b.position}, role).value == left; };
    return std::ranges::any_of(items, matches) == (sign == "in");
  }
  const double right = recorder.constant(b, role).value;
  if (sign == "!=") return left != right;
  if (left == right) return sign.ends_with('=');
  return sign.starts_with(left < right ? '<' : '>');
}

}  // namespace normlab
