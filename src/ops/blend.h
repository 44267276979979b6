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
    for (int first = 0; first < values; first += countFrom(first)) {
      std::array<In<T>, weighedAtOnce> xs;
      for (int i = 0; i < countFrom(first); ++i) xs[i] = f[firstValue + first + i];
      weighRows<T>(columnsFrom(first, f[weights]), xs.data(), f[y()], first == 0 ? Write::replace : Write::add);
    }
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    for (int first = 0; first < values; first += countFrom(first)) {
      std::array<In<T>, weighedAtOnce> xs;
      std::array<View<T>, weighedAtOnce> dxs;
      for (int i = 0; i < countFrom(first); ++i) {
        xs[i] = f[firstValue + first + i];
        dxs[i] = f.gradient(firstValue + first + i);
      }
      weighRowsBackward<T>(columnsFrom(first, f[weights]), xs.data(), f.gradient(y()),
                           columnsFrom(first, f.gradient(weights)), dxs.data());
    }
  }

 private:
  [[nodiscard]] int y() const { return firstValue + values; }
  /// How many values, from `first` on, the kernel takes in one call.
  [[nodiscard]] int countFrom(int first) const { return values - first >= weighedAtOnce ? weighedAtOnce : 1; }
  template <class T>
  [[nodiscard]] View<T> columnsFrom(int first, View<T> view) const {
    return view.block(0, first, view.rows, countFrom(first));
  }
};

}  // namespace normlab::op
