// What a problem's file cannot say of itself.
#pragma once

#include <cstdint>

namespace snugfit {

// Whether a buffer is still live at the time in a CSV column titled `upper`.
enum class UpperBound : std::uint8_t {
  kUnstated,  // exclusive, but a buffer with bytes that this leaves no lifetime is refused
  kExclusive,
  kInclusive,
};

struct ReadOptions {
  UpperBound upper = UpperBound::kUnstated;
  bool free_pins = false;  // for a file whose offsets are only an earlier plan
};

}  // namespace snugfit
