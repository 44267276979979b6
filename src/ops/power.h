#pragma once

#include <cmath>

#include "ops/op.h"

namespace normlab::op {

/// y = x to a constant power.
struct Power {
  enum Port : std::uint8_t { x, y };

  double exponent;

  static Traits traits() { return {.inputs = 1, .backwardReads = ports(x), .inPlace = true}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    for (Index at = 0; at < f[x].size(); ++at) f[y].data[at] = raise(f[x].data[at], exponent);
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    for (Index at = 0; at < f[x].size(); ++at) {
      const T slope = exponent == 0 ? 0 : static_cast<T>(exponent) * raise(f[x].data[at], exponent - 1);
      f.gradient(x).data[at] = slope * f.gradient(y).data[at];
    }
  }

 private:
  /// The library's power is slow, and a hand-made norm squares every number.
  template <class T>
  static T raise(T base, double power) {
    return power == 1 ? base : power == 2 ? base * base : static_cast<T>(std::pow(static_cast<double>(base), power));
  }
};

}  // namespace normlab::op
