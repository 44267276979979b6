#include "experiments/predictions.h"

#include <algorithm>
#include <ranges>
#include <span>

namespace normlab {

template <class T>
void takePredictions(Agenda<T>& agenda, Transformer<T>& model, Index top, Predictions& predictions, double& loss) {
  if (top < 1 || top > model.config().vocab) refuse("top", "must be from 1 to the size of the vocabulary");
  const Count count = agenda.batch().positions() * top;
  const auto bytes = static_cast<double>(count * Count{sizeof(std::int32_t) + sizeof(double)});
  if (!fitsInMemory(bytes)) refuseMemory(bytes, {"top"});
  predictions.ids.resize(count);
  predictions.probabilities.resize(count);

  auto& sum = agenda.template own<CrossEntropy<T>>(agenda.batch(), model.config().logitCap, false);
  agenda.head(model, [&sum, &predictions, top](Index first, View<T> products) {
    const auto ids = std::span(predictions.ids).subspan(first * top, products.rows * top);
    // They are ranked before the softmax, in which small ones all become 0.
    for (Index row = 0; row < products.rows; ++row) {
      const auto isAhead = [of = products.row(row)](int a, int b) { return of[a] != of[b] ? of[a] > of[b] : a < b; };
      const auto all = std::views::iota(0, static_cast<int>(products.cols));
      std::ranges::partial_sort_copy(all, ids.subspan(row * top, top), isAhead);
    }
    sum.add(first, products);
    for (Index at = 0; at < std::ssize(ids); ++at)
      predictions.probabilities[first * top + at] = products.row(at / top)[ids[at]];
  });
  agenda.then([&sum, &loss] { loss = sum.mean(); });
}

template void takePredictions(Agenda<float>&, Transformer<float>&, Index, Predictions&, double&);
template void takePredictions(Agenda<double>&, Transformer<double>&, Index, Predictions&, double&);

}  // namespace normlab
