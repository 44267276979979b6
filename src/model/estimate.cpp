#include "model/estimate.h"

#include "graph/weights.h"
#include "model/head.h"

namespace normlab {
namespace {

// Seconds, beside those of graph/cost.cpp.
constexpr double perDraw = 1e-8;
constexpr double perNodeBuilt = 1e-6;

/// The sizes of the default race, against which a need for memory is judged.
constexpr struct {
  int layers = 8, width = 64, heads = 4, vocab = 512, context = 32, batchSize = 8;
} ordinary;

double bytesFor(const ModelConfig& config, const Job& job) {
  const Architecture model(config);
  return bytesFor(model, plainPlan(model, job), job);
}

}  // namespace

Plan plainPlan(const Architecture& model, const Job& job) {
  if (job.batch.rows == 0) return {};
  Request request{.gradients = job.gradients, .recompute = model.config.frozen};
  if (job.gradients == Gradients::ofTaps) request.taps.push_back({model.graph.boundaries.front(), true});
  return {model.graph, request};
}

double bytesFor(const Architecture& model, const Plan& plan, const Job& job) {
  const ModelConfig& config = model.config;
  const int scalar = config.scalarBytes();
  const WeightLayout layout(model.graph, scalar);
  const int weightCopies = 1 + (job.gradients == Gradients::ofTapsAndParameters ? 1 : 0) + job.weightCopies;
  const Count scratch = job.scratch != nullptr ? job.scratch(model.graph) : 0;
  const double weights = static_cast<double>(layout.size * weightCopies + scratch) * scalar + bytesHeld(layout.offsets);

  const int streams = job.streamCopies + (job.copiesBoundaries ? config.layers + 1 : 0);
  const double perToken = (1.0 * job.logitCopies * config.vocab + 1.0 * streams * config.width) * scalar +
                          sizeof(std::int32_t) * (job.scoresTokens ? 2 : 1);
  const Count slice = job.scoresTokens ? logitSlice(job.batch, config).bytes(scalar) : 0;
  return model.bytes() + weights + runBytes(plan, job.batch, scalar) + static_cast<double>(slice) +
         perToken * static_cast<double>(job.batch.positions());
}

Cost estimate(const Architecture& model, const Plan& plan, const Job& job) {
  const ModelConfig& config = model.config;
  const int scalar = config.scalarBytes();
  const double parameters = model.graph.parameterCount();
  Cost cost{.bytes = bytesFor(model, plan, job),
            .setUpSeconds = parameters * perDraw + static_cast<double>(model.graph.nodes.size()) * perNodeBuilt};
  cost.spend(model.graph, plan, job.batch, scalar);

  const bool trains = job.gradients == Gradients::ofTapsAndParameters;
  const int scoringProducts = !job.scoresTokens ? 0 : trains ? 3 : job.gradients == Gradients::ofTaps ? 2 : 1;
  cost.spend(op::Linear::effort(job.batch, config.width, config.vocab), scalar, scoringProducts + job.logitCopies);
  if (job.scoresTokens) cost.spend({.values = 4.0 * config.vocab * static_cast<double>(job.batch.positions())}, scalar);
  if (trains) cost.spend({.values = parameters * (1 + job.weightCopies)}, scalar);
  return cost;
}

Blame blame(const ModelConfig& config, const Job& job) {
  const auto with = [&](void (*change)(ModelConfig&, BatchShape&)) {
    return [&config, &job, change] {
      ModelConfig changed = config;
      Job smaller = job;
      change(changed, smaller.batch);
      return bytesFor(changed, smaller);
    };
  };
  const Index tokens = job.batch.rows > 0 ? job.batch.tokens : config.context;
  return blame(
      bytesFor(config, job),
      {{"context", tokens > ordinary.context, with([](ModelConfig& c, BatchShape& batch) {
          c.context = ordinary.context;
          batch.tokens = std::min<Index>(batch.tokens, ordinary.context);
        })},
       {"width", config.width > ordinary.width, with([](ModelConfig& c, BatchShape&) {
          const int narrow = std::min(c.width, c.heads * 2 * std::max(1, ordinary.width / 2 / c.heads));
          // A feed-forward sublayer of the usual proportions narrows with the stream.
          if (c.hidden <= 4 * c.width) c.hidden = std::min(c.hidden, 4 * narrow);
          c.width = narrow;
        })},
       {"layers", config.layers > ordinary.layers,
        with([](ModelConfig& c, BatchShape&) { c.layers = ordinary.layers; })},
       {"hidden", config.hidden > 4 * config.width, with([](ModelConfig& c, BatchShape&) { c.hidden = 4 * c.width; })},
       {"batchSize", job.batch.rows > ordinary.batchSize,
        with([](ModelConfig&, BatchShape& batch) { batch.rows = ordinary.batchSize; })},
       {"heads", config.heads > ordinary.heads, with([](ModelConfig& c, BatchShape&) { c.heads = c.kvHeads = 1; })},
       {"headSize", config.headSize > ordinary.width,
        with([](ModelConfig& c, BatchShape&) { c.headSize = ordinary.width; })},
       {"firstPosition", config.firstPosition > ordinary.vocab,
        with([](ModelConfig& c, BatchShape&) { c.firstPosition = 0; })},
       {"vocab", config.vocab > ordinary.vocab, with([](ModelConfig& c, BatchShape&) { c.vocab = ordinary.vocab; })},
       {"tokenTypes", config.tokenTypes > ordinary.vocab,
        with([](ModelConfig& c, BatchShape&) { c.tokenTypes = 1; })}});
}

void requireRoom(const Architecture& model, const Plan& plan, const Job& job, Count held) {
  const double bytes = bytesFor(model, plan, job) - static_cast<double>(held);
  if (!fitsInMemory(bytes)) refuseMemory(bytes, blame(model.config, job));
}

}  // namespace normlab
