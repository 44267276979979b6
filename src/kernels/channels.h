#pragma once

#include "kernels/view.h"

/// Work across the few channels of each token, from which the weights that mix streams are made.
namespace normlab {

/// y = softmax(x), row by row. Unlike attention's, the rows need no padding. y may be x.
template <class T>
void softmaxRows(In<T> x, View<T> y);

inline constexpr Index weighedAtOnce = 4;

/// y = Σ weights[i] · xs[i], or y += that. `weights` has 1 or `weighedAtOnce` columns, and one row for all of y's or
/// one for each.
template <class T>
void weighRows(In<T> weights, const In<T>* xs, View<T> y, Write write);

/// Adds to the gradients of the weights and of the xs, several of which may be one value.
template <class T>
void weighRowsBackward(In<T> weights, const In<T>* xs, In<T> dy, View<T> dWeights, const View<T>* dxs);

/// Each row of x is a matrix of side × side logarithms, and each row of y that matrix with its columns and then its
/// rows divided by their sums, `steps` times.
struct Balancing {
  Index side;
  Index steps;

  /// The numbers of working space that either pass needs.
  [[nodiscard]] Index scratch() const { return 4 * (3 * side * side + 2 * steps * side); }
};

template <class T>
void sinkhorn(Balancing balancing, In<T> x, View<T> y, T* scratch);

template <class T>
void sinkhornBackward(Balancing balancing, In<T> x, In<T> dy, View<T> dx, T* scratch);

}  // namespace normlab
