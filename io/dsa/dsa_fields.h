// The fields that dsa-solver's problems, solutions and architectures share.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/problem.h"
#include "io/json/json.h"

namespace snugfit {

[[nodiscard]] std::uint32_t dsa_id_in(JsonValue value);
[[nodiscard]] Bytes dsa_capacity_in(JsonValue value);
[[nodiscard]] std::vector<ByteRange> dsa_ranges_in(JsonValue list);
[[nodiscard]] std::optional<Banks> dsa_banks_in(JsonValue owner);
void check_dsa_metadata(JsonValue metadata);

// The ids of a list of buffers or pools, and their positions.
class DsaIds {
 public:
  DsaIds() = default;
  // Refuses a repeated id.
  explicit DsaIds(const JsonItems& entries);

  [[nodiscard]] std::uint32_t at(std::size_t position) const { return ids_[position]; }
  [[nodiscard]] std::optional<std::size_t> find(std::uint32_t id) const;

 private:
  std::vector<std::uint32_t> ids_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> sorted_;  // with their positions
};

}  // namespace snugfit
