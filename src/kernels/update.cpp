#include "kernels/update.h"

#include "kernels/parallel.h"
#include "kernels/simd.h"

namespace normlab {
namespace {

simd::F32 flushed(simd::F32 x) { return simd::where(~(simd::abs(x) < 1e-17F), x); }
simd::F64 flushed(simd::F64 x) { return x; }

/// `body` is copied, so that the compiler need not read what it has captured again after every store.
template <class T, class Body>
void forEachVectorOf(Loop loop, const Body& body) {
  parallelFor(loop, [&body](Share share) {
    simd::forEachVector<T>(share.size(), [body, first = share.first](auto at) {
      at.offset += first;
      body(at);
    });
  });
}

}  // namespace

template <class T>
[[gnu::noinline]] void adamUpdate(T* values, const T* gradients, T* firstMoments, T* secondMoments, Index count,
                                  const AdamCoefficients& coefficients) {
  const auto constant = [](double value) { return simd::splat(static_cast<T>(value)); };
  const auto gradientScale = constant(coefficients.gradientScale);
  const auto beta1 = constant(coefficients.beta1);
  const auto beta2 = constant(coefficients.beta2);
  const auto gain1 = constant(1 - coefficients.beta1);
  const auto gain2 = constant(1 - coefficients.beta2);
  const auto eps = constant(coefficients.eps / coefficients.secondCorrection);
  const auto stepSize = constant(-coefficients.stepSize / coefficients.secondCorrection);
  const auto retained = constant(coefficients.retained);
  // Keeps the second moment of a dead unit from decaying into denormals. Its root is 10^-10 of eps.
  const auto floor = constant(1e-37);
  forEachVectorOf<T>(passOver(count, 5), [=](auto at) {
    const auto gradient = flushed(at.load(gradients) * gradientScale);
    const auto first = flushed(simd::multiplyAdd(beta1, at.load(firstMoments), gain1 * gradient));
    const auto second =
        simd::multiplyAdd(beta2, at.load(secondMoments), simd::multiplyAdd(gain2 * gradient, gradient, floor));
    at.store(firstMoments, first);
    at.store(secondMoments, second);
    at.store(values, simd::multiplyAdd(stepSize, first / (simd::sqrt(second) + eps), at.load(values) * retained));
  });
}

template <class T>
[[gnu::noinline]] void blend(View<T> x, double kept, In<T> other, double added) {
  const auto ofX = simd::splat(static_cast<T>(kept));
  const auto ofOther = simd::splat(static_cast<T>(added));
  forEachVectorOf<T>(passOver(x.size()), [=](auto at) {
    at.store(x.data, simd::multiplyAdd(ofOther, at.load(other.data), ofX * at.load(x.data)));
  });
}

template <class T>
[[gnu::noinline]] void flushTiny(View<T> gradient) {
  forEachVectorOf<T>(passOver(gradient.size()),
                     [=](auto at) { at.store(gradient.data, flushed(at.load(gradient.data))); });
}

template void adamUpdate(float*, const float*, float*, float*, Index, const AdamCoefficients&);
template void adamUpdate(double*, const double*, double*, double*, Index, const AdamCoefficients&);
template void blend(View<float>, double, In<float>, double);
template void blend(View<double>, double, In<double>, double);
template void flushTiny(View<float>);
template void flushTiny(View<double>);

}  // namespace normlab
