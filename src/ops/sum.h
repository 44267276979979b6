#pragma once

#include "ops/op.h"

namespace normlab::op {

/// y = a + b, all of one shape. It hands the same gradient to both, which is what makes a skip path a highway.
struct Sum {
  enum Port : std::uint8_t { a, b, y };

  static Traits traits() { return {.inputs = 2, .backward = Backward::passesOn, .inPlace = true}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    add(f[a], f[b], f[y]);
  }
};

}  // namespace normlab::op
