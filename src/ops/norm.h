#pragma once

#include "kernels/normalise.h"
#include "ops/op.h"

namespace normlab::op {

/// layer:  y = gain · (x − mean) / √(variance + eps) + bias
/// rms:    y = gain · x / √(mean x² + eps)
///
/// Over each run of channels as long as the gain: a whole token, or one head of it.
struct Norm {
  enum Port : std::uint8_t { x, gain, bias, y, normalised, inverseScale };

  RowNormKind kind;
  double eps;
  /// Otherwise the gain and the bias are values that stay as they are.
  bool learns = true;

  [[nodiscard]] Traits traits() const {
    return {.inputs = 3,
            .backwardReads = ports(gain, normalised, inverseScale),
            .noGradient = learns ? Ports{} : ports(gain, bias),
            .backward = Backward::writesOrAdds,
            .inPlace = true};
  }

  template <class T>
  void forward(const Frame<T>& f) const {
    const Index width = f[gain].cols;
    normalise(rowNorm(f), eps, f[x].reshaped(width), f[y].reshaped(width));
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    const Index width = f[gain].cols;
    normaliseBackward(rowNorm(f), f.gradient(y).reshaped(width), f.gradient(x).reshaped(width), f.write,
                      f.gradient(gain).data, f.gradient(bias).data);
  }

 private:
  template <class T>
  [[nodiscard]] RowNorm<T> rowNorm(const Frame<T>& f) const {
    const View<T> kept = f[f.has(normalised) ? normalised : y];
    return {kind, f[gain].data, f[bias].data, kept.reshaped(f[gain].cols), f[inverseScale].data};
  }
};

}  // namespace normlab::op
