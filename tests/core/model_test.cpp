#include "experiments/pretrained.h"
#include "experiments/skipping.h"
#include "model_support.h"
#include "training/training.h"

namespace normlab::testing {

TEST_CASE("placements and precisions start from the same matrices") {
  Transformer<double> pre(tinyConfig(Placement::ofPreset("pre")));
  Transformer<float> post(tinyConfig(Placement::ofPreset("post")));
  int compared = 0;
  for (const Parameter& parameter : pre.graph().parameters) {
    if (parameter.storage == Storage::vector) continue;
    const View<float> other = post.weights().valuesOf(post.weights().find(parameter.name.text()));
    CHECK(largestDifference(pre.weights().valuesOf(parameter).flat().cast<float>(), other.flat()) == 0);
    ++compared;
  }
  CHECK(compared == 15);
}

TEST_CASE("a causal model's earlier outputs do not depend on later tokens") {
  Transformer<float> model(tinyConfig());
  Batch batch = randomBatch(model.config(), 1, 6);
  const auto before = Tensor<float>::copyOf(model.forward(batch));
  batch.inputs.back() = (batch.inputs.back() + 1) % model.config().vocab;
  const In<float> after = model.forward(batch);
  CHECK(largestDifference(before.rowRange(0, 5).flat(), after.rowRange(0, 5).flat()) == 0);
  CHECK(largestDifference(before.rowArray(5), after.rowArray(5)) > 0.01);
}

TEST_CASE("a profile leaves the model unchanged, and its update size is that of a real first step") {
  Transformer<double> model(tinyConfig());
  const Batch batch = randomBatch(model.config(), 2, 5);
  const auto weights = Tensor<double>::copyOf(model.weights().values());
  const double updateSize = profile(model, batch).updateSize;
  CHECK(largestDifference(weights.flat(), model.weights().values().flat()) == 0);

  const Tensor<double> before = model.logits(model.forward(batch));
  Stepper<double>(model, batch, {}).step(batch, {{.learningRate = 1e-5}});
  const Tensor<double> after = model.logits(model.forward(batch));
  CHECK_THAT(updateSize, WithinRel(std::sqrt((after.flat() - before.flat()).square().mean()), 1e-8));
}

TEST_CASE("a frozen model, which packs its weights and recomputes its blocks, gives the same bits") {
  ModelConfig config = tinyConfig(Placement::ofPreset("mix"));
  SECTION("with one stream") { config.activation = gated(Curve::silu); }
  SECTION("with two") {
    config = tinyConfig("y = x\nfor l in range(L):\n  u = attention(x); x = norm(x + u); y += ffn(u)\nx += y");
    config.positions = Positions::rope;
  }
  config.layers = 4;
  Transformer<float> ordinary(config);
  config.frozen = true;
  Transformer<float> frozen(config);

  Batch batch = randomBatch(config, 1, 6);
  std::copy(batch.inputs.begin() + 1, batch.inputs.end(), batch.targets.begin());
  batch.targets.back() = Batch::noTarget;
  const Profile expected = profile(ordinary, batch);
  const PretrainedProfile got = profileFrozen(frozen, batch, {});
  CHECK(got.loss == expected.loss);
  CHECK(got.stream == expected.stream);
  CHECK(got.streamGradient == expected.streamGradient);
  CHECK(frozen.weights().gradients().size() == 0);
}

TEST_CASE("skipping a block that writes nothing changes nothing") {
  ModelConfig config = tinyConfig();
  config.frozen = true;
  Transformer<float> model(config);
  for (const char* name : {"blocks.1.attention.out.weight", "blocks.1.ffn.down.weight"}) {
    const Parameter& weight = model.weights().find(name);
    model.weights().write(weight,
                          {0, Buffer<float>::zeros(weight.rows * weight.cols).view().reshaped(weight.cols), false});
  }
  Agenda agenda(model, randomBatch(config, 1, 6));
  BlockSkipper skipper(agenda);
  agenda.finish();
  CHECK(skipper.result()[0].outputChange > 0.1);
  CHECK(skipper.result()[1].outputChange == 0);
}

TEST_CASE("a streamed model gives the same bits, whichever way its matrices are cut") {
  ModelConfig config = tinyConfig(Placement::ofPreset("sandwich"));
  config.tiedHead = GENERATE(false, true);
  const bool transposed = GENERATE(false, true);
  config.frozen = config.bias = true;
  config.logitCap = 3;
  config.tokenTypes = config.firstPosition = 2;
  const Batch batch = randomBatch(config, 2, 6);
  Transformer<float> loaded(config);
  const PretrainedProfile expected = profileFrozen(loaded, batch, {});
  config.frozen = false;
  Transformer<float> file(config);

  config.frozen = config.streamed = true;
  Transformer<float> streamed(config);
  Agenda agenda(streamed, batch);
  const PretrainedProfiler profiler(agenda, {});
  for (const auto& need : agenda.needs()) {
    agenda.advance();
    Matrix<float> stored = file.weights().valuesOf(file.weights().find(need.parameter->name.text())).matrix();
    const bool flips = transposed && need.rows.empty();
    if (flips) stored.transposeInPlace();
    for (Index first = 0; first < stored.rows(); first += 4)
      agenda.take({first, viewOf(stored).rowRange(first, std::min<Index>(4, stored.rows() - first)), flips});
  }
  agenda.advance();
  CHECK(profiler.result().loss == expected.loss);
  CHECK(profiler.result().tokenStream == expected.tokenStream);
  CHECK(profiler.result().streamGradient == expected.streamGradient);
  CHECK(streamed.weights().layout().matrixSize == 0);
}

TEST_CASE("what cannot fit is refused before anything is allocated") {
  const Count before = memoryHeld();
  const Error tooLarge =
      refusalOf([] { Transformer<float>({.vocab = 64, .context = 8, .layers = 64, .width = 8192}); });
  CHECK(tooLarge.blame == Blame{"width", "layers"});
  const Error misfit = refusalOf([] { Transformer<float>({.width = 64, .heads = 5}); });
  CHECK(misfit.path + " " + misfit.problem == "heads (5) must divide width (64)");
  CHECK(memoryHeld() == before);
}

TEST_CASE("a corpus has a token for each code point") {
  const Corpus text("aé😀a");
  CHECK(text.length() == 4);
  CHECK(text.characters() == std::vector<char32_t>{U'a', U'é', U'😀'});
  CHECK_THAT(text.letterFrequencyLoss(), WithinRel(1.5 * std::log(2.0), 1e-14));
}

TEST_CASE("training learns a repeating text, and can then write it") {
  std::string repeated;
  for (int count = 0; count < 20; ++count) repeated += "abcde";
  Training<float> run(tinyConfig(), std::make_shared<Corpus>(repeated),
                      {.batchSize = 2, .step = {{.learningRate = 0.03}}});
  for (int step = 0; step < 40; ++step) run.step();
  CHECK(run.evaluate().loss < 0.1);
  CHECK(run.sample({2}, 8, 0, 0) == std::vector<std::int32_t>{3, 4, 0, 1, 2, 3, 4, 0});
}

}  // namespace normlab::testing
