// What the constructors take and give.
#pragma once

#include <cstdint>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"

namespace snugfit {

// Every block once, the first to be considered first.
using Order = std::vector<std::uint32_t>;

enum class Constructor { kSkyline, kFirstFit };

struct Construction {
  Offsets offsets;  // empty if the constructor was stopped
  Ticks ticks = 0;
};

}  // namespace snugfit
