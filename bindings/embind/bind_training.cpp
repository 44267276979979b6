#include <emscripten/bind.h>

#include <memory>

#include "model_handle.h"
#include "training/chains.h"
#include "training/induction.h"
#include "training/training.h"

namespace normlab::js {
namespace {

/// From UTF-8, or with a `vocab` from ids.
val createCorpus(const val& data, const val& vocab) {
  return guarded([&] {
    if (!vocab.isUndefined()) {
      std::vector<std::int32_t> ids;
      readInto(ids, data);
      return val(std::make_shared<Corpus>(ids, vocab.as<int>()));
    }
    std::vector<char> bytes;
    readInto(bytes, data);
    return val(std::make_shared<Corpus>(std::string_view(bytes.data(), bytes.size())));
  });
}

bool isTask(const val& data) { return !data["task"].isUndefined(); }

/// `data` is a corpus, or names a task.
std::shared_ptr<Source> sourceOf(const val& data, int context) {
  if (!isTask(data)) return data.as<std::shared_ptr<Corpus>>();
  if (get<std::string>(data, "task") == "chains") return std::make_shared<Chains>(context, get<int>(data, "chains"));
  return std::make_shared<Induction>();
}

/// A study's. Any other run leaves it undefined.
void setSplit(Source& source, const val& split) {
  if (split.isUndefined()) return;
  const bool isTest = get<std::string>(split, "part") == "test";
  source.setSplit({isTest ? Split::Part::test : Split::Part::validation, get<Index>(split, "sequences")});
}

void splitCorpus(Corpus& text, const val& split) { setSplit(text, split); }

Index heldOutCount(const Corpus& text, Index context) { return text.heldOutCount(context); }

Schedule scheduleNamed(const std::string& name) {
  if (name == "cosine") return Schedule::cosine;
  return name == "trapezoid" ? Schedule::trapezoid : Schedule::constant;
}

val describeCorpus(const Corpus& text) {
  return record({{"length", val(text.length())},
                 {"distinctCharacters", val(text.distinctTokens())},
                 {"codePoints", array(std::vector<int>(text.characters().begin(), text.characters().end()))},
                 {"letterFrequencyLoss", val(text.letterFrequencyLoss())}});
}

val letterPairLoss(const Corpus& text, Index context) {
  return guarded([&] { return val(text.letterPairLoss(context)); });
}

val profileCorpus(const Corpus& text, const val& source, int rows, std::uint32_t seed) {
  return guarded([&] {
    const ModelConfig config = readConfig(source);
    return toJs((config.dtype == Dtype::f64 ? profileOnText<double> : profileOnText<float>)(config, text, rows, seed));
  });
}

val requireContext(const val& data, int context) {
  return guarded([&] {
    sourceOf(data, context)->requireContext(context);
    return val::undefined();
  });
}

/// Two handles, which share the run.
template <class T>
val startTraining(const ModelConfig& config, const val& data, const TrainingOptions& options) {
  const auto source = sourceOf(data, config.context);
  if (isTask(data)) setSplit(*source, data["split"]);
  const auto run = std::make_shared<Training<T>>(config, source, options);
  return record({{"run", val(run)}, {"model", handleOf(std::shared_ptr<Transformer<T>>(run, &run->model()))}});
}

val createTraining(const val& data, const val& model, const val& source) {
  return guarded([&] {
    const ModelConfig config = readConfig(model);
    const TrainingOptions options{.steps = get<int>(source, "steps"),
                                  .batchSize = get<Index>(source, "batchSize"),
                                  .step = readStepOptions(source),
                                  .warmup = get<int>(source, "warmup"),
                                  .schedule = scheduleNamed(get<std::string>(source, "schedule")),
                                  .seed = get<std::uint32_t>(source, "seed"),
                                  .tracksAccuracy = isTask(data)};
    return (config.dtype == Dtype::f64 ? startTraining<double> : startTraining<float>)(config, data, options);
  });
}

template <class T>
struct TrainingMethods {
  static val step(Training<T>& run) {
    return guarded([&] {
      const TrainingPoint point = run.step();
      val result = record({{"step", val(point.step)},
                           {"loss", val(point.loss)},
                           {"learningRate", val(point.learningRate)},
                           {"gradientNorm", val(point.gradientNorm)},
                           {"diverged", val(point.diverged())}});
      if (!std::isnan(point.accuracy)) result.set("accuracy", point.accuracy);
      if (const auto& monitor = run.stepper().monitor()) result.set("readings", array(monitor->readings()));
      return result;
    });
  }
  static val evaluate(Training<T>& run, bool withAccuracy) {
    return guarded([&] {
      const Evaluation result = run.evaluate(withAccuracy);
      return record({{"loss", val(result.loss)},
                     {"accuracy", val(result.accuracy)},
                     {"folds", array(result.folds)},
                     {"counted", array(result.tally.counted)},
                     {"right", array(result.tally.right)}});
    });
  }
  static val guesses(Training<T>& run) {
    return guarded([&] {
      const Batch& batch = run.example();
      val counted = val::array();
      for (Index at = 0; at < batch.tokens; ++at) counted.set(at, run.source().lookups(batch, at) > 0);
      return record({{"inputs", array(batch.inputs)},
                     {"targets", array(batch.targets)},
                     {"guesses", array(run.guesses())},
                     {"counted", counted}});
    });
  }

  /// The optimiser's arrays, one after another, are each named and shaped like the weights.
  static std::vector<View<T>> statePieces(Training<T>& run) {
    Weights<T>& weights = run.model().weights();
    std::vector<View<T>> pieces;
    for (int copy = 0; copy < stateCopies(run.stepper().kind()); ++copy) {
      T* start = run.stepper().optimiser().state.data() + copy * weights.layout().size;
      for (const Parameter& parameter : run.model().graph().parameters)
        pieces.push_back(
            {start + (weights.valuesOf(parameter).data - weights.values().data), parameter.rows, parameter.cols});
    }
    return pieces;
  }
  static val state(Training<T>& run) {
    const std::uint64_t random = run.progress().batches.state();
    return record(
        {{"updates", val(run.stepper().optimiser().steps)},
         {"random", array(std::vector{static_cast<std::uint32_t>(random >> 32), static_cast<std::uint32_t>(random)})},
         {"optimizer", array(statePieces(run), typedArray<T>)}});
  }
  static void restore(Training<T>& run, int steps, const val& saved) {
    run.progress().steps = steps;
    run.progress().batches.state() =
        std::uint64_t{saved["random"][0].as<std::uint32_t>()} << 32 | saved["random"][1].as<std::uint32_t>();
    run.stepper().optimiser().steps = get<double>(saved, "updates");
    int index = 0;
    for (const View<T> piece : statePieces(run))
      borrow(piece.data, piece.size()).template call<void>("set", saved["optimizer"][index++]);
  }

  static val fixedBatch(Training<T>& run) { return toJs(run.fixedBatch()); }
  static val heldOut(Training<T>& run) { return toJs(run.heldOut()); }
  static val sample(Training<T>& run, const val& prompt, int length, double temperature, std::uint32_t seed) {
    return guarded([&] {
      std::vector<std::int32_t> tokens;
      readInto(tokens, prompt);
      return array(run.sample(std::move(tokens), length, temperature, seed));
    });
  }

  static void bind(const char* name) {
    emscripten::class_<Training<T>>(name)
        .template smart_ptr<std::shared_ptr<Training<T>>>(name)
        .function("step", &step)
        .function("evaluate", &evaluate)
        .function("guesses", &guesses)
        .function("state", &state)
        .function("restore", &restore)
        .function("fixedBatch", &fixedBatch)
        .function("heldOut", &heldOut)
        .function("sample", &sample);
  }
};

}  // namespace

EMSCRIPTEN_BINDINGS(training) {
  emscripten::function("createCorpus", createCorpus);
  emscripten::function("requireContext", requireContext);
  emscripten::function("createTraining", createTraining);
  emscripten::class_<Corpus>("Corpus")
      .smart_ptr<std::shared_ptr<Corpus>>("Corpus")
      .function("describe", &describeCorpus)
      .function("split", &splitCorpus)
      .function("heldOutCount", &heldOutCount)
      .function("letterPairLoss", &letterPairLoss)
      .function("profile", &profileCorpus);
  TrainingMethods<float>::bind("TrainingF32");
  TrainingMethods<double>::bind("TrainingF64");
}

}  // namespace normlab::js
