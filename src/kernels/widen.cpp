#include "kernels/widen.h"

#include <atomic>
#include <bit>
#include <cstring>

#include "kernels/parallel.h"

namespace normlab {
namespace {

constexpr std::uint32_t exponentBits = 0x7f800000;

/// Without branches, so that the compiler vectorises the loop round it.
float fromHalf(std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7fffU;
  // Subnormals go by way of an integer, since multiplying a subnormal f32 is slow.
  const auto subnormal =
      std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F);
  const std::uint32_t normal = (magnitude << 13U) + (magnitude >= 0x7c00U ? 224U << 23U : 112U << 23U);
  return std::bit_cast<float>((magnitude < 0x400U ? subnormal : normal) | (half & 0x8000U) << 16U);
}

template <class Stored, class Convert>
[[gnu::noinline]] bool widenShare(const std::byte* stored, Share share, float* values, const Convert& convert) {
  // Only an exponent of all ones carries into the sign bit.
  std::uint32_t carries = 0;
  for (Index index = share.first; index < share.end; ++index) {
    Stored number{};
    std::memcpy(&number, stored + index * Index{sizeof number}, sizeof number);
    const float value = convert(number);
    if (values != nullptr) values[index] = value;
    carries |= (std::bit_cast<std::uint32_t>(value) & exponentBits) + (1U << 23U);
  }
  return carries >> 31U == 0;
}

template <class Stored, class Convert>
bool widenAll(const std::byte* stored, Index count, float* values, const Convert& convert) {
  std::atomic<bool> areFinite = true;
  parallelFor(passOver(count, 2), [&](Share share) {
    if (!widenShare<Stored>(stored, share, values, convert)) areFinite = false;
  });
  return areFinite;
}

}  // namespace

bool widen(StoredAs format, const std::byte* stored, Index count, float* values) {
  const auto rounded = [](auto number) { return static_cast<float>(number); };
  switch (format) {
    case StoredAs::f16:
      return widenAll<std::uint16_t>(stored, count, values, [](std::uint16_t half) { return fromHalf(half); });
    case StoredAs::bf16:
      return widenAll<std::uint16_t>(stored, count, values,
                                     [](std::uint32_t upper) { return std::bit_cast<float>(upper << 16U); });
    case StoredAs::f64: return widenAll<double>(stored, count, values, rounded);
    case StoredAs::f32: break;
  }
  if (static_cast<const void*>(values) == stored) return widenAll<float>(stored, count, nullptr, rounded);
  return widenAll<float>(stored, count, values, rounded);
}

}  // namespace normlab
