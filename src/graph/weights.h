#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/piece.h"

namespace normlab {

enum class Residence : std::uint8_t {
  whole,
  /// All stages share the same memory, and each is loaded just before it runs.
  oneStage,
};

/// Where each parameter lies in a flat buffer, in numbers from its start.
struct WeightLayout {
  WeightLayout(const Graph& graph, int scalarBytes, Residence residence = Residence::whole);

  std::vector<Count> offsets;
  /// All matrices come before all vectors, so that weight decay covers one range.
  Count matrixSize = 0;
  Count size = 0;
};

/// The numbers of a graph's parameters, and of their gradients. The graph must outlive it.
template <class T>
class Weights {
 public:
  /// Gains and other constants get their starting values, and matrices are zero.
  explicit Weights(const Graph& graph, Residence residence = Residence::whole);
  /// Shares the numbers of `source`, which must have each parameter by name and shape. The gradients are its own.
  Weights(const Graph& graph, Weights& source);

  /// Takes a copy of the numbers that it shared.
  void stopSharing();
  /// Sets the constants of a stage, for Residence::oneStage.
  void restart(int stage);
  /// Each matrix comes from a stream of its own name, so it is the same in every model that has it.
  void drawMatrices(std::uint32_t seed);
  void write(const Parameter& parameter, const Piece<T>& piece);
  /// Does nothing after the first time.
  void allocateGradients();
  /// Lets the gradient buffer stand in for the values, to try out an update without a third copy.
  void swapValuesAndGradients() { std::swap(values_, gradients_); }

  [[nodiscard]] const Parameter& find(const std::string& name);
  [[nodiscard]] const WeightLayout& layout() const { return layout_; }
  [[nodiscard]] View<T> values() { return values_->view(); }
  [[nodiscard]] View<T> gradients() { return gradients_->view(); }
  [[nodiscard]] View<T> valuesOf(const Parameter& parameter) { return rangeOf(*values_, parameter); }
  /// Empty until there are gradients.
  [[nodiscard]] View<T> gradientsOf(const Parameter& parameter) { return rangeOf(*gradients_, parameter); }
  [[nodiscard]] Count bytes() const { return values_->bytes() + gradients_->bytes(); }

 private:
  View<T> rangeOf(Buffer<T>& buffer, const Parameter& parameter) const {
    if (buffer.size() == 0 || parameter.storage == Storage::streamed) return {};
    return {buffer.data() + layout_.offsets[&parameter - graph_.parameters.data()], parameter.rows, parameter.cols};
  }

  const Graph& graph_;
  WeightLayout layout_;
  std::shared_ptr<Buffer<T>> values_;
  std::shared_ptr<Buffer<T>> gradients_ = std::make_shared<Buffer<T>>();
  std::unordered_map<std::string, const Parameter*> byName_;
};

}  // namespace normlab
