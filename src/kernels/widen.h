#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/view.h"

namespace normlab {

/// The number formats of a file of weights.
enum class StoredAs : std::uint8_t { f32, f16, bf16, f64 };

/// Turns `count` stored numbers into f32. Returns whether all of them are finite.
/// Numbers that are f32 already may stay where they are.
bool widen(StoredAs format, const std::byte* stored, Index count, float* values);

}  // namespace normlab
