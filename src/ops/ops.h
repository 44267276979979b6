#pragma once

#include <variant>

#include "ops/activation.h"
#include "ops/attention.h"
#include "ops/blend.h"
#include "ops/broadcast.h"
#include "ops/channels.h"
#include "ops/dynamic_tanh.h"
#include "ops/embedding.h"
#include "ops/identity.h"
#include "ops/linear.h"
#include "ops/norm.h"
#include "ops/power.h"
#include "ops/product.h"
#include "ops/quotient.h"
#include "ops/rope.h"
#include "ops/scale.h"
#include "ops/softmax.h"
#include "ops/sources.h"
#include "ops/sum.h"

namespace normlab {

/// Every op. op.h says what one is.
using Op = std::variant<op::Activation, op::Attention, op::Blend, op::Broadcast, op::Cat, op::Detach, op::DynamicTanh,
                        op::Embedding, op::Fixed, op::Given, op::Identity, op::Learned, op::Linear, op::Mean, op::Norm,
                        op::Power, op::Product, op::Quotient, op::Rope, op::RopeAngles, op::Scale, op::Sinkhorn,
                        op::Slice, op::Softmax, op::Sum>;

}  // namespace normlab
