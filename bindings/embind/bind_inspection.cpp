#include <emscripten/bind.h>

#include <memory>

#include "experiments/depth_use.h"
#include "experiments/pretrained.h"
#include "experiments/skipping.h"
#include "experiments/trace.h"
#include "kernels/widen.h"
#include "model_handle.h"

namespace normlab::js {
namespace {

/// Hands stored rows to `take`. If one of their numbers is not finite, it returns the first such instead.
val withPiece(const val& source, const Agenda<float>::Take& take) {
  Buffer<std::uint8_t> copy;
  std::uint8_t* bytes = nullptr;
  if (source["address"].isUndefined()) {
    copy = Buffer<std::uint8_t>(get<Index>(source["bytes"], "length"));
    bytes = copy.data();
    borrow(bytes, copy.size()).call<void>("set", source["bytes"]);
  } else {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): JavaScript has addresses only as numbers
    bytes = reinterpret_cast<std::uint8_t*>(static_cast<std::uintptr_t>(get<double>(source, "address")));
  }
  using enum StoredAs;
  const auto format =
      choose<StoredAs>(get<std::string>(source, "dtype"), {{"F32", f32}, {"F16", f16}, {"BF16", bf16}, {"F64", f64}});
  const auto offset = get<float>(source, "offset");
  View<float> stored{reinterpret_cast<float*>(bytes), get<Index>(source, "rows"), get<Index>(source, "columns")};
  Tensor<float> converted;
  if (format != f32 || offset != 0) stored = converted = Tensor<float>(stored.rows, stored.cols);
  if (!widen(format, reinterpret_cast<const std::byte*>(bytes), stored.size(), stored.data)) {
    const float* bad =
        std::find_if(stored.data, stored.data + stored.size(), [](float x) { return !std::isfinite(x); });
    return record({{"index", val(bad - stored.data)}, {"value", val(*bad)}});
  }
  if (offset != 0) stored.flat() += offset;
  take({get<Index>(source, "first"),
        stored.block(0, get<Index>(source, "left"), stored.rows, get<Index>(source, "width")),
        get<bool>(source, "transposed")});
  return val::undefined();
}

val rows(const std::vector<Series>& all) {
  return array(all, [](const Series& row) { return array(row); });
}

val resultOf(const PretrainedProfile& profile) {
  const auto entries = [](const std::vector<Entry>& all) {
    return array(all, [](const Entry& entry) {
      return record({{"channel", val(entry.channel)}, {"token", val(entry.token)}, {"value", val(entry.value)}});
    });
  };
  const auto writer = [](const Writer& each) {
    if (each.block == Name::noBlock) return val::null();
    return record(
        {{"block", val(each.block)}, {"sublayer", val(each.isFfn ? "ffn" : "attention")}, {"value", val(each.value)}});
  };
  val result = toJs(profile);
  extend(result, {{"tokenStream", rows(profile.tokenStream)},
                  {"medianStream", array(profile.medianStream)},
                  {"firstStream", array(profile.firstStream)},
                  {"medianEntry", array(profile.medianEntry)},
                  {"largestChannels", array(profile.largestChannels, entries)},
                  {"largestWriter", array(profile.largestWriter, writer)},
                  {"firstTokenAttention", rows(profile.firstTokenAttention)}});
  return result;
}

val resultOf(const std::vector<SkipEffect>& effects) {
  return record({{"outputChange", array(effects, [](const SkipEffect& effect) { return val(effect.outputChange); })},
                 {"loss", array(effects, [](const SkipEffect& effect) { return val(effect.loss); })}});
}

val resultOf(const Predictions& predictions) {
  return record({{"ids", array(predictions.ids)}, {"probabilities", array(predictions.probabilities)}});
}

val resultOf(const DepthUse& use) {
  return record({{"loss", val(use.loss)},
                 {"angles", rows(use.angles)},
                 {"lens", array(use.lens)},
                 {"guesses", array(use.guesses, [](const Predictions& guesses) { return resultOf(guesses); })},
                 {"silenced", array(use.silenced)},
                 {"swapped", array(use.swapped)},
                 {"effect", rows(use.effect)}});
}

Batch batchOf(const val& source) {
  Batch batch;
  readBatch(batch, source);
  return batch;
}

/// Any of the measurements that are written on an agenda, of a model that is held or streamed. The caller drives it.
template <class T>
class Inspection {
 public:
  Inspection(std::shared_ptr<Transformer<T>> model, const val& batch, const val& request)
      : model_(std::move(model)), agenda_(*model_, batchOf(batch)) {
    if constexpr (std::is_same_v<T, float>) {
      if (const val asked = request["profile"]; !asked.isUndefined()) addProfile(asked);
      if (request["skipBlocks"].isTrue()) skipper_.emplace(agenda_);
    }
    if (const val asked = request["predictions"]; !asked.isUndefined()) addPredictions(asked);
    if (const val asked = request["depthUse"]; !asked.isUndefined())
      prober_.emplace(agenda_,
                      DepthQuestions{asked["lens"].isTrue(), asked["silenced"].isTrue(), asked["swapped"].isTrue()});
  }

  int partCount() { return agenda_.partCount(); }
  val writeNextPart() {
    return guarded([&] { return val(agenda_.writeNextPart()); });
  }
  val needs() {
    return array(agenda_.needs(), [](const auto& need) {
      return record({{"name", val(need.parameter->name.text())},
                     {"rows", need.rows.empty() ? val::undefined() : array(need.rows)}});
    });
  }
  val advance() {
    return guarded([&] {
      agenda_.advance();
      return val::undefined();
    });
  }
  val take(const val& piece) {
    return guarded([&] { return withPiece(piece, [&](const Piece<float>& rows) { agenda_.take(rows); }); });
  }
  val draw() {
    return guarded([&] { return val(agenda_.draw()); });
  }
  val result() {
    val all = record({{"tensors", tensors_}, {"predictions", resultOf(predictions_)}});
    if (profiler_) all.set("profile", resultOf(profiler_->result()));
    if (skipper_) all.set("skips", resultOf(skipper_->result()));
    if (prober_) all.set("depthUse", resultOf(prober_->result()));
    return all;
  }

  static auto bind(const char* name) {
    emscripten::class_<Inspection> binding(name);
    binding.template smart_ptr<std::shared_ptr<Inspection>>(name)
        .function("partCount", &Inspection::partCount)
        .function("writeNextPart", &Inspection::writeNextPart)
        .function("advance", &Inspection::advance)
        .function("result", &Inspection::result);
    return binding;
  }

 private:
  void addProfile(const val& asked) {
    const std::vector<Tap> taps = readTaps(model_->graph(), asked["taps"], get<bool>(asked, "gradients"));
    profiler_.emplace(agenda_, readObjective(asked["projectionSeed"]), taps, [this, taps](int tap, In<T> values) {
      tensors_.set(tap, shapedTensor(model_->graph().shapes[taps[tap].value], agenda_.batch(), values));
    });
    requireRoomForCopies(model_->architecture(), agenda_.batch(), taps);
  }

  void addPredictions(const val& asked) {
    const int boundary = get<int>(asked, "boundary");
    Transformer<T>& model = boundary < model_->config().layers ? lensAt(boundary) : *model_;
    model.requireRoom(model.forwardPlan(), {.batch = agenda_.batch(), .scoresTokens = true});
    agenda_.forward(model, model.forwardPlan());
    takePredictions(agenda_, model, get<Index>(asked, "top"), predictions_, agenda_.template own<double>());
  }

  Transformer<T>& lensAt(int boundary) {
    try {
      return agenda_.template own<Transformer<T>>(throughLens(model_->architecture(), boundary), *model_);
    } catch (const Error& cause) {
      refuse("boundary", sentence({"is one at which the code after the model's loop cannot run: ", cause.path,
                                   cause.path.empty() ? "" : " ", cause.problem}));
    }
  }

  std::shared_ptr<Transformer<T>> model_;
  Agenda<T> agenda_;
  val tensors_ = val::array();
  Predictions predictions_;
  std::optional<PretrainedProfiler> profiler_;
  std::optional<BlockSkipper> skipper_;
  std::optional<DepthProber<T>> prober_;
};

}  // namespace

template <class T>
val inspect(std::shared_ptr<Transformer<T>> model, const val& batch, const val& request) {
  return guarded([&] {
    // Between its parts, the model may train on.
    if (!request["depthUse"].isUndefined() && !model->config().frozen) {
      model = std::make_shared<Transformer<T>>(model->architecture(), *model);
      model->weights().stopSharing();
    }
    return val(std::make_shared<Inspection<T>>(model, batch, request));
  });
}

template val inspect(std::shared_ptr<Transformer<float>>, const val&, const val&);
template val inspect(std::shared_ptr<Transformer<double>>, const val&, const val&);

val writePiece(Weights<float>& weights, const std::string& name, const val& piece) {
  return guarded(
      [&] { return withPiece(piece, [&](const Piece<float>& rows) { weights.write(weights.find(name), rows); }); });
}

val normGainsOf(Transformer<float>& model) {
  val result = val::object();
  for (const auto& [name, mean, rms, min, max] : normGains(model))
    result.set(name.text(), record({{"mean", val(mean)}, {"rms", val(rms)}, {"min", val(min)}, {"max", val(max)}}));
  return result;
}

EMSCRIPTEN_BINDINGS(inspection) {
  Inspection<double>::bind("InspectionF64");
  Inspection<float>::bind("InspectionF32")
      .function("needs", &Inspection<float>::needs)
      .function("take", &Inspection<float>::take)
      .function("draw", &Inspection<float>::draw);
}

}  // namespace normlab::js
