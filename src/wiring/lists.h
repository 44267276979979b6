#pragma once

#include <optional>
#include <span>

#include "wiring/recorder.h"

/// Python's lists, which are all worked out while the model is built.
namespace normlab {

/// An operator of which one side is a list.
Object onLists(Recorder& recorder, std::string_view sign, Position position, const Term& a, const Term& b);
Object itemOf(const Recorder& recorder, const Term& list, const Term& index);
Object sliceOf(Recorder& recorder, const Term& list, std::optional<Count> start, std::optional<Count> stop,
               std::optional<Count> step);
/// min, max, len, range, zip or enumerate.
Object callListFunction(Recorder& recorder, std::string_view name, Position position, std::span<const Term> arguments);

}  // namespace normlab
