#pragma once

#include "experiments/specimen.h"

namespace normlab {

/// An operation on tokens. bindings/js/types/pictures.ts defines the fields here and below.
struct Junction {
  enum class Road : std::uint8_t { skip, bypass, branch };

  WireId operation;
  Road road = Road::branch;
  /// Junctions, by index.
  std::vector<int> inputs{};
  double total = 0;
  /// What it sends back to each input.
  Series wires{};
};

struct Roads {
  std::vector<Junction> junctions;
  int output = 0;
  std::vector<int> boundaryJunctions;
  Series boundaries;
  double loss = undefined;
};

enum class Branches : std::uint8_t { open, closed };

/// Which way does the gradient take from the loss back to the input? Closed branches pass none of it back.
Roads gradientRoads(const Specimen& specimen, Branches branches);

}  // namespace normlab
