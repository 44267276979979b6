#include "graph/runner.h"

namespace normlab {
namespace {

// Ops stay functions of their own, because V8 moves to optimised code only between calls.

template <class T>
struct Forward {
  const Frame<T>& frame;

  [[gnu::noinline]] void operator()(const auto& op) const {
    if constexpr (requires { op.forward(frame); }) op.forward(frame);
  }
};

template <class T>
struct Reverse {
  const Frame<T>& frame;

  [[gnu::noinline]] void operator()(const auto& op) const {
    if constexpr (requires { op.backward(frame); }) op.backward(frame);
  }
};

}  // namespace

template <class T>
void Runner<T>::start(const Graph& graph, const Plan& plan, Weights<T>& weights, const Feed<T>& feed) {
  if (!isLaidOut(plan, feed.shape) || weights.values().data != laidOutWeights_)
    layOut(graph, plan, weights, feed.shape);
  graph_ = &graph;
  plan_ = &plan;
  feed_ = feed;
  for (const int place : plan.placesToZero) std::fill_n(views_[place].data, views_[place].size(), T{0});
}

template <class T>
void Runner<T>::resizeArena(Count bytes) {
  if (bytes == arena_.bytes()) return;
  laidOutPlan_ = 0;
  arena_ = {};  // first, so that the two never count against the limit together
  arena_ = Buffer<T>::zeros(bytes / Count{sizeof(T)});
}

template <class T>
void Runner<T>::layOut(const Graph& graph, const Plan& plan, Weights<T>& weights, BatchShape batch) {
  laidOutPlan_ = 0;
  resizeArena(std::max(arena_.bytes(), static_cast<Count>(plan.arenaBytes(batch, sizeof(T)))));
  if (plan.gradients == Gradients::ofTapsAndParameters) weights.allocateGradients();

  views_.reserve(plan.firstSlot + plan.slots.size());
  views_.assign(1, {});
  for (const Parameter& parameter : graph.parameters) views_.push_back(weights.valuesOf(parameter));
  for (const Parameter& parameter : graph.parameters) views_.push_back(weights.gradientsOf(parameter));
  T* next = arena_.data();
  for (const Shape& slot : plan.slots) {
    const Extent extent = slot.in(batch);
    views_.push_back({next, static_cast<Index>(extent.rows), extent.cols, extent.stride});
    next += extent.bytes(sizeof(T)) / Count{sizeof(T)};
  }
  laidOutPlan_ = plan.serial;
  laidOutWeights_ = weights.values().data;
}

template <class T>
void Runner<T>::forwardStage(int stage, const Observer<T>& observer) {
  runSteps(plan_->startOf(stage), plan_->stageEnds[stage], observer);
}

template <class T>
void Runner<T>::runSteps(int first, int end, const Observer<T>& observer) {
  for (int index = first; index < end; ++index) {
    const Step& step = plan_->steps[index];
    const Frame<T> frame = frameOf(step);
    switch (step.action) {
      case Step::Action::forward: std::visit(Forward<T>{frame}, graph_->nodes[step.subject].op); break;
      case Step::Action::backward: std::visit(Reverse<T>{frame}, graph_->nodes[step.subject].op); break;
      case Step::Action::show:
        if (observer) observer(step.subject, tapped(step.subject));
        break;
      case Step::Action::zero: std::fill_n(frame[0].data, frame[0].rows * frame[0].stride, T{0}); break;
      case Step::Action::copy: copy(frame[1], frame[0]); break;
      case Step::Action::add: add(frame[1], frame[2], frame[0]); break;
    }
  }
}

template class Runner<float>;
template class Runner<double>;

}  // namespace normlab
