#include <algorithm>
#include <thread>

#include "kernels/parallel.h"
#include "model_support.h"
#include "training/stepper.h"

namespace normlab::testing {
namespace {

/// Lends the core threads, and makes it share even the tiny loops of a test.
class LentThreads {
 public:
  explicit LentThreads(int count, int absent = 0) : usualShare_(std::exchange(threads::smallestShare, 1e-9)) {
    threads::expect(count, true);
    for (int thread = 1; thread < count - absent; ++thread) helpers_.emplace_back(threads::help, thread);
  }
  LentThreads(const LentThreads&) = delete;
  LentThreads& operator=(const LentThreads&) = delete;
  ~LentThreads() {
    threads::dismiss();
    for (std::thread& helper : helpers_) helper.join();
    threads::expect(1, true);
    threads::smallestShare = usualShare_;
  }

 private:
  double usualShare_;
  std::vector<std::thread> helpers_;
};

std::vector<float> weightsAfterTraining(const ModelConfig& config, const Batch& batch, const StepOptions& options) {
  Transformer<float> model(config);
  Stepper<float> stepper(model, batch, options);
  for (int step = 0; step < 2; ++step) REQUIRE_FALSE(stepper.step(batch, options).diverged());
  const View<float> values = model.weights().values();
  return {values.data, values.data + values.size()};
}

}  // namespace

TEST_CASE("threads cover a loop once, in whole steps, even if some never come", "[threads]") {
  const LentThreads lent(5, GENERATE(0, 2, 4));
  for (const Loop loop : {Loop{1, 1}, Loop{7, 1}, Loop{100, 1, 16}, Loop{1000, 1e9, 3}}) {
    std::vector<int> visits(loop.count);
    parallelFor(loop, [&](Share share) {
      const bool isSound = share.first % loop.step == 0 && share.thread < 5;
      for (Index item = share.first; item < share.end; ++item) visits[item] += isSound ? 1 : 2;
    });
    CHECK(std::ranges::count(visits, 1) == loop.count);
  }
}

TEST_CASE("a lent thread works while the caller does", "[threads]") {
  const LentThreads lent(2);
  // Long enough for it to fall asleep. Each share then waits for the other, so one thread alone would never end.
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::atomic<int> arrived = 0;
  std::array<int, 2> threadOf{};
  parallelFor({2, 1}, [&](Share share) {
    threadOf.at(share.first) = share.thread;
    for (++arrived; arrived < 2;) std::this_thread::yield();
  });
  CHECK(threadOf == std::array{0, 1});
}

TEST_CASE("any number of threads trains the weights that one does", "[threads]") {
  ModelConfig config{.vocab = 19, .context = 9, .layers = 1, .width = 36, .heads = 6, .hidden = 53};
  StepOptions options;
  Index rows = 5;
  SECTION("with biases") { config.bias = true; }
  SECTION("with grouped heads, RoPE, a gate and a cap, under Muon") {
    config.kvHeads = 3;
    config.positions = Positions::rope;
    config.activation = gated(Curve::silu);
    config.norm = NormKind::rms;
    config.qkNorm = true;
    config.attentionCap = 2;
    options.optimiser.kind = OptimiserKind::muon;
  }
  SECTION("with several streams, under SGD") {
    config.placement = Placement::ofPreset("mhc-dynamic");
    options.optimiser.kind = OptimiserKind::sgd;
  }
  SECTION("on a sequence that goes in bands") {
    config = {.vocab = 5, .context = 260, .layers = 1, .width = 4, .heads = 2, .hidden = 4};
    rows = 1;
  }
  const Batch batch = randomBatch(config, rows, config.context);
  const std::vector<float> alone = weightsAfterTraining(config, batch, options);
  for (const int count : {2, 5}) {
    const LentThreads lent(count);
    CHECK(weightsAfterTraining(config, batch, options) == alone);
  }
}

}  // namespace normlab::testing
