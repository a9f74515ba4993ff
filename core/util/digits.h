// Numbers for people to read.
#pragma once

#include <cstdint>
#include <string>

namespace snugfit {

// 1,048,576
[[nodiscard]] inline std::string group_digits(std::int64_t count) {
  std::string digits = std::to_string(count);
  const std::size_t sign = count < 0 ? 1 : 0;
  for (std::size_t end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}  // namespace snugfit
