#pragma once

#include "wiring/syntax.h"

namespace normlab {

/// Settles which names are variables and which are functions. As in a Python function, a name that is assigned to
/// anywhere is a variable everywhere, so a call of it becomes an `apply`.
void resolveNames(Program& program);

}  // namespace normlab
