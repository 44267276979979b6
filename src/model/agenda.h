#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/random.h"
#include "model/transformer.h"

namespace normlab {

/// The passes of a model over one batch, written down first and carried out later.
///
/// A streamed model holds no matrices, and reading a file cannot be waited for in the middle of a call. So its agenda
/// stops wherever it needs a parameter, and is handed that in pieces. Each piece is used at once and not kept. For a
/// model that holds its weights nothing is ever needed, and the same agenda runs through.
template <class T>
class Agenda {
 public:
  using Model = Transformer<T>;
  using Take = std::function<void(const Piece<T>&)>;
  /// Is shown the head's products, before any cap, for the positions from `top` on.
  using ReadProducts = std::function<void(Index top, View<T> products)>;

  struct Need {
    const Parameter* parameter;
    /// Of an embedding table, the rows in use, ascending. Empty for all rows.
    std::vector<Index> rows;
    Take take;
  };

  /// The model must outlive it, as must all that is passed below.
  Agenda(Model& model, Batch batch);
  Agenda(const Agenda&) = delete;
  Agenda& operator=(const Agenda&) = delete;

  [[nodiscard]] Model& model() const { return model_; }
  [[nodiscard]] const Batch& batch() const { return batch_; }

  /// Makes something that lasts until all that is on the agenda has run.
  template <class Thing, class... Arguments>
  Thing& own(Arguments&&... arguments) {
    const auto thing = std::make_shared<Thing>(std::forward<Arguments>(arguments)...);
    owned_.push_back(thing);
    return *thing;
  }

  // These only add to the agenda. Their `model` is the agenda's own, or another on the same weights.
  void then(std::function<void()> action);
  void start(Model& model, const Plan& plan);
  /// The rest of a forward pass that has started, from this stage on.
  void stagesFrom(int first, Model& model, const Plan& plan, const Observer<T>& observer);
  void forward(Model& model, const Plan& plan, const Observer<T>& observer = {});
  /// Runs the head on the last pass's output, a slice of rows at a time.
  void head(Model& model, const ReadProducts& read) { headInSlices(model, read, false); }
  void takeLoss(Model& model, double& loss) { crossEntropy(model, false, loss); }
  void backward(const Plan& plan, const Observer<T>& observer, Objective objective, double& value);

  /// Long work comes in parts, between which its caller can pause. `write` adds a part's passes when its turn comes.
  void addPart(std::function<void()> write) { parts_.push_back(std::move(write)); }
  [[nodiscard]] int partCount() const { return static_cast<int>(parts_.size()); }
  /// False if none was left.
  bool writeNextPart();
  /// Runs every part, for a model that holds its weights.
  void finish();

  /// In the order in which they come up.
  [[nodiscard]] const std::vector<Need>& needs() const { return needs_; }
  /// Goes on to the next need, or else to the end of what is written. If it throws, the rest of that is dropped.
  void advance();
  /// For the need at hand. Its pieces must come in the order of their rows.
  void take(const Piece<T>& piece);
  /// In place of `take`: draws the next piece as Weights::drawMatrices would, and returns whether more are left.
  bool draw();

 private:
  struct Drawing {
    Random random;
    Index row = 0;
  };

  /// Only f32 models are streamed, so the code for f64 is left out.
  [[nodiscard]] bool streams() const { return std::is_same_v<T, float> && model_.config().streamed; }
  void need(const Parameter& parameter, Take take, std::vector<Index> rows = {});
  void steps(Model& model, const Plan& plan, int first, int end, const Observer<T>& observer);
  void streamProduct(Model& model, const Step& step, const Parameter& weight);
  void streamLookups(Model& model, const Step& step, op::Embedding::Port port, const Parameter& table);
  /// With `goesBack`, what `read` leaves is carried back to the output's gradient. That is only for a streamed model.
  void headInSlices(Model& model, const ReadProducts& read, bool goesBack);
  void crossEntropy(Model& model, bool differentiates, double& loss);
  [[nodiscard]] const Need& needAtHand() const;

  Model& model_;
  Batch batch_;
  std::vector<std::function<void()>> parts_;
  std::size_t partsWritten_ = 0;
  /// An empty one stands for the next need.
  std::vector<std::function<void()>> actions_;
  std::vector<Need> needs_;
  std::vector<std::shared_ptr<void>> owned_;
  std::size_t actionsDone_ = 0;
  std::size_t needsReached_ = 0;
  std::optional<Drawing> drawing_;
};

}  // namespace normlab
