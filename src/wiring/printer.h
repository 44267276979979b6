#pragma once

#include <string>
#include <vector>

#include "wiring/syntax.h"

namespace normlab {

/// The text of parsed statements, a line each, at this many levels of indent. They may hold no `for F`.
std::string print(const std::vector<Syntax>& statements, int indent = 0);

}  // namespace normlab
