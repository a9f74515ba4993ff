// The pass's option `capacity`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/problem.h"

namespace snugfit::plugin {

struct Capacities {
  Capacities() = default;
  // Each is BYTES or SPACE:BYTES. Throws if one is malformed, or says again what another has said.
  explicit Capacities(const std::vector<std::string>& entries);

  [[nodiscard]] std::optional<Bytes> of(const std::string& space) const;

  std::map<std::string, Bytes> by_space;
  std::optional<Bytes> otherwise;
};

}  // namespace snugfit::plugin
