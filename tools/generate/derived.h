// Problems that are made from the lifetimes and sizes of other problems. Both throw std::invalid_argument.
#pragma once

#include <span>

#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit {

// `copies` of the sources, drawn at random and laid end to end, half of them mirrored. A buffer crosses each seam, so
// that the problem does not split there.
[[nodiscard]] Generated chained(std::span<const Problem> sources, std::size_t copies, Random& random);

// The buffers that a compiler might keep in a scratchpad, whose capacity is a share of the source's median load. They
// nearly fill it at many times, where a whole graph is tight at only one.
[[nodiscard]] Generated scratchpad(const Problem& source, std::int64_t share_per_million, Random& random);

}  // namespace snugfit
