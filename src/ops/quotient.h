#pragma once

#include "ops/op.h"

namespace normlab::op {

/// y = x / divisor, all of one shape.
struct Quotient {
  enum Port : std::uint8_t { x, divisor, y };

  static Traits traits() { return {.inputs = 2, .backwardReads = ports(divisor, y), .inPlace = true}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    f[y].flat() = f[x].flat() / f[divisor].flat();
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    f.gradient(x).flat() = f.gradient(y).flat() / f[divisor].flat();
    f.gradient(divisor).flat() = -f.gradient(x).flat() * f[y].flat();
  }
};

}  // namespace normlab::op
