#pragma once

#include <algorithm>

#include "graph/shape.h"
#include "kernels/softmax.h"
#include "model/config.h"

namespace normlab {

struct Scoring {
  /// Adds zLoss · mean(log² Σ e^logit) to what is differentiated, but not to the loss that is returned.
  double zLoss = 0;
  /// If given, gets the likeliest token at each position.
  std::int32_t* guesses = nullptr;
};

/// The rows of logits whose losses are summed together.
inline Index scoredTogether(Index vocab) { return roundUp((Index{1} << 22) / vocab + 1, diagonalBlock); }

/// The rows of logits that are held at a time. A streamed head is read again for each slice, so its slices are larger.
inline Extent logitSlice(BatchShape batch, const ModelConfig& config) {
  const Count rows = Count{scoredTogether(config.vocab)} * (config.streamed ? 16 : 1);
  return {std::min(batch.positions(), rows), config.vocab, roundUp<Index>(config.vocab, softmaxPadding)};
}

/// products ← cap · tanh(products / cap), unless the cap is 0
template <class T>
void capLogits(View<T> products, double cap) {
  for (Index index = 0; cap != 0 && index < products.rows; ++index) {
    const View<T> row{products.row(index), 1, products.cols};
    row.flat() /= static_cast<T>(cap);
    activate(Curve::tanh, row, row);
    row.flat() *= static_cast<T>(cap);
  }
}

/// The mean of −log softmax(logits)[target], taken a slice of rows at a time.
template <class T>
class CrossEntropy {
 public:
  CrossEntropy(const Batch& batch, double cap, bool differentiates, Scoring scoring = {})
      : batch_(batch), cap_(cap), differentiates_(differentiates), scoring_(scoring) {
    const auto scored = std::ssize(batch.targets) - std::ranges::count(batch.targets, Batch::noTarget);
    share_ = scored > 0 ? 1 / static_cast<double>(scored) : std::numeric_limits<double>::quiet_NaN();
  }

  /// Takes the head's products for the positions from `top` on. It leaves their gradient if it differentiates, and
  /// otherwise their probabilities.
  void add(Index top, View<T> products) {
    capLogits(products, cap_);
    const Index group = scoredTogether(products.cols);
    for (Index first = 0; first < products.rows; first += group) {
      double sum = 0;
      for (Index row = first; row < std::min(first + group, products.rows); ++row)
        sum += scoreRow({products.row(row), 1, products.cols}, top + row);
      mean_ += share_ * sum;
    }
  }

  [[nodiscard]] double mean() const { return mean_; }

 private:
  /// The logits' gradient is share · (softmax − one-hot).
  double scoreRow(View<T> logits, Index position) {
    if (scoring_.guesses != nullptr)
      scoring_.guesses[position] = std::max_element(logits.data, logits.data + logits.cols) - logits.data;
    const std::int32_t target = batch_.targets.empty() ? Batch::noTarget : batch_.targets[position];
    if (target == Batch::noTarget) {
      differentiates_ ? void(logits.flat().setZero()) : void(softmaxLoss(logits.data, logits.cols, 0));
      return 0;
    }
    if (differentiates_ && cap_ != 0) capSlopes_ = 1 - (logits.flat() / static_cast<T>(cap_)).square();
    const double targetLogit = logits.data[target];
    const double loss = softmaxLoss(logits.data, logits.cols, target);
    if (!differentiates_) return loss;
    const auto scale = [logits](double factor) { logits.flat() *= static_cast<T>(factor); };
    if (scoring_.zLoss != 0) scale(1 + 2 * scoring_.zLoss * (loss + targetLogit));
    logits.data[target] -= 1;
    scale(share_);
    if (cap_ != 0) logits.flat() *= capSlopes_;
    return loss;
  }

  const Batch& batch_;
  double cap_;
  bool differentiates_;
  Scoring scoring_;
  double share_;
  double mean_ = 0;
  Eigen::ArrayX<T> capSlopes_;
};

/// logits = x · weight, and their cross-entropy. A tied head's weight is the token embedding, so it is transposed.
///
/// It stands after the graph, not in it: a large vocabulary is scored a few rows at a time, and the gradient of those
/// rows must be taken while their logits are at hand.
template <class T>
struct Head {
  Operand<T> weight;
  /// Empty if it is not wanted.
  View<T> weightGradient;
  bool tied;
  double cap;

  void products(In<T> x, View<T> result) const { tied ? multiplyABt(x, weight, result) : multiply(x, weight, result); }

  void logits(In<T> x, View<T> result) const {
    products(x, result);
    capLogits(result, cap);
  }

  /// Writes ∂loss/∂x too, unless `dx` is empty.
  double crossEntropy(In<T> x, const Batch& batch, View<T> slice, View<T> dx, Scoring scoring) const {
    CrossEntropy<T> loss(batch, cap, dx.data != nullptr, scoring);
    for (Index top = 0; top < x.rows; top += slice.rows) {
      const View<T> rows = slice.rowRange(0, std::min(slice.rows, x.rows - top));
      products(x.rowRange(top, rows.rows), rows);
      loss.add(top, rows);
      if (dx.data != nullptr) backward(x.rowRange(top, rows.rows), rows, dx.rowRange(top, rows.rows));
    }
    return loss.mean();
  }

 private:
  void backward(In<T> x, View<T> dProducts, View<T> dx) const {
    tied ? multiply(dProducts, weight, dx) : multiplyABt(dProducts, weight, dx);
    if (weightGradient.data == nullptr) return;
    multiplyAtB<T>(tied ? In<T>(dProducts) : x, tied ? x : In<T>(dProducts), weightGradient, {.write = Write::add});
  }
};

}  // namespace normlab
