#include "kernels/product.h"

#include <algorithm>
#include <array>

#include "kernels/parallel.h"
#include "kernels/product_packing.h"
#include "kernels/product_tiles.h"

namespace normlab {
namespace {

// A block of the right-hand side stays in the second-level cache while every strip of the left passes over it.
constexpr Index blockDepth = 256;
constexpr Index firstLevelCache = 32768;
constexpr Index shallowBlock = 64;
/// In bytes.
constexpr Index shortRow = 256;
template <class T>
constexpr Index blockSize = blockDepth * 18 * panelWidth<T>;

enum class Layout : std::uint8_t { plain, leftTransposed, rightTransposed };

/// Room on the stack, so that each thread has its own.
template <class T, Index size>
struct Staging {
  alignas(64) std::array<T, size> numbers;
};

/// A block of the right-hand side, as the tiles read it.
template <class T>
struct Panels {
  const T* data;
  Index panelStride;
  Index rowStride = panelWidth<T>;
};

/// A last panel that overhangs the result goes through a zero-padded copy.
template <class T, bool transposed>
[[gnu::noinline]] void multiplyEdge(tiles::Strip<T> strip, Index cols) {
  const View<T> result{strip.result, strip.rows, cols, strip.resultStride};
  Staging<T, tiles::mostRows<T> * panelWidth<T>> staging;
  const View<T> padded{staging.numbers.data(), strip.rows, panelWidth<T>};
  if (strip.start != nullptr) {
    padded.flat().setZero();
    for (Index row = 0; row < strip.rows; ++row)
      std::copy_n(strip.start + row * strip.startStride, cols, padded.row(row));
    strip.start = padded.data;
    strip.startStride = padded.stride;
  }
  strip.result = padded.data;
  strip.resultStride = padded.stride;
  strip.panelCount = 1;
  tiles::multiplyStrip<T, transposed>(strip);
  for (Index row = 0; row < strip.rows; ++row) std::copy_n(padded.row(row), cols, result.row(row));
}

template <class T, bool transposed>
void multiplyRows(tiles::Strip<T> strip, Index cols) {
  strip.panelCount = cols / panelWidth<T>;
  tiles::multiplyStrip<T, transposed>(strip);
  const Index done = strip.panelCount * panelWidth<T>;
  if (done == cols) return;
  strip.panels += strip.panelCount * strip.panelStride;
  strip.result += done;
  if (strip.start != nullptr) strip.start += done;
  multiplyEdge<T, transposed>(strip, cols - done);
}

template <class T>
Index stripRows(Index remaining, Skip skip) {
  constexpr Index best = tiles::bestRows<T>;
  if (skip == Skip::upperFactor) return std::min(diagonalBlock, remaining);
  if (remaining <= tiles::mostRows<T>) return remaining;
  // The last few share evenly, since a thin strip has too few sums to keep the processor busy.
  const Index strips = (remaining + best - 1) / best;
  return strips > 5 ? best : (remaining + strips - 1) / strips;
}

/// Adds one block's share to every row of the result.
template <class T, bool transposed>
[[gnu::noinline]] void multiplyBlock(In<T> a, Panels<T> panels, packing::Block block, View<T> c,
                                     ProductOptions<T> options) {
  // Walking down columns whose rows lie far apart keeps evicting the same few cache sets, so those are packed too.
  const bool packsLeft = transposed && options.skip == Skip::nothing && c.rows >= panelWidth<T> &&
                         std::int64_t{a.stride} * block.depth * Index{sizeof(T)} > firstLevelCache;
  Staging<T, blockDepth * panelWidth<T>> staging;
  T* leftPanel = staging.numbers.data();
  Index packedFrom = -panelWidth<T>;
  for (Index top = 0, rows = 0; top < c.rows; top += rows) {
    rows = stripRows<T>(c.rows - top, options.skip);
    Index cols = block.width;
    Index first = 0;
    Index last = transposed ? a.rows : a.cols;
    if (options.skip == Skip::upperResult) cols = std::min(cols, roundUp(top + rows, panelWidth<T>) - block.left);
    if (options.skip == Skip::upperFactor && transposed) first = top;
    if (options.skip == Skip::upperFactor && !transposed) last = top + rows;

    const Index begin = std::max(first, block.top);
    const Index end = std::min(last, block.top + block.depth);
    if (cols <= 0 || begin >= end) continue;

    const T* left = transposed ? a.row(begin) + top : a.row(top) + begin;
    if (packsLeft) {
      if (top + rows > packedFrom + panelWidth<T>) {
        packedFrom = std::min(top, c.rows - panelWidth<T>);
        packing::pack<T>(a, {block.top, packedFrom, block.depth, panelWidth<T>}, leftPanel);
      }
      left = leftPanel + (top - packedFrom);
    }
    T* result = c.row(top) + block.left;
    const bool adds = options.write == Write::add || begin > first;
    const T* bias = options.bias == nullptr ? nullptr : options.bias + block.left;
    multiplyRows<T, transposed>({.rows = rows,
                                 .left = left,
                                 .leftStride = packsLeft ? panelWidth<T> : a.stride,
                                 .depth = end - begin,
                                 .panels = panels.data + (begin - block.top) * panels.rowStride,
                                 .panelStride = panels.panelStride,
                                 .rightStride = panels.rowStride,
                                 .panelCount = 0,
                                 .start = adds ? result : bias,
                                 .startStride = adds ? c.stride : 0,
                                 .result = result,
                                 .resultStride = c.stride},
                                cols);
  }
}

template <class T, Layout layout>
void multiplyColumns(In<T> a, Operand<T> b, View<T> c, ProductOptions<T> options, Index first, Index end) {
  constexpr bool transposed = layout == Layout::leftTransposed;
  const Index depth = transposed ? a.rows : a.cols;
  const bool packed = layout != Layout::rightTransposed && b.rowStride == panelWidth<T> &&
                      b.panelStride == b.rows * panelWidth<T> && b.rows > 1;
  // In aᵀ · b both are walked down their rows. Short rows, a few at a time, stay in the cache as they lie.
  const bool inPlace = transposed && b.panelStride == panelWidth<T> && c.cols % panelWidth<T> == 0 &&
                       b.rowStride * Index{sizeof(T)} <= shortRow;
  const Index mostDepth = transposed && a.stride * Index{sizeof(T)} <= 2 * shortRow ? shallowBlock : blockDepth;
  Staging<T, blockSize<T>> staging;
  T* staged = staging.numbers.data();
  // A shallow block can be wider. Three panels are a whole number of tiles of either shape.
  constexpr Index step = 3 * panelWidth<T>;
  const Index blockWidth = blockSize<T> / std::clamp<Index>(depth, 1, mostDepth) / step * step;

  for (Index left = first; left < end; left += blockWidth) {
    for (Index top = 0; top < depth; top += mostDepth) {
      const packing::Block block{top, left, std::min(mostDepth, depth - top), std::min(blockWidth, end - left)};
      if (packed || inPlace) {
        multiplyBlock<T, transposed>(a, {b.data + b.offset(top, left), b.panelStride, b.rowStride}, block, c, options);
        continue;
      }
      if constexpr (layout == Layout::rightTransposed) {
        packing::packTransposed(b, block, staged);
      } else {
        packing::pack(b, block, staged);
      }
      multiplyBlock<T, transposed>(a, {staged, block.depth * panelWidth<T>}, block, c, options);
    }
  }
}

/// Each result is summed along the depth in one order, whichever rows or columns are computed with it.
template <class T, Layout layout>
void product(In<T> a, Operand<T> b, View<T> c, ProductOptions<T> options) {
  constexpr bool transposed = layout == Layout::leftTransposed;
  const double steps = static_cast<double>(c.rows) * c.cols * (transposed ? a.rows : a.cols);
  // A triangle is cut by its own rows' numbers, so it stays whole.
  const double nanoseconds = options.skip == Skip::nothing ? steps * sizeof(T) / 80 : 0;
  // Rows stay with the thread that made them, but each share of them reads and packs all of b.
  const bool byRows = c.rows >= c.cols || (c.rows >= 96 * threadCount() && nanoseconds < 2e6);
  const Loop loop = byRows ? Loop{c.rows, nanoseconds, 16} : Loop{c.cols, nanoseconds, 2 * panelWidth<T>};
  parallelFor(loop, [&](Share share) {
    const Share rows = byRows ? share : Share{0, c.rows, 0};
    const Share cols = byRows ? Share{0, c.cols, 0} : share;
    const In<T> left = transposed ? a.block(0, rows.first, a.rows, rows.size()) : rows.rowsOf(a);
    multiplyColumns<T, layout>(left, b, rows.rowsOf(c), options, cols.first, cols.end);
  });
}

}  // namespace

template <class T>
void multiply(In<T> a, std::type_identity_t<Operand<T>> b, View<T> c, ProductOptions<T> options) {
  product<T, Layout::plain>(a, b, c, options);
}

template <class T>
void multiplyABt(In<T> a, std::type_identity_t<Operand<T>> b, View<T> c, ProductOptions<T> options) {
  product<T, Layout::rightTransposed>(a, b, c, options);
}

template <class T>
void multiplyAtB(In<T> a, std::type_identity_t<Operand<T>> b, View<T> c, ProductOptions<T> options) {
  product<T, Layout::leftTransposed>(a, b, c, options);
}

template void multiply(In<float>, Operand<float>, View<float>, ProductOptions<float>);
template void multiply(In<double>, Operand<double>, View<double>, ProductOptions<double>);
template void multiplyABt(In<float>, Operand<float>, View<float>, ProductOptions<float>);
template void multiplyABt(In<double>, Operand<double>, View<double>, ProductOptions<double>);
template void multiplyAtB(In<float>, Operand<float>, View<float>, ProductOptions<float>);
template void multiplyAtB(In<double>, Operand<double>, View<double>, ProductOptions<double>);

}  // namespace normlab
