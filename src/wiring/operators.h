#pragma once

#include "wiring/recorder.h"

/// Python's operators, on constants in f64, on values and on lists.
namespace normlab {

/// + - * / // % **
Object applyOperator(Recorder& recorder, std::string_view sign, Position position, const Term& a, const Term& b);
Object negate(Recorder& recorder, Position position, const Term& operand);
/// < <= > >= == != in, and "not in"
bool compare(Recorder& recorder, std::string_view sign, const Term& a, const Term& b);

}  // namespace normlab
