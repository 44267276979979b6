#pragma once

#include "experiments/profile.h"
#include "experiments/textbook_model.h"
#include "training/stepper.h"
#include "values.h"

namespace normlab::js {

/// From a preset's name, or { program, releasedNames }.
Placement readPlacement(const val& placement);
ModelConfig readConfig(const val& source);
TextbookSpec readTextbookSpec(const val& options);
Objective readObjective(const val& projectionSeed);
StepOptions readStepOptions(const val& options);
void readBatch(Batch& batch, const val& source);
/// `labels` index the graph's. The taps are their values, and then any gradients.
std::vector<Tap> readTaps(const Graph& graph, const val& labels, bool gradients);

/// With the batch's rows, its tokens and the heads as axes of their own.
val axesOf(Shape shape, BatchShape batch);
template <class T>
val shapedTensor(Shape shape, BatchShape batch, View<T> values) {
  return record({{"shape", axesOf(shape, batch)}, {"data", typedArray(values)}});
}
val shapeOf(const Parameter& parameter);
val toJs(FunctionClass kind);
/// Null outside the blocks.
val blockOf(const Operation& operation);
val toJs(const Batch& batch);
val toJs(const Summary& summary);
val toJs(const StreamProfile& profile);
val toJs(const Profile& profile);

}  // namespace normlab::js
