#pragma once

#include "ops/op.h"

namespace normlab::op {

/// y is x with its one row, or its one column, repeated. The gradients of the repeats add up.
struct Broadcast {
  enum Port : std::uint8_t { x, y };

  static Traits traits() { return {.inputs = 1}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    for (Index row = 0; row < f[y].rows; ++row) {
      const View<T> original = originalOf(f[x], row);
      if (original.cols == 1) {
        f[y].rowArray(row) = *original.data;
      } else {
        f[y].rowArray(row) = original.flat();
      }
    }
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    f.gradient(x).flat().setZero();
    for (Index row = 0; row < f.gradient(y).rows; ++row) {
      const View<T> original = originalOf(f.gradient(x), row);
      if (original.cols == 1) {
        for (const T repeat : f.gradient(y).rowArray(row)) *original.data += repeat;
      } else {
        original.flat() += f.gradient(y).rowArray(row);
      }
    }
  }

 private:
  template <class T>
  static View<T> originalOf(View<T> small, Index row) {
    return small.rowRange(small.rows == 1 ? 0 : row, 1);
  }
};

}  // namespace normlab::op
