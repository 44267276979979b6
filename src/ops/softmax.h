#pragma once

#include "kernels/channels.h"
#include "ops/op.h"

namespace normlab::op {

/// y = eˣ / Σ eˣ, over the channels.
struct Softmax {
  enum Port : std::uint8_t { x, y };

  static Traits traits() { return {.inputs = 1, .backwardReads = ports(y), .inPlace = true}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    softmaxRows(f[x], f[y]);
  }

  /// dx = y · (dy − Σ y · dy)
  template <class T>
  void backward(const Frame<T>& f) const {
    for (Index row = 0; row < f[y].rows; ++row) {
      const auto dy = f.gradient(y).rowArray(row);
      const T mean = (f[y].rowArray(row) * dy).sum();
      f.gradient(x).rowArray(row) = f[y].rowArray(row) * (dy - mean);
    }
  }
};

/// A softmax in two directions: each token's channels become a matrix whose rows and columns nearly sum to 1.
struct Sinkhorn {
  enum Port : std::uint8_t { x, y, scratch };

  Balancing balancing;

  static Traits traits() { return {.inputs = 1, .backwardReads = ports(x), .scratch = ports(scratch)}; }
  [[nodiscard]] Effort effort(BatchShape batch, Index width, Index /*outputs*/) const {
    return {.values = 2 * static_cast<double>(batch.positions() * width * balancing.steps)};
  }

  template <class T>
  void forward(const Frame<T>& f) const {
    sinkhorn(balancing, f[x], f[y], f[scratch].data);
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    sinkhornBackward(balancing, f[x], f.gradient(y), f.gradient(x), f[scratch].data);
  }
};

}  // namespace normlab::op
