#include "kernels/channels.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/elementary.h"

namespace normlab {
namespace {

/// The papers mix four streams, so in f32 that case gets loops of a length that the compiler knows.
using UsualSide = std::integral_constant<Index, 4>;

enum class Lines : std::uint8_t { columns, rows };

/// Balances several tokens' matrices at once, one in each lane. `Side` is Index or UsualSide.
template <class T, class Side>
class Balancer {
 public:
  Balancer(Side side, Index steps, T* scratch)
      : side_(side),
        steps_(steps),
        matrix_(reinterpret_cast<V*>(scratch)),
        firstPass_(matrix_ + side_ * side_),
        gradient_(firstPass_ + side_ * side_),
        sums_(gradient_ + side_ * side_) {}

  [[gnu::noinline]] void forward(In<T> x, Index top) const {
    gather(x, top, matrix_);
    firstStep();
    for (Index step = 1; step < steps_; ++step) {
      divideBySums<Lines::columns>(step);
      divideBySums<Lines::rows>(step);
    }
  }

  /// Works on the gradient of the logarithms, from which each pass takes its own share of the line's sum. The matrices
  /// on the way are not kept, but got back by multiplying with the sums.
  void backward(In<T> dy, Index top) const {
    gather(dy, top, gradient_);
    for (Index at = 0; at < side_ * side_; ++at) gradient_[at] *= matrix_[at];
    for (Index step = steps_ - 1; step >= 0; --step) {
      undoPass<Lines::rows>(step, matrix_);
      undoPass<Lines::columns>(step, step == 0 ? firstPass_ : matrix_);
    }
  }

  void writeResult(View<T> y, Index top) const { scatter(matrix_, y, top); }
  void writeGradient(View<T> dx, Index top) const { scatter(gradient_, dx, top); }

 private:
  using V = simd::Vec<T>;

  /// Taking each line's largest logarithm out first keeps every line from overflowing or vanishing, for good.
  void firstStep() const {
    lowerByLargest<Lines::columns>(firstPass_);
    lowerByLargest<Lines::rows>(matrix_);
    for (Index column = 0; column < side_; ++column) {
      V sum{};
      along<Lines::columns>(column, [&](Index at) { sum += firstPass_[at]; });
      sumsOf<Lines::columns>(0)[column] = sum;
      const V inverse = 1 / sum;
      along<Lines::columns>(column, [&](Index at) {
        firstPass_[at] *= inverse;
        matrix_[at] *= inverse;
      });
    }
    divideBySums<Lines::rows>(0);
  }

  template <Lines lines>
  void lowerByLargest(V* exponentials) const {
    for (Index line = 0; line < side_; ++line) {
      V largest = simd::splat(std::numeric_limits<T>::lowest());
      along<lines>(line, [&](Index at) { largest = simd::max(largest, matrix_[at]); });
      along<lines>(line, [&](Index at) { matrix_[at] -= largest; });
    }
#pragma nounroll
    for (Index at = 0; at < side_ * side_; ++at) exponentials[at] = simd::expOfNegative(matrix_[at]);
  }

  template <Lines lines>
  void divideBySums(Index step) const {
    V* const matrix = matrix_;
    V* const sums = sumsOf<lines>(step);
    for (Index line = 0; line < side_; ++line) {
      V sum{};
      along<lines>(line, [&](Index at) { sum += matrix[at]; });
      const V inverse = 1 / sum;
      along<lines>(line, [&](Index at) { matrix[at] *= inverse; });
      sums[line] = sum;
    }
  }

  template <Lines lines>
  void undoPass(Index step, V* result) const {
    V* const gradient = gradient_;
    const V* const sums = sumsOf<lines>(step);
    for (Index line = 0; line < side_; ++line) {
      V total{};
      along<lines>(line, [&](Index at) { total += gradient[at]; });
      const V sum = sums[line];
      along<lines>(line, [&](Index at) {
        const V share = result[at];
        gradient[at] -= share * total;
        result[at] = share * sum;
      });
    }
  }

  template <Lines lines>
  [[nodiscard]] V* sumsOf(Index step) const {
    return sums_ + (2 * step + (lines == Lines::rows ? 1 : 0)) * side_;
  }

  template <Lines lines, class Visit>
  [[gnu::always_inline]] void along(Index line, const Visit& visit) const {
    for (Index index = 0; index < side_; ++index)
      visit(lines == Lines::rows ? line * side_ + index : index * side_ + line);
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

  Side side_;
  Index steps_;
  V* matrix_;
  /// The matrix after the first pass, which multiplying cannot bring back.
  V* firstPass_;
  V* gradient_;
  V* sums_;
};

template <class T, class Work>
void withBalancer(Balancing balancing, T* scratch, const Work& work) {
  if constexpr (std::is_same_v<T, float>) {
    if (balancing.side == UsualSide::value) return work(Balancer<T, UsualSide>({}, balancing.steps, scratch));
  }
  work(Balancer<T, Index>(balancing.side, balancing.steps, scratch));
}

template <class T, Index count>
[[gnu::noinline]] void weighTogether(In<T> weights, const In<T>* xs, View<T> y, Write write) {
  for (Index row = 0; row < y.rows; ++row) {
    std::array<simd::Vec<T>, count> weight;
    std::array<const T*, count> in;
    simd::unroll<count>([&](Index i) {
      weight[i] = simd::splat(weights.row(weights.rows == 1 ? 0 : row)[i]);
      in[i] = xs[i].row(row);
    });
    T* out = y.row(row);
    simd::forEachVector<T>(y.cols, [&](auto at) {
      simd::Vec<T> sum = write == Write::add ? at.load(out) : simd::Vec<T>{};
      simd::unroll<count>([&](Index i) { sum = simd::multiplyAdd(weight[i], at.load(in[i]), sum); });
      at.store(out, sum);
    });
  }
}

template <class T, Index count>
[[gnu::noinline]] void weighTogetherBackward(In<T> weights, const In<T>* xs, In<T> dy, View<T> dWeights,
                                             const View<T>* dxs) {
  for (Index row = 0; row < dy.rows; ++row) {
    const Index own = weights.rows == 1 ? 0 : row;
    const T* incoming = dy.row(row);
    std::array<simd::Vec<T>, count> products{};
    std::array<const T*, count> in;
    simd::unroll<count>([&](Index i) { in[i] = xs[i].row(row); });
    simd::forEachVector<T>(dy.cols, [&](auto at) {
      const simd::Vec<T> gradient = at.load(incoming);
      simd::unroll<count>([&](Index i) { products[i] = simd::multiplyAdd(gradient, at.load(in[i]), products[i]); });
    });
    // A loop of its own, since the two together need more pointers than there are registers.
    std::array<simd::Vec<T>, count> weight;
    std::array<T*, count> out;
    simd::unroll<count>([&](Index i) {
      dWeights.row(own)[i] += simd::sum(products[i]);
      weight[i] = simd::splat(weights.row(own)[i]);
      out[i] = dxs[i].row(row);
    });
    simd::forEachVector<T>(dy.cols, [&](auto at) {
      const simd::Vec<T> gradient = at.load(incoming);
      simd::unroll<count>([&](Index i) { at.store(out[i], simd::multiplyAdd(weight[i], gradient, at.load(out[i]))); });
    });
  }
}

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
void weighRows(In<T> weights, const In<T>* xs, View<T> y, Write write) {
  (weights.cols == 1 ? weighTogether<T, 1> : weighTogether<T, weighedAtOnce>)(weights, xs, y, write);
}

template <class T>
void weighRowsBackward(In<T> weights, const In<T>* xs, In<T> dy, View<T> dWeights, const View<T>* dxs) {
  (weights.cols == 1 ? weighTogetherBackward<T, 1> : weighTogetherBackward<T, weighedAtOnce>)(weights, xs, dy, dWeights,
                                                                                              dxs);
}

template <class T>
[[gnu::noinline]] void sinkhorn(Balancing balancing, In<T> x, View<T> y, T* scratch) {
  withBalancer(balancing, scratch, [=](const auto balancer) {
    for (Index top = 0; top < x.rows; top += simd::lanes<T>) {
      balancer.forward(x, top);
      balancer.writeResult(y, top);
    }
  });
}

template <class T>
[[gnu::noinline]] void sinkhornBackward(Balancing balancing, In<T> x, In<T> dy, View<T> dx, T* scratch) {
  withBalancer(balancing, scratch, [=](const auto balancer) {
    for (Index top = 0; top < x.rows; top += simd::lanes<T>) {
      balancer.forward(x, top);
      balancer.backward(dy, top);
      balancer.writeGradient(dx, top);
    }
  });
}

template void softmaxRows(In<float>, View<float>);
template void softmaxRows(In<double>, View<double>);
template void weighRows(In<float>, const In<float>*, View<float>, Write);
template void weighRows(In<double>, const In<double>*, View<double>, Write);
template void weighRowsBackward(In<float>, const In<float>*, In<float>, View<float>, const View<float>*);
template void weighRowsBackward(In<double>, const In<double>*, In<double>, View<double>, const View<double>*);
template void sinkhorn(Balancing, In<float>, View<float>, float*);
template void sinkhorn(Balancing, In<double>, View<double>, double*);
template void sinkhornBackward(Balancing, In<float>, In<float>, View<float>, float*);
template void sinkhornBackward(Balancing, In<double>, In<double>, View<double>, double*);

}  // namespace normlab
