#pragma once

#include "kernels/activations.h"
#include "ops/op.h"

namespace normlab::op {

/// y = curve(x), or as a gate  y = curve(x) · gated
struct Activation {
  enum Port : std::uint8_t { x, gated, y };

  Curve curve;
  bool isGate = false;

  [[nodiscard]] Traits traits() const {
    return {.inputs = 2, .backwardReads = ports(slopeSource(), gated), .inPlace = true};
  }

  template <class T>
  void forward(const Frame<T>& f) const {
    activate(curve, f[x], f[y]);
    if (isGate) times(f[y], f[gated], f[y]);
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    if (isGate) {
      activate(curve, f[x], f.gradient(gated));
      times(f.gradient(gated), f.gradient(y), f.gradient(gated));
    }
    copy(f.gradient(y), f.gradient(x));
    if (isGate) times(f.gradient(x), f[gated], f.gradient(x));
    activateBackward(curve, f[slopeSource()], f.gradient(x));
  }

 private:
  /// ReLU's output is positive exactly where its input is, and is kept for the next op anyway.
  [[nodiscard]] Port slopeSource() const { return curve == Curve::relu && !isGate ? y : x; }
};

}  // namespace normlab::op
