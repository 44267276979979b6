#pragma once

#include <array>
#include <utility>

#include "kernels/product.h"
#include "kernels/simd.h"

/// A tile of results is held in registers while the whole depth passes by. V8 has 15 vector registers to give on x86.
/// Fused multiply-adds do best with 6 rows of 2 vectors. Unfused ones need a spare register, and take 3 rows of 3.
namespace normlab::tiles {

using simd::unroll;

template <class T>
inline constexpr Index bestRows = simd::fuses<T> ? 6 : 3;
template <class T>
inline constexpr Index mostRows = std::max(bestRows<T>, diagonalBlock);

/// One row of tiles: result = start + left · panels.
template <class T>
struct Strip {
  Index rows;
  /// rows × depth. With `transposed`, a step along the depth moves by `leftStride`; otherwise a step down does.
  const T* left;
  Index leftStride;
  Index depth;
  const T* panels;
  Index panelStride;
  /// From one step along the depth to the next. Only with `transposed` can it differ from the width of a panel.
  Index rightStride;
  Index panelCount;
  /// Null for zeros. A stride of 0 repeats one row, which adds a bias.
  const T* start;
  Index startStride;
  T* result;
  Index resultStride;
};

/// `unroll`, as far as the first call that returns true. Returns whether one did.
template <Index count, class Body>
[[gnu::always_inline]] inline bool unrollUntil(const Body& body) {
  return [&]<Index... index>(std::integer_sequence<Index, index...>) __attribute__((always_inline)) {
    return (body(std::integral_constant<Index, index>{}) || ...);
  }(std::make_integer_sequence<Index, count>{});
}

/// A panel is two vectors wide. The tile takes `vectors` of them, after skipping `skipped` of panel `panel`.
template <class T, bool transposed, Index rows, Index vectors, Index skipped = 0>
[[gnu::always_inline]] inline void multiplyTile(const Strip<T>& strip, Index panel) {
  constexpr Index width = panelWidth<T>;
  constexpr Index lanes = simd::lanes<T>;
  const Index column = panel * width + skipped * lanes;

  std::array<std::array<simd::Vec<T>, vectors>, rows> sums{};
  const auto forEachSum = [&](const auto& body) {
    unroll<rows>([&](auto row) { unroll<vectors>([&](auto col) { body(row, col, sums[row][col]); }); });
  };
  if (strip.start != nullptr)
    forEachSum([start = strip.start + column, stride = strip.startStride](Index row, Index col, auto& sum) {
      sum = simd::load(start + row * stride + col * lanes);
    });

  const T* left = strip.left;
  const Index stride = strip.leftStride;
  const T* right = strip.panels + panel * strip.panelStride;
  const Index nextPanel = strip.panelStride;
  const Index rightStride = transposed ? strip.rightStride : width;
  constexpr bool isMainFusedTile = simd::fuses<T> && rows == bestRows<T>;
  // Unrolled with an exit after every step. Without the exits, the compiler regroups the steps by sum, which needs
  // more registers than there are.
  constexpr Index steps = isMainFusedTile ? 8 : 4;
  Index remaining = strip.depth;
  const auto accumulate = [&](auto k) __attribute__((always_inline)) {
    std::array<simd::Vec<T>, vectors> factors{};
    unroll<vectors>([&](auto col) {
      factors[col] =
          simd::load(right + (skipped + col) / 2 * nextPanel + (k * rightStride + (skipped + col) % 2 * lanes));
    });
    unroll<rows>([&](auto turn) {
      // Down the rows and back up: the sums are the same, and Zen 3 gets through them about 5% sooner.
      const Index row = isMainFusedTile && k % 2 == 1 ? rows - 1 - turn : turn;
      const simd::Vec<T> factor = simd::splat(transposed ? (left + k * stride)[row] : (left + row * stride)[k]);
      unroll<vectors>([&](auto col) { sums[row][col] = simd::multiplyAdd(factor, factors[col], sums[row][col]); });
    });
    return remaining == k + 1;
  };
  while (!unrollUntil<steps>(accumulate)) {
    remaining -= steps;
    left += steps * (transposed ? stride : 1);
    right += steps * rightStride;
  }

  forEachSum([result = strip.result + column, stride = strip.resultStride](Index row, Index col, auto& sum) {
    simd::store(result + row * stride + col * lanes, sum);
  });
}

/// A function of its own, because V8 moves to optimised code only between calls.
template <class T, bool transposed, Index rows>
[[gnu::noinline, gnu::flatten]] void multiplyStripOf(const Strip<T>& strip) {
  Index panel = 0;
  if constexpr (!simd::fuses<T> && rows == bestRows<T>) {
    for (; panel + 3 <= strip.panelCount; panel += 3) {
      multiplyTile<T, transposed, rows, 3>(strip, panel);
      multiplyTile<T, transposed, rows, 3, 1>(strip, panel + 1);
    }
  }
  for (; panel < strip.panelCount; ++panel) multiplyTile<T, transposed, rows, 2>(strip, panel);
}

template <class T, bool transposed>
void multiplyStrip(const Strip<T>& strip) {
  unroll<mostRows<T>>([&](auto index) {
    if (strip.rows == index + 1) multiplyStripOf<T, transposed, index + 1>(strip);
  });
}

}  // namespace normlab::tiles
