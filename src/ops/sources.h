#pragma once

#include <vector>

#include "ops/op.h"

namespace normlab::op {

/// y is one of the matrices that the run is fed.
struct Given {
  enum Port : std::uint8_t { y };

  int index;

  static Traits traits() { return {.inputs = 0}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    copy(f.feed.matrices[index], f[y]);
  }
};

/// y is a row of constants.
struct Fixed {
  enum Port : std::uint8_t { y };

  /// One for each channel, or one for all.
  std::vector<double> numbers;

  static Traits traits() { return {.inputs = 0}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    fillRow(numbers, f[y]);
  }
};

/// y is a copy of a parameter, so that it outlives weights that are loaded one block at a time.
struct Learned {
  enum Port : std::uint8_t { parameter, y };

  static Traits traits() { return {.inputs = 1}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    copy(f[parameter], f[y]);
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    f.gradient(parameter).flat() += f.gradient(y).flat();
  }
};

}  // namespace normlab::op
