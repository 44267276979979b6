#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "experiments/statistics.h"
#include "experiments/trace.h"

/// What the pictures measure: a model on a batch, whose taps they read in f64 whatever its own scalar is.
namespace normlab {

struct Specimen {
  using Reader = std::function<void(int tap, In<double> values)>;

  /// Both must outlive it.
  template <class T>
  Specimen(Transformer<T>& transformer, const Batch& batch)
      : model(transformer.architecture()), batch(batch), show([&](const Request& request, const Reader& read) {
          return runRequest<T>(transformer, batch, request, {}, [&](int tap, In<T> values) {
            const Tensor<double> wide(values.rows, values.cols);
            for (Index row = 0; row < values.rows; ++row) std::copy_n(values.row(row), values.cols, wide.row(row));
            read(tap, wide);
          });
        }) {}

  [[nodiscard]] Tap tapOf(WireId wire) const { return {model.layout.values[wire]}; }

  const Architecture& model;
  const Batch& batch;
  /// Returns the loss if the request has gradients.
  std::function<std::optional<double>(const Request&, const Reader&)> show;
};

/// Unlike the kernels, these sum in index order, which the pictures' released values rest on.
namespace in_order {

using Vector = std::span<const double>;

inline Vector rowOf(In<double> values, Index row) { return {values.row(row), static_cast<std::size_t>(values.cols)}; }
inline Vector allOf(In<double> values) { return {values.data, static_cast<std::size_t>(values.size())}; }
inline double dot(Vector a, Vector b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }
inline double length(Vector a) { return std::sqrt(dot(a, a)); }
inline double mean(Vector a) { return std::accumulate(a.begin(), a.end(), 0.0) / static_cast<double>(a.size()); }
/// Undefined if either has no direction.
inline double cosine(Vector a, Vector b) { return std::clamp(dot(a, b) / length(a) / length(b), -1.0, 1.0); }

}  // namespace in_order
}  // namespace normlab
