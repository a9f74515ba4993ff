// The checker's own sort. A fault in a sort that it shared with the solver could hide the overlap that it caused.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace snugfit::checking {

// The indices of `keys`, by key and then by index. Takes fewer than 2^32 keys.
[[nodiscard]] std::vector<std::uint32_t> indices_by_key(std::span<const std::int64_t> keys);

}  // namespace snugfit::checking
