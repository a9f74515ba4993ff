// A plan as a LaTeX document.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/problem.h"

namespace snugfit::minimalloc {

// One rectangle for each stretch of a buffer, with its id in a comment.
[[nodiscard]] std::string tikz_document(const Problem& problem, std::span<const Bytes> offsets,
                                        std::optional<Bytes> capacity);

}  // namespace snugfit::minimalloc
