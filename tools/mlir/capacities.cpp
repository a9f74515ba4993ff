#include "tools/mlir/capacities.h"

#include <stdexcept>
#include <utility>

#include "io/text/numbers.h"

namespace snugfit::plugin {

Capacities::Capacities(const std::vector<std::string>& entries) {
  for (const std::string& entry : entries) {
    const std::size_t colon = entry.rfind(':');
    const bool is_bare = colon == std::string::npos;
    const Bytes bytes = parse_capacity(is_bare ? entry : entry.substr(colon + 1));
    const bool is_new =
        is_bare ? !std::exchange(otherwise, bytes).has_value() : by_space.emplace(entry.substr(0, colon), bytes).second;
    if (!is_new) throw std::invalid_argument("'" + entry + "' is a second limit on the same arenas");
  }
}

std::optional<Bytes> Capacities::of(const std::string& space) const {
  const auto found = by_space.find(space);
  return found == by_space.end() ? otherwise : found->second;
}

}  // namespace snugfit::plugin
