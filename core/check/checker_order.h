// Checks the order of a graph's operators.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/problem.h"

namespace snugfit::checking {

// Why the operators cannot run in `order`, which may be anything. No `order` means the listed one.
[[nodiscard]] std::optional<std::string> order_fault(const Problem& problem, std::span<const std::size_t> order);

}  // namespace snugfit::checking
