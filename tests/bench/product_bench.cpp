// The kernel and Eigen's own product, built with the engine's flags, for product.bench.ts to time.
#include <emscripten/emscripten.h>

#include "kernels/product.h"
#include "kernels/simd.h"

namespace {

using normlab::Matrix;
using normlab::viewOf;

enum Layout : std::uint8_t { plain, rightTransposed, leftTransposed };

struct Problem {
  Layout layout = plain;
  Matrix<float> a;
  Matrix<float> b;
  Matrix<float> byKernel;
  Matrix<float> byEigen;
};

Problem& problem() {
  static Problem current;
  return current;
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE void prepare(Layout layout, int rows, int depth, int cols) {
  problem() = {layout,
               layout == leftTransposed ? Matrix<float>::Random(depth, rows) : Matrix<float>::Random(rows, depth),
               layout == rightTransposed ? Matrix<float>::Random(cols, depth) : Matrix<float>::Random(depth, cols),
               Matrix<float>::Zero(rows, cols), Matrix<float>::Zero(rows, cols)};
}

EMSCRIPTEN_KEEPALIVE void runKernel() {
  auto& [layout, a, b, c, unused] = problem();
  if (layout == plain) normlab::multiply(viewOf(a), viewOf(b), viewOf(c));
  if (layout == rightTransposed) normlab::multiplyABt(viewOf(a), viewOf(b), viewOf(c));
  if (layout == leftTransposed) normlab::multiplyAtB(viewOf(a), viewOf(b), viewOf(c));
}

EMSCRIPTEN_KEEPALIVE void runEigen() {
  auto& [layout, a, b, unused, c] = problem();
  if (layout == plain) c.noalias() = a * b;
  if (layout == rightTransposed) c.noalias() = a * b.transpose();
  if (layout == leftTransposed) c.noalias() = a.transpose() * b;
}

/// The product's multiply-adds with no loads or stores: the most that this processor can do with 128-bit vectors.
EMSCRIPTEN_KEEPALIVE void runArithmeticAlone() {
  namespace simd = normlab::simd;
  constexpr normlab::Index chains = 12;
  auto& [layout, a, b, c, unused] = problem();
  const normlab::Index depth = layout == leftTransposed ? a.rows() : a.cols();
  const simd::F32 factor = simd::load(a.data()) / 2;
  const simd::F32 term = simd::load(b.data());
  std::array<simd::F32, chains> sums{};
  simd::unroll<chains>([&](auto chain) { sums[chain] = simd::load(b.data() + chain); });
  for (normlab::Index steps = c.size() * depth / (chains * simd::lanes<float>); steps > 0; --steps)
    simd::unroll<chains>([&](auto chain) { sums[chain] = simd::multiplyAdd(sums[chain], factor, term); });
  // Stored, so that the loop is not optimised away. The next product overwrites it.
  simd::unroll<chains>([&](auto chain) { simd::store(c.data() + chain * simd::lanes<float>, sums[chain]); });
}

EMSCRIPTEN_KEEPALIVE double relativeDifference() {
  return (problem().byKernel - problem().byEigen).norm() / problem().byEigen.norm();
}
}
