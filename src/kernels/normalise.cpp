#include "kernels/normalise.h"

#include <cmath>
#include <limits>

#include "kernels/parallel.h"
#include "kernels/simd.h"

namespace normlab {
namespace {

using simd::forEachVector;
using simd::Vec;

/// For a row whose squares overflow or vanish: works in f64, in units of its largest element.
template <class T>
[[gnu::noinline]] T normaliseExtremeRow(const T* x, Index width, bool centred, double eps, T* normalised) {
  double unit = std::numeric_limits<double>::min();
  for (Index col = 0; col < width; ++col) unit = std::max(unit, std::abs(static_cast<double>(x[col])));
  unit = std::isfinite(unit) ? std::ldexp(1.0, std::ilogb(unit)) : unit;
  const double origin = centred ? x[0] / unit : 0;
  const auto count = static_cast<double>(width);

  double mean = 0;
  for (Index col = 0; centred && col < width; ++col) mean += (x[col] / unit - origin) / count;
  const auto deviation = [&](Index col) { return x[col] / unit - origin - mean; };
  double variance = 0;
  for (Index col = 0; col < width; ++col) variance += deviation(col) * deviation(col) / count;

  const double scale = std::hypot(std::sqrt(variance), std::sqrt(eps) / unit);
  for (Index col = 0; col < width; ++col) normalised[col] = static_cast<T>(scale == 0 ? 0 : deviation(col) / scale);
  return static_cast<T>(scale == 0 ? 0 : 1 / scale / unit);
}

/// A row's mean is origin + offset. RMSNorm takes its "variance" about zero.
template <class T, bool centred>
struct Moments {
  T origin;
  T offset;
  T variance;

  [[gnu::always_inline]] static Moments from(T origin, const T* row, Index width, T perElement) {
    Vec<T> sums{};
    if constexpr (centred) forEachVector<T>(width, [&](auto at) { sums += at.keep(at.load(row) - origin); });
    Moments moments{origin, simd::sum(sums) * perElement, 0};
    Vec<T> squares{};
    forEachVector<T>(width, [&](auto at) {
      squares = simd::multiplyAdd(moments.deviation(at, row), moments.deviation(at, row), squares);
    });
    moments.variance = simd::sum(squares) * perElement;
    return moments;
  }

  Vec<T> deviation(auto at, const T* row) const {
    return centred ? at.keep(at.load(row) - origin - offset) : at.load(row);
  }
};

template <class T, bool centred>
[[gnu::noinline]] void normaliseRows(RowNorm<T> norm, double eps, In<T> x, View<T> y, Share rows) {
  constexpr T smallestSafe = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
  const Index width = x.cols;
  const T perElement = 1 / static_cast<T>(width);
  for (Index row = rows.first; row < rows.end; ++row) {
    const T* in = x.row(row);
    T* normalised = norm.normalised.row(row);
    T* out = y.row(row);
    const auto finish = [=](auto at, Vec<T> value) {
      at.store(normalised, value);
      at.store(out,
               centred ? simd::multiplyAdd(value, at.load(norm.gain), at.load(norm.bias)) : value * at.load(norm.gain));
    };

    // Measuring from the first element is exact for a constant row, and loses nothing to a large mean. If that element
    // is an outlier, the mean that it gave is a better place to measure from.
    auto moments = Moments<T, centred>::from(in[0], in, width, perElement);
    if (centred && moments.offset * moments.offset > 9 * moments.variance)
      moments = Moments<T, centred>::from(moments.origin + moments.offset, in, width, perElement);
    const T spread = moments.variance + static_cast<T>(eps);

    T inverseScale;
    if (spread >= smallestSafe && spread <= std::numeric_limits<T>::max()) {
      inverseScale = 1 / std::sqrt(spread);
      forEachVector<T>(width, [&](auto at) { finish(at, moments.deviation(at, in) * inverseScale); });
    } else {
      inverseScale = normaliseExtremeRow(in, width, centred, eps, normalised);
      forEachVector<T>(width, [&](auto at) { finish(at, at.load(normalised)); });
    }
    if (norm.inverseScale != nullptr) norm.inverseScale[row] = inverseScale;
  }
}

/// dx = (g − mean g − normalised · mean(g · normalised)) / scale, with g = dy · gain. RMSNorm has no mean g.
template <class T, bool centred>
[[gnu::noinline]] void backwardRows(RowNorm<T> norm, In<T> dy, View<T> dx, Write write, T* dGain, T* dBias,
                                    Share rows) {
  const Index width = dy.cols;
  const T perElement = 1 / static_cast<T>(width);
  for (Index row = rows.first; row < rows.end; ++row) {
    const T* in = dy.row(row);
    const T* normalised = norm.normalised.row(row);
    T* out = dx.row(row);

    Vec<T> sums{};
    Vec<T> products{};
    forEachVector<T>(width, [&](auto at) {
      const Vec<T> incoming = at.load(in);
      const Vec<T> value = at.load(normalised);
      const Vec<T> g = incoming * at.load(norm.gain);
      sums += g;
      products = simd::multiplyAdd(g, value, products);
      if (dGain == nullptr) return;
      at.store(dGain, simd::multiplyAdd(incoming, value, at.load(dGain)));
      if constexpr (centred) at.store(dBias, at.load(dBias) + incoming);
    });
    const T mean = centred ? simd::sum(sums) * perElement : 0;
    const Vec<T> alongRow = simd::splat(-simd::sum(products) * perElement);
    const T inverseScale = norm.inverseScale[row];
    const auto gradient = [=](auto at) {
      return simd::multiplyAdd(at.load(normalised), alongRow, at.load(in) * at.load(norm.gain) - mean) * inverseScale;
    };
    if (write == Write::add) {
      forEachVector<T>(width, [&](auto at) { at.store(out, at.load(out) + gradient(at)); });
    } else {
      forEachVector<T>(width, [&](auto at) { at.store(out, gradient(at)); });
    }
  }
}

/// The same sums as in `backwardRows`, for some of the channels.
template <class T>
[[gnu::noinline]] void backwardColumns(RowNorm<T> norm, In<T> dy, T* dGain, T* dBias, Share cols) {
  const bool centred = norm.kind == RowNormKind::layer;
  forEachVector<T>(cols.size(), [&](auto at) {
    at.offset += cols.first;
    Vec<T> gain = at.load(dGain);
    Vec<T> bias = centred ? at.load(dBias) : Vec<T>{};
    for (Index row = 0; row < dy.rows; ++row) {
      const Vec<T> incoming = at.load(dy.row(row));
      gain = simd::multiplyAdd(incoming, at.load(norm.normalised.row(row)), gain);
      bias += incoming;
    }
    at.store(dGain, gain);
    if (centred) at.store(dBias, bias);
  });
}

template <class T>
Loop rowsOf(In<T> x) {
  return {x.rows, passOver(x.size(), 3).nanoseconds};
}

}  // namespace

template <class T>
void normalise(const RowNorm<T>& norm, double eps, In<T> x, View<T> y) {
  const auto forward = norm.kind == RowNormKind::layer ? normaliseRows<T, true> : normaliseRows<T, false>;
  parallelFor(rowsOf<T>(x), [&](Share rows) { forward(norm, eps, x, y, rows); });
}

template <class T>
void normaliseBackward(const RowNorm<T>& norm, In<T> dy, View<T> dx, Write write, T* dGain, T* dBias) {
  const auto backward = norm.kind == RowNormKind::layer ? backwardRows<T, true> : backwardRows<T, false>;
  const Loop loop = rowsOf<T>(dy);
  // Sums down the rows keep their order, so threads share them by channel. They come first, since dx may replace dy.
  if (dGain != nullptr && isShared(loop)) {
    parallelFor({dy.cols, loop.nanoseconds, 16}, [&](Share cols) { backwardColumns(norm, dy, dGain, dBias, cols); });
    dGain = nullptr;
  }
  parallelFor(loop, [&](Share rows) { backward(norm, dy, dx, write, dGain, dBias, rows); });
}

template void normalise(const RowNorm<float>&, double, In<float>, View<float>);
template void normalise(const RowNorm<double>&, double, In<double>, View<double>);
template void normaliseBackward(const RowNorm<float>&, In<float>, View<float>, Write, float*, float*);
template void normaliseBackward(const RowNorm<double>&, In<double>, View<double>, Write, double*, double*);

}  // namespace normlab
