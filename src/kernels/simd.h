#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/view.h"

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

/// 128-bit compiler vectors, so that the same kernels build for WebAssembly and natively under the sanitizers.
namespace normlab::simd {

using F32 = float __attribute__((vector_size(16)));
using F64 = double __attribute__((vector_size(16)));
using I32 = std::int32_t __attribute__((vector_size(16)));

template <class T>
using Vec = std::conditional_t<std::is_same_v<T, float>, F32, F64>;

template <class T>
inline constexpr Index lanes = 16 / sizeof(T);

template <class T>
Vec<T> load(const T* source) {
  Vec<T> value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <class T>
void store(T* destination, Vec<T> value) {
  std::memcpy(destination, &value, sizeof value);
}

inline F32 splat(float value) { return F32{value, value, value, value}; }
inline F64 splat(double value) { return F64{value, value}; }

/// Only f32 is ever fused, so f64 results have the same bits in both engines.
#ifdef __wasm_relaxed_simd__
template <class T>
inline constexpr bool fuses = std::is_same_v<T, float>;
#else
template <class T>
inline constexpr bool fuses = false;
#endif

/// a · b + c
inline F32 multiplyAdd(F32 a, F32 b, F32 c) {
#ifdef __wasm_relaxed_simd__
  return __builtin_wasm_relaxed_madd_f32x4(a, b, c);
#else
  return a * b + c;
#endif
}
inline F64 multiplyAdd(F64 a, F64 b, F64 c) { return a * b + c; }

inline F32 sqrt(F32 x) {
#ifdef __wasm_simd128__
  return std::bit_cast<F32>(wasm_f32x4_sqrt(std::bit_cast<v128_t>(x)));
#else
  return F32{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
#endif
}
inline F64 sqrt(F64 x) { return F64{std::sqrt(x[0]), std::sqrt(x[1])}; }

/// Both keep a NaN in `a`, and compile to one instruction.
template <class V>
V max(V a, V b) {
  return a < b ? b : a;
}
template <class V>
V min(V a, V b) {
  return b < a ? b : a;
}

/// `value` where the comparison `mask` holds, and zero elsewhere.
template <class V, class Mask>
V where(Mask mask, V value) {
  return std::bit_cast<V>(std::bit_cast<Mask>(value) & mask);
}

inline F32 abs(F32 x) { return std::bit_cast<F32>(std::bit_cast<I32>(x) & INT32_MAX); }

inline float sum(F32 x) {
  x += __builtin_shufflevector(x, x, 2, 3, 0, 1);
  return (x + __builtin_shufflevector(x, x, 1, 0, 3, 2))[0];
}
inline double sum(F64 x) { return x[0] + x[1]; }

inline float largest(F32 x) {
  x = max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1));
  return max(x, __builtin_shufflevector(x, x, 1, 0, 3, 2))[0];
}
inline double largest(F64 x) { return x[0] < x[1] ? x[1] : x[0]; }

/// A mask of the first `count` lanes.
template <class T>
auto firstLanes(Index count) {
  if constexpr (std::is_same_v<T, float>) {
    return I32{0, 1, 2, 3} < static_cast<std::int32_t>(count);
  } else {
    return F64{0, 1} < static_cast<double>(count);
  }
}

/// A whole vector's place in a row.
template <class T>
struct Whole {
  Index offset;
  Vec<T> load(const T* row) const { return simd::load(row + offset); }
  void store(T* row, Vec<T> value) const { simd::store(row + offset, value); }
  [[nodiscard]] Vec<T> keep(Vec<T> value) const { return value; }
};

/// The end of a row that fills no vector. Missing lanes load as zero, and `keep` zeroes them again.
template <class T>
struct Rest {
  Index offset;
  Index count;
  Vec<T> load(const T* row) const {
    Vec<T> value{};
    for (Index lane = 0; lane < lanes<T> - 1; ++lane)
      if (lane < count) value[lane] = row[offset + lane];
    return value;
  }
  void store(T* row, Vec<T> value) const {
    for (Index lane = 0; lane < lanes<T> - 1; ++lane)
      if (lane < count) row[offset + lane] = value[lane];
  }
  [[nodiscard]] Vec<T> keep(Vec<T> value) const { return where(firstLanes<T>(count), value); }
};

/// Calls `body` with a Whole for each vector of a row, then with any Rest.
template <class T, class Body>
[[gnu::always_inline]] inline void forEachVector(Index length, const Body& body) {
  Index offset = 0;
  for (; offset + lanes<T> <= length; offset += lanes<T>) body(Whole<T>{offset});
  if (offset < length) body(Rest<T>{offset, length - offset});
}

/// Writes `body` out `count` times, so that arrays indexed by its argument can live in registers.
template <Index count, class Body>
[[gnu::always_inline]] inline void unroll(const Body& body) {
  [&]<Index... index>(std::integer_sequence<Index, index...>) __attribute__((always_inline)) {
    (body(std::integral_constant<Index, index>{}), ...);
  }(std::make_integer_sequence<Index, count>{});
}

}  // namespace normlab::simd
