// Ways to sort buffers into a few groups, which give them their colours.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem.h"

namespace snugfit {

struct Group {
  std::string name;
  std::string_view colour;
  Bytes bytes = 0;  // of all its buffers
};

struct Grouping {
  std::string_view by;  // "module", "kind" or "lifetime"
  std::vector<Group> groups{};
  std::vector<std::uint8_t> group_of{};  // by buffer
};

// `encoder.layer.0/MatMul#2` has the module `encoder.layer.0` and the kind `MatMul`. With no slash, the last dot
// divides the two. Both lie within the name, and either may be empty.
struct NameParts {
  std::string_view module;
  std::string_view kind;
};
[[nodiscard]] NameParts parts_of(std::string_view name);

// Those that tell the buffers apart, the most telling first; the last is by lifetime. A buffer goes by the name of the
// operator that writes it, or else by its own. `timed` is on_timeline(stated), and `writers` is empty without a graph.
[[nodiscard]] std::vector<Grouping> groupings_of(const Problem& stated, const Problem& timed,
                                                 std::span<const std::size_t> writers);

}  // namespace snugfit
