#include <emscripten/bind.h>

#include <memory>

#include "experiments/trace.h"
#include "model_handle.h"
#include "wiring/own_program.h"

namespace normlab::js {
namespace {

val describeModel(const val& config, bool withShapes) {
  return guarded([&] {
    const Architecture model(readConfig(config));
    val shapes = val::object();
    if (withShapes)
      for (const Parameter& parameter : model.graph.parameters) shapes.set(parameter.name.text(), shapeOf(parameter));
    return record({{"derived", record({{"kvHeads", val(model.config.kvHeads)},
                                       {"hidden", val(model.config.hidden)},
                                       {"finalNorm", val(*model.config.finalNorm)}})},
                   {"parameterCount", val(model.graph.parameterCount())},
                   {"shapes", shapes}});
  });
}

val programOf(const val& source) {
  return guarded([&] {
    const ModelConfig config = readConfig(source);
    return val(ownProgram(config.placement, config.layers, config.width, config.finalNorm.value_or(false)));
  });
}

template <class T>
class ModelHandle {
 public:
  explicit ModelHandle(const std::shared_ptr<Transformer<T>>& model) : model_(model), original_(model) {}

  val rewire(const std::string& program) {
    return guarded([&] {
      const auto handle = std::make_shared<ModelHandle>(original_);
      handle->model_ =
          std::make_shared<Transformer<T>>(Architecture(rewired(original_->config(), program)), *original_);
      return val(handle);
    });
  }

  val parameters() { return namedTensors(&Weights<T>::valuesOf); }

  /// Goes straight to its place, since there may be no room for a copy.
  val write(const std::string& name, const val& numbers) {
    return guarded([&] {
      const View<T> values = model_->weights().valuesOf(model_->weights().find(name));
      borrow(values.data, values.size()).template call<void>("set", numbers);
      return val::undefined();
    });
  }

  val requireRoom(Index rows, Index tokens) {
    return guarded([&] {
      model_->requireRoom(model_->forwardPlan(), {{rows, tokens}});
      return val::undefined();
    });
  }

  val forward(const val& batch) {
    return onBatch(batch, [&] {
      model_->requireRoom(model_->forwardPlan(), {.batch = batch_, .logitCopies = 1});
      return shaped(Shape::perToken(model_->config().vocab), model_->logits(model_->forward(batch_)));
    });
  }

  val hiddenStates(const val& batch) {
    return onBatch(batch, [&] {
      const Plan plan(model_->graph(), {boundaryTaps(model_->graph())});
      model_->requireRoom(plan, {.batch = batch_, .copiesBoundaries = true});
      const Shape stream = Shape::perToken(model_->config().width);
      val boundaries = val::array();
      const In<T> output =
          model_->forward(batch_, plan, [&](int tap, In<T> x) { boundaries.set(tap, shaped(stream, x)); });
      return record({{"boundaries", boundaries}, {"output", shaped(stream, output)}});
    });
  }

  val taps() {
    return array(model_->graph().labels, [](const Label& label) { return val(label.name.text()); });
  }

  /// `labels` index what `taps` gives. The tensors are their values, and then any gradients.
  val trace(const val& batch, const val& labels, bool gradients, const val& projectionSeed) {
    return onBatch(batch, [&] {
      const std::vector<Tap> taps = readTaps(model_->graph(), labels, gradients);
      val tensors = val::array();
      const auto loss = normlab::trace<T>(
          *model_, batch_, taps, readObjective(projectionSeed),
          [&](int tap, In<T> values) { tensors.set(tap, shaped(model_->graph().shapes[taps[tap].value], values)); });
      return record({{"tensors", tensors}, {"loss", loss ? val(*loss) : val::undefined()}});
    });
  }

  val gradients(const val& batch) {
    return onBatch(batch, [&] {
      const Plan plan(model_->graph(), {.gradients = Gradients::ofTapsAndParameters});
      model_->forward(batch_, plan);
      const double loss = model_->backward(batch_);
      return record({{"loss", val(loss)}, {"gradients", namedTensors(&Weights<T>::gradientsOf)}});
    });
  }

  val picture(const val& batch, const std::string& name) {
    return onBatch(batch, [&] { return pictureOf(Specimen(*model_, batch_), name); });
  }

  val profile(const val& batch) {
    return onBatch(batch, [&] { return toJs(normlab::profile(*model_, batch_)); });
  }

  /// Another kind of optimiser starts afresh.
  val step(const val& batch, const val& source) {
    return onBatch(batch, [&] {
      const StepOptions options = readStepOptions(source);
      if (!stepper_ || stepper_->kind() != options.optimiser.kind)
        stepper_ = std::make_unique<Stepper<T>>(*model_, batch_, options);
      const StepResult result = stepper_->step(batch_, options);
      return record({{"loss", val(result.loss)}, {"gradientNorm", val(result.gradientNorm)}});
    });
  }

  val inspect(const val& batch, const val& request) { return js::inspect(model_, batch, request); }

  // Only for a frozen model, which is always in f32.
  val writePiece(const std::string& name, const val& piece) { return js::writePiece(model_->weights(), name, piece); }
  val normGains() { return normGainsOf(*model_); }

  static auto bind(const char* name) {
    emscripten::class_<ModelHandle> binding(name);
    binding.template smart_ptr<std::shared_ptr<ModelHandle>>(name)
        .function("parameters", &ModelHandle::parameters)
        .function("write", &ModelHandle::write)
        .function("requireRoom", &ModelHandle::requireRoom)
        .function("forward", &ModelHandle::forward)
        .function("hiddenStates", &ModelHandle::hiddenStates)
        .function("taps", &ModelHandle::taps)
        .function("trace", &ModelHandle::trace)
        .function("gradients", &ModelHandle::gradients)
        .function("picture", &ModelHandle::picture)
        .function("profile", &ModelHandle::profile)
        .function("step", &ModelHandle::step)
        .function("rewire", &ModelHandle::rewire)
        .function("inspect", &ModelHandle::inspect);
    return binding;
  }

 private:
  template <class Body>
  val onBatch(const val& batch, const Body& body) {
    return guarded([&] {
      readBatch(batch_, batch);
      return body();
    });
  }

  [[nodiscard]] val shaped(Shape shape, In<T> values) const { return shapedTensor(shape, batch_, values); }

  val namedTensors(View<T> (Weights<T>::*numbersOf)(const Parameter&)) {
    val result = val::object();
    for (const Parameter& parameter : model_->graph().parameters) {
      const View<T> numbers = (model_->weights().*numbersOf)(parameter);
      result.set(parameter.name.text(), record({{"shape", shapeOf(parameter)}, {"data", typedArray(numbers)}}));
    }
    return result;
  }

  std::shared_ptr<Transformer<T>> model_;
  /// The model itself, unless that is a rewiring of this one.
  std::shared_ptr<Transformer<T>> original_;
  std::unique_ptr<Stepper<T>> stepper_;
  Batch batch_;
};

val createModel(const val& source, bool drawsWeights) {
  return guarded([&] {
    const ModelConfig config = readConfig(source);
    const InitialWeights weights = drawsWeights ? InitialWeights::random : InitialWeights::empty;
    return config.dtype == Dtype::f64 && !config.frozen
               ? handleOf(std::make_shared<Transformer<double>>(config, Job{}, weights))
               : handleOf(std::make_shared<Transformer<float>>(config, Job{}, weights));
  });
}

}  // namespace

template <class T>
val handleOf(const std::shared_ptr<Transformer<T>>& model) {
  return val(std::make_shared<ModelHandle<T>>(model));
}

template val handleOf(const std::shared_ptr<Transformer<float>>&);
template val handleOf(const std::shared_ptr<Transformer<double>>&);

EMSCRIPTEN_BINDINGS(model) {
  emscripten::function("describeModel", describeModel);
  emscripten::function("programOf", programOf);
  emscripten::function("createModel", createModel);
  ModelHandle<float>::bind("ModelF32")
      .function("writePiece", &ModelHandle<float>::writePiece)
      .function("normGains", &ModelHandle<float>::normGains);
  ModelHandle<double>::bind("ModelF64");
}

}  // namespace normlab::js
