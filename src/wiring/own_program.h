#pragma once

#include <string>

#include "kernels/view.h"
#include "wiring/presets.h"

namespace normlab {

/// The rewiring that changes nothing: a model's program, with each call that has parameters replaced by its part.
std::string ownProgram(const Placement& placement, int layers, Index width, bool hasFinalNorm);

}  // namespace normlab
