#pragma once

#include "experiments/specimen.h"

namespace normlab {

/// One operation on the skip path. bindings/js/types/pictures.ts defines each field.
struct Move {
  enum class Kind : std::uint8_t { update, norm, scale, curve };

  Kind kind;
  int block;
  double length;
  double distance;
  double turn;
  double cosineWithStart;
};

struct Walk {
  double start;
  std::vector<Move> moves;
};

/// Where does the last token's x go, from the first boundary to the last?
Walk streamWalk(const Specimen& specimen);

}  // namespace normlab
