#include "graph/weights.h"

#include <algorithm>

#include "kernels/error.h"
#include "kernels/random.h"

namespace normlab {

WeightLayout::WeightLayout(const Graph& graph, int scalarBytes, Residence residence)
    : offsets(graph.parameters.size()) {
  for (const bool vectors : {false, true}) {
    matrixSize = size;
    Count next = size;
    for (int stage = 0; stage < graph.stageCount(); ++stage) {
      if (residence == Residence::oneStage) next = matrixSize;
      for (const Parameter& parameter : graph.parametersOf(stage)) {
        if ((parameter.storage == Storage::vector) != vectors || parameter.storage == Storage::streamed) continue;
        const Index padding = parameter.storage == Storage::packed ? panelBytes / scalarBytes : 1;
        offsets[&parameter - graph.parameters.data()] = next;
        next += Extent{parameter.rows, roundUp(parameter.cols, padding)}.bytes(scalarBytes) / scalarBytes;
        size = std::max(size, next);
      }
    }
  }
}

template <class T>
Weights<T>::Weights(const Graph& graph, Residence residence)
    : graph_(graph),
      layout_(graph, sizeof(T), residence),
      values_(std::make_shared<Buffer<T>>(Buffer<T>::zeros(layout_.size))) {
  if (residence == Residence::whole)
    for (int stage = 0; stage < graph.stageCount(); ++stage) restart(stage);
}

template <class T>
Weights<T>::Weights(const Graph& graph, Weights& source)
    : graph_(graph), layout_(source.layout_), values_(source.values_) {
  layout_.offsets.clear();
  for (const Parameter& parameter : graph.parameters) {
    const Parameter& same = source.find(parameter.name.text());
    if (same.rows != parameter.rows || same.cols != parameter.cols)
      refuse(parameter.name.text(), "has another shape in this model");
    layout_.offsets.push_back(source.layout_.offsets[&same - source.graph_.parameters.data()]);
  }
}

template <class T>
void Weights<T>::stopSharing() {
  const auto own = std::make_shared<Buffer<T>>(layout_.size);
  std::copy_n(values_->data(), own->size(), own->data());
  values_ = own;
}

template <class T>
void Weights<T>::restart(int stage) {
  for (const Parameter& parameter : graph_.parametersOf(stage))
    if (parameter.storage == Storage::vector) fillRow(parameter.starts, valuesOf(parameter));
}

template <class T>
void Weights<T>::drawMatrices(std::uint32_t seed) {
  for (const Parameter& parameter : graph_.parameters) {
    if (parameter.std == 0 || parameter.storage == Storage::streamed) continue;
    Random random(seed, parameter.name.text());
    const View<T> numbers = valuesOf(parameter);
    const bool packed = parameter.storage == Storage::packed;
    const Operand<T> order(numbers, packed);
    const Index run = packed ? panelWidth<T> : parameter.cols;
    for (Index row = 0; row < parameter.rows; ++row)
      for (Index col = 0; col < parameter.cols; col += run)
        random.fillNormal(numbers.data + order.offset(row, col), std::min(run, parameter.cols - col), parameter.std);
  }
}

template <class T>
void Weights<T>::write(const Parameter& parameter, const Piece<T>& piece) {
  piece.requirePartOf(parameter);
  const auto& [first, rows, transposed] = piece;
  const View<T> stored = valuesOf(parameter);
  const Operand<T> order(stored, parameter.storage == Storage::packed);
  for (Index row = 0; row < rows.rows; ++row)
    for (Index col = 0; col < rows.cols; ++col)
      stored.data[transposed ? order.offset(col, first + row) : order.offset(first + row, col)] = rows.row(row)[col];
}

template <class T>
void Weights<T>::allocateGradients() {
  if (gradients_->size() == 0) *gradients_ = Buffer<T>::zeros(layout_.size);
}

template <class T>
const Parameter& Weights<T>::find(const std::string& name) {
  if (byName_.empty())
    for (const Parameter& parameter : graph_.parameters) byName_.emplace(parameter.name.text(), &parameter);
  const auto found = byName_.find(name);
  if (found == byName_.end()) refuse(name, "is not a parameter of this model");
  return *found->second;
}

template class Weights<float>;
template class Weights<double>;

}  // namespace normlab
