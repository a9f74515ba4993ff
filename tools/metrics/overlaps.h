// Where buffers that are live together lie on the same bytes, and what lets them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tools/metrics/layout.h"

namespace snugfit {

enum class Licence : std::uint8_t { kAlias, kInPlace, kMayShare, kBranch, kExclusion, kNone };

inline constexpr std::array<std::string_view, 6> kLicenceNames{"alias",  "in_place",  "may_share",
                                                               "branch", "exclusion", "none"};

// From `lower` until `upper`, both buffers hold the addresses [low, high).
struct Overlap {
  std::size_t earlier = 0;
  std::size_t later = 0;
  Time lower = 0;
  Time upper = 0;
  Bytes low = 0;
  Bytes high = 0;
  Licence licence = Licence::kNone;
};

// Rectangles that cover all that is held twice, and name every buffer that takes part, though not every pair. It stops
// at `most`, since there can be one for each pair. `problem` has plain lifetimes, and its `may_share` entries from
// `first_in_place` on came from operators. The licence is what the problem says of the pair, and checks no offset.
[[nodiscard]] std::vector<Overlap> overlaps_of(const Problem& problem, std::size_t first_in_place, const Layout& layout,
                                               std::size_t most);

}  // namespace snugfit
