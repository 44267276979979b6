#include "kernels/channels.h"

#include <algorithm>

#include "kernels/elementary.h"

namespace normlab {
namespace {

/// Balances several tokens' matrices at once, one in each lane. A line is a column in even passes and a row in odd
/// ones.
template <class T>
class Balancer {
 public:
  Balancer(Balancing balancing, T* scratch)
      : side_(balancing.side),
        passes_(2 * balancing.steps),
        matrix_(reinterpret_cast<V*>(scratch)),
        firstPass_(matrix_ + side_ * side_),
        gradient_(firstPass_ + side_ * side_),
        sums_(gradient_ + side_ * side_) {}

  void forward(In<T> x, Index top) const {
    gather(x, top, matrix_);
    firstStep();
    for (Index pass = 2; pass < passes_; ++pass) divideBySums(pass);
  }

  /// Works on the gradient of the logarithms, from which each pass takes its own share of the line's sum. The matrices
  /// on the way are not kept, but got back by multiplying with the sums.
  void backward(In<T> dy, Index top) const {
    gather(dy, top, gradient_);
    for (Index at = 0; at < side_ * side_; ++at) gradient_[at] *= matrix_[at];
    for (Index pass = passes_ - 1; pass >= 0; --pass) {
      V* result = pass == 0 ? firstPass_ : matrix_;
      for (Index line = 0; line < side_; ++line) {
        V total{};
        along(pass, line, [&](Index at) { total += gradient_[at]; });
        const V sum = sums_[pass * side_ + line];
        along(pass, line, [&](Index at) {
          gradient_[at] -= result[at] * total;
          result[at] *= sum;
        });
      }
    }
  }

  void writeResult(View<T> y, Index top) const { scatter(matrix_, y, top); }
  void writeGradient(View<T> dx, Index top) const { scatter(gradient_, dx, top); }

 private:
  using V = simd::Vec<T>;

  /// Taking each line's largest logarithm out first keeps every line from overflowing or vanishing, for good.
  void firstStep() const {
    const auto lowerByLargest = [this](Index pass, V* exponentials) {
      for (Index line = 0; line < side_; ++line) {
        V largest = simd::splat(std::numeric_limits<T>::lowest());
        along(pass, line, [&](Index at) { largest = simd::max(largest, matrix_[at]); });
        along(pass, line, [&](Index at) {
          matrix_[at] -= largest;
          exponentials[at] = simd::expOfNegative(matrix_[at]);
        });
      }
    };
    lowerByLargest(0, firstPass_);
    lowerByLargest(1, matrix_);
    for (Index column = 0; column < side_; ++column) {
      V sum{};
      along(0, column, [&](Index at) { sum += firstPass_[at]; });
      sums_[column] = sum;
      const V inverse = 1 / sum;
      along(0, column, [&](Index at) {
        firstPass_[at] *= inverse;
        matrix_[at] *= inverse;
      });
    }
    divideBySums(1);
  }

  void divideBySums(Index pass) const {
    for (Index line = 0; line < side_; ++line) {
      V sum{};
      along(pass, line, [&](Index at) { sum += matrix_[at]; });
      sums_[pass * side_ + line] = sum;
      const V inverse = 1 / sum;
      along(pass, line, [&](Index at) { matrix_[at] *= inverse; });
    }
  }

  template <class Visit>
  [[gnu::always_inline]] void along(Index pass, Index line, const Visit& visit) const {
    const Index stride = pass % 2 == 0 ? side_ : 1;
    const Index first = pass % 2 == 0 ? line : line * side_;
    for (Index index = 0; index < side_; ++index) visit(first + index * stride);
  }

  /// Lanes past the last token repeat it.
  static void gather(In<T> from, Index top, V* to) {
    for (Index lane = 0; lane < simd::lanes<T>; ++lane) {
      const T* row = from.row(std::min(top + lane, from.rows - 1));
      for (Index at = 0; at < from.cols; ++at) reinterpret_cast<T*>(to + at)[lane] = row[at];
    }
  }
  static void scatter(const V* from, View<T> to, Index top) {
    for (Index lane = 0; lane < std::min(simd::lanes<T>, to.rows - top); ++lane)
      for (Index at = 0; at < to.cols; ++at) to.row(top + lane)[at] = reinterpret_cast<const T*>(from + at)[lane];
  }

  Index side_;
  Index passes_;
  V* matrix_;
  /// The matrix after the first pass, which multiplying cannot bring back.
  V* firstPass_;
  V* gradient_;
  V* sums_;
};

}  // namespace

template <class T>
[[gnu::noinline]] void softmaxRows(In<T> x, View<T> y) {
  for (Index row = 0; row < x.rows; ++row) {
    const T* in = x.row(row);
    T* out = y.row(row);
    const T largest = *std::max_element(in, in + x.cols);
    simd::Vec<T> sums{};
    simd::forEachVector<T>(x.cols, [&](auto at) {
      const simd::Vec<T> value = at.keep(simd::expOfNegative(at.keep(at.load(in) - largest)));
      sums += value;
      at.store(out, value);
    });
    const T sum = simd::sum(sums);
    simd::forEachVector<T>(x.cols, [&](auto at) { at.store(out, at.load(out) / sum); });
  }
}

template <class T>
[[gnu::noinline]] void weighRows(In<T> weights, In<T> x, View<T> y, Write write) {
  for (Index row = 0; row < x.rows; ++row) {
    const simd::Vec<T> weight = simd::splat(*weights.row(weights.rows == 1 ? 0 : row));
    const T* in = x.row(row);
    T* out = y.row(row);
    if (write == Write::add) {
      simd::forEachVector<T>(x.cols,
                             [=](auto at) { at.store(out, simd::multiplyAdd(weight, at.load(in), at.load(out))); });
    } else {
      simd::forEachVector<T>(x.cols, [=](auto at) { at.store(out, weight * at.load(in)); });
    }
  }
}

template <class T>
[[gnu::noinline]] void weighRowsBackward(In<T> weights, In<T> x, In<T> dy, View<T> dWeights, View<T> dx) {
  for (Index row = 0; row < x.rows; ++row) {
    const Index own = weights.rows == 1 ? 0 : row;
    const simd::Vec<T> weight = simd::splat(*weights.row(own));
    const T* in = x.row(row);
    const T* incoming = dy.row(row);
    T* out = dx.row(row);
    simd::Vec<T> products{};
    simd::forEachVector<T>(x.cols, [&](auto at) {
      const simd::Vec<T> gradient = at.load(incoming);
      products = simd::multiplyAdd(gradient, at.load(in), products);
      at.store(out, simd::multiplyAdd(weight, gradient, at.load(out)));
    });
    *dWeights.row(own) += simd::sum(products);
  }
}

template <class T>
[[gnu::noinline]] void sinkhorn(Balancing balancing, In<T> x, View<T> y, T* scratch) {
  const Balancer<T> balancer(balancing, scratch);
  for (Index top = 0; top < x.rows; top += simd::lanes<T>) {
    balancer.forward(x, top);
    balancer.writeResult(y, top);
  }
}

template <class T>
[[gnu::noinline]] void sinkhornBackward(Balancing balancing, In<T> x, In<T> dy, View<T> dx, T* scratch) {
  const Balancer<T> balancer(balancing, scratch);
  for (Index top = 0; top < x.rows; top += simd::lanes<T>) {
    balancer.forward(x, top);
    balancer.backward(dy, top);
    balancer.writeGradient(dx, top);
  }
}

template void softmaxRows(In<float>, View<float>);
template void softmaxRows(In<double>, View<double>);
template void weighRows(In<float>, In<float>, View<float>, Write);
template void weighRows(In<double>, In<double>, View<double>, Write);
template void weighRowsBackward(In<float>, In<float>, In<float>, View<float>, View<float>);
template void weighRowsBackward(In<double>, In<double>, In<double>, View<double>, View<double>);
template void sinkhorn(Balancing, In<float>, View<float>, float*);
template void sinkhorn(Balancing, In<double>, View<double>, double*);
template void sinkhornBackward(Balancing, In<float>, In<float>, View<float>, float*);
template void sinkhornBackward(Balancing, In<double>, In<double>, View<double>, double*);

}  // namespace normlab
