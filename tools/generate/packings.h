// Problems that are cut from a packing with no waste, so that their optimum is known.
#pragma once

#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit {

[[nodiscard]] Generated planted(std::size_t buffers, Random& random);
[[nodiscard]] Generated overlapping(std::size_t buffers, Random& random);
[[nodiscard]] Generated tiled(std::size_t buffers, Random& random);
// It finishes its last unit of time, so it may have a few buffers more.
[[nodiscard]] Generated mosaic(std::size_t buffers, Random& random);

}  // namespace snugfit
