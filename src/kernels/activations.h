#pragma once

#include <cstdint>

#include "kernels/view.h"

namespace normlab {

enum class Curve : std::uint8_t { relu, gelu, geluTanh, silu, tanh, sigmoid, sqrt, log, exp, abs, erf };

/// y = curve(x), on views without gaps. y may be x.
template <class T>
void activate(Curve curve, In<T> x, View<T> y);

/// gradient ← gradient · curve′(x)
template <class T>
void activateBackward(Curve curve, In<T> x, View<T> gradient);

}  // namespace normlab
