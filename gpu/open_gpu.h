// The way in to the GPU. Nothing calls CUDA before this does.
#pragma once

#include <memory>

#include "gpu/window_batch.h"

namespace snugfit {

// May take seconds. Throws a std::exception that says why, if there is no GPU to use.
[[nodiscard]] std::unique_ptr<BatchEvaluator> open_gpu();

}  // namespace snugfit
