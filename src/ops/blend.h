#pragma once

#include "kernels/channels.h"
#include "ops/op.h"

namespace normlab::op {

/// y = Σ weights[i] · value i. The values have y's shape, and the weights one row, or one for each of y's.
struct Blend {
  /// The values follow the weights, and y follows them.
  enum Port : std::uint8_t { weights, firstValue };

  int values;

  [[nodiscard]] Traits traits() const { return {.inputs = y(), .backward = Backward::adds, .readsInputs = true}; }
  [[nodiscard]] Effort effort(BatchShape batch, Index /*weights*/, Index width) const {
    return {.values = static_cast<double>(batch.positions() * width) * values, .calls = 1.0 * values};
  }

  template <class T>
  void forward(const Frame<T>& f) const {
    for (int i = 0; i < values; ++i)
      weighRows(column(f[weights], i), f[firstValue + i], f[y()], i == 0 ? Write::replace : Write::add);
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    for (int i = 0; i < values; ++i)
      weighRowsBackward(column(f[weights], i), f[firstValue + i], f.gradient(y()), column(f.gradient(weights), i),
                        f.gradient(firstValue + i));
  }

 private:
  [[nodiscard]] int y() const { return firstValue + values; }
  template <class T>
  static View<T> column(View<T> view, Index index) {
    return view.block(0, index, view.rows, 1);
  }
};

}  // namespace normlab::op
