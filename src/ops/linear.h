#pragma once

#include "kernels/product.h"
#include "ops/op.h"

namespace normlab::op {

/// y = x · weight + bias, with weight [in, out]. The bias is optional.
struct Linear {
  enum Port : std::uint8_t { x, weight, bias, y };

  bool packed = false;
  /// Other ops read the same weight.
  bool isShared = false;

  [[nodiscard]] Traits traits() const {
    return {.inputs = 3,
            .backwardReads = ports(x),
            .overwrites = isShared ? Ports{} : ports(weight),
            .backward = Backward::writesOrAdds};
  }
  static Effort effort(BatchShape batch, Index inputs, Index outputs) {
    return {.flops = 2 * static_cast<double>(batch.positions() * inputs * outputs)};
  }

  template <class T>
  void forward(const Frame<T>& f) const {
    multiply(f[x], Operand<T>(f[weight], packed), f[y], {.bias = f[bias].data});
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    const View<T> dy = f.gradient(y);
    multiplyABt(dy, Operand<T>(f[weight], packed), f.gradient(x), {.write = f.write});
    if (f.wantsGradient(weight))
      multiplyAtB(f[x], dy, f.gradient(weight), {.write = isShared ? Write::add : Write::replace});
    if (!f.wantsGradient(bias)) return;
    parallelFor({dy.cols, passOver(dy.size()).nanoseconds, 16}, [&](Share cols) {
      for (Index row = 0; row < dy.rows; ++row) cols.of(f.gradient(bias)).flat() += cols.of(dy.rowRange(row, 1)).flat();
    });
  }
};

}  // namespace normlab::op
