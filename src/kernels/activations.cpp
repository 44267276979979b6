#include "kernels/activations.h"

#include "kernels/elementary.h"
#include "kernels/parallel.h"

namespace normlab {
namespace {

template <class T>
struct Relu {
  using V = simd::Vec<T>;
  static V value(V x) { return simd::max(x, V{}); }
  static V backward(V x, V gradient) { return simd::where(x > 0, gradient); }
};

template <class T>
struct Gelu {
  using V = simd::Vec<T>;
  static V value(V x) { return x * simd::gaussian(x).below; }
  static V backward(V x, V gradient) {
    const auto [below, density] = simd::gaussian(x);
    return gradient * simd::multiplyAdd(x, density, below);
  }
};

/// x · (1 + tanh u) / 2 = x · sigmoid(2u), with u = √(2/π) · (x + 0.044715 x³)
template <class T>
struct GeluTanh {
  using V = simd::Vec<T>;
  static constexpr auto linear = static_cast<T>(4 * simd::inverseSqrtTwoPi);
  static constexpr auto cubic = static_cast<T>(4 * simd::inverseSqrtTwoPi * 0.044715);
  static V gate(V x) { return simd::sigmoid(x * (linear + cubic * x * x)); }
  static V value(V x) { return x * gate(x); }
  static V backward(V x, V gradient) {
    const V open = gate(x);
    const V slope = x * (open * (1 - open));
    return gradient * (open + slope * linear + slope * x * x * (3 * cubic));
  }
};

template <class T>
struct Silu {
  using V = simd::Vec<T>;
  static V value(V x) { return x * simd::sigmoid(x); }
  static V backward(V x, V gradient) {
    const V open = simd::sigmoid(x);
    return gradient * open * (1 + x * (1 - open));
  }
};

template <class T>
struct Tanh {
  using V = simd::Vec<T>;
  static V value(V x) { return simd::tanh(x); }
  static V backward(V x, V gradient) {
    const V y = simd::tanh(x);
    return gradient * (1 - y * y);
  }
};

template <class T>
struct Sigmoid {
  using V = simd::Vec<T>;
  static V value(V x) { return simd::sigmoid(x); }
  static V backward(V x, V gradient) {
    const V y = simd::sigmoid(x);
    return gradient * y * (1 - y);
  }
};

template <class T>
struct Sqrt {
  using V = simd::Vec<T>;
  static V value(V x) { return simd::sqrt(x); }
  static V backward(V x, V gradient) { return gradient / (2 * simd::sqrt(x)); }
};

template <class T>
struct Log {
  using V = simd::Vec<T>;
  static V value(V x) {
    return simd::eachLane(x, [](double lane) { return std::log(lane); });
  }
  static V backward(V x, V gradient) { return gradient / x; }
};

template <class T>
struct Exp {
  using V = simd::Vec<T>;
  static V value(V x) {
    return simd::eachLane(x, [](double lane) { return std::exp(lane); });
  }
  static V backward(V x, V gradient) { return gradient * value(x); }
};

template <class T>
struct Abs {
  using V = simd::Vec<T>;
  static V value(V x) { return simd::max(x, -x); }
  static V backward(V x, V gradient) { return simd::where(x > 0, gradient) - simd::where(x < 0, gradient); }
};

template <class T>
struct Erf {
  using V = simd::Vec<T>;
  static V value(V x) { return simd::erf(x); }
  static V backward(V x, V gradient) {
    return gradient * simd::expOfNegative(-x * x) * (2 * std::numbers::inv_sqrtpi_v<T>);
  }
};

template <class T, class Body>
void withCurve(Curve curve, const Body& body) {
  switch (curve) {
    case Curve::relu: return body(Relu<T>{});
    case Curve::gelu: return body(Gelu<T>{});
    case Curve::geluTanh: return body(GeluTanh<T>{});
    case Curve::silu: return body(Silu<T>{});
    case Curve::tanh: return body(Tanh<T>{});
    case Curve::sigmoid: return body(Sigmoid<T>{});
    case Curve::sqrt: return body(Sqrt<T>{});
    case Curve::log: return body(Log<T>{});
    case Curve::exp: return body(Exp<T>{});
    case Curve::abs: return body(Abs<T>{});
    case Curve::erf: return body(Erf<T>{});
  }
}

template <class T>
[[gnu::noinline]] void bend(Curve curve, In<T> x, View<T> y) {
  withCurve<T>(curve, [x, y](auto f) {
    simd::forEachVector<T>(x.size(), [x, y, f](auto at) { at.store(y.data, f.value(at.load(x.data))); });
  });
}

template <class T>
[[gnu::noinline]] void bendBackward(Curve curve, In<T> x, View<T> gradient) {
  withCurve<T>(curve, [x, gradient](auto f) {
    simd::forEachVector<T>(x.size(), [x, gradient, f](auto at) {
      at.store(gradient.data, f.backward(at.load(x.data), at.load(gradient.data)));
    });
  });
}

Loop passOf(Curve curve, Index count) { return passOver(count, curve == Curve::relu ? 1 : 6); }

}  // namespace

template <class T>
void activate(Curve curve, In<T> x, View<T> y) {
  parallelFor(passOf(curve, x.size()), [&](Share share) { bend<T>(curve, share.of(x), share.of(y)); });
}

template <class T>
void activateBackward(Curve curve, In<T> x, View<T> gradient) {
  parallelFor(passOf(curve, x.size()), [&](Share share) { bendBackward<T>(curve, share.of(x), share.of(gradient)); });
}

template void activate(Curve, In<float>, View<float>);
template void activate(Curve, In<double>, View<double>);
template void activateBackward(Curve, In<float>, View<float>);
template void activateBackward(Curve, In<double>, View<double>);

}  // namespace normlab
