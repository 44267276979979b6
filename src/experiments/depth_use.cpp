#include "experiments/depth_use.h"

#include <algorithm>
#include <map>

#include "kernels/row_statistics.h"
#include "wiring/parts.h"

namespace normlab {
namespace {

/// The indices of a block's parameters, by their names within it. In a rewired model a name may come twice.
std::multimap<std::string, std::ptrdiff_t> parametersByName(const Graph& graph, int block) {
  std::multimap<std::string, std::ptrdiff_t> indices;
  for (const Parameter& parameter : graph.parametersOf(block + 1))
    if (parameter.name.block != Name::noBlock)
      indices.emplace(nameInBlock(parameter.name), &parameter - graph.parameters.data());
  return indices;
}

/// Gives the ops of a block the parameters of the next, and the other way round. False if the two are not alike.
bool exchangeParameters(Graph& graph, int block) {
  const auto first = parametersByName(graph, block);
  const auto second = parametersByName(graph, block + 1);
  if (first.empty() || first.size() != second.size()) return false;
  for (auto other = second.begin(); const auto& [name, index] : first) {
    Parameter& a = graph.parameters[index];
    Parameter& b = graph.parameters[other->second];
    if (name != (other++)->first || a.rows != b.rows || a.cols != b.cols) return false;
    std::swap(a.value, b.value);
  }
  return true;
}

/// A lens that cannot be built leaves its loss undefined.
void unlessRefused(const std::function<void()>& build) {
  try {
    build();
  } catch (const Error&) {
    return;
  }
}

/// What the lenses read, which the model itself may have dropped by the end of its loop.
std::vector<ValueId> readByLenses(const Architecture& model) {
  const WireId first = model.circuit.startOf(model.config.layers + 1);
  std::vector<ValueId> values;
  for (int boundary = 0; boundary < model.config.layers; ++boundary) {
    unlessRefused([&] {
      const std::vector<WireId> readers =
          lowerThroughLens(model.config.placement, model.circuit, boundary).lastReaders();
      for (WireId wire = 0; wire < first; ++wire)
        if (readers[wire] >= first) values.push_back(model.layout.values[wire]);
    });
  }
  return values;
}

}  // namespace

template <class T>
DepthProber<T>::DepthProber(Agenda<T>& agenda, DepthQuestions asked)
    : agenda_(agenda),
      layers_(agenda.model().config().layers),
      baseline_(agenda, asked.lens ? readByLenses(agenda.model().architecture()) : std::vector<ValueId>{}),
      previous_(static_cast<Index>(agenda.batch().positions()), agenda.model().config().width),
      result_{.angles = std::vector(layers_ + 1, Series(layers_ + 1)),
              .lens = Series(layers_ + 1, undefined),
              .guesses = std::vector<Predictions>(layers_ + 1),
              .silenced = Series(layers_, undefined),
              .swapped = Series(layers_ - 1, undefined),
              .effect = std::vector(layers_, Series(layers_, undefined))} {
  score(agenda.model(), result_.loss, &result_.guesses.back());
  agenda.then([this] {
    result_.lens.back() = result_.loss;
    measureAngles();
  });
  // An early block takes the longest. Taking them from both ends in turn keeps the progress even.
  for (int turn = 0; turn < layers_; ++turn) {
    const int block = turn % 2 == 0 ? turn / 2 : layers_ - 1 - turn / 2;
    if (asked.lens) agenda.addPart([this, block] { lookThroughLens(block); });
    if (asked.silenced) agenda.addPart([this, block] { silence(block); });
    if (asked.swapped && block < layers_ - 1) agenda.addPart([this, block] { swapWithNext(block); });
  }
}

template <class T>
void DepthProber<T>::score(Transformer<T>& model, double& loss, Predictions* guesses) {
  if (agenda_.batch().targets.empty()) return baseline_.takeOutputChange(model, loss);
  guesses != nullptr ? takePredictions(agenda_, model, 1, *guesses, loss) : agenda_.takeLoss(model, loss);
}

template <class T>
void DepthProber<T>::measureAngles() {
  for (int i = 0; i <= layers_; ++i)
    for (int j = i; j <= layers_; ++j)
      result_.angles[i][j] = result_.angles[j][i] = meanAngle<T>(baseline_.boundary(i), baseline_.boundary(j));
}

template <class T>
void DepthProber<T>::lookThroughLens(int boundary) {
  Transformer<T>& model = agenda_.model();
  Transformer<T>* lens = nullptr;
  unlessRefused(
      [&] { lens = &agenda_.template own<Transformer<T>>(throughLens(model.architecture(), boundary), model); });
  if (lens == nullptr) return;
  baseline_.take({.firstStage = layers_ + 1, .model = *lens});
  score(*lens, result_.lens[boundary], &result_.guesses[boundary]);
}

template <class T>
void DepthProber<T>::silence(int block) {
  Transformer<T>& model = agenda_.model();
  const auto& [config, circuit, graph, layout] = model.architecture();
  Request request{boundaryTaps(graph)};
  for (WireId wire = circuit.startOf(block + 1); wire < circuit.stageEnds[block + 1]; ++wire)
    if (circuit[wire].isSublayer()) request.silenced.emplace_back(layout.nodeEnds[wire - 1], layout.nodeEnds[wire]);
  const auto observer = [this, block](int boundary, In<T> x) {
    if (boundary > block + 1) result_.effect[block][boundary - 1] = effectOn(boundary - 1, x);
    copy<T>(x, previous_);
  };
  baseline_.take({.firstStage = block + 1, .model = model, .request = request, .observer = observer});
  score(model, result_.silenced[block]);
}

template <class T>
double DepthProber<T>::effectOn(int block, In<T> x) const {
  const In<T> before = baseline_.boundary(block);
  const In<T> after = baseline_.boundary(block + 1);
  Series update(x.cols);
  Series change(x.cols);
  double total = 0;
  for (Index row = 0; row < x.rows; ++row) {
    for (Index col = 0; col < x.cols; ++col) {
      update[col] = double{after.row(row)[col]} - before.row(row)[col];
      change[col] = double{x.row(row)[col]} - previous_.row(row)[col] - update[col];
    }
    const double size = length(update.data(), x.cols);
    total += size == 0 ? undefined : length(change.data(), x.cols) / size;
  }
  return total / static_cast<double>(x.rows);
}

template <class T>
void DepthProber<T>::swapWithNext(int block) {
  Transformer<T>& model = agenda_.model();
  Graph swapped = model.graph();
  if (!exchangeParameters(swapped, block)) return;
  baseline_.take({.firstStage = block + 1, .model = model, .graph = swapped});
  score(model, result_.swapped[block]);
}

template class DepthProber<float>;
template class DepthProber<double>;

}  // namespace normlab
