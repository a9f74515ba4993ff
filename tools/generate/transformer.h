// The tensors of a transformer, with one operation per unit of time.
#pragma once

#include "core/problem.h"
#include "core/util/integer_math.h"

namespace snugfit {

// Both run for as many steps as it takes to make exactly this many buffers. Weights are not among them.
[[nodiscard]] Problem transformer_training(std::size_t buffers, Random& random);
[[nodiscard]] Problem transformer_inference(std::size_t buffers, Random& random);

}  // namespace snugfit
