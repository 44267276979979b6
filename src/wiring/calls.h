#pragma once

#include "wiring/recorder.h"

namespace normlab {

/// A call whose arguments have been evaluated.
struct Call {
  struct Keyword {
    std::string_view name;
    Position position;
    Term term;
  };

  const Function& function;
  Position position;
  std::vector<Term> arguments{};
  std::vector<Keyword> keywords{};
  /// If it is called through `shared`.
  SharedFunction* shared = nullptr;
};

/// Checks the arguments, and records what the call does.
Object carryOut(Recorder& recorder, const Call& call);

}  // namespace normlab
