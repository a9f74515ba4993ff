// A graph of operators, as a convolutional network's exporter lists it.
#pragma once

#include "core/problem.h"
#include "core/util/integer_math.h"

namespace snugfit {

// Each operator writes one buffer. With `streams`, the paths of a cell run on up to four.
[[nodiscard]] Problem dataflow(std::size_t operators, bool streams, Random& random);

}  // namespace snugfit
