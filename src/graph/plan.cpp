#include "graph/plan.h"

#include "graph/buckets.h"
#include "graph/lifetimes.h"

namespace normlab {
namespace {

constexpr int nowhere = 0;

/// Walks the graph forwards and then in reverse, writing down steps. Each result gets a buffer of its own, and each
/// read lengthens that buffer's life. Only afterwards are the buffers folded into slots.
class Planner {
 public:
  Planner(const Graph& graph, const Request& request, Plan& plan)
      : graph_(graph),
        request_(request),
        plan_(plan),
        valueTaps_(tapsBy([](const Tap& tap) { return tap.gradient || tap.afterStage >= 0 ? -1 : tap.value; })),
        stageTaps_(tapsBy([](const Tap& tap) { return tap.afterStage; })),
        gradientTaps_(tapsBy([](const Tap& tap) { return tap.gradient && isOfWhole(tap) ? tap.value : -1; })),
        edgeTaps_(tapsBy([](const Tap& tap) { return tap.edge; })),
        placeOf_(graph.shapes.size(), nowhere),
        gradientOf_(graph.shapes.size(), nowhere),
        needsGradient_(graph.shapes.size()),
        isStopped_(graph.shapes.size()) {
    for (const Tap& tap : request.taps) {
      if (tap.gradient) needsGradient_[tap.value] = 1;
      for (const ValueId value : tap.addends) needsGradient_[value] = 1;
    }
    for (const ValueId value : request.stopped) isStopped_[value] = true;
    const auto count = static_cast<int>(graph.parameters.size());
    plan.firstSlot = 1 + 2 * count;
    plan.tapPlaces.resize(request.taps.size());
    for (int index = 0; index < count; ++index) {
      const ValueId value = graph.parameters[index].value;
      placeOf_[value] = 1 + index;
      needsGradient_[value] = request.gradients == Gradients::ofTapsAndParameters;
      if (needsGradient_[value]) gradientOf_[value] = 1 + count + index;
    }
  }

  void forwardPass() {
    for (int stage = 0; stage < graph_.stageCount(); ++stage) {
      for (int node = graph_.startOf(stage).nodes; node < graph_.stageEnds[stage].nodes; ++node) {
        if (const auto silent = std::ranges::find(request_.silenced, node, &std::pair<int, int>::first);
            silent != request_.silenced.end()) {
          node = silent->second - 1;
          placeOf_[outputsOf(node).front()] = emit(Step::Action::zero, outputsOf(node).front(), nowhere);
        } else {
          forward(node);
        }
        for (const ValueId value : outputsOf(node))
          valueTaps_.forEach(value, [&](int tap) { show(tap, placeOf_[value]); });
        needsGradient_[outputsOf(node).front()] |= hasUseForGradient(node) ? 1 : 0;
      }
      showAfter(stage, false);
      plan_.stageEnds.push_back(now());
    }
    plan_.output = read(placeOf_[graph_.output]);
  }

  void backwardPass() {
    plan_.outputGradient = gradientOf_[graph_.output] = fresh(graph_.output);
    for (int stage = graph_.stageCount() - 1; stage >= 0; --stage) {
      showAfter(stage, true);
      const int first = graph_.startOf(stage).nodes;
      const int end = graph_.stageEnds[stage].nodes;
      // The last block and what follows it are still at hand.
      bool isStale = request_.recompute && stage < graph_.stageCount() - 2;
      for (int node = end - 1; node >= first; --node) {
        if (isStale && runsBackward(node)) {
          for (int again = first; again <= node; ++again) forward(again);
          isStale = false;
        }
        reverse(node);
      }
    }
    for (const Parameter& parameter : graph_.parameters)
      if (gradientOf_[parameter.value] != nowhere) plan_.placesToZero.push_back(gradientOf_[parameter.value]);
  }

  void foldIntoSlots() {
    SlotAssignment assignment = assignSlots(buffers_, now());
    const auto fold = [&](int& place) {
      if (place < plan_.firstSlot) return;
      const int slot = assignment.slotOf[place - plan_.firstSlot];
      place = slot == Lifetime::none ? nowhere : plan_.firstSlot + slot;
    };
    for (int& place : plan_.places) fold(place);
    for (int& place : plan_.tapPlaces) fold(place);
    fold(plan_.output);
    fold(plan_.outputGradient);
    plan_.slots = std::move(assignment.slots);
  }

 private:
  void forward(int index) {
    const Node& node = graph_.nodes[index];
    const Traits traits = node.traits();
    const std::span<const ValueId> ports = graph_.portsOf(node);
    if (traits.isAlias) {
      placeOf_[ports[1]] = placeOf_[ports[0]];
      return;
    }
    for (int port = 0; port < node.portCount; ++port) {
      const ValueId value = ports[port];
      if (port >= traits.inputs) {
        const bool mayReplace = port == traits.inputs && traits.inPlace;
        placeOf_[value] = fresh(value, mayReplace ? placeOf_[ports[0]] : nowhere);
        buffers_.back().optional = port > traits.inputs && !contains(traits.scratch, port);
      }
      plan_.places.push_back(value == noValue ? nowhere : read(placeOf_[value]));
    }
    endStep(Step::Action::forward, index);
  }

  /// By the time the walk gets to a node, all readers of its result have given their shares of the gradient.
  void reverse(int index) {
    const Node& node = graph_.nodes[index];
    const Traits traits = node.traits();
    const std::span<const ValueId> outputs = outputsOf(index);
    const bool runs = runsBackward(index);
    for (const ValueId value : outputs)
      if (gradientTaps_.has(value) && gradientOf_[value] == nowhere)
        gradientOf_[value] = emit(Step::Action::zero, value, nowhere);

    showGradient(outputs.front());
    if (runs && traits.backward == Backward::passesOn) {
      for (int port = 0; port < traits.inputs; ++port) give(node.firstPort + port, gradientOf_[outputs.front()]);
    } else if (runs) {
      backward(index);
    }
    for (const ValueId extra : outputs.subspan(1)) showGradient(extra);
  }

  void backward(int index) {
    const Node& node = graph_.nodes[index];
    const Traits traits = node.traits();
    const std::span<const ValueId> ports = graph_.portsOf(node);
    const auto getsShare = [&](int port) {
      return port < traits.inputs && ports[port] != noValue && !contains(traits.noGradient, port) &&
             placeOf_[ports[port]] >= plan_.firstSlot;
    };
    // The op adds straight to a value's gradient where it can, unless its own share is looked at.
    const bool alwaysAdds = traits.backward == Backward::adds;
    std::vector<bool> addsTo(node.portCount);
    std::vector<int> zeroedShares(node.portCount, nowhere);
    for (int port = 0; port < traits.inputs; ++port) {
      if (!getsShare(port)) continue;
      int& gradient = gradientOf_[ports[port]];
      const bool canAdd = alwaysAdds || (traits.backward == Backward::writesOrAdds && port == 0 && gradient != nowhere);
      addsTo[port] = canAdd && !edgeTaps_.has(node.firstPort + port);
      // Other values may hold the same gradient so far. If none does, the copy takes its place and costs nothing.
      if (addsTo[port]) {
        gradient = emit(gradient == nowhere ? Step::Action::zero : Step::Action::copy, ports[port], gradient);
      } else if (alwaysAdds) {
        zeroedShares[port] = emit(Step::Action::zero, ports[port], nowhere);
      }
    }

    for (int port = 0; port < node.portCount; ++port) {
      const int place = ports[port] == noValue ? nowhere : placeOf_[ports[port]];
      const bool isAtHand = traits.backwardNeeds(port) || place < plan_.firstSlot;
      plan_.places.push_back(contains(traits.scratch, port) ? fresh(ports[port]) : isAtHand ? read(place) : nowhere);
    }
    const std::size_t shares = plan_.places.size();
    const auto isNewShare = [&](int port) { return getsShare(port) && !addsTo[port]; };
    for (int port = 0; port < node.portCount; ++port) {
      const int mayReplace = port == 0 && traits.inPlace ? gradientOf_[ports[traits.inputs]] : nowhere;
      plan_.places.push_back(zeroedShares[port] != nowhere ? read(zeroedShares[port])
                             : isNewShare(port)            ? fresh(ports[port], mayReplace)
                             : ports[port] == noValue      ? nowhere
                                                           : read(gradientOf_[ports[port]]));
    }
    endStep(Step::Action::backward, index, addsTo[0] ? Write::add : Write::replace);
    for (int port = 0; port < traits.inputs; ++port) {
      if (isNewShare(port)) give(node.firstPort + port, plan_.places[shares + port]);
      if (contains(traits.overwrites, port)) gradientOf_[ports[port]] = nowhere;  // so it is not zeroed
    }
  }

  /// Adds one reader's share to the gradient of the value that it reads along this edge.
  void give(int edge, int share) {
    const ValueId value = graph_.ports[edge];
    edgeTaps_.forEach(edge, [&](int tap) { show(tap, share); });
    gradientOf_[value] = sumOf(value, gradientOf_[value], share);
  }
  int sumOf(ValueId shaped, int first, int second) {
    return first == nowhere || second == nowhere ? std::max(first, second)
                                                 : emit(Step::Action::add, shaped, first, second);
  }

  /// Whether the node's backward pass would give a gradient that is needed: of an input, or of an extra output.
  [[nodiscard]] bool hasUseForGradient(int index) const {
    const Node& node = graph_.nodes[index];
    const Traits traits = node.traits();
    for (int port = 0; port < node.portCount; ++port) {
      const ValueId value = graph_.portsOf(node)[port];
      if (value == noValue || port == traits.inputs || contains(traits.noGradient, port)) continue;
      if (port < traits.inputs ? needsGradient_[value] != 0 : gradientTaps_.has(value)) return true;
    }
    return false;
  }

  [[nodiscard]] bool runsBackward(int index) const {
    const ValueId result = outputsOf(index).front();
    return gradientOf_[result] != nowhere && !isStopped_[result] && hasUseForGradient(index);
  }

  void show(int tap, int place) {
    plan_.tapPlaces[tap] = read(place);
    endStep(Step::Action::show, tap);
  }
  void showGradient(ValueId value) {
    gradientTaps_.forEach(value, [&](int tap) { show(tap, gradientOf_[value]); });
  }

  void showAfter(int stage, bool gradients) {
    stageTaps_.forEach(stage, [&](int index) {
      const Tap& tap = request_.taps[index];
      if (tap.gradient != gradients) return;
      int place = (gradients ? gradientOf_ : placeOf_)[tap.value];
      for (const ValueId value : tap.addends) place = sumOf(value, place, gradientOf_[value]);
      if (place != nowhere) show(index, place);
    });
  }
  static bool isOfWhole(const Tap& tap) { return tap.afterStage == Tap::none && tap.edge == Tap::none; }

  /// A step that makes a new buffer, in the shape of `value`, from up to two others.
  int emit(Step::Action action, ValueId value, int first, int second = nowhere) {
    const int result = fresh(value, first);
    for (const int place : {result, first, second}) plan_.places.push_back(read(place));
    endStep(action, 0);
    return result;
  }
  void endStep(Step::Action action, int subject, Write write = Write::replace) {
    plan_.steps.push_back({action, write, subject, std::exchange(stepStart_, static_cast<int>(plan_.places.size()))});
  }

  /// A buffer that the current step writes.
  int fresh(ValueId value, int mayReplace = nowhere) {
    buffers_.push_back({.shape = graph_.shapes[value], .born = now()});
    if (mayReplace >= plan_.firstSlot) buffers_.back().mayReplace = mayReplace - plan_.firstSlot;
    return plan_.firstSlot + static_cast<int>(buffers_.size()) - 1;
  }
  /// Keeps a buffer alive through the current step.
  int read(int place) {
    if (place >= plan_.firstSlot) buffers_[place - plan_.firstSlot].lastUse = now();
    return place;
  }
  [[nodiscard]] int now() const { return static_cast<int>(plan_.steps.size()); }

  [[nodiscard]] std::span<const ValueId> outputsOf(int index) const {
    const Node& node = graph_.nodes[index];
    return graph_.portsOf(node).subspan(node.traits().inputs);
  }
  [[nodiscard]] Buckets tapsBy(int (*keyOf)(const Tap&)) const {
    const std::size_t keys = std::max({graph_.shapes.size(), graph_.stageEnds.size(), graph_.ports.size()});
    return {keys, request_.taps.size(), [&](int tap) { return keyOf(request_.taps[tap]); }};
  }

  const Graph& graph_;
  const Request& request_;
  Plan& plan_;
  Buckets valueTaps_;
  Buckets stageTaps_;
  Buckets gradientTaps_;
  Buckets edgeTaps_;
  std::vector<Lifetime> buffers_;
  // For each value
  std::vector<int> placeOf_;
  std::vector<int> gradientOf_;
  std::vector<int> needsGradient_;
  std::vector<bool> isStopped_;
  int stepStart_ = 0;
};

}  // namespace

std::vector<Tap> boundaryTaps(const Graph& graph) {
  std::vector<Tap> taps;
  taps.reserve(graph.boundaries.size());
  for (const ValueId value : graph.boundaries) taps.push_back({value, false, static_cast<int>(taps.size())});
  return taps;
}

Plan::Plan(const Graph& graph, const Request& request) : gradients(request.gradients) {
  static std::uint64_t plansMade = 0;
  serial = ++plansMade;
  Planner planner(graph, request, *this);
  planner.forwardPass();
  if (gradients != Gradients::none) planner.backwardPass();
  planner.foldIntoSlots();
  steps.shrink_to_fit();
  places.shrink_to_fit();
}

double Plan::arenaBytes(BatchShape batch, int scalarBytes) const {
  double total = 0;
  for (const Shape& slot : slots) total += static_cast<double>(slot.in(batch).bytes(scalarBytes));
  return total;
}

double Plan::bytes() const {
  return bytesHeld(steps) + bytesHeld(places) + bytesHeld(slots) + bytesHeld(stageEnds) + bytesHeld(tapPlaces) +
         bytesHeld(placesToZero);
}

}  // namespace normlab
