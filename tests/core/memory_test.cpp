#include "experiments/decomposition.h"
#include "experiments/growth.h"
#include "experiments/precision.h"
#include "experiments/pretrained.h"
#include "experiments/textbook_blocks.h"
#include "model_support.h"
#include "training/induction.h"
#include "training/training.h"

#if __has_include(<sanitizer/allocator_interface.h>) && defined(NORMLAB_SANITIZE)
#include <sanitizer/allocator_interface.h>
#define WATCHES_ALLOCATIONS
#endif

namespace normlab::testing {

TEST_CASE("a forward pass needs the same memory at any depth, unless the wiring reads earlier layers") {
  constexpr std::array<std::string_view, 4> readEarlierLayers{"attnres", "attnres-block", "denseformer", "unet"};
  for (const Preset& preset : presets()) {
    if (std::ranges::count(readEarlierLayers, preset.name) > 0) continue;
    CAPTURE(preset.name);
    const auto arenaAt = [&](int layers) {
      ModelConfig config = tinyConfig(Placement::ofPreset(preset.name));
      config.layers = layers;
      return Plan(Architecture(config).graph, {}).arenaBytes({4, 6}, sizeof(float));
    };
    CHECK(arenaAt(64) == arenaAt(8));
  }
}

TEST_CASE("a tap costs memory only where it asks for something that the pass would not keep") {
  const Architecture model(tinyConfig());
  const auto arenaWith = [&](std::string_view part) {
    Request request;
    for (const Label& label : model.graph.labels)
      if (label.name.hasPart(part)) request.taps.push_back({label.value});
    CHECK(request.taps.empty() == part.empty());
    return Plan(model.graph, request).arenaBytes({4, 6}, sizeof(float));
  };
  CHECK(arenaWith("output") == arenaWith(""));
  CHECK(arenaWith("weights") > arenaWith(""));
}

#ifdef WATCHES_ALLOCATIONS
namespace {

struct Heap {
  int allocations;
  Count bytes;
  Count peak;
} heap;

/// What the allocator saw during a call.
Heap watch(const std::function<void()>& call) {
  [[maybe_unused]] static const int installed = __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void*, std::size_t size) {
        ++heap.allocations;
        heap.bytes += static_cast<Count>(size);
        heap.peak = std::max(heap.peak, heap.bytes);
      },
      [](const volatile void* block) { heap.bytes -= static_cast<Count>(__sanitizer_get_allocated_size(block)); });
  heap = {};
  call();
  return heap;
}

void checkEstimate(const Cost& cost, const std::function<void()>& call) {
  CHECK_THAT(static_cast<double>(watch(call).peak), WithinRel(cost.bytes, 0.02));
}

}  // namespace

TEST_CASE("a repeated training step allocates nothing") {
  ModelConfig config = tinyConfig();
  std::shared_ptr<Source> source = std::make_shared<Corpus>("abcdeedcbaabcdeedcba");
  TrainingOptions options{.batchSize = 2};
  SECTION("with Adam, on a text") {}
  SECTION("with Muon and monitors, on induction") {
    config.vocab = config.context = Induction::symbols;
    source = std::make_shared<Induction>();
    options.step.optimiser.kind = OptimiserKind::muon;
    options.step.monitor = options.tracksAccuracy = true;
  }
  Training<float> run(config, source, options);
  CHECK(watch([&] { run.step(); }).allocations > 0);
  CHECK(watch([&] { run.step(); }).allocations == 0);
  run.evaluate();
  CHECK(watch([&] { run.step(); }).allocations == 0);
}

TEST_CASE("the estimate of a model's work is within 2% of the allocator's peak") {
  ModelConfig config{.vocab = 40, .context = 40, .layers = 2, .width = 16, .heads = 2};
  const Batch batch = randomBatch(config, 8, 40);
  SECTION("a step") {
    for (const StepOptions& options :
         {StepOptions{}, {{OptimiserKind::sgd}}, {.optimiser{OptimiserKind::muon}, .monitor = true}}) {
      checkEstimate(estimateStep(Architecture(config), batch, options), [&] {
        Transformer<float> made(config);
        Stepper<float>(made, batch, options).step(Batch(batch), options);
      });
    }
  }
  SECTION("a profile") {
    checkEstimate(estimateProfile(Architecture(config), profileJob(config, batch)), [&] {
      Transformer<float> made(config);
      profile(made, Batch(batch));
    });
  }
  SECTION("a frozen model's profile") {
    config.frozen = true;
    checkEstimate(estimateProfile(Architecture(config), profileJob(config, batch)), [&] {
      Transformer<float> made(config);
      profileFrozen(made, Batch(batch), {});
    });
  }
  SECTION("a forward pass") {
    const Architecture model(config);
    checkEstimate(estimate(model, Plan(model.graph, {}), {.batch = batch, .logitCopies = 1}), [&] {
      Transformer<float> made(config);
      std::ignore = made.logits(made.forward(Batch(batch)));
    });
  }
}

TEST_CASE("the estimate of a textbook experiment is within 2% of the allocator's peak") {
  const TanhStack stack{.layers = 2, .width = 16, .tokens = 500};
  const TextbookModel model(stack.spec());
  checkEstimate(model.estimate(growthHoldings), [&] { activationGrowth(stack); });
  checkEstimate(model.estimate(decompositionHoldings), [&] { residualDecomposition(stack); });
  checkEstimate(model.estimate(precisionHoldings), [&] { precision(stack, bf16Format); });
  const BlockOptions block{{.sublayers = TextbookSublayers::attentionAndFfn, .width = 16, .tokens = 500}};
  checkEstimate(TextbookModel(block.spec).estimate(traceHoldings), [&] { traceBlock(block, {}); });
}
#endif

}  // namespace normlab::testing
