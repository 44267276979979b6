#pragma once

#include "experiments/statistics.h"
#include "model/config.h"

namespace normlab {

/// bindings/js/types/pictures.ts defines each field.
struct NormProbe {
  Series centred;
  Series output;
  Series passed;
  Series kept;
  double factor = undefined;
};

/// What does a fresh norm do to each row of `vectors`, and to a gradient that comes back through it?
std::vector<NormProbe> probeNorm(NormKind kind, In<double> vectors, const Series& gradient);

}  // namespace normlab
