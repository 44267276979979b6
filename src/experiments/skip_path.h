#pragma once

#include <span>

#include "wiring/circuit.h"

namespace normlab {

/// The shortest way to `to` along streams, which goes round sublayers wherever it can. It starts at one of `from`,
/// which it leaves out. There is none if no stream leads there.
std::optional<std::vector<WireId>> skipPath(const Circuit& circuit, std::span<const WireId> from, WireId to);

}  // namespace normlab
