#pragma once

#include <memory>

#include "experiments/specimen.h"
#include "model_values.h"

namespace normlab::js {

/// The one handle of a created model, of a run's model and of a pretrained one, held or streamed.
template <class T>
val handleOf(const std::shared_ptr<Transformer<T>>& model);

// What bind_inspection.cpp gives that handle.
template <class T>
val inspect(std::shared_ptr<Transformer<T>> model, const val& batch, const val& request);
val writePiece(Weights<float>& weights, const std::string& name, const val& piece);
val normGainsOf(Transformer<float>& model);
/// From bind_pictures.cpp.
val pictureOf(const Specimen& specimen, std::string_view name);

}  // namespace normlab::js
