#include "experiments/textbook_model.h"

#include "graph/weights.h"

namespace normlab {
namespace {

// Seconds, beside those of graph/cost.cpp.
constexpr double perDraw = 2.5e-8;
constexpr double perTanh = 2.5e-8;

/// The chapter's own sizes, against which a need for memory is judged.
constexpr struct {
  int layers = 24, width = 64, tokens = 4;
} ordinary;

ValueId addSublayer(Graph& graph, const TextbookSpec& spec, const Operation& call, ValueId h) {
  if (call.verb() == Verb::linear || !call.isPlain())
    refuseAt(call.position, "the textbook's layers have no linear, and no keyword but gain; use a transformer for this",
             Error::Code::unsupported);
  const auto project = [&](const char* part, ValueId x, Index outputs) {
    const ValueId weight =
        graph.declare({call.name / part, graph.shapes[x].width, outputs, Storage::matrix, {}, call.factor});
    return graph.add(op::Linear{}, {x, weight}, {Shape::perToken(outputs)});
  };
  if (spec.sublayers == TextbookSublayers::given) return graph.add(op::Given{1}, {}, {graph.shapes[h]});
  if (call.verb() == Verb::ffn)
    return project("down", graph.add(plain(Curve::relu), {project("up", h, spec.hidden)}), spec.width);
  const ValueId projected = project("weight", h, spec.width);
  if (spec.sublayers == TextbookSublayers::attentionAndFfn) return projected;
  return graph.add(op::Scale{spec.branchGain}, {graph.add(plain(Curve::tanh), {projected})});
}

}  // namespace

TextbookModel::TextbookModel(const TextbookSpec& spec)
    : spec(spec),
      circuit(
          lower(spec.placement, spec.layers, spec.width,
                spec.sublayers == TextbookSublayers::attentionAndFfn ? Sublayers::attentionAndFfn : Sublayers::one)) {
  for (const Operation& operation : circuit.operations)
    if (operation.owner.isShared)
      refuseAt(operation.position, "the textbook's layers share no weights; use a transformer for this",
               Error::Code::unsupported);
  const ValueId input = graph.add(op::Given{0}, {}, {Shape::perToken(spec.width)});
  wires = assemble(graph, circuit, input, spec.norm, [&](const Operation& call, const std::vector<ValueId>& inputs) {
            return addSublayer(graph, spec, call, inputs[0]);
          }).values;
  const ValueId x = wires[circuit.output];
  graph.finish(spec.finalNorm ? addNorm(graph, Name{"finalNorm"}, spec.norm, x) : x);
}

Cost TextbookModel::estimate(const Holdings& holdings) const {
  const int scalar = holdings.scalarBytes;
  const BatchShape batch{1, spec.tokens};
  const Plan plan(graph, {boundaryTaps(graph)});
  const WeightLayout layout(graph, scalar, Residence::oneStage);
  const auto stream = static_cast<double>(batch.positions() * spec.width);
  Cost cost;
  cost.bytes = graph.bytes() + circuit.bytes() + holdings.runs * runBytes(plan, batch, scalar) +
               scalar * (static_cast<double>(layout.size) +
                         stream * (holdings.streams + holdings.streamsPerLayer * spec.layers));
  cost.spend(graph, plan, batch, scalar, holdings.runs);
  // Each layer's terms are projected on the stream again at every later boundary.
  cost.spend({.values = stream * spec.layers * spec.layers * holdings.streamsPerLayer}, scalar);
  cost.seconds += (graph.parameterCount() + stream) * perDraw + stream * spec.layers * holdings.runs * perTanh;
  return cost;
}

Blame TextbookModel::blame(const Holdings& holdings) const {
  const auto with = [&](void (*change)(TextbookSpec&)) {
    return [this, &holdings, change] {
      TextbookSpec changed = spec;
      change(changed);
      return TextbookModel(changed).estimate(holdings).bytes;
    };
  };
  return normlab::blame(
      estimate(holdings).bytes,
      {{"width", spec.width > ordinary.width, with([](TextbookSpec& s) {
          if (s.hidden <= 4 * s.width) s.hidden = 4 * ordinary.width;
          s.width = ordinary.width;
        })},
       {"tokens", spec.tokens > ordinary.tokens, with([](TextbookSpec& s) { s.tokens = ordinary.tokens; })},
       {"layers", spec.layers > ordinary.layers, with([](TextbookSpec& s) { s.layers = ordinary.layers; })},
       {"hidden", spec.hidden > 4 * spec.width, with([](TextbookSpec& s) { s.hidden = 4 * s.width; })}});
}

void TextbookModel::requireRoom(const Holdings& holdings) const {
  if (const double bytes = estimate(holdings).bytes; !fitsInMemory(bytes)) refuseMemory(bytes, blame(holdings));
}

}  // namespace normlab
