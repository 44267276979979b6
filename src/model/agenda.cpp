#include "model/agenda.h"

#include <algorithm>

namespace normlab {
namespace {

/// Null if the step's op lacks that parameter. The plan decides, since it may give an op another op's parameter.
const Parameter* parameterAt(const Graph& graph, const Plan& plan, const Step& step, int port) {
  const int place = plan.places[step.firstPlace + port];
  return place == 0 ? nullptr : &graph.parameters[place - 1];
}

}  // namespace

template <class T>
Agenda<T>::Agenda(Model& model, Batch batch) : model_(model), batch_(std::move(batch)) {
  if (!batch_.targets.empty()) model.validateTargets(batch_);
  if (!streams()) return;
  // Gains and biases are small enough to keep.
  for (const Parameter& parameter : model.graph().parameters)
    if (parameter.storage == Storage::vector)
      need(parameter, [&](const Piece<T>& piece) { model.weights().write(parameter, piece); });
}

template <class T>
void Agenda<T>::then(std::function<void()> action) {
  actions_.push_back(std::move(action));
}

template <class T>
void Agenda<T>::need(const Parameter& parameter, Take take, std::vector<Index> rows) {
  needs_.push_back({&parameter, std::move(rows), std::move(take)});
  actions_.emplace_back();
}

template <class T>
void Agenda<T>::start(Model& model, const Plan& plan) {
  then([this, &model, &plan] { model.start(batch_, plan); });
}

template <class T>
void Agenda<T>::stagesFrom(int first, Model& model, const Plan& plan, const Observer<T>& observer) {
  steps(model, plan, plan.startOf(first), plan.stageEnds.back(), observer);
}

template <class T>
void Agenda<T>::forward(Model& model, const Plan& plan, const Observer<T>& observer) {
  start(model, plan);
  stagesFrom(0, model, plan, observer);
}

template <class T>
void Agenda<T>::backward(const Plan& plan, const Observer<T>& observer, Objective objective, double& value) {
  if (streams() && !objective.projection) {
    crossEntropy(model_, true, value);
  } else {
    then([this, objective, &value] { value = model_.differentiate(batch_, objective); });
  }
  steps(model_, plan, plan.stageEnds.back(), static_cast<int>(plan.steps.size()), observer);
}

template <class T>
void Agenda<T>::steps(Model& model, const Plan& plan, int first, int end, const Observer<T>& observer) {
  const auto runUpTo = [&](int stop) {
    then([&model, first, stop, observer] { model.runner().runSteps(first, stop, observer); });
    first = stop;
  };
  for (int index = first; streams() && index < end; ++index) {
    const Step& step = plan.steps[index];
    if (step.action != Step::Action::forward && step.action != Step::Action::backward) continue;
    const Op& op = model.graph().nodes[step.subject].op;
    if (std::holds_alternative<op::Linear>(op)) {
      runUpTo(index);
      streamProduct(model, step, *parameterAt(model.graph(), plan, step, op::Linear::weight));
      ++first;
    } else if (std::holds_alternative<op::Embedding>(op)) {
      runUpTo(index + 1);  // with no tables at hand, it leaves zeros
      for (const auto port : {op::Embedding::tokens, op::Embedding::positions, op::Embedding::types})
        if (const Parameter* table = parameterAt(model.graph(), plan, step, port))
          streamLookups(model, step, port, *table);
    }
  }
  runUpTo(end);
}

template <class T>
void Agenda<T>::streamProduct(Model& model, const Step& step, const Parameter& weight) {
  need(weight, [&model, &step](const Piece<T>& piece) {
    using enum op::Linear::Port;
    const Frame<T> f = model.runner().frameOf(step);
    if (step.action == Step::Action::forward) return piece.multiplyInto(f[x], f[y], false, {.bias = f[bias].data});
    piece.multiplyInto(f.gradient(y), f.gradient(x), true, {.write = f.write});
  });
}

template <class T>
void Agenda<T>::streamLookups(Model& model, const Step& step, op::Embedding::Port port, const Parameter& table) {
  std::vector<Index> rowOf;
  const auto& embedding = std::get<op::Embedding>(model.graph().nodes[step.subject].op);
  embedding.forEachLookup(batch_, [&](Index, op::Embedding::Port each, Index row) {
    if (each == port) rowOf.push_back(row);
  });
  std::vector<Index> inUse = rowOf;
  std::ranges::sort(inUse);
  inUse.erase(std::ranges::unique(inUse).begin(), inUse.end());
  const auto take = [&model, &step, rowOf](const Piece<T>& piece) {
    const View<T> y = model.runner().frameOf(step)[op::Embedding::y];
    for (Index at = 0; at < y.rows; ++at)
      if (const Index row = rowOf[at] - piece.first; row >= 0 && row < piece.rows.rows)
        y.rowArray(at) += piece.rows.rowArray(row);
  };
  need(table, take, std::move(inUse));
}

template <class T>
void Agenda<T>::headInSlices(Model& model, const ReadProducts& read, bool goesBack) {
  const Parameter& weight = model.architecture().headWeight();
  const bool tied = model.config().tiedHead;
  const auto positions = static_cast<Index>(batch_.positions());
  const auto most = static_cast<Index>(logitSlice(batch_, model.config()).rows);
  for (Index top = 0; top < positions; top += most) {
    const Index rows = std::min(most, positions - top);
    const auto output = [=, &model] { return model.runner().output().rowRange(top, rows); };
    const auto products = [this, rows, &model] { return model.logitRows(batch_).rowRange(0, rows); };
    if (streams()) {
      need(weight, [=](const Piece<T>& piece) { piece.multiplyInto(output(), products(), tied); });
    } else {
      then([=, &model] { model.head().products(output(), products()); });
    }
    then([=] { read(top, products()); });
    if (!streams() || !goesBack) continue;
    need(weight, [=, &model](const Piece<T>& piece) {
      piece.multiplyInto(products(), model.runner().outputGradient().rowRange(top, rows), !tied);
    });
  }
}

template <class T>
void Agenda<T>::crossEntropy(Model& model, bool differentiates, double& loss) {
  auto& sum = own<CrossEntropy<T>>(batch_, model.config().logitCap, differentiates);
  headInSlices(model, [&sum](Index top, View<T> products) { sum.add(top, products); }, differentiates);
  then([&sum, &loss] { loss = sum.mean(); });
}

template <class T>
bool Agenda<T>::writeNextPart() {
  if (partsWritten_ == parts_.size()) return false;
  parts_[partsWritten_++]();
  return true;
}

template <class T>
void Agenda<T>::finish() {
  advance();
  while (writeNextPart()) advance();
}

template <class T>
void Agenda<T>::advance() {
  drawing_.reset();
  // Counted as done beforehand, so that nothing runs on the remains of an action that threw.
  for (std::size_t next = std::exchange(actionsDone_, actions_.size()); next < actions_.size(); ++next) {
    if (!actions_[next]) {
      actionsDone_ = next + 1;
      ++needsReached_;
      return;
    }
    std::exchange(actions_[next], nullptr)();
  }
  owned_.clear();
}

template <class T>
const Agenda<T>::Need& Agenda<T>::needAtHand() const {
  return needs_.at(needsReached_ - 1);
}

template <class T>
void Agenda<T>::take(const Piece<T>& piece) {
  piece.requirePartOf(*needAtHand().parameter);
  needAtHand().take(piece);
}

template <class T>
bool Agenda<T>::draw() {
  constexpr Index valuesAtATime = Index{1} << 20;
  const Parameter& parameter = *needAtHand().parameter;
  if (parameter.storage == Storage::vector) return false;
  if (!drawing_) drawing_ = {Random(model_.config().seed, parameter.name.text())};
  auto& [random, row] = *drawing_;
  const Tensor<T> numbers(std::min(parameter.rows - row, valuesAtATime / parameter.cols + 1), parameter.cols);
  random.fillNormal(numbers.data, numbers.size(), parameter.std);
  take({row, numbers, false});
  row += numbers.rows;
  return row < parameter.rows;
}

template class Agenda<float>;
template class Agenda<double>;

}  // namespace normlab
