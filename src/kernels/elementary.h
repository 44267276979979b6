#pragma once

#include <numbers>

#include "kernels/simd.h"

/// exp, tanh and erf on vectors. In f32 they are good to a few parts in 10^7; f64 calls the C library.
namespace normlab::simd {

/// e^x = power · (1 + fraction)
struct ExpParts {
  F32 power;
  F32 fraction;
};

/// For |x| < 87. Splits x into n·ln 2 + r, and sums the Taylor series of e^r − 1.
inline ExpParts expParts(F32 x) {
  // Adding 1.5 · 2^23 rounds to an integer, and leaves that integer in the low bits.
  constexpr float rounder = 12582912.0F;
  // ln 2 in two parts, the first short enough for n times it to be exact.
  constexpr float ln2High = 355.0F / 512;
  constexpr auto ln2Low = static_cast<float>(std::numbers::ln2 - ln2High);
  const F32 shifted = multiplyAdd(x, splat(std::numbers::log2e_v<float>), splat(rounder + 127));
  const F32 n = shifted - (rounder + 127);
  const F32 r = multiplyAdd(n, splat(-ln2Low), multiplyAdd(n, splat(-ln2High), x));
  const F32 square = r * r;
  const F32 low = multiplyAdd(r, splat(1.0F / 6), splat(0.5F));
  const F32 high = multiplyAdd(square, splat(1.0F / 720), multiplyAdd(r, splat(1.0F / 120), splat(1.0F / 24)));
  using Bits = std::uint32_t __attribute__((vector_size(16)));
  return {std::bit_cast<F32>(std::bit_cast<Bits>(shifted) << 23),
          multiplyAdd(square, multiplyAdd(square, high, low), r)};
}

/// e^x for x ≤ 0. Every caller weighs it against 1, so below e^−36 it is 0, which keeps denormals out of products.
inline F32 expOfNegative(F32 x) {
  const auto [power, fraction] = expParts(x);
  return where(~(x < -36.0F), multiplyAdd(power, fraction, power));
}
inline F64 expOfNegative(F64 x) { return F64{std::exp(x[0]), std::exp(x[1])}; }

inline F32 tanh(F32 x) {
  const auto [power, fraction] = expParts(min(max(x + x, splat(-20.0F)), splat(20.0F)));
  const F32 expMinusOne = multiplyAdd(power, fraction, power - 1.0F);
  return expMinusOne / (expMinusOne + 2.0F);
}
inline F64 tanh(F64 x) { return F64{std::tanh(x[0]), std::tanh(x[1])}; }

template <class V>
V sigmoid(V x) {
  const V one = V{} + 1;
  const V decay = expOfNegative(min(x, -x));
  return (x < 0 ? decay : one) / (one + decay);
}

/// The standard normal distribution at x: `below` = (1 + erf(x/√2)) / 2, and the density.
template <class V>
struct Gaussian {
  V below;
  V density;
};

inline constexpr double inverseSqrtTwoPi = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

/// Abramowitz and Stegun, formula 7.1.26.
inline Gaussian<F32> gaussian(F32 x) {
  const F32 bell = expOfNegative(-0.5F * x * x);
  const F32 t = 1.0F / multiplyAdd(abs(x), splat(0.3275911F / std::numbers::sqrt2_v<float>), splat(1.0F));
  F32 series = splat(1.061405429F / 2);
  for (const float coefficient : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F})
    series = multiplyAdd(series, t, splat(coefficient / 2));
  const F32 tail = series * t * bell;
  return {x < 0 ? tail : 1.0F - tail, bell * static_cast<float>(inverseSqrtTwoPi)};
}
inline Gaussian<F64> gaussian(F64 x) {
  const F64 z = -x / std::numbers::sqrt2;
  return {0.5 * F64{std::erfc(z[0]), std::erfc(z[1])}, expOfNegative(-0.5 * x * x) * inverseSqrtTwoPi};
}

template <class V, class Function>
V eachLane(V x, const Function& function) {
  for (std::size_t lane = 0; lane < sizeof x / sizeof x[0]; ++lane) x[lane] = function(x[lane]);
  return x;
}

/// Near zero the formula above cancels, so there it is the Taylor series.
inline F32 erf(F32 x) {
  F32 series = splat(-1.0F / 1320);
  for (const float coefficient : {1.0F / 216, -1.0F / 42, 1.0F / 10, -1.0F / 3, 1.0F})
    series = multiplyAdd(series, x * x, splat(coefficient));
  const F32 far = 2 * gaussian(x * std::numbers::sqrt2_v<float>).below - 1;
  return abs(x) < 0.5F ? series * x * (2 * std::numbers::inv_sqrtpi_v<float>) : far;
}
inline F64 erf(F64 x) { return F64{std::erf(x[0]), std::erf(x[1])}; }

}  // namespace normlab::simd
