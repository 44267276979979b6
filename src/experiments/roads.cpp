#include "experiments/roads.h"

#include "experiments/skip_path.h"

namespace normlab {
namespace {

class RoadSurvey {
 public:
  RoadSurvey(const Specimen& specimen, Branches branches)
      : specimen_(specimen), circuit_(specimen.model.circuit), live_(circuit_.liveStreams()), branches_(branches) {
    for (WireId wire = 0; wire < circuit_.size(); ++wire) addOperation(wire);
    for (const WireId boundary : circuit_.boundaries) roads_.boundaryJunctions.push_back(sources_[boundary].junction);
    roads_.output = sources_[circuit_.output].junction;
  }

  Roads run() {
    markSkipPath();
    markBypasses();
    measure();
    return std::move(roads_);
  }

 private:
  static constexpr int noJunction = -1;

  /// The junction whose value a wire has, and whether a gradient gets back to that one.
  struct Source {
    int junction = noJunction;
    bool isOpen = true;
  };

  /// What is the same for every token is left out, and so is what hands its input on unchanged.
  void addOperation(WireId wire) {
    const Operation& operation = circuit_[wire];
    const bool detaches = operation.verb() == Verb::detach;
    const bool isOne = operation.verb() == Verb::scale && operation.factor == 1 && operation.offset == 0;
    if (!operation.shape.perToken) return sources_.push_back({});
    if (detaches || isOne) {
      const Source input = sources_[operation.inputs.front()];
      return sources_.push_back({input.junction, input.isOpen && !detaches});
    }
    sources_.push_back({static_cast<int>(roads_.junctions.size()), !isClosed(wire)});
    Junction& junction = roads_.junctions.emplace_back(Junction{wire});
    for (const WireId input : operation.inputs)
      if (sources_[input].junction != noJunction) junction.inputs.push_back(sources_[input].junction);
    junction.wires.resize(junction.inputs.size());
    map_.operations.push_back({operation.function, junction.inputs, operation.shape});
  }

  void markSkipPath() {
    roads_.junctions.front().road = Junction::Road::skip;
    std::vector<int> stops = roads_.boundaryJunctions;
    stops.push_back(roads_.output);
    for (std::size_t stage = 0; stage < stops.size(); ++stage) {
      std::vector<int> starts{stage == 0 ? 0 : stops[stage - 1]};
      auto path = skipPath(map_, starts, stops[stage]);
      if (!path && stage > 0) {
        for (const WireId stream : live_[stage - 1]) starts.push_back(sources_[stream].junction);
        path = skipPath(map_, starts, stops[stage]);
      }
      for (const int index : path.value_or(std::vector{stops[stage]}))
        roads_.junctions[index].road = Junction::Road::skip;
    }
  }

  void markBypasses() {
    std::vector<bool> isReached(map_.size());
    std::vector<bool> reaches(map_.size());
    isReached[0] = reaches[roads_.output] = true;
    const auto letsThrough = [this](int index) { return !map_[index].function->hasMatrices(); };
    for (int index = 0; index < map_.size(); ++index)
      for (const int input : map_[index].inputs)
        if (letsThrough(index) && isReached[input]) isReached[index] = true;
    for (int index = map_.size() - 1; index >= 0; --index) {
      for (const int input : map_[index].inputs)
        if (letsThrough(index) && reaches[index]) reaches[input] = true;
      Junction::Road& road = roads_.junctions[index].road;
      if (road == Junction::Road::branch && isReached[index] && reaches[index]) road = Junction::Road::bypass;
    }
  }

  void measure() {
    const Architecture& model = specimen_.model;
    Request request{.gradients = Gradients::ofTaps};
    // Where each tap's size goes.
    std::vector<double*> sizes;
    const auto tap = [&](WireId wire, double& size, int edge) {
      request.taps.push_back({model.layout.values[wire], true, Tap::none, edge});
      sizes.push_back(&size);
    };
    for (Junction& junction : roads_.junctions) {
      if (isClosed(junction.operation)) {
        request.stopped.push_back(model.layout.values[junction.operation]);
        continue;
      }
      tap(junction.operation, junction.total, Tap::none);
      const std::vector<WireId>& inputs = circuit_[junction.operation].inputs;
      const std::vector<int> edges = model.layout.edgesOf(model.graph, circuit_, junction.operation);
      for (std::size_t input = 0, wire = 0; input < inputs.size(); ++input) {
        const Source source = sources_[inputs[input]];
        if (source.junction == noJunction) continue;
        if (source.isOpen) tap(inputs[input], junction.wires[wire], edges[input]);
        ++wire;
      }
    }
    roads_.boundaries.resize(live_.size());
    for (const Tap& streams : model.allStreamsTaps()) {
      request.taps.push_back(streams);
      sizes.push_back(&roads_.boundaries[streams.afterStage]);
    }
    roads_.loss = *specimen_.show(
        request, [&](int index, In<double> gradient) { *sizes[index] = in_order::length(in_order::allOf(gradient)); });

    const double last = roads_.boundaries.back();
    for (double& size : roads_.boundaries) size /= last;
    for (Junction& junction : roads_.junctions) {
      junction.total /= last;
      for (double& size : junction.wires) size /= last;
    }
  }

  [[nodiscard]] bool isClosed(WireId wire) const {
    return branches_ == Branches::closed && circuit_[wire].isSublayer();
  }

  const Specimen& specimen_;
  const Circuit& circuit_;
  std::vector<std::vector<WireId>> live_;
  Branches branches_;
  /// For each wire.
  std::vector<Source> sources_;
  /// The junctions as a circuit.
  Circuit map_;
  Roads roads_;
};

}  // namespace

Roads gradientRoads(const Specimen& specimen, Branches branches) { return RoadSurvey(specimen, branches).run(); }

}  // namespace normlab
