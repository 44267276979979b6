#pragma once

#include "ops/op.h"

namespace normlab::op {

/// y is its parts side by side. They are the inputs, and have as many rows as y.
struct Cat {
  int parts;

  [[nodiscard]] Traits traits() const { return {.inputs = parts, .backward = Backward::adds}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    const View<T> y = f[parts];
    for (Index part = 0, left = 0; part < parts; left += f[part++].cols)
      for (Index row = 0; row < y.rows; ++row) y.rowArray(row).segment(left, f[part].cols) = f[part].rowArray(row);
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    const View<T> dy = f.gradient(parts);
    for (Index part = 0, left = 0; part < parts; left += f.gradient(part++).cols) {
      const View<T> dPart = f.gradient(part);
      for (Index row = 0; row < dy.rows; ++row) dPart.rowArray(row) += dy.rowArray(row).segment(left, dPart.cols);
    }
  }
};

/// y is the channels of x from `first` on.
struct Slice {
  enum Port : std::uint8_t { x, y };

  Index first;

  static Traits traits() { return {.inputs = 1, .backward = Backward::adds}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    for (Index row = 0; row < f[y].rows; ++row) f[y].rowArray(row) = f[x].rowArray(row).segment(first, f[y].cols);
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    const View<T> dy = f.gradient(y);
    for (Index row = 0; row < dy.rows; ++row) f.gradient(x).rowArray(row).segment(first, dy.cols) += dy.rowArray(row);
  }
};

/// y is the mean of x's channels.
struct Mean {
  enum Port : std::uint8_t { x, y };

  static Traits traits() { return {.inputs = 1}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    for (Index row = 0; row < f[y].rows; ++row) f[y].data[row] = f[x].rowArray(row).mean();
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    const View<T> dx = f.gradient(x);
    for (Index row = 0; row < dx.rows; ++row) dx.rowArray(row) = f.gradient(y).data[row] / static_cast<T>(dx.cols);
  }
};

}  // namespace normlab::op
